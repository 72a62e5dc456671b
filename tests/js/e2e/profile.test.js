// What an assistant is told without asking, in a gateway whose private chats all share the main session.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { OpenClaw, injected } from "../support/openclaw.js";
import { Services, freshText, textOf } from "../support/services.js";

const [OWNER, GUEST, GROUP] = [1001, 1002, -100500];
const ALLERGY = { quote: "My son has a severe peanut allergy", summary: "User's son has a severe peanut allergy" };
const THINGS = ["kiln", "tent", "ladder", "drill", "kayak", "printer", "router", "tripod", "lantern", "sledge"];
const DAY_MS = 86_400_000;

const systemPrompt = ({ messages }) => textOf(messages[0]);

describe("a gateway that knows its owner", () => {
  let services, openclaw;
  const importLines = async (lines) => {
    const file = join(openclaw.home, "facts.jsonl");
    writeFileSync(file, lines.map((line) => JSON.stringify(line)).join("\n"));
    assert.equal((await openclaw.mymem("import", file)).status, 0);
  };

  before(async () => {
    services = await Services.start({ facts: [ALLERGY] });
    openclaw = await OpenClaw.create(services);
    openclaw.configure({
      session: { dmScope: "main" },
      commands: { ownerAllowFrom: [`telegram:${OWNER}`] },
      channels: { telegram: services.telegramChannel(OWNER, GUEST) },
      plugins: { allow: ["telegram"], entries: { mymem: { config: { retrieval: { deadlineMs: 14_000 } } } } },
    });
    assert.equal((await openclaw.mymem("setup", "--no-models")).status, 0);
    await openclaw.start();
    await openclaw.say(`${ALLERGY.quote}.`);
    await openclaw.remembered(ALLERGY.summary);
    const others = Array.from({ length: 200 }, (_, box) => `The spare ${THINGS[box % 10]} parts are in box ${box}`);
    await importLines(others.map((text) => ({ text })));
    await openclaw.mymem("store", "From now on, answer in short sentences");
    await openclaw.client.send("agent:main:main", "/new");
  });

  after(() => openclaw.destroy().finally(() => services.stop()));

  it("gives the allergy with a request for dinner, in a system prompt that does not change", async () => {
    const turns = [await openclaw.say("suggest dinner"), await openclaw.say("晚饭做什么")];
    assert.match(systemPrompt(turns[0]), /<mymem-profile>[^<]*peanut allergy/);
    assert.match(systemPrompt(turns[0]), /<mymem-instructions>[^<]*short sentences/);
    assert.equal(systemPrompt(turns[1]), systemPrompt(turns[0]));
    assert.doesNotMatch(freshText(turns[1]), /<mymem-(profile|instructions)>/);
  });

  it("shows it to no guest and to no group", async () => {
    assert.match(JSON.stringify(await openclaw.telegram(OWNER, "suggest lunch")), /peanut/);
    assert.doesNotMatch(JSON.stringify(await openclaw.telegram(GUEST, "suggest supper")), /peanut|short sentences/);
    assert.doesNotMatch(JSON.stringify(await openclaw.telegram(OWNER, "suggest a snack", GROUP)), /peanut/);
  });

  it("lists a birthday that was said in March of an earlier year, in its week", async () => {
    const day = new Date(Date.now() + 3 * DAY_MS).toLocaleDateString("en-GB", { day: "numeric", month: "long" });
    await importLines([{ text: `Ines's birthday is on ${day}`, at: "2020-03-01" }]);
    assert.match(injected(await openclaw.say("What's coming up this week?"), "agenda"), /yearly: Ines's birthday/);
    assert.match(await openclaw.command("/mymem agenda", "agent:main:main"), /Ines's birthday/);
  });

  it("drops a line from the very next prompt once it is forgotten", async () => {
    const [id] = (await openclaw.command("/mymem profile", "agent:main:main")).split(" ");
    await openclaw.command(`/mymem forget ${id}`, "agent:main:main");
    assert.doesNotMatch(systemPrompt(await openclaw.say("suggest breakfast")), /peanut/);
  });
});
