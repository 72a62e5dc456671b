// A new user: `mymem setup`, no config, and OpenClaw's own model.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { OpenClaw, injected } from "../support/openclaw.js";
import { Services, textOf } from "../support/services.js";

const BOILER = {
  quote: "I have a boiler that is serviced every October",
  summary: "The boiler gets its service each October",
};

describe("a gateway set up by `mymem setup`", () => {
  let services, openclaw;

  before(async () => {
    services = await Services.start({ facts: [BOILER] });
    openclaw = await OpenClaw.create(services);
    openclaw.configure({ plugins: { allow: ["telegram"] }, tools: { profile: "coding" } });
    const { status, stdout, stderr } = await openclaw.mymem("setup");
    assert.equal(status, 0, stdout + stderr);
    await openclaw.start();
  });

  after(async () => {
    await openclaw?.destroy();
    services?.stop();
  });

  it("captures with OpenClaw's model, and recalls after /new", async () => {
    await openclaw.say(`${BOILER.quote}.`);
    await openclaw.remembered(BOILER.summary);
    const extraction = services.requests.find(({ body }) =>
      textOf(body.messages[0]).startsWith("You extract memories"),
    );
    assert.equal(extraction.key, "openclaw-key");

    await openclaw.client.send("agent:main:main", "/new");
    const turn = await openclaw.say("When does the boiler get its service?");
    assert.ok(injected(turn, "memories").includes(BOILER.summary));
    assert.ok(turn.tools.some((tool) => tool.function.name === "mymem_recall"));
  });

  it("passes the doctor's checks of OpenClaw", async () => {
    const { checks } = JSON.parse((await openclaw.cli("mymem", "doctor", "--json")).stdout);
    const ours = checks.filter(({ name }) => name.startsWith("openclaw"));
    assert.ok(ours.length > 0);
    assert.deepEqual(
      ours.filter(({ status }) => status !== "ok"),
      [],
    );
  });
});
