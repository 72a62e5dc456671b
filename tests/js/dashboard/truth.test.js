// What the page says of health, of recall and of its own figures is so. Each test has a store of its own.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, it } from "node:test";
import { launch, needsBrowser, scene } from "./support.js";

const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true };
const DAY_MS = 86_400_000;

/** Models that refuse every key, and give no reason in words. */
async function refusingModels(test) {
  const server = createServer((_, response) => response.writeHead(401).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => server.close());
  const model = { baseURL: `http://127.0.0.1:${server.address().port}/v1`, apiKey: "key", model: "m" };
  return { llm: model, embedding: model };
}

/** Any three English words in a row, outside commands, in the text and the tooltips of a page. */
const englishOn = (page) =>
  page.evaluate(() => {
    for (const details of document.querySelectorAll("details:not(:has(pre))")) details.open = true;
    const labels = [...document.querySelectorAll("[title], [aria-label], [placeholder]")].flatMap((element) =>
      ["title", "aria-label", "placeholder"].map((name) => element.getAttribute(name)),
    );
    return (
      [document.body.innerText, ...labels]
        .join("\n")
        .replaceAll(/`.*?`/g, "")
        .match(/(?:\b[A-Za-z']+,? ){2}[a-z]+\b.*/g) ?? []
    );
  });

describe("what the page says", needsBrowser("the dashboard's browser tests"), () => {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser?.close());

  it("has health at the top, with no tick for what is off, untested or failing", async (test) => {
    const { home, page, button, region, sees, visit } = await scene(test, browser, await refusingModels(test));
    const health = region("Health");
    for (const text of ["Chat model · Not tested", "Encryption · Off", "Rerank · Off"]) await sees(text, health);
    home.json("store", "The kettle is blue");
    await button("Test the models").click();
    for (const view of ["Memories", "Overview"]) {
      await sees("401", health.locator("[data-tone=fail]", { hasText: "Chat model" }));
      await visit(view === "Memories" ? view : "Review");
      await visit("Overview");
    }
    await sees("Failing", health);
    assert.deepEqual(
      await health
        .locator("[data-tone=ok]")
        .filter({ hasText: /Chat model|Embedding|Encryption|Rerank/ })
        .count(),
      0,
    );
    assert.ok((await health.boundingBox()).y < (await page.locator(".tiles").boundingBox()).y);
  });

  it("asks the question in the box, and keeps it for “why was it not recalled?”", async (test) => {
    const { home, page, button, region, sees } = await scene(test, browser);
    for (const text of ["The boiler is serviced in October", "The kayak hangs in the barn"]) home.json("store", text);
    await page.goto("/#/recall?q=boiler");
    await sees("boiler", region("Found"));
    await page.getByRole("searchbox").fill("Where is the kayak?");
    await page.getByLabel("Results").selectOption("10");
    await region("Found").getByRole("link", { name: "kayak" }).click();
    await page.getByRole("link", { name: "Why was it not recalled?" }).click();
    await sees("Looking out for");
    assert.equal(await page.getByRole("searchbox").inputValue(), "Where is the kayak?");
    await button("Diagnose").waitFor();
  });

  it("marks what a prompt gets and the words that matched, and explains the signals", async (test) => {
    const { home, page, region, sees } = await scene(test, browser);
    const ask = (q) => page.goto(`/#/recall?${new URLSearchParams({ q })}`);
    await ask("When is my boiler serviced?");
    await sees("since none was found", region("Stages"));
    for (const text of ["The boilers are serviced in October", "妈妈对花生过敏"]) home.json("store", text);
    await page.reload();
    await sees("A prompt gets this", region("Found"));
    await sees("words of the question", region("Found"));
    assert.deepEqual(await page.locator("mark").allTextContents(), ["boilers", "serviced"]);
    await ask("妈妈能吃花生吗");
    await page.locator("mark", { hasText: "花生" }).waitFor();

    home.configure({ autoRecall: false });
    await ask("When is my boiler serviced?");
    await sees("automatic recall is off", region("Found"));
    await sees("Only by search", region("Found"));
    assert.equal(await page.getByText("it would get memories").count(), 0);
  });

  it("leaves nothing in English on the Chinese page, with a wrong key or a wrong config", async (test) => {
    const config = { ...(await refusingModels(test)), colour: 1 };
    const { home, page, button, sees, problems } = await scene(test, browser, config, { locale: "zh-CN" });
    const sidecar = home.rpc();
    await sidecar.call("mymem_store", { text: "锅炉每年十月检修" });
    await sidecar.chat("我住在成都，对花生过敏。", "好的。");
    await sidecar.chat("我的锅炉什么时候检修？", "十月。");
    await page.reload();
    await button("测试模型").click();
    await sees("llm.apiKey");
    assert.deepEqual(await englishOn(page), []);
    for (const [address, text] of [
      ["memories", "锅炉"],
      ["recall?q=锅炉什么时候检修", "提问时会带上"],
      ["graph", "条记忆"],
      ["reflections", "还没有"],
      ["about", "长期指令"],
      ["conversations", "时间线"],
      ["review", "已创建"],
    ]) {
      await page.goto(`/#/${address}`);
      await sees(text, page.locator("main > :not(.top)"));
      assert.deepEqual(await englishOn(page), [], address);
    }
    for (const wrong of [
      { autoRecall: 7 },
      { retrieval: { deadlineMs: -1 } },
      { llm: { model: "m", apiKey: "${NO_SUCH_KEY}" } },
    ]) {
      home.configure(wrong);
      await page.goto("/#/overview");
      await page.reload();
      await sees(/autoRecall|deadlineMs|NO_SUCH_KEY/);
      assert.deepEqual(await englishOn(page), []);
    }
    problems.length = 0;
  });

  it("gives an empty graph a next step, shows a tapped dot on a phone, and lets every kind of link be off", async (test) => {
    const { home, page, button } = await scene(test, browser, {}, PHONE);
    await page.goto("/#/graph");
    await page.getByRole("link", { name: "Add a memory" }).waitFor();
    home.import(["Noor keeps bees", "Noor plays the cello"].map((text) => ({ text, entities: ["Noor"] })));
    await page.reload();
    await page.locator(".network").getByRole("button", { name: "bees" }).tap();
    const { y, height } = await page.locator(".selection > .words").boundingBox();
    assert.ok(y > 0 && y + height < (await page.getByRole("navigation").boundingBox()).y);
    for (const kind of ["Cause", "Meaning", "Name", "Sequence"]) await button(kind, page.locator(".chips")).click();
    await page.locator(".network .edge").first().waitFor({ state: "detached" });
    assert.equal(
      await page
        .getByRole("button", { pressed: true })
        .filter({ has: page.locator(".sample") })
        .count(),
      0,
    );
  });

  it("opens only the memories that a tile or a bar counts", async (test) => {
    const { home, page, counts } = await scene(test, browser, {}, { timezoneId: "UTC" });
    home.import(
      [0, 3, 3, 20, 400].map((days, n) => ({ text: `Errand ${n}`, at: new Date(Date.now() - days * DAY_MS) })),
    );
    await page.reload();
    await page.getByRole("link", { name: "Last 7 days" }).click();
    await counts("3 memories");
    await page.goBack();
    await page.locator(".bars").getByRole("link", { name: ": 2 memories" }).click();
    await counts("2 memories");
  });
});
