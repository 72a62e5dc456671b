// One memory behind three front ends at once: a real OpenClaw gateway, MCP and the command line.
import assert from "node:assert/strict";
import { it } from "node:test";
import { OpenClaw, injected } from "../support/openclaw.js";
import { Services } from "../support/services.js";
import { until } from "../support/until.js";
import { connect, overStdio } from "./product.js";

const BOILER = {
  quote: "I have a boiler that is serviced every October",
  summary: "The boiler gets its service each October",
};

it("recalls over MCP and by the CLI what OpenClaw stored, and the other way round, while the gateway runs", async (context) => {
  const services = await Services.start({ facts: [BOILER] });
  const openclaw = await OpenClaw.create(services);
  context.after(() => openclaw.destroy().finally(() => services.stop()));
  openclaw.configure({
    plugins: { allow: ["telegram"], entries: { mymem: { config: { dashboard: { enabled: false } } } } },
  });
  assert.equal((await openclaw.mymem("setup", "--no-models")).status, 0);
  await openclaw.start();
  const mcp = await connect(context, overStdio(openclaw.env));
  assert.deepEqual(await mcp.recall("boiler"), []);

  await openclaw.say(`${BOILER.quote}.`);
  await openclaw.remembered(BOILER.summary);
  assert.deepEqual(await mcp.recall("boiler"), [BOILER.summary]);
  assert.ok((await openclaw.mymem("recall", "boiler")).stdout.includes(BOILER.summary));

  await mcp.call("mymem_store", { text: "Orchard deploys on Thursdays" });
  const recall = async () => injected(await openclaw.say("Which day does Orchard deploy on?"), "memories");
  assert.match(await until("the memory", recall), /Thursdays/);
});
