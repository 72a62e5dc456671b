// JSON-RPC in both directions with one child process, one object per line.
import { spawn } from "node:child_process";
import { FAILED, RpcError, describe } from "./errors.js";
import { launchFailure } from "./launch.js";

/**
 * @typedef {object} ChannelOptions
 * @property {string} binary
 * @property {string[]} args
 * @property {NodeJS.ProcessEnv} env
 * @property {import("./types.js").Logger} logger
 * @property {(method: string, params: never) => Promise<unknown>} serve Answers the child's requests.
 * @property {number} hangMs A child that leaves calls unanswered and says nothing for this long is killed.
 */

const EXIT_GRACE_MS = 3000;

export class Channel {
  /** @type {Promise<string>} Resolves with the cause once the child is gone. */
  closed;
  #options;
  #child;
  /** @type {Map<number, { resolve(result: unknown): void, reject(error: Error): void }>} */
  #pending = new Map();
  #lastId = 0;
  /** @type {number | undefined} */
  #silentSince;

  /** @param {ChannelOptions} options */
  constructor(options) {
    this.#options = options;
    const child = (this.#child = spawn(options.binary, options.args, { env: options.env, windowsHide: true }));
    let lastWords = "";
    this.closed = new Promise((resolve) => {
      child.on("error", (error) => resolve(launchFailure(options.binary, error)));
      child.on("close", (status, signal) =>
        resolve(`the sidecar stopped (${signal ?? `status ${status}${lastWords}`})`),
      );
    });
    void this.closed.then((cause) => this.#pending.forEach((call) => call.reject(new Error(cause))));
    // A broken pipe is reported by "close".
    child.stdin.on("error", () => {});
    onLines(child.stdout, (line) => this.#receive(line));
    onLines(child.stderr, (line) => {
      lastWords = `: ${line}`;
      options.logger.warn(line.startsWith("mymem") ? line : `mymem: ${line}`);
    });
    // Only the timer of a pending call keeps a short-lived OpenClaw process alive.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
      if ("unref" in handle && typeof handle.unref === "function") handle.unref();
    }
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {number} timeoutMs A reply that comes later is dropped.
   * @returns {Promise<unknown>}
   */
  call(method, params, timeoutMs) {
    const id = ++this.#lastId;
    const { promise, resolve, reject } = Promise.withResolvers();
    const timer = setTimeout(() => {
      reject(new Error(`the sidecar did not answer within ${timeoutMs} ms`));
      if (performance.now() - (this.#silentSince ?? Infinity) >= this.#options.hangMs) this.#child.kill("SIGKILL");
    }, timeoutMs);
    this.#pending.set(id, { resolve, reject });
    this.#silentSince ??= performance.now();
    this.#send({ id, method, params });
    return promise.finally(() => {
      clearTimeout(timer);
      this.#pending.delete(id);
    });
  }

  async close() {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), EXIT_GRACE_MS);
    await this.closed;
    clearTimeout(timer);
  }

  /** @param {object} message */
  #send(message) {
    // Half of a surrogate pair is legal in JavaScript, but not in the sidecar's UTF-8.
    const line = JSON.stringify({ jsonrpc: "2.0", ...message }, (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
    this.#child.stdin.write(`${line}\n`);
  }

  /** @param {string} line */
  #receive(line) {
    this.#silentSince = undefined;
    try {
      const { id, method, params, result, error } = JSON.parse(line);
      if (method) void this.#answer(id, method, /** @type {never} */ (params));
      else if (error) this.#pending.get(id)?.reject(new RpcError(error.code, error.message));
      else this.#pending.get(id)?.resolve(result);
    } catch {
      this.#options.logger.warn("mymem: the sidecar wrote a line that is not JSON-RPC");
    }
  }

  /**
   * @param {unknown} id
   * @param {string} method
   * @param {never} params
   */
  async #answer(id, method, params) {
    try {
      this.#send({ id, result: await this.#options.serve(method, params) });
    } catch (error) {
      this.#send({ id, error: { code: error instanceof RpcError ? error.code : FAILED, message: describe(error) } });
    }
  }
}

/**
 * Splits at line feeds only. `readline` also splits at U+2028, which JSON strings may hold.
 * @param {import("node:stream").Readable} stream
 * @param {(line: string) => void} handle
 */
function onLines(stream, handle) {
  let rest = "";
  stream.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    lines.filter((line) => line.trim()).forEach((line) => handle(line));
  });
}
