import assert from "node:assert/strict";
import { it } from "node:test";
import { host } from "../support/plugin-host.js";

it("offers the management tools only when they are enabled", async (test) => {
  await test.test("off", (test) => assert.equal(host(test).tools.mymem_list, undefined));
  await test.test("on", (test) =>
    assert.ok(host(test, { pluginConfig: { enableManagementTools: true } }).tools.mymem_list),
  );
});

it("takes the caller from OpenClaw, and leaves doubtful values to the sidecar", async (test) => {
  const { tools, received } = host(test);
  const context = {
    agentId: "shop",
    sessionKey: "agent:shop:main",
    messageChannel: "telegram",
    requesterSenderId: "1001",
    senderIsOwner: false,
  };
  const tool = tools.mymem_store(context);
  const args = { text: "tea", category: "decision", tags: '["a"]' };
  const prepared = tool.prepareArguments(args);
  assert.deepEqual([prepared.category, prepared.tags], [undefined, undefined]);
  assert.deepEqual((await tool.execute("call", prepared)).content, [{ type: "text", text: "TEXT" }]);
  const [sent] = await received("mymem_store");
  assert.deepEqual([sent.args, sent.render, sent.caller.agent, sent.caller.owner], [args, true, "shop", false]);
});

it("passes on the sidecar's error", async (test) => {
  await assert.rejects(host(test).tools.mymem_recall({}).execute("call", { query: "fail" }), {
    message: "that is wrong",
  });
});
