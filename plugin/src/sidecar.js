// Keeps one `mymem rpc` process running: started on demand, restarted with backoff.
import { Channel } from "./channel.js";
import { describe } from "./errors.js";

const RESTART_DELAYS_MS = [0, 250, 1000, 4000, 15_000, 30_000];
/** A process that lived this long did not fail to start, so the backoff begins anew. */
const STABLE_MS = 10_000;
const ANNOUNCE_MS = 60_000;

export class Sidecar {
  #options;
  /** @type {Channel | undefined} */
  #channel;
  /** @type {NodeJS.Timeout | undefined} Set while a restart is held back. */
  #backoff;
  #failures = 0;
  #cause = "";
  #stopped = false;

  /**
   * `resident` restarts the process unasked, so that background jobs go on. `chat` offers OpenClaw's model.
   * @param {import("./channel.js").ChannelOptions & { resident: boolean, chat: boolean }} options
   */
  constructor(options) {
    this.#options = options;
  }

  start() {
    if (this.#channel || this.#backoff || this.#stopped) return;
    const startedAt = performance.now();
    try {
      this.#channel = new Channel(this.#options);
    } catch (error) {
      this.#onExit(`cannot run ${this.#options.binary}: ${describe(error)}`, 0);
      return;
    }
    void this.#channel.closed.then((cause) => this.#onExit(cause, performance.now() - startedAt));
    // If this fails, so do the calls behind it, and they report the cause.
    this.#channel.call("host.announce", { args: { chat: this.#options.chat } }, ANNOUNCE_MS).catch(() => {});
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {number} timeoutMs
   */
  async call(method, params, timeoutMs) {
    this.start();
    if (!this.#channel) throw new Error(`MyMem is not running: ${this.#cause}`);
    return this.#channel.call(method, params, timeoutMs);
  }

  async stop() {
    this.#stopped = true;
    this.#cause = "the plugin was stopped";
    clearTimeout(this.#backoff);
    await this.#channel?.close();
  }

  /**
   * @param {string} cause
   * @param {number} uptimeMs
   */
  #onExit(cause, uptimeMs) {
    this.#channel = undefined;
    if (this.#stopped) return;
    if (uptimeMs >= STABLE_MS) this.#failures = 0;
    if (cause !== this.#cause || this.#failures === 0) this.#options.logger.warn(`mymem: ${cause}`);
    this.#cause = cause;
    const delay = RESTART_DELAYS_MS[Math.min(this.#failures++, RESTART_DELAYS_MS.length - 1)];
    this.#backoff = setTimeout(() => {
      this.#backoff = undefined;
      if (this.#options.resident) this.start();
    }, delay).unref();
  }
}
