// A host for mymem.wasm in JavaScript. `node host.js GENERATED STORE` answers one call for each line of its input.
// GENERATED is the folder that `npm run transpile` fills. docs/embedding.md has a session.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { openStore } from "./store.js";

const [generated, storePath] = process.argv.slice(2);
if (!storePath) {
  console.error("usage: node host.js GENERATED STORE");
  process.exit(2);
}

/** What stays the same while a call is repeated. */
const current = { now: 0n, seed: 0n };

function noModel() {
  throw { tag: "unavailable", val: "this host has no models" };
}

function noArchive() {
  throw { tag: "unavailable", val: "this host has no archive" };
}

const { instantiate } = await import(pathToFileURL(resolve(generated, "mymem.js")).href);
const compile = (/** @type {string} */ name) => new WebAssembly.Module(readFileSync(resolve(generated, name)));
const { memory } = instantiate(compile, {
  "mymem:memory/store": openStore(storePath),
  "mymem:memory/models": { describe: () => ({}), embed: noModel, rerank: noModel, chat: noModel },
  "mymem:memory/archive": { locate() {}, fetch: noArchive, put: noArchive, discard: noArchive, names: noArchive },
  "mymem:memory/clock": { now: () => current.now, ticks: () => process.hrtime.bigint() / 1000n },
  "mymem:memory/random": { seed: () => current.seed },
  "mymem:memory/log": {
    /** @type {(level: string, message: string) => void} */
    write: (level, message) => void (level === "debug" || console.error(message)),
  },
});

/**
 * Calls an export by its name in the WIT, and repeats it for as long as it asks.
 * @param {string} name
 * @param {unknown[]} args
 */
function call(name, args) {
  Object.assign(current, { now: BigInt(Date.now()), seed: randomBytes(8).readBigUInt64LE() });
  const method = name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  for (;;) {
    try {
      return { result: memory[method](...args) ?? {} };
    } catch (error) {
      const fault = /** @type {{payload?: {tag: string, val?: string}}} */ (error).payload;
      // Anything else is a trap or a wrong argument, after which the instance cannot be used.
      if (!fault) throw error;
      if (fault.tag !== "again") return { fault: fault.tag, message: fault.val };
    }
  }
}

call("open", ["{}"]);
for await (const line of createInterface({ input: process.stdin })) {
  if (!line.trim()) continue;
  const [name, ...args] = JSON.parse(line.trim());
  console.log(JSON.stringify(call(name, args), (_, value) => (typeof value === "bigint" ? Number(value) : value)));
}
