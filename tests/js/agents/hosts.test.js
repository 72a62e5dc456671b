// One scenario on three hosts: the binary, examples/js and examples/python. They must give the same results.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { it } from "node:test";
import { ROOT } from "../support/openclaw.js";
import { BINARY, Home } from "./product.js";

const COMPONENT = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "release/mymem.wasm");
const { tools, hooks, commands } = JSON.parse(readFileSync(join(ROOT, "plugin-manifest.json"), "utf8"));
const PYTHON = process.env.MYMEM_TEST_PYTHON;
const OWNER = { agent: "main", session: "s1", owner: true, chat: "direct", zone: "UTC" };

/** Runs a program that answers each line with a line. */
function converse(context, command, args, env) {
  const child = spawn(command, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  context.after(() => child.kill());
  return {
    async ask(message) {
      child.stdin.write(`${JSON.stringify(message)}\n`);
      return JSON.parse((await lines.next()).value);
    },
    close: () => once(child.stdin.end() && child, "exit"),
  };
}

function binary(context, home) {
  const { ask, close } = converse(context, BINARY, ["rpc", "--component", COMPONENT], home.env);
  const request = async (method, params) => {
    const { result, error } = await ask({ jsonrpc: "2.0", id: 1, method, params });
    return result ?? { refused: error.message };
  };
  const methodOf = (name) => [...tools, ...hooks, ...commands].find((method) => method.export === name).name;
  return {
    close,
    work: () => request("maintain"),
    call: (name, caller, args) => request(methodOf(name), { caller, args }),
  };
}

function example(context, command, args, home) {
  const { ask, close } = converse(context, command, [...args, join(home.path, "store")], home.env);
  const call = async (...message) => {
    const { result, message: refused } = await ask(message);
    return result ?? { refused };
  };
  const work = async () => {
    const request = { flushSince: Date.now(), cool: true };
    while ((await call("work", request)).did);
  };
  return { close, work, call };
}

/** Gives every result in order. `start` starts a host on the same store. */
async function scenario(start) {
  let host = start();
  const results = [];
  const call = async (name, args, caller = OWNER) => {
    results.push([name, await host.call(name, caller, args)]);
    return results.at(-1)[1];
  };
  const store = (text, caller) => call("mymem-store", { text, tags: [], entities: [] }, caller);
  const recall = (query, more, caller) => call("mymem-recall", { query, tags: [], ...more }, caller);

  // Enough lines for an index to be saved as bytes, which the second start then loads.
  const note = (number) => ({
    id: `n${number}`,
    text: `Bed ${number} grows ${["figs", "leeks", "kale"][number % 3]}`,
    at: "2024-05-08",
  });
  const lines = Array.from({ length: 300 }, (_, index) => ({
    number: index + 1,
    repeat: 0,
    json: JSON.stringify(note(index)),
  }));
  await call("import-lines", { lines });
  const cause = await store("The pump stalled in the heat");
  const effect = await store("The seedlings dried out because the pump stalled");
  await call("mymem-link", { from: cause.id, to: effect.id, kind: "causal" });
  for (const text of ["周末在阳台种了番茄", "周末在阳台种了番茄", "My desk is on floor 2", "My desk is on floor 5", ""])
    await store(text);
  const paint = await store("Paint is teal");
  await call("mymem-update", { memoryId: paint.id, text: "Paint is ochre" });
  await call("mymem-forget", { memoryId: (await store("The spare key is under the fern")).id, hard: true });
  await store("Gus plays the oboe", { ...OWNER, owner: false, sender: "1002", channel: "telegram" });
  const said = (text) => ({ messages: [{ role: "user", text }], toolErrors: [], recalled: [] });
  await call("on-turn-end", said("Remember that the boiler is serviced every October"));
  await host.work();
  await host.close();

  host = start();
  for (const query of ["Why did the seedlings dry out?", "番茄", "desk", "paint", "fern", "oboe", "boiler"])
    await recall(query);
  await recall("bed 17", { limit: 1, includeFullText: true });
  await recall("paint", {}, { ...OWNER, agent: "shop" });
  await recall("paint", { scope: "agent:shop" });
  await call("on-prompt-build", { prompt: "When is the boiler serviced?", messages: [] });
  await call("mymem-forget", { memoryId: "ffffffff" });
  await host.close();
  return results;
}

/** Takes out what the clock and the seed decide, and the ways in which languages spell an absent value or a map. */
function comparable(results) {
  const ids = [];
  const number = (id) => `#${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`;
  const plain = (key, value) => {
    if (key === "signals" && Array.isArray(value)) return Object.fromEntries(value);
    // Each host names the copies that it alone knows of, such as backups.
    if (key === "unreached") return undefined;
    return value ?? undefined;
  };
  const text = JSON.stringify(results, plain).replace(/\b[0-9a-f]{16}\b(?!,)/g, number);
  return JSON.parse(text.replace(/(?!2024)\d{4}-\d\d-\d\d(T[\d:.]+Z)?/g, "today"));
}

/** Scores fade with the seconds between the runs. */
function assertSame(actual, expected, path = "results") {
  if (typeof expected === "number")
    return assert.ok(Math.abs(actual - expected) < 0.005, `${path}: ${actual}, not ${expected}`);
  if (typeof expected !== "object") return assert.equal(actual, expected, path);
  assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort(), path);
  for (const key of Object.keys(expected)) assertSame(actual[key], expected[key], `${path}.${key}`);
}

it("gives the same results on every host", async (context) => {
  const home = new Home(context);
  const expected = comparable(await scenario(() => binary(context, home)));
  const found = expected.filter(([name]) => name === "mymem-recall").map(([, result]) => result.memories?.[0]?.summary);
  assert.deepEqual(found.slice(1, 6), [
    "周末在阳台种了番茄",
    "My desk is on floor 5",
    "Paint is ochre",
    undefined,
    undefined,
  ]);
  assert.match(expected.at(-2)[1].context, /October/);

  await context.test("JavaScript, through jco", async (context) => {
    const home = new Home(context);
    const jco = [join(ROOT, "tests/js/node_modules/.bin/jco"), "transpile", COMPONENT, "--instantiation", "sync"];
    execFileSync(process.execPath, [...jco, "--out-dir", home.path]);
    writeFileSync(join(home.path, "package.json"), '{"type": "module"}');
    const start = () => example(context, process.execPath, [join(ROOT, "examples/js/host.js"), home.path], home);
    assertSame(comparable(await scenario(start)), expected);
    assert.ok(["snapshot/", "batch/"].every((key) => readFileSync(join(home.path, "store")).includes(key)));
  });

  const skip = !PYTHON && !process.env.CI && "SKIPPED: MYMEM_TEST_PYTHON is not set; `./x test` sets it";
  await context.test("Python, through wasmtime", { skip }, async (context) => {
    const home = new Home(context);
    const start = () => example(context, PYTHON, ["-B", join(ROOT, "examples/python/host.py"), COMPONENT], home);
    assertSame(comparable(await scenario(start)), expected);
    assert.ok(["snapshot/", "batch/"].every((key) => readFileSync(join(home.path, "store")).includes(key)));
  });
});
