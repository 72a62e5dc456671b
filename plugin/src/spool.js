// Private files that carry unacknowledged calls over a gateway restart.
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "./errors.js";

/** @typedef {{ name: string, method: string, params: object }} Entry */

/** A spool that cannot be written is reported and otherwise ignored: the calls are still in memory. */
export class Spool {
  #folder;
  #logger;

  /**
   * @param {string} folder
   * @param {import("./types.js").Logger} logger
   */
  constructor(folder, logger) {
    this.#folder = folder;
    this.#logger = logger;
  }

  /** @returns {Entry[]} Oldest first. */
  load() {
    const names = this.#attempt(() => readdirSync(this.#folder)) ?? [];
    return names
      .filter((name) => name.endsWith(".json"))
      .sort()
      .flatMap((name) => {
        const text = this.#attempt(() => readFileSync(join(this.#folder, name), "utf8"));
        if (text === undefined) return [];
        try {
          const { method, params } = JSON.parse(text);
          return [{ name, method, params }];
        } catch {
          this.#logger.warn(`mymem: dropped ${join(this.#folder, name)}, which was cut short`);
          this.remove(name);
          return [];
        }
      });
  }

  /** @param {Entry} entry */
  save({ name, ...call }) {
    this.#attempt(() => {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(this.#folder, name), JSON.stringify(call), { mode: 0o600 });
    });
  }

  /** @param {string} name */
  remove(name) {
    this.#attempt(() => rmSync(join(this.#folder, name)));
  }

  /**
   * @template T
   * @param {() => T} action
   */
  #attempt(action) {
    try {
      return action();
    } catch (error) {
      const isAbsent = /** @type {NodeJS.ErrnoException} */ (error).code === "ENOENT";
      if (!isAbsent) this.#logger.warn(`mymem: cannot use the spool: ${describe(error)}`);
      return undefined;
    }
  }
}
