// A gateway whose groups share the main session, and whose second model is Claude Code.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { OpenClaw, injected } from "../support/openclaw.js";
import { Services, textOf } from "../support/services.js";
import { until } from "../support/until.js";

const [OWNER, GUEST, GROUP] = [1001, 1002, -100500];
const FACTS = [
  ["I keep three beehives behind the barn", "How many beehives do I keep behind the barn?", /three beehives/],
  ["我对花生过敏", "我对花生过敏吗？", /花生/],
];
const TOPIC = {
  chat: { id: GROUP, type: "supergroup", title: "Family", is_forum: true },
  message_thread_id: 7,
  is_topic_message: true,
};
const CLAUDE = "anthropic/claude-sonnet-5";

describe("a gateway that serves others too", () => {
  let services, openclaw, claude;

  before(async () => {
    services = await Services.start({});
    openclaw = await OpenClaw.create(services);
    claude = join(openclaw.home, "bin/claude");
    mkdirSync(join(openclaw.home, "bin"));
    const script = join(import.meta.dirname, "../support/scripted-claude.js");
    writeFileSync(claude, `#!/bin/sh\nexec "${process.execPath}" "${script}" "$@"\n`, { mode: 0o755 });
    openclaw.env.PATH = [join(openclaw.home, "bin"), openclaw.env.PATH].join(delimiter);
    const workspace = join(openclaw.home, "coder");
    const coder = { workspace, model: CLAUDE, models: { [CLAUDE]: { agentRuntime: { id: "claude-cli" } } } };
    openclaw.configure({
      session: { groupScope: "main" },
      agents: { ownership: "explicit", entries: { main: {}, coder } },
      bindings: [
        { agentId: "coder", match: { channel: "telegram", peer: { kind: "direct", id: `${GUEST}` } } },
        { agentId: "main", match: { channel: "telegram" } },
      ],
      commands: { ownerAllowFrom: [`telegram:${OWNER}`] },
      channels: { telegram: services.telegramChannel(OWNER, GUEST) },
      plugins: {
        allow: ["telegram", "anthropic"],
        entries: { mymem: { config: { retrieval: { deadlineMs: 14_000 } } } },
      },
    });
    assert.equal((await openclaw.mymem("setup", "--no-models", "--target", "openclaw,claude-code")).status, 0);
    for (const [fact] of FACTS) await openclaw.mymem("store", fact, "--scope", "global");
    await openclaw.start();
  });

  after(() => openclaw.destroy().finally(() => services.stop()));

  it("recalls for the owner in a direct message and in web chat, and not in a topic or a group", async () => {
    for (const [, question, answer] of FACTS) {
      assert.equal(injected(await openclaw.telegram(OWNER, question, GROUP, TOPIC), "memories"), "");
      assert.match(injected(await openclaw.telegram(OWNER, question), "memories"), answer);
      assert.equal(injected(await openclaw.telegram(OWNER, question, GROUP - 1), "memories"), "");
      assert.match(injected(await openclaw.say(question), "memories"), answer);
    }
  });

  it("does the same for the tools and for /mymem", async () => {
    const call = 'CALL mymem_recall {"query":"beehives"} END';
    const result = ({ messages }) => textOf(messages.findLast(({ role }) => role === "tool"));
    assert.doesNotMatch(result(await openclaw.telegram(OWNER, call, GROUP, TOPIC)), /three/);
    assert.match(result(await openclaw.telegram(OWNER, call)), /three/);
    assert.doesNotMatch(await openclaw.telegramCommand(OWNER, "/mymem list", GROUP, TOPIC), /three/);
    assert.match(await openclaw.telegramCommand(OWNER, "/mymem list"), /three/);
    assert.match(await openclaw.command("/mymem list", "agent:main:main"), /three/);
  });

  it("marks a forwarded message for the sidecar", async () => {
    const origin = { type: "user", date: 1, sender_user: { id: 7, is_bot: false, first_name: "Ann" } };
    // The turn waits in the spool while the sidecar is stopped.
    const sidecar = openclaw.sidecar();
    process.kill(sidecar, "SIGSTOP");
    try {
      await openclaw.telegram(OWNER, "I live in Reykjavik", undefined, { forward_origin: origin });
      const folder = join(openclaw.home, ".mymem/spool");
      const spooled = () => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
      const turn = await until("the turn", () => spooled().find((text) => text.includes("Reykjavik")));
      assert.equal(JSON.parse(turn).params.args.messages[0].text, "[Forwarded from Ann]\nI live in Reykjavik");
    } finally {
      process.kill(sidecar, "SIGCONT");
    }
  });

  it("keeps the owner's memory from the hook and the MCP server of a Claude Code that it starts", async () => {
    const [[, question, answer]] = FACTS;
    const log = join(openclaw.home, "claude.jsonl");
    const records = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(JSON.parse) : []);
    // The owner has shared their memory with coding agents, so only the markers keep it from a guest.
    const shared = { scopes: { agentAccess: { "project:*": ["agent:main", "global"] } } };
    writeFileSync(join(openclaw.home, ".mymem/config.json"), JSON.stringify(shared));
    services.queueTelegram(GUEST, question);
    const guests = await until("the guest's turn", () => records()[0]);
    for (const marker of ["OPENCLAW_CLI", "OPENCLAW_MCP_TOKEN"]) assert.ok(guests.markers.includes(marker), marker);
    assert.doesNotMatch(JSON.stringify(guests), answer);
    assert.match(guests.mcp, /"tools":\[\]/);
    assert.ok(!existsSync(join(openclaw.home, ".mymem/prompts")));

    await openclaw.say(question, "agent:coder:owner");
    assert.match(records().at(-1).context, answer, "the plugin serves the owner's turn");
    const alone = JSON.parse(execFileSync(claude, ["alone", question], { env: openclaw.env }));
    for (const door of [alone.hook, alone.mcp]) assert.match(door, answer);
    assert.match((await openclaw.cli("mymem", "recall", "beehives")).stdout, answer);
  });
});
