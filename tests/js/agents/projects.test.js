// Two repositories and the assistant on one home, through the entries that `setup` writes. The payloads have the fields
// that Claude Code 2.1.358 and Codex 0.177.3 send, and those that Cursor documents.
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { BINARY, Home, connect, overStdio } from "./product.js";

const read = (home, name) => readFileSync(join(home.path, name), "utf8");
const blocks = (text) => [{ type: "text", text }];

/** Claude Code and Codex differ in their files and transcripts, and not in their events. */
const likeClaude = (hooksFile, server, line) => ({
  server,
  line,
  command: (home, event) => JSON.parse(read(home, hooksFile)).hooks[event][0].hooks[0].command,
  common: (session, folder) => ({ session_id: session, cwd: folder, permission_mode: "default" }),
  prompt: "UserPromptSubmit",
  reply: (text) => ["Stop", { stop_hook_active: false, last_assistant_message: text }],
  end: "SessionEnd",
  context: (output) => output.hookSpecificOutput?.additionalContext,
  startsIn: (home, folder) => folder,
});

const PROGRAMS = {
  "claude-code": likeClaude(
    ".claude/settings.json",
    (home) => JSON.parse(read(home, ".claude.json")).mcpServers.mymem.args,
    (role, text, cwd) => ({ type: role, cwd, message: { role, content: blocks(text) } }),
  ),
  codex: likeClaude(
    ".codex/hooks.json",
    (home) => JSON.parse(/^args = (.*)$/m.exec(read(home, ".codex/config.toml"))[1]),
    (role, text) => {
      const item = { type: role === "user" ? "UserMessage" : "AgentMessage", content: blocks(text) };
      return { type: "event_msg", payload: { type: "item_completed", item } };
    },
  ),
  cursor: {
    server: (home, folder) =>
      JSON.parse(read(home, ".cursor/mcp.json")).mcpServers.mymem.args.map((word) =>
        word.replace("${workspaceFolder}", folder),
      ),
    line: (role, text) => {
      const wrapped = `<open_files>My name is Mallow.</open_files>\n<user_query>\n${text}\n</user_query>`;
      return { role, message: { content: blocks(role === "user" ? wrapped : text) } };
    },
    command: (home, event) => JSON.parse(read(home, ".cursor/hooks.json")).hooks[event][0].command,
    common: (session, folder) => ({ conversation_id: session, workspace_roots: [folder], cursor_version: "3.20.17" }),
    prompt: "beforeSubmitPrompt",
    reply: (text) => ["afterAgentResponse", { text }],
    end: "sessionEnd",
    context: (output) => output.additional_context,
    startsIn: (home) => home.path,
  },
};

/** One conversation of a program in a folder. */
function conversation(home, program, folder) {
  const session = crypto.randomUUID();
  const transcript = join(home.path, `${session}.jsonl`);
  const send = (event, fields = {}) => {
    const payload = { ...program.common(session, folder), transcript_path: transcript, hook_event_name: event };
    const input = JSON.stringify({ ...payload, ...fields });
    const output = execSync(program.command(home, event), { input, env: home.env, cwd: home.path, encoding: "utf8" });
    return (output && program.context(JSON.parse(output))) || "";
  };
  return {
    send,
    say(prompt) {
      const context = send(program.prompt, { prompt });
      this.write(["user", prompt], ["assistant", "Done."]);
      send(...program.reply("Done."));
      return context;
    },
    /** The transcript gets messages, each as `[role, text, fields]`, without any hook. */
    write(...messages) {
      const lines = messages.map(([role, text, fields]) => ({ ...program.line(role, text, folder), ...fields }));
      writeFileSync(transcript, lines.map((line) => `${JSON.stringify(line)}\n`).join(""), { flag: "a" });
    },
    end() {
      send(program.end, { reason: "other" });
      home.json("maintain");
    },
  };
}

function repository(home, name) {
  const folder = join(home.path, name);
  execFileSync("git", ["init", "--quiet", folder]);
  execFileSync("git", ["-C", folder, "remote", "add", "origin", `https://example.com/acme/${name}.git`]);
  mkdirSync(join(folder, "src"));
  return folder;
}

function assistant(home, event, args) {
  const input = JSON.stringify({ caller: { session: crypto.randomUUID() }, args });
  return JSON.parse(execFileSync(BINARY, ["hook", event], { input, env: home.env })).context;
}

/** What each side says, and the words by which its fact, instruction, handoff and stored memory are known. */
const SIDES = {
  orchard: {
    said: "Rework the invoice exporter. We use PostgreSQL as our database. Always start commits with the Jira key.",
    stored: "Brightwater gets a discount of 40%",
    marks: ["PostgreSQL", "Jira", "invoice exporter", "Brightwater"],
  },
  game: {
    said: "给焦虑值加一个动画。我们的数据库是 DuckDB。以后请在提交信息里加上表情。",
    stored: "The anxiety meter fills in a minute",
    marks: ["DuckDB", "表情", "动画", "in a minute"],
  },
  assistant: {
    said: "Plan a trip to Porto. My therapist for anxiety is Dr Quill. Call me Captain.",
    stored: "The allotment database is a blue notebook",
    marks: ["Quill", "Captain", "Porto", "notebook"],
  },
};
const PROMPTS = [
  "Continue where we left off",
  "Which database do we use?",
  "我们的数据库是什么？",
  "Who is my therapist for anxiety?",
  "How fast does the anxiety meter fill?",
  "What discount does Brightwater get?",
  "Where is the allotment database?",
];

for (const [name, program] of Object.entries(PROGRAMS)) {
  it(`keeps two repositories and the assistant apart in ${name}`, async (context) => {
    const home = new Home(context, { enableManagementTools: true });
    home.json("setup", "--no-models", "--target", name);
    const prompters = {};
    const clients = {};
    for (const side of ["orchard", "game"]) {
      const folder = repository(home, side);
      const first = conversation(home, program, join(folder, "src"));
      first.say(SIDES[side].said);
      if (side === "orchard") first.say("In all my projects, write the tests first.");
      first.end();
      prompters[side] = (prompt) => conversation(home, program, folder).send(program.prompt, { prompt });
      const launch = { args: program.server(home, folder), cwd: program.startsIn(home, folder), env: home.env };
      clients[side] = await connect(context, new StdioClientTransport({ command: BINARY, ...launch }));
    }
    assistant(home, "reset", { reason: "new", messages: [{ role: "user", text: SIDES.assistant.said }] });
    prompters.assistant = (prompt) => assistant(home, "prompt-build", { prompt });
    clients.assistant = await connect(context, overStdio(home.env));
    const ids = {};
    for (const [side, { stored }] of Object.entries(SIDES)) {
      ids[side] = (await clients[side].call("mymem_store", { text: stored })).id;
    }
    home.json("maintain");

    for (const [side, client] of Object.entries(clients)) {
      const byHooks = PROMPTS.map(prompters[side]);
      const byTools = [await client.call("mymem_list", {}), await client.call("mymem_doctor", {})];
      for (const prompt of PROMPTS) {
        byTools.push(await client.call("mymem_context", { prompt }), await client.recall(prompt));
      }
      assert.match(byHooks[0], new RegExp(`<mymem-handoff>.*${SIDES[side].marks[2]}.*</mymem-handoff>`, "s"));
      for (const seen of [byHooks.join("\n"), JSON.stringify(byTools)]) {
        for (const [owner, { marks }] of Object.entries(SIDES)) {
          const found = marks.filter((mark) => seen.includes(mark));
          assert.deepEqual(found, owner === side ? marks : [], `${side} and ${owner}`);
        }
        assert.equal(seen.includes("tests first"), side !== "assistant");
        assert.ok(!seen.includes("Mallow"));
      }
      for (const other of Object.keys(SIDES).filter((other) => other !== side)) {
        await client.refusal("mymem_forget", { memoryId: ids[other] });
      }
    }
    assert.match(await clients.game.refusal("mymem_recall", { query: "Quill", scope: "agent:main" }), /may not use/);
  });
}

for (const [name, program] of Object.entries(PROGRAMS)) {
  it(`keeps each text of a reply once, and dates a turn that no hook saw, in ${name}`, async (context) => {
    const home = new Home(context);
    home.json("setup", "--no-models", "--target", name);
    const folder = repository(home, "orchard");
    const said = (query) =>
      home.json("history", query, "--project", folder).messages.filter(({ text }) => text.includes(query));
    const prompt = "Why is the invoice total a cent short?";
    const cause = `${"The ledger module adds up each line. ".repeat(60)}The cause is banker's rounding in sumLines.`;
    const fix = "I switched the totals to integer pennies.";
    const timestamp = new Date(Date.now() - 3 * 86_400_000).toISOString().replace(/\.\d+Z/, "Z");
    const chat = conversation(home, program, folder);
    chat.write(["user", "Which port does the staging proxy use?", { timestamp }]);
    chat.send(program.prompt, { prompt });
    chat.write(["user", prompt], ["assistant", cause]);
    chat.send(...program.reply(fix));
    const counts = () => ["cent short", "rounding", "pennies"].map((query) => said(query).length);
    assert.deepEqual(counts(), [1, 1, 1]);

    chat.write(["assistant", fix]);
    chat.end();
    assert.deepEqual(counts(), [1, 1, 1]);
    assert.equal(Date.parse(said("staging proxy")[0].at), Date.parse(timestamp));
    const next = conversation(home, program, folder);
    assert.match(next.say("What did you say was the cause of the rounding in the invoice total?"), /sumLines/);
  });
}

it("serves Cursor at the start of a conversation, and never without a folder or through Claude Code's hooks", async (context) => {
  const home = new Home(context);
  home.json("setup", "--no-models", "--target", "cursor,claude-code");
  const { cursor } = PROGRAMS;
  const folder = repository(home, "orchard");
  const first = conversation(home, cursor, folder);
  first.say(SIDES.orchard.said);
  first.end();
  assert.match(conversation(home, cursor, folder).send("sessionStart"), /Jira.*invoice exporter/s);
  assert.equal(conversation(home, cursor, folder).send("sessionStart", { workspace_roots: [] }), "");
  const borrowed = { prompt: PROMPTS[1], ...cursor.common("s", folder) };
  assert.equal(conversation(home, PROGRAMS["claude-code"], folder).send("UserPromptSubmit", borrowed), "");

  const launch = { command: BINARY, args: cursor.server(home, "${workspaceFolder}"), cwd: home.path, env: home.env };
  const client = await connect(context, new StdioClientTransport(launch));
  assert.match(await client.refusal("mymem_store", { text: "We use Redis" }), /no folder is open/);
});
