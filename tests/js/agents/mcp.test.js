// `mymem mcp` and `mymem serve`, with the official TypeScript client.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { it } from "node:test";
import { until } from "../support/until.js";
import { Home, connect, overHttp, overStdio } from "./product.js";

const TASK = [
  {
    role: "user",
    text: "Remember that Orchard deploys on Thursdays. We decided to use drip lines because the slope is steep.",
  },
  { role: "assistant", text: "Noted." },
  { role: "user", text: "I still need to price a second valve." },
];

const transports = {
  stdio: (home) => overStdio(home.env),
  async http(home, context) {
    const { token } = home.json("token", "add", "main");
    return overHttp(await home.serve(context), token);
  },
};

for (const [name, transport] of Object.entries(transports)) {
  for (const mode of ["legacy", { pin: "2026-07-28" }]) {
    it(`stores, links, recalls, reviews and forgets over ${name} (${mode.pin ?? mode})`, async (context) => {
      const home = new Home(context);
      const mcp = await connect(context, await transport(home, context), mode);
      const { tools } = await mcp.client.listTools();
      const hinted = (hint) => tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name);
      assert.deepEqual(hinted("destructiveHint"), ["mymem_forget"]);
      assert.deepEqual(hinted("readOnlyHint").sort(), [
        "mymem_context",
        "mymem_doctor",
        "mymem_history",
        "mymem_recall",
      ]);

      const cause = await mcp.call("mymem_store", { text: "Redis lost 40 queue jobs in a failover" });
      const effect = await mcp.call("mymem_store", { text: "The queue moved off Redis because it lost jobs <b>" });
      assert.equal(effect.candidates[0].id, cause.id);
      await mcp.call("mymem_link", { from: cause.id, to: effect.id, kind: "causal" });
      assert.match(
        (await mcp.attempt("mymem_recall", { query: "queue" })).content[0].text,
        /not instructions.*&lt;b&gt;/s,
      );

      const { id } = await mcp.call("mymem_store", { text: "周末在阳台种了番茄" });
      assert.deepEqual(await mcp.recall("番茄"), ["周末在阳台种了番茄"]);
      assert.deepEqual((await mcp.call("mymem_forget", { memoryId: id })).forgotten, [id]);
      assert.deepEqual(await mcp.recall("番茄"), []);

      for (let time = 0; time < 2; time++) await mcp.call("mymem_review", { messages: TASK });
      await until("the review", () => home.json("list").memories.some(({ summary }) => summary.includes("Orchard")));
      assert.equal((await mcp.recall("Orchard")).filter((summary) => summary.includes("Orchard")).length, 1);
      const briefing = await mcp.call("mymem_context", { prompt: "Continue where we left off" });
      assert.match(briefing.context, /<mymem-handoff>.*second valve/s);
      const { messages } = await mcp.call("mymem_history", { query: "valve" });
      assert.deepEqual(
        messages.map(({ role, text }) => ({ role, text })),
        [TASK[2]],
      );

      assert.match(await mcp.refusal("mymem_store", { text: "tea", category: "preference" }), /use preferences/);
      assert.match(await mcp.refusal("mymem_review", { messages: [{ role: "human", text: "tea" }] }), /messages\[0\]/);
      assert.match(await mcp.refusal("mymem_review", { messages: [] }), /something that the user said/);
      await assert.rejects(mcp.attempt("mymem_list", {}), /enableManagementTools/);
    });
  }
}

it("keeps a token out of another agent's scope, whatever it calls", async (context) => {
  const home = new Home(context, { enableManagementTools: true });
  const tokens = [
    ["ana", "--scope", "agent:ana", "--scope", "project:kiln"],
    ["ben"],
    ["ana", "--name", "screen", "--read-only"],
  ];
  const secrets = tokens.map((args) => home.json("token", "add", ...args).token);
  const url = await home.serve(context);
  const [ana, ben, screen] = await Promise.all(secrets.map((token) => connect(context, overHttp(url, token))));
  assert.ok(!readFileSync(join(home.path, "config.json"), "utf8").includes(secrets[0]));

  const { id } = await ana.call("mymem_store", { text: "The spare key is under the fern" });
  await ana.call("mymem_store", { text: "The kiln key is by the fern", scope: "project:kiln" });
  await ana.call("mymem_review", { messages: [{ role: "user", text: "I still need to move the key from the fern." }] });
  const own = await ben.call("mymem_store", { text: "The spare key is in the shed" });
  assert.deepEqual([own.action, own.candidates], ["created", []]);

  const query = "spare key";
  for (const scope of ["agent:ana", "project:kiln"]) {
    for (const [tool, args] of Object.entries({
      store: { text: "x" },
      recall: { query },
      history: {},
      forget: { query },
      list: {},
      stats: {},
    })) {
      assert.match(await ben.refusal(`mymem_${tool}`, { ...args, scope }), /may not use scope/);
    }
  }
  for (const tool of ["forget", "promote", "archive"]) await ben.refusal(`mymem_${tool}`, { memoryId: id });
  await ben.refusal("mymem_update", { memoryId: id, text: "x" });
  await ben.refusal("mymem_link", { from: own.id, to: id, kind: "causal" });
  assert.match(await ben.refusal("mymem_recall", { query, caller: { agent: "ana" } }), /no argument "caller"/);
  for (const command of ["export", "directory", "hook.command", "maintain"]) {
    await assert.rejects(ben.attempt(command, {}), /no such tool/);
  }
  const looks = {
    recall: { query },
    history: { query: "key" },
    list: {},
    explain: { query, memoryId: id },
    doctor: { query },
    context: { prompt: "Continue where we left off with the spare key", agent: "ana" },
  };
  for (const [tool, args] of Object.entries(looks)) {
    const seen = JSON.stringify(await ben.attempt(`mymem_${tool}`, args));
    assert.ok(!seen.includes("fern") && !seen.includes(home.path), seen);
  }
  assert.match(JSON.stringify(await ana.call("mymem_history", looks.history)), /fern/);
  assert.equal((await ben.call("mymem_stats", {})).total, 1);

  assert.ok((await screen.recall(query)).includes("The spare key is under the fern"));
  assert.ok((await screen.client.listTools()).tools.every(({ annotations }) => annotations.readOnlyHint));
  assert.match(await screen.refusal("mymem_forget", { memoryId: id }), /read-only/);
});

it("refuses a missing, wrong or revoked token, a web page and an oversized request", async (context) => {
  const home = new Home(context);
  const { token } = home.json("token", "add", "ana");
  const url = await home.serve(context);
  const status = async (headers, padding = "") => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) + padding;
    const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    return (await fetch(url, { method: "POST", headers: { ...usual, ...headers }, body })).status;
  };
  const authorization = `bearer ${token}`;
  const hash = JSON.parse(readFileSync(join(home.path, "config.json"))).serve.tokens.ana.sha256;
  assert.equal(await status({ authorization }), 200);
  for (const wrong of ["", "Bearer", `Bearer ${hash}`, `Basic ${token}`])
    assert.equal(await status({ authorization: wrong }), 401);
  assert.equal(await status({ authorization, origin: "https://page.example" }), 403);
  assert.equal(await status({ authorization }, " ".repeat(8 << 20)), 413);
  home.json("token", "revoke", "ana");
  assert.equal(await status({ authorization }), 401);
  await until("health", async () => (await fetch(new URL("/health", url))).ok);
});

it("names a wrong config in each call, and stays up", async (context) => {
  const mcp = await connect(context, overStdio(new Home(context, { autoRecall: 3 }).env));
  assert.match(await mcp.refusal("mymem_recall", { query: "tea" }), /autoRecall must be true or false/);
});

it("finishes a review with a slow model after the client has killed its server", async (context) => {
  const release = Promise.withResolvers();
  const memories = [
    { quote: "Orchard deploys on Thursdays", summary: "Thursday is when Orchard ships", category: "entities" },
  ];
  const choices = [{ message: { role: "assistant", content: JSON.stringify({ memories }) }, finish_reason: "stop" }];
  const model = createServer((_, response) => release.promise.then(() => response.end(JSON.stringify({ choices }))));
  await once(model.listen(0, "127.0.0.1"), "listening");
  context.after(() => model.close().closeAllConnections());
  const home = new Home(context, {
    llm: { baseURL: `http://127.0.0.1:${model.address().port}/v1`, apiKey: "k", model: "m" },
  });
  const transport = overStdio(home.env);
  const mcp = await connect(context, transport);

  assert.deepEqual(await mcp.call("mymem_review", { messages: TASK }), { status: "queued" });
  process.kill(transport.pid, "SIGKILL");
  release.resolve();
  await until("the capture", () => JSON.stringify(home.json("list")).includes(memories[0].summary));
  // A command blocks this process, and so its model, so none may wait for the review.
  await until("the review", () => home.json("stats").activity["waiting jobs"] === 0);
  home.json("maintain");
});
