// The page that a real gateway serves, with the local embedder and a scripted chat model.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { helpers, launch, needsBrowser, window } from "../dashboard/support.js";
import { OpenClaw, injected } from "../support/openclaw.js";
import { Services } from "../support/services.js";
import { until } from "../support/until.js";

const HIVES = { quote: "I keep three beehives behind the barn", summary: "User keeps three beehives behind the barn" };
const QUESTION = "我在谷仓后面养了几箱蜜蜂？";
const HF_HUB_CACHE = process.env.HF_HUB_CACHE ?? join(homedir(), ".cache/huggingface/hub");

it("corrects on a gateway's dashboard what its assistant is told", needsBrowser("the gateway's page"), async (test) => {
  const services = await Services.start({ facts: [HIVES] });
  const openclaw = await OpenClaw.create(services, { HF_HUB_CACHE });
  const browser = await launch();
  test.after(() => Promise.all([browser.close(), openclaw.destroy()]).finally(() => services.stop()));
  openclaw.configure({ plugins: { entries: { mymem: { config: { retrieval: { deadlineMs: 14_000 } } } } } });
  const home = join(openclaw.home, ".mymem");
  const pulled = spawnSync(openclaw.binary, ["models", "pull", "--home", home], {
    env: { ...process.env, HF_HUB_CACHE },
  });
  if (pulled.status !== 0 && !process.env.CI) return test.skip(`the embedder cannot be downloaded: ${pulled.stderr}`);
  assert.equal(pulled.status, 0, String(pulled.stderr));
  assert.equal((await openclaw.mymem("setup", "--no-models")).status, 0);
  await openclaw.start();
  await openclaw.say(`${HIVES.quote}.`);
  await openclaw.client.send("agent:main:main", "/new");
  await openclaw.remembered(HIVES.summary);

  const { page, problems } = await window(browser, `http://127.0.0.1:${openclaw.dashboardPort}/`);
  const { button, region, sees, visit } = helpers(page);
  await page.goto(`/?token=${readFileSync(join(home, ".dashboard-token"), "utf8").trim()}`);
  await button("Test the models").click();
  for (const model of ["Embedding", "Chat model"])
    await page.locator(".passed [data-tone=ok]", { hasText: model }).waitFor();

  await visit("Review");
  await sees(HIVES.summary, region("To review"));
  await page.keyboard.press("e");
  await page.getByLabel("Text").fill("User keeps five beehives behind the barn");
  await button("Save").click();
  await page.getByRole("link", { name: "Open the conversation" }).click();
  await sees("Since corrected", region("Conversation"));

  // Only the embedder can match this question to that fact.
  await page.goto(`/#/recall?${new URLSearchParams({ q: QUESTION })}`);
  const hit = region("Found").locator("li", { hasText: "five beehives" });
  await sees("A prompt gets this", hit);
  await sees("meaning", hit);
  const memories = async () => injected(await openclaw.say(QUESTION, `agent:main:dashboard:${Date.now()}`), "memories");
  await until("the corrected fact", async () => (await memories()).includes("five beehives"));
  assert.doesNotMatch(await memories(), /three beehives/);
  await page.reload();
  await sees(QUESTION, region("Injected into recent prompts"));
  assert.match(await openclaw.command("/mymem review", "agent:main:main"), /Nothing needs a look/);
  assert.deepEqual(problems, []);
});
