// Private files that carry unacknowledged calls over a gateway restart. In an encrypted home they are sealed.
import { mkdirSync, readFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { seal } from "./envelope.js";
import { describe } from "./errors.js";
import { withoutPrivateText } from "./off-record.js";

/** @import { Call, Logger } from "./types.js" */

/** `cli/src/spool/mod.rs` reports against the same limit. */
export const MAX_BYTES = 256 << 20;
const DRAFT_SUFFIX = ".draft";
const LOSSES_VERSION = 1;

/** A spool that cannot be used is reported, and never throws. */
export class Spool {
  #home;
  #folder;
  #logger;
  #maxBytes;
  /** @type {Map<string, number> | undefined} By name: each file's size. The folder is listed once. */
  #sizes;
  #bytes = 0;

  /**
   * @param {string} home
   * @param {Logger} logger
   * @param {number} maxBytes
   */
  constructor(home, logger, maxBytes = MAX_BYTES) {
    this.#home = home;
    this.#folder = join(home, "spool");
    this.#logger = logger;
    this.#maxBytes = maxBytes;
  }

  /** @returns {string[]} Oldest first. */
  names() {
    return [...this.#listing().keys()].sort();
  }

  /**
   * Says whether the call is on disk. A full spool refuses it, and keeps the older ones.
   * @param {string} name
   * @param {Call} call
   */
  save(name, call) {
    const sizes = this.#listing();
    const saved = this.#attempt(() => {
      const content = this.#encode(call);
      const size = Buffer.byteLength(content);
      if (this.#bytes + size > this.#maxBytes) throw new Error(`it is full, at ${this.#maxBytes} bytes`);
      writeAtomically(join(this.#folder, name), content);
      sizes.set(name, size);
      this.#bytes += size;
      return true;
    });
    return saved === true;
  }

  /**
   * The call that delivers a file, or nothing if the file is gone or damaged. Only the sidecar can open an envelope.
   * @param {string} name
   * @returns {Call | undefined}
   */
  read(name) {
    const content = this.#attempt(() => readFileSync(join(this.#folder, name), "utf8"));
    if (content === undefined) return undefined;
    const file = parse(content);
    if (file?.version !== undefined) return { method: "host.deliver", params: { args: file } };
    if (typeof file?.method === "string") return { method: file.method, params: file.params };
    this.noteLoss(`${join(this.#folder, name)} was damaged`);
    this.remove(name);
    return undefined;
  }

  /** @param {string} name */
  remove(name) {
    this.#attempt(() => rmSync(join(this.#folder, name)));
    this.#bytes -= this.#listing().get(name) ?? 0;
    this.#listing().delete(name);
  }

  /**
   * Counts a turn that will never be captured, for `doctor` to report.
   * @param {string} cause
   */
  noteLoss(cause) {
    this.#logger.warn(`mymem: a turn was not captured: ${cause}; run \`openclaw mymem doctor\``);
    const path = join(this.#home, "lost-turns.json");
    const earlier = parse(this.#attempt(() => readFileSync(path, "utf8")) ?? "");
    const losses = { version: LOSSES_VERSION, count: (earlier?.count ?? 0) + 1, lastAt: new Date(), cause };
    this.#attempt(() => writeAtomically(path, JSON.stringify(losses)));
  }

  /**
   * A public key that exists but cannot be used is an error, never a reason to write in clear.
   * @param {Call} call
   */
  #encode(call) {
    const text = JSON.stringify(withoutPrivateText(call));
    try {
      return seal(text, JSON.parse(readFileSync(join(this.#home, "public-key.json"), "utf8")));
    } catch (error) {
      if (isAbsent(error)) return text;
      throw new Error(`cannot seal to public-key.json: ${describe(error)}`, { cause: error });
    }
  }

  #listing() {
    if (this.#sizes) return this.#sizes;
    this.#sizes = new Map();
    for (const name of this.#attempt(() => readdirSync(this.#folder)) ?? []) {
      const path = join(this.#folder, name);
      if (name.endsWith(DRAFT_SUFFIX)) this.#attempt(() => rmSync(path));
      if (!name.endsWith(".json")) continue;
      const size = this.#attempt(() => statSync(path).size) ?? 0;
      this.#sizes.set(name, size);
      this.#bytes += size;
    }
    return this.#sizes;
  }

  /**
   * @template T
   * @param {() => T} action
   */
  #attempt(action) {
    try {
      return action();
    } catch (error) {
      if (!isAbsent(error)) this.#logger.warn(`mymem: cannot use the spool: ${describe(error)}`);
      return undefined;
    }
  }
}

/** @param {unknown} error */
const isAbsent = (error) => /** @type {NodeJS.ErrnoException} */ (error).code === "ENOENT";

/** @param {string} json */
function parse(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} path
 * @param {string} content
 */
function writeAtomically(path, content) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path + DRAFT_SUFFIX, content, { mode: 0o600 });
  renameSync(path + DRAFT_SUFFIX, path);
}
