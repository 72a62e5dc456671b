import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { Channel } from "../../../plugin/src/channel.js";
import { INVALID_PARAMS, RpcError } from "../../../plugin/src/errors.js";
import { MAX_ENTRIES, Outbox } from "../../../plugin/src/outbox.js";
import { Spool } from "../../../plugin/src/spool.js";
import { host, run, user } from "../support/plugin-host.js";
import { until } from "../support/until.js";

const quiet = { warn() {} };
const endTurn = (hooks, text) => hooks.agent_end({ messages: [user(text)], success: true }, run({}));
const spooled = (home) => readdirSync(join(home, "spool"));

it("announces itself first, and says when it is a gateway", async (test) => {
  const { tools, service, calls, received } = host(test, { complete() {} });
  await tools.mymem_doctor({}).execute("call", {});
  service.start();
  await received("host.announce", 2);
  assert.deepEqual(
    calls().map(({ method, params, argv }) => [method, params.args.chat, argv.join(" ")]),
    [
      ["host.announce", false, "rpc"],
      ["mymem_doctor", undefined, "rpc"],
      ["host.announce", true, "rpc --gateway"],
    ],
  );
});

it("names the next step when the binary is missing, and lets the chat go on", async (test) => {
  const { hooks, service, warnings } = host(test, { hasBinary: false });
  service.start();
  assert.equal(await hooks.before_prompt_build({ prompt: "hello" }, run({})), undefined);
  assert.match(warnings[0], /is missing; run `mymem setup`/);
});

it("gives up on a recall at the deadline", async (test) => {
  const { home, hooks, warnings } = host(test, { pluginConfig: { retrieval: { deadlineMs: 20 } } });
  writeFileSync(join(home, "silent"), "");
  assert.equal(await hooks.before_prompt_build({ prompt: "hello" }, run({})), undefined);
  assert.match(warnings[0], /within 20 ms/);
});

it("kills a sidecar that has stopped talking", async (test) => {
  const { home } = host(test);
  writeFileSync(join(home, "silent"), "");
  const channel = new Channel({
    binary: join(home, "bin/mymem"),
    args: [],
    env: process.env,
    logger: quiet,
    hangMs: 0,
  });
  const waiting = channel.call("mymem_stats", { args: {} }, 120_000);
  await assert.rejects(channel.call("mymem_stats", { args: {} }, 1), /did not answer/);
  await assert.rejects(waiting, /SIGKILL/);
});

it("restarts a dead sidecar and resends its turns in order", async (test) => {
  const { home, hooks, service, received } = host(test);
  writeFileSync(join(home, "crash"), "");
  service.start();
  ["one", "two"].forEach((text) => endTurn(hooks, text));
  assert.deepEqual(
    (await received("hook.turn-end", 2)).map(({ args }) => args.messages[0].text),
    ["one", "two"],
  );
  assert.equal((await received("host.announce")).length, 2);
  await until("the spool to empty", () => spooled(home).length === 0);
});

it("carries an unacknowledged turn over a gateway restart, in a private file", async (test) => {
  const { home, hooks, service, received } = host(test);
  writeFileSync(join(home, "silent"), "");
  service.start();
  endTurn(hooks, "bees");
  await received("hook.turn-end");
  await service.stop();
  assert.deepEqual(
    spooled(home).map((name) => statSync(join(home, "spool", name)).mode & 0o777),
    [0o600],
  );

  rmSync(join(home, "silent"));
  writeFileSync(join(home, "spool/0-cut.json"), '{"method":');
  service.start();
  const [first, again] = await received("hook.turn-end", 2);
  assert.deepEqual(again, first);
  await until("the spool to empty", () => spooled(home).length === 0);
});

it("lets others pass a refused call, tries it once more, and then keeps it for the next start", async (test) => {
  const spool = new Spool(join(host(test).home, "spool"), quiet);
  const attempts = [];
  const call = async (method) => {
    attempts.push(method);
    if (method === "bad") throw new RpcError(INVALID_PARAMS, "no");
  };
  const outbox = new Outbox({ call }, spool, quiet);
  ["bad", "good", "good"].forEach((method) => outbox.send(method, {}));
  await outbox.drained();
  assert.deepEqual(attempts, ["bad", "good", "good", "bad"]);
  assert.deepEqual(
    spool.load().map(({ method }) => method),
    ["bad"],
  );
});

it("drops the oldest turns when too many are waiting", (test) => {
  const spool = new Spool(join(host(test).home, "spool"), quiet);
  const outbox = new Outbox({ call: () => new Promise(() => {}) }, spool, quiet);
  for (let number = 0; number < MAX_ENTRIES + 2; number++) outbox.send("hook.turn-end", { number });
  assert.deepEqual([spool.load().length, spool.load()[0].params.number], [MAX_ENTRIES, 2]);
});

for (const [name, complete, expected] of [
  [
    "its reply",
    async ({ agentId, systemPrompt }) => ({ text: agentId + systemPrompt, usage: { inputTokens: 3 } }),
    { text: "shopS", inputTokens: 3 },
  ],
  [
    "a lasting refusal",
    () => Promise.reject(Object.assign(new Error("no"), { code: "AGENT_SELECTION_REQUIRED" })),
    -32001,
  ],
  ["a passing fault", () => Promise.reject(new Error("503")), -32000],
  ["a cut reply", async () => ({ text: "{", stopReason: "length" }), -32000],
]) {
  it(`lends OpenClaw's model and reports ${name}`, async (test) => {
    const { hooks, service, calls } = host(test, { complete, entry: { llm: { allowAgentIdOverride: true } } });
    service.start();
    hooks.before_compaction({}, run({}));
    const { result, error } = await until("the answer", () => calls().find(({ id }) => id === "h1"));
    assert.deepEqual(result ?? error.code, expected);
  });
}
