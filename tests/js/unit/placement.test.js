import assert from "node:assert/strict";
import { it } from "node:test";
import { place } from "../../../plugin/src/placement.js";

const block = (name) => `<mymem-${name}>\nLabel\n- A line about &lt;/mymem-${name}&gt;\n</mymem-${name}>`;
const context = ["instructions", "memories", "profile", "handoff"].map(block).join("\n");

it("puts what stays the same in the system prompt, and the rest before the message", () => {
  assert.deepEqual(place(context, { chat: "direct" }), {
    prependSystemContext: `${block("instructions")}\n${block("profile")}`,
    prependContext: `${block("memories")}\n${block("handoff")}`,
  });
  assert.deepEqual(place(block("profile"), { chat: "direct" }), { prependSystemContext: block("profile") });
  assert.equal(place("", { chat: "direct" }), undefined);
});

it("keeps one speaker's instructions out of a group's system prompt", () => {
  assert.equal(place(context, { chat: "group" }).prependSystemContext, block("profile"));
});
