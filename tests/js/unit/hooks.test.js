import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { assistant, host, run, user } from "../support/plugin-host.js";

const telegram = (senderId, extra) => run({ channel: "telegram", senderId, chatId: senderId, ...extra });
const texts = ({ args }) => args.messages.map(({ text }) => text);

it("takes a speaker for a guest unless OpenClaw says otherwise", async (test) => {
  const { hooks, received } = host(test);
  const admin = run({ channel: "webchat", senderId: "ui" });
  const label = (senderId) => ({ senderIsOwner: true, senderId, transport: { channel: "telegram" } });
  hooks.before_message_write(
    { message: user("a", { senderIsOwner: true }, { idempotencyKey: `${admin.runId}:user` }) },
    admin,
  );
  hooks.before_message_write({ message: user("b", label("7")) }, admin);
  const cases = [
    [admin, true],
    [run({ channel: "webchat", senderId: "ui" }), false],
    [telegram("1001"), true],
    [telegram("7"), true],
    [telegram("1002"), false],
    [run({ channel: "discord", senderId: "1001" }), false],
    [run({}), false],
  ];
  for (const [context] of cases) await hooks.before_prompt_build({ prompt: "hello" }, context);
  const callers = (await received("hook.prompt-build", cases.length)).map(({ caller }) => caller);
  assert.deepEqual(
    callers.map(({ owner }) => owner),
    cases.map(([, owner]) => owner),
  );
  assert.equal(callers[0].zone, "Asia/Shanghai");
});

it("knows a group by its session key, or by the message that began the turn", async (test) => {
  const { hooks, received } = host(test);
  await hooks.before_prompt_build(
    { prompt: "a" },
    telegram("1001", { sessionKey: "agent:main:telegram:group:-5:topic:2" }),
  );
  hooks.before_dispatch(
    { content: "b", isGroup: true },
    { sessionKey: "agent:main:main", channelId: "telegram", conversationId: "-6" },
  );
  await hooks.before_prompt_build({ prompt: "b" }, telegram("1001", { chatId: "-6" }));
  await hooks.before_prompt_build({ prompt: "c" }, telegram("1001"));
  const chats = (await received("hook.prompt-build", 3)).map(({ caller }) => [caller.chat, caller.chatId]);
  assert.deepEqual(chats, [
    ["group", "-5"],
    ["group", "-6"],
    ["direct", "1001"],
  ]);
});

it("sends no text of a turn that is automated or incognito, and tells its tools the trigger", async (test) => {
  const { hooks, tools, calls, received } = host(test);
  const cases = [
    [{ trigger: "heartbeat" }, "heartbeat"],
    [{ trigger: "cron", sessionKey: "agent:main:cron:1:run:2" }, "cron"],
    [{ sessionKey: "agent:main:subagent:1" }, "subagent"],
    [{ runId: "announce:v1:1" }, "subagent"],
    [{ inputProvenance: { kind: "inter_session" } }, "system"],
    [{ trigger: "memory" }, "system"],
    [{ sessionKey: "agent:main:dashboard:incognito-1" }, "incognito"],
  ];
  const messages = [user("PRIVATE", { senderIsOwner: true }), assistant("PRIVATE")];
  for (const context of cases.map(([context]) => run(context))) {
    assert.equal(await hooks.before_prompt_build({ prompt: "PRIVATE", messages }, context), undefined);
    hooks.agent_end({ messages, success: true }, { ...context, inputProvenance: undefined });
    await tools.mymem_doctor({ sessionKey: context.sessionKey }).execute("call", {});
  }
  const { sessionKey } = cases.at(-1)[0];
  hooks.before_dispatch({ content: "PRIVATE" }, { sessionKey });
  hooks["command:new"]({ sessionKey, context: { previousSessionEntry: { sessionStartedAt: 0 } } });
  hooks.before_reset({ reason: "new", messages }, { sessionKey });
  await tools.mymem_recall({}).execute("call", { query: "last" });
  for (const method of ["hook.turn-end", "mymem_doctor"]) {
    assert.deepEqual(
      (await received(method)).map(({ caller }) => caller.trigger),
      cases.map(([, trigger]) => trigger),
    );
  }
  assert.doesNotMatch(JSON.stringify(calls()), /PRIVATE/);
});

it("sends only the current turn's text, with OpenClaw's verdict on its speaker", async (test) => {
  const { hooks, received } = host(test);
  const context = telegram("1001");
  hooks.before_agent_run({ senderIsOwner: false }, context);
  const tool = { role: "toolResult", content: "tool output" };
  const messages = [
    user("old"),
    assistant("older"),
    user("bees \ud83e"),
    assistant("one"),
    tool,
    assistant("two"),
    assistant("", { stopReason: "error" }),
  ];
  hooks.agent_end({ messages, success: true }, context);
  const [{ caller, args }] = await received("hook.turn-end");
  assert.equal(caller.owner, false);
  assert.deepEqual(args, {
    messages: [
      { role: "user", text: "bees \ufffd", at: "1970-01-01T00:00:02.000Z", id: "id-bees \ufffd" },
      { role: "assistant", text: "one\n\ntwo", at: "1970-01-01T00:00:03.000Z", id: "id-bees \ufffd:reply" },
    ],
    success: false,
  });
});

it("labels each message of the history, and drops those that are nobody's", async (test) => {
  const { hooks, received } = host(test);
  const messages = [
    user("/reset\nmine", { senderIsOwner: true }),
    user("[OpenClaw heartbeat poll]"),
    assistant("ok"),
    user("theirs", { senderId: "1002" }),
  ];
  assert.deepEqual(await hooks.before_prompt_build({ prompt: "now", messages }, telegram("1001")), {
    prependContext: "RECALLED\u2028",
  });
  const [{ args }] = await received("hook.prompt-build");
  assert.deepEqual(
    args.messages.map(({ text, sender, owner }) => [text, sender, owner]),
    [
      ["mine", undefined, true],
      ["theirs", "1002", false],
    ],
  );
});

it("hands over only the conversation that a reset ends", async (test) => {
  const { hooks, received } = host(test);
  const [sessionKey, owner] = ["agent:shop:main", { senderIsOwner: true }];
  const command = [user("/status", owner), assistant("fine", { model: "gateway-injected" })];
  const messages = [user("earlier", owner, { timestamp: 500 }), user("lately", owner), assistant("ack"), ...command];
  hooks["command:new"]({ sessionKey, context: { previousSessionEntry: { sessionStartedAt: 1000 } } });
  hooks.before_reset({ reason: "new", messages }, { sessionKey });
  hooks.before_reset({ reason: "reset", messages }, { sessionKey });
  hooks.before_compaction({}, { sessionKey });
  const resets = await received("hook.reset", 3);
  assert.deepEqual(
    resets.map((reset) => [reset.args.reason, reset.caller.agent, reset.caller.owner, texts(reset)]),
    [
      ["new", "shop", true, ["lately", "ack"]],
      ["reset", "shop", false, []],
      ["compaction", "shop", false, []],
    ],
  );
});

it("sends one reset for each way in which a session ends, and none when the gateway stops", async (test) => {
  const { hooks, received } = host(test);
  const ending = (reason) => ({ sessionKey: `agent:main:${reason}` });
  for (const reason of ["shutdown", "restart", "new", "reset", "compaction", "idle", "daily", "deleted", "unknown"]) {
    hooks.session_end({ reason }, ending(reason));
    if (reason === "new" || reason === "reset") hooks.before_reset({ reason }, ending(reason));
    if (reason === "compaction") hooks.before_compaction({}, ending(reason));
  }
  assert.deepEqual(
    (await received("hook.reset", 7)).map(({ caller }) => caller.session.split(":").at(-1)),
    ["new", "reset", "compaction", "idle", "daily", "deleted", "unknown"],
  );
});

it("gives a reset long messages as the turn's end did, and leaves out the oldest turns to fit", async (test) => {
  const { hooks, received } = host(test);
  const [sessionKey, answer] = ["agent:main:main", "word ".repeat(30_000).trim()];
  const messages = [..."abcdefgh"].flatMap((text) => [user(text, { senderIsOwner: true }), assistant(answer)]);
  hooks["command:new"]({ sessionKey, context: { previousSessionEntry: { sessionStartedAt: 0 } } });
  hooks.before_reset({ reason: "new", messages }, { sessionKey });
  const [reset] = await received("hook.reset");
  assert.deepEqual(
    texts(reset),
    [..."cdefgh"].flatMap((text) => [text, answer]),
  );
});

it("sends what the assistant said through the message tool, unless that failed or went to another chat", async (test) => {
  const { hooks, received } = host(test);
  const sends = (args) => ({ type: "toolCall", name: "message", arguments: { action: "send", ...args } });
  const content = [sends({ message: "Try the Alder Inn" }), sends({ message: "Ann is away", target: "1002" })];
  content.push({ ...sends({ message: "Never arrived" }), id: "lost" });
  const failure = { role: "toolResult", toolCallId: "lost", isError: true };
  const messages = [user("A hotel?"), assistant("", { content }), failure, assistant("NO_REPLY")];
  hooks.agent_end({ messages, success: true }, telegram("1001"));
  assert.deepEqual((await received("hook.turn-end")).map(texts), [["A hotel?", "Try the Alder Inn"]]);
});

it("sends all the turns of a run that a second message steered", async (test) => {
  const { hooks, received } = host(test);
  const [context, owner] = [telegram("1001"), { senderIsOwner: true }];
  await hooks.before_prompt_build({ prompt: "first" }, context);
  const answer = (text) => assistant(text, { timestamp: Date.now() });
  const messages = [user("old", owner), assistant("older"), user("first", owner), answer("one")];
  hooks.agent_end({ messages: [...messages, user("second"), answer("two")], success: true }, context);
  assert.deepEqual((await received("hook.turn-end")).map(texts), [["first", "one", "second", "two"]]);
});

it("listens to nothing without conversation access, and names the setting", (test) => {
  const { hooks, service, warnings } = host(test, { entry: { hooks: { allowConversationAccess: false } } });
  service.start();
  assert.deepEqual(hooks, {});
  assert.match(warnings.join(), /hooks\.allowConversationAccess/);
});

it("keeps a malformed event from reaching the chat", async (test) => {
  const { hooks, warnings } = host(test);
  assert.equal(hooks.before_agent_run(undefined, undefined), undefined);
  assert.equal(await hooks.before_prompt_build({ prompt: "a", messages: [null] }, run({})), undefined);
  assert.equal(warnings.length, 2);
});

it("reports a turn's failed tool calls, with the arguments that then worked", async (test) => {
  const { hooks, received } = host(test);
  const [typed, automated] = [run({}), run({ trigger: "cron" })];
  for (const context of [typed, automated]) {
    hooks.before_agent_run({ senderIsOwner: true }, context);
    for (const call of [
      { toolName: "read", params: { path: "before" } },
      { toolName: "read", error: "no such file" },
      { toolName: "tool_call", error: "no such file" },
      { toolName: "mymem_store", error: "wrong category" },
      { toolName: "exec", error: "x".repeat(9000) },
      { toolName: "read", params: { path: "right" } },
      { toolName: "read", params: { path: "later" } },
    ])
      hooks.after_tool_call(call, context);
    hooks.agent_end({ messages: [user("look")], success: true }, context);
  }
  assert.deepEqual(
    (await received("hook.turn-end", 2)).map(({ args }) => args.toolErrors),
    [
      [
        { tool: "read", error: "no such file", fix: '{"path":"right"}' },
        { tool: "exec", error: "x".repeat(600) },
      ],
      undefined,
    ],
  );
});

it("sends the prompt of a cron job only once config.json lists it, however that file was saved", async (test) => {
  const { home, hooks, received } = host(test, { pluginConfig: { autoRecallCronJobs: ["other"] } });
  const fire = (prompt) =>
    hooks.before_prompt_build({ prompt }, run({ trigger: "cron", sessionKey: "agent:main:cron:tides:run:2" }));
  await fire("unlisted");
  for (const encoding of ["utf8", "utf16le"]) {
    writeFileSync(join(home, "config.json"), '\ufeff{"autoRecallCronJobs": ["tides"]}\r\n', encoding);
    await fire(encoding);
  }
  assert.deepEqual(
    (await received("hook.prompt-build", 2)).map(({ args }) => args.prompt),
    ["utf8", "utf16le"],
  );
});
