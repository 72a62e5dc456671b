// Delivers turns and resets in order, again and again until the sidecar has made them durable.
import { setTimeout as sleep } from "node:timers/promises";
import { INVALID_PARAMS, RpcError, describe } from "./errors.js";

export const MAX_ENTRIES = 1000;
const CALL_MS = 60_000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** A call that fails this often in a running sidecar is set aside, so that others can pass. */
const MAX_REFUSALS = 8;

let serial = 0;

export class Outbox {
  #sidecar;
  #spool;
  #logger;
  /** @type {import("./spool.js").Entry[]} */
  #queue = [];
  /** @type {import("./spool.js").Entry[]} Still spooled. Each gets one more round after a success, and one per start. */
  #setAside = [];
  #retried = new WeakSet();
  /** @type {Promise<void> | undefined} */
  #delivery;
  #stopped = false;

  /**
   * @param {Pick<import("./sidecar.js").Sidecar, "call">} sidecar
   * @param {import("./spool.js").Spool} spool
   * @param {import("./types.js").Logger} logger
   */
  constructor(sidecar, spool, logger) {
    this.#sidecar = sidecar;
    this.#spool = spool;
    this.#logger = logger;
  }

  /** Takes up what an earlier process left undelivered. */
  resume() {
    for (const entry of this.#spool.load()) this.#enqueue(entry);
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  send(method, params) {
    const entry = { name: `${Date.now()}-${String(++serial).padStart(9, "0")}-${process.pid}.json`, method, params };
    this.#spool.save(entry);
    this.#enqueue(entry);
  }

  /** Resolves when nothing is left to deliver. */
  async drained() {
    await this.#delivery;
  }

  stop() {
    this.#stopped = true;
  }

  /** @param {import("./spool.js").Entry} entry */
  #enqueue(entry) {
    if (this.#queue.push(entry) + this.#setAside.length > MAX_ENTRIES) {
      this.#spool.remove((this.#setAside.shift() ?? this.#queue.splice(0, 1)[0]).name);
      this.#logger.warn(
        `mymem: ${MAX_ENTRIES} turns are waiting, so the oldest was dropped; run \`openclaw mymem doctor\``,
      );
    }
    if (!this.#stopped) this.#delivery ??= this.#deliverAll();
  }

  async #deliverAll() {
    while (this.#queue.length > 0 && !this.#stopped) {
      const [entry] = this.#queue;
      await this.#deliver(entry);
      if (this.#queue[0] === entry) this.#queue.shift();
    }
    this.#delivery = undefined;
  }

  /** @param {import("./spool.js").Entry} entry */
  async #deliver(entry) {
    for (let attempt = 0, refusals = 0; !this.#stopped && this.#queue[0] === entry; attempt++) {
      try {
        await this.#sidecar.call(entry.method, entry.params, CALL_MS);
        this.#spool.remove(entry.name);
        return this.#retrySetAside();
      } catch (error) {
        if (error instanceof RpcError && (error.code === INVALID_PARAMS || ++refusals === MAX_REFUSALS)) {
          this.#logger.warn(`mymem: ${entry.method} failed, and is kept for later: ${describe(error)}`);
          return void this.#setAside.push(entry);
        }
        await sleep(Math.min(FIRST_RETRY_MS * 2 ** attempt, LONGEST_RETRY_MS), undefined, { ref: false });
      }
    }
  }

  /** What refused them, such as a wrong config, may have been mended. */
  #retrySetAside() {
    const due = this.#setAside.filter((entry) => !this.#retried.has(entry));
    this.#setAside = this.#setAside.filter((entry) => this.#retried.has(entry));
    due.forEach((entry) => this.#retried.add(entry));
    this.#queue.push(...due);
  }
}
