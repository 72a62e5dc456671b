// A new user: the tarball, no config, and OpenClaw's own model.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { OpenClaw, injected } from "../support/openclaw.js";
import { Services, textOf } from "../support/services.js";
import { until } from "../support/until.js";

const BOILER = {
  quote: "I have a boiler that is serviced every October",
  summary: "The boiler gets its service each October",
};

describe("a gateway with the tarball installed", () => {
  let services, openclaw;
  const recall = async () => injected(await openclaw.say("When does the boiler get its service?"), "memories");

  const token = () => readFileSync(join(openclaw.home, ".mymem/.dashboard-token"), "utf8").trim();
  const dashboard = async (url, method) =>
    (await fetch(`${url}api/${method}`, { method: "POST", headers: { authorization: `Bearer ${token()}` } })).json();

  before(async () => {
    services = await Services.start({ facts: [BOILER] });
    openclaw = await OpenClaw.create(services);
    openclaw.configure({ plugins: { allow: ["telegram"] }, tools: { profile: "coding" } });
    await openclaw.install();
    await openclaw.start();
  });

  after(async () => {
    await openclaw?.destroy();
    services?.stop();
  });

  it("loads the plugin from where OpenClaw put it, and from no second place", () => {
    assert.ok(!existsSync(join(openclaw.home, ".mymem/plugin")));
    assert.doesNotMatch(readFileSync(openclaw.configPath, "utf8"), /"paths"/);
  });

  it("captures with OpenClaw's model, and recalls after /new", async () => {
    await openclaw.say(`${BOILER.quote}.`);
    await openclaw.remembered(BOILER.summary);
    const extraction = services.requests.find(({ body }) =>
      textOf(body.messages[0]).startsWith("You extract memories"),
    );
    assert.equal(extraction.key, "openclaw-key");

    await openclaw.client.send("agent:main:main", "/new");
    assert.ok((await until("the memory", recall)).includes(BOILER.summary));
    assert.ok(services.turns.at(-1).tools.some((tool) => tool.function.name === "mymem_recall"));
  });

  it("shows on its dashboard what went with the last prompt, and logs no token", async () => {
    const { prompts } = await dashboard(`http://127.0.0.1:${openclaw.dashboardPort}/`, "prompts");
    assert.match(prompts[0].words, /When does the boiler get its service/);
    assert.equal(prompts[0].memories[0].memory.summary, BOILER.summary);
    assert.ok(!openclaw.log.includes(token()));
  });

  it("recalls for a cron job once it is listed", async () => {
    const { id } = await openclaw.client.request("cron.add", {
      name: "Reminder",
      schedule: { kind: "every", everyMs: 86_400_000 },
      sessionTarget: "isolated",
      payload: { kind: "agentTurn", message: "Tell me when the boiler gets its service." },
      delivery: { mode: "none" },
    });
    const run = async () => {
      const runs = async () => (await openclaw.client.request("cron.runs", { id })).entries.length;
      const earlier = await runs();
      await openclaw.client.request("cron.run", { id, mode: "force" });
      await until("the job to end", async () => (await runs()) > earlier);
      assert.match(JSON.stringify(services.turns.at(-1)), /Tell me when the boiler/);
      return injected(services.turns.at(-1), "memories");
    };
    assert.equal(await run(), "");
    const file = join(openclaw.home, ".mymem/config.json");
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), autoRecallCronJobs: [id] }));
    assert.ok((await run()).includes(BOILER.summary));
  });

  it("runs `openclaw mymem dashboard` until it is told to stop", async (test) => {
    const command = openclaw.spawn("mymem", "dashboard", "--host", "127.0.0.1", "--port", "0");
    test.after(() => command.kill());
    let printed = "";
    command.stdout.on("data", (chunk) => (printed += chunk));
    const url = await until("the address", () => /http:\S+\//.exec(printed)?.[0]);
    assert.equal((await dashboard(url, "browse")).memories[0].summary, BOILER.summary);
    command.kill();
    // Its output closes only once the binary, which shares it, has ended too.
    await once(command, "close");
  });

  it("takes up an edit of its config without a restart", async () => {
    const sidecar = openclaw.sidecar();
    const { hash } = await openclaw.client.request("config.get", {});
    const patch = { plugins: { entries: { mymem: { config: { enableManagementTools: true } } } } };
    await openclaw.client.request("config.patch", { baseHash: hash, raw: JSON.stringify(patch) });
    await until("a new sidecar", () => ![undefined, sidecar].includes(openclaw.sidecar()));
    assert.ok((await until("the memory", recall)).includes(BOILER.summary));
    assert.match(textOf(services.turns.at(-1).messages[0]), /mymem_stats/);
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
