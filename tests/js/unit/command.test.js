import assert from "node:assert/strict";
import { it } from "node:test";
import { host } from "../support/plugin-host.js";

const direct = {
  agentId: "main",
  sessionKey: "agent:main:main",
  channel: "telegram",
  senderId: "1001",
  from: "telegram:1001",
  to: "telegram:1001",
};

it("forwards /mymem with the true caller, and replies with the sidecar's text", async (test) => {
  const { commands, received } = host(test);
  assert.deepEqual(await commands.mymem({ ...direct, senderIsOwner: true, args: "忘记 花生" }), { text: "TEXT" });
  await commands.mymem(direct);
  await commands.mymem({ ...direct, senderIsOwner: true, from: "telegram:group:-5", to: "telegram:-5" });
  assert.deepEqual(
    (await received("hook.command", 3)).map(({ caller, args }) => [
      caller.owner,
      caller.chat,
      caller.chatId,
      args.text,
    ]),
    [
      [true, "direct", "1001", "忘记 花生"],
      [false, "direct", "1001", ""],
      [true, "group", "-5", ""],
    ],
  );
});

it("tells only the owner why /mymem failed", async (test) => {
  const { commands } = host(test, { hasBinary: false });
  assert.match((await commands.mymem({ ...direct, senderIsOwner: true })).text, /is missing/);
  assert.deepEqual(await commands.mymem(direct), { text: "MyMem cannot answer now." });
});
