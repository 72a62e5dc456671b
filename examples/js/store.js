// The `store` capability on one file, which each commit rewrites. That suits one process and a small memory.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";

/** @typedef {{tag: "text", val: string} | {tag: "bytes", val: Uint8Array}} Value */
/** @typedef {{key: string, value: Value, version: bigint}} Entry */
/** @typedef {{generation: bigint, sequence: bigint}} Position */

/** @param {string} path */
export function openStore(path) {
  /** @type {{records: Map<string, Entry>, sequence: bigint}} */
  let state = existsSync(path) ? deserialize(readFileSync(path)) : { records: new Map(), sequence: 0n };
  // Nobody else writes, so the feed need only cover this run.
  const feedStart = state.sequence;
  /** @type {string[]} */
  const feed = [];

  return {
    /** @param {string[]} keys */
    get: (keys) => keys.map((key) => state.records.get(key)),

    /** @type {(start: string, end: string, limit: number) => Entry[]} */
    scan: (start, end, limit) =>
      [...state.records.values()]
        .filter(({ key }) => start <= key && key < end)
        .sort((left, right) => (left.key < right.key ? -1 : 1))
        .slice(0, limit),

    /**
     * The third argument, `erase`, needs nothing more: the file never holds an old value.
     * @param {{key: string, version: bigint}[]} expect
     * @param {{key: string, value?: Value}[]} writes
     */
    commit(expect, writes) {
      // An import fails by throwing its `fault`.
      if (expect.some(({ key, version }) => (state.records.get(key)?.version ?? 0n) !== version))
        throw { tag: "conflict" };
      const next = { records: new Map(state.records), sequence: state.sequence };
      for (const { key, value } of writes) {
        next.sequence += 1n;
        if (value) next.records.set(key, { key, value, version: next.sequence });
        else next.records.delete(key);
      }
      try {
        writeFileSync(`${path}.new`, serialize(next), { mode: 0o600, flush: true });
        renameSync(`${path}.new`, path);
      } catch (error) {
        throw { tag: "storage", val: String(error) };
      }
      state = next;
      for (const { key } of writes) feed.push(key);
    },

    /** @type {(since: Position | undefined, limit: number) => {keys: string[], next: Position, restart: boolean}} */
    changes(since, limit) {
      if (!since) return { keys: [], next: { generation: 1n, sequence: state.sequence }, restart: true };
      const start = Number(since.sequence - feedStart);
      const keys = feed.slice(start, start + limit);
      return { keys, next: { ...since, sequence: since.sequence + BigInt(keys.length) }, restart: false };
    },
  };
}
