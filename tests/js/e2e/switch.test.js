// Somebody who has lived on OpenClaw's built-in memory runs `setup`, and goes on as before.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { OpenClaw, injected } from "../support/openclaw.js";
import { Services, freshText, textOf } from "../support/services.js";
import { until } from "../support/until.js";

const [OWNER, GUEST, GROUP] = [1001, 1002, -100500];
const NOTES = {
  "MEMORY.md": "# Long-term\n\n- The user lives at 14 Alder Row.\n",
  "memory/2026-02-08.md":
    "# Boiler\n\n- The plumber replaced the pressure valve.\n- The spare fuse is in the blue tin.\n",
  "memory/people/mara.md": "# Mara\n\n- Allergic to sesame\n",
};
const LOOP = { quote: "still need to order the gutter brackets", text: "Order the gutter brackets" };

describe("a gateway that switches from the built-in memory", () => {
  let services, openclaw, builtIn, setup;
  let sessions = 0;
  const fresh = () => `agent:main:dashboard:${++sessions}`;
  const pathOf = (note) => join(openclaw.home, "workspace", note);
  const write = (note, text) => {
    mkdirSync(dirname(pathOf(note)), { recursive: true });
    writeFileSync(pathOf(note), text);
  };
  const calling = (tool, args) => `CALL ${tool} ${JSON.stringify(args)} END`;
  const resultOf = ({ messages }) => textOf(messages.findLast(({ role }) => role === "tool"));
  const call = async (tool, args) => JSON.parse(resultOf(await openclaw.say(calling(tool, args), fresh())));
  const patch = async (settings) => {
    const { hash } = await openclaw.client.request("config.get", {});
    await openclaw.client.request("config.patch", { raw: JSON.stringify(settings), baseHash: hash });
  };

  before(async () => {
    services = await Services.start({ openLoops: [LOOP] });
    openclaw = await OpenClaw.create(services);
    openclaw.configure({
      session: { dmScope: "per-channel-peer" },
      commands: { ownerAllowFrom: [`telegram:${OWNER}`] },
      channels: { telegram: services.telegramChannel(OWNER, GUEST) },
      memory: { search: { provider: "none" } },
      tools: { toolSearch: false },
      plugins: { allow: ["telegram", "memory-core", "active-memory"] },
    });
    for (const [note, text] of Object.entries(NOTES)) write(note, text);
    await openclaw.start(() => true);
    await openclaw.say("The ferry to Vlieland leaves from Harlingen at half past nine.");
    builtIn = await call("memory_search", { query: "pressure valve" });
    await call("intent", { action: "create", description: "Ask about the deposit", triggerKeywords: ["landlord"] });
    await openclaw.stop();

    const own = { dashboard: { port: openclaw.dashboardPort }, retrieval: { deadlineMs: 14_000 } };
    writeFileSync(join(openclaw.home, ".mymem/config.json"), `// Slow machines.\n${JSON.stringify(own)}`);
    setup = await openclaw.mymem("setup", "--no-models", "--yes");
    assert.equal(setup.status, 0, setup.stdout + setup.stderr);
    await openclaw.start();
  });

  after(() => openclaw.destroy().finally(() => services.stop()));

  it("is told what stops", () => assert.match(setup.stdout + setup.stderr, /Dreaming stops/));

  it("gets the same file, in the same form, from the same memory_search", async () => {
    const [[old], [now]] = [builtIn.results, (await call("memory_search", { query: "pressure valve" })).results];
    assert.equal(now.path, old.path);
    assert.deepEqual([now.startLine, now.endLine, now.source], [3, 3, old.source]);
    assert.match(now.snippet, /pressure valve/);
    for (const field of ["score", "snippet", "citation"]) assert.equal(typeof now[field], typeof old[field]);
    const page = await call("memory_get", { path: now.path, from: 4, lines: 1 });
    assert.deepEqual([page.status, page.text], ["ok", "- The spare fuse is in the blue tin."]);
    assert.equal((await call("memory_get", { path: "../.openclaw/openclaw.json" })).status, "not_found");
  });

  it("finds a conversation from before, and reads it", async () => {
    const [hit] = (await call("memory_search", { query: "ferry to Vlieland", corpus: "sessions" })).results;
    assert.match((await call("memory_get", { path: hit.path })).text, /Harlingen/);
  });

  it("keeps MEMORY.md in the system prompt, and does not inject it again", async () => {
    const turn = await openclaw.say("Where does the user live? Is it Alder Row?", fresh());
    assert.match(textOf(turn.messages[0]), /14 Alder Row/);
    assert.doesNotMatch(freshText(turn), /14 Alder Row/);
  });

  it("recalls a note that the assistant writes later, and follows an edit", async () => {
    const note = "memory/2026-03-01.md";
    await openclaw.say(calling("write", { path: note, content: "- The allotment gate code is 4471." }), fresh());
    const notes = async () => injected(await openclaw.say("What is the allotment gate code?", fresh()), "notes");
    await until("the new note", async () => /4471.*2026-03-01\.md#L1/.test(await notes()));
    write(note, "- The allotment gate code is 9020.\r\n");
    await until("the edit", async () => (await notes()).includes("9020"));
    assert.doesNotMatch(await notes(), /4471/);
    assert.equal(readFileSync(pathOf(note), "utf8"), "- The allotment gate code is 9020.\r\n");
  });

  it("gives notes to the owner's private chat, and to no guest or group", async () => {
    assert.match(injected(await openclaw.telegram(OWNER, "What is Mara allergic to?"), "notes"), /sesame/);
    for (const [sender, group] of [[GUEST], [OWNER, GROUP]]) {
      const texts = ["What is Mara allergic to?", calling("memory_search", { query: "Mara allergic" })];
      for (const text of [...texts, calling("memory_get", { path: "memory/people/mara.md" })])
        assert.doesNotMatch(JSON.stringify(await openclaw.telegram(sender, text, group)), /sesame/);
    }
  });

  it("fires an intent from before, and a new one", async () => {
    assert.match(injected(await openclaw.say("The landlord rang.", fresh()), "intents"), /deposit/);
    assert.equal(injected(await openclaw.say("The landlord rang again.", fresh()), "intents"), "");
    const wanted = { action: "create", description: "Bring the x-rays", triggerKeywords: ["dentist"] };
    const { intent } = await call("intent", wanted);
    assert.match(injected(await openclaw.say("Off to the dentist.", fresh()), "intents"), /x-rays/);
    assert.equal((await call("intent", { action: "cancel", id: intent.id })).cancelled, true);
  });

  it("serves the Control UI and `openclaw memory`", async () => {
    const found = await openclaw.client.request("memory.search", { query: "spare fuse", agentId: "main" });
    assert.deepEqual([found.provider, found.results[0].path], ["mymem", "memory/2026-02-08.md"]);
    assert.equal((await openclaw.client.request("doctor.memory.status", {})).provider, "mymem");
    const search = await openclaw.cli("memory", "search", "spare fuse", "--json", "--max-results", "1");
    assert.equal(JSON.parse(search.stdout).results[0].startLine, 4, search.stderr);
    const [{ agentId, status }] = JSON.parse((await openclaw.cli("memory", "status", "--json")).stdout);
    assert.deepEqual([agentId, status.files], ["main", 4]);
  });

  it("has a doctor that knows of the notes and of the gateway's model", async () => {
    const { checks } = JSON.parse((await openclaw.mymem("doctor", "--json")).stdout);
    const check = (wanted) => checks.find(({ name }) => name === wanted);
    assert.match(check("notes").message, /from 4 files/);
    assert.deepEqual([check("chat").state, check("embedding").state], ["untested", "off"]);
  });

  it("lets Active Memory search as whoever is speaking", async () => {
    const config = { agents: ["main"], mode: "always", queryMode: "message", timeoutMs: 60_000 };
    await patch({ plugins: { entries: { "active-memory": { enabled: true, config } } } });
    await openclaw.stop();
    await openclaw.start();
    const recalled = async (sender) => {
      const earlier = services.turns.length;
      services.queueTelegram(sender, "Which tin holds the spare fuse?");
      const isReply = ({ tools }) => tools.some((tool) => tool.function.name === "mymem_recall");
      const turn = await until("the reply", () => services.turns.slice(earlier).find(isReply));
      return /<active_memory_plugin>(.*?)<\/active_memory_plugin>/s.exec(freshText(turn))?.[1] ?? "";
    };
    assert.match(await recalled(OWNER), /blue tin/);
    assert.doesNotMatch(await recalled(GUEST), /blue tin/);
  });

  it("reflects on a conversation that an idle reset ends", async () => {
    await patch({
      session: { reset: { mode: "idle", idleMinutes: 1 } },
      plugins: { entries: { "active-memory": { enabled: false } } },
    });
    await openclaw.stop();
    await openclaw.start();
    await openclaw.telegram(OWNER, `The roof is done, but I ${LOOP.quote}.`);
    await new Promise((resolve) => setTimeout(resolve, 62_000));
    await openclaw.telegram(OWNER, "Good morning");
    const next = async () => freshText(await openclaw.telegram(OWNER, "What was left open?"));
    await until("the reflection", async () => /<mymem-(handoff|reflection)>[^<]*Order the gutter/.test(await next()));
  });
});
