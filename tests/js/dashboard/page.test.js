// The page in a real browser, against a real store. Each test builds on those before it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, afterEach, before, describe, it } from "node:test";
import { until } from "../support/until.js";
import { furnish } from "./household.js";
import { Home, helpers, launch, needsBrowser, window } from "./support.js";

const VIEWS = ["Overview", "Memories", "Recall", "Graph", "Reflections", "About you", "Conversations", "Review"];
const MARKUP = `<img src=x onerror=alert(1)><script>alert(2)</script>`;

describe("the page", needsBrowser("the dashboard's browser tests"), () => {
  let home, sidecar, dashboard, browser, page, problems;
  let button, region, drawer, card, sees, counts, visit, open;
  const recalled = (query) => home.json("recall", query).memories.map(({ summary }) => summary);

  before(async () => {
    home = new Home();
    [dashboard, browser] = await Promise.all([home.dashboard(), launch()]);
    ({ page, problems } = await window(browser, dashboard.url));
    ({ button, region, drawer, card, sees, counts, visit, open } = helpers(page));
  });
  afterEach(() => assert.deepEqual(problems.splice(0), []));
  after(async () => {
    await browser?.close();
    await home.destroy();
  });

  it("is locked until it gets the token, by address or by form", async () => {
    await page.goto("/");
    await sees("MyMem is locked");
    await page.goto(`/?token=${home.token}`);
    await sees("Nothing is remembered here yet");
    assert.deepEqual([page.url(), await page.evaluate(() => document.cookie)], [dashboard.url, ""]);
    await button("Lock").click();
    await page.getByLabel("Token").fill("wrong");
    await button("Unlock").click();
    await sees("not the right one");
    await until("the refusal to be logged", () => problems.length);
    assert.match(problems.splice(0).join(), /401/);
    await page.getByLabel("Token").fill(home.token);
    await page.keyboard.press("Enter");
    await sees("Nothing is remembered here yet");
  });

  it("says what will fill each empty view", async () => {
    const hints = [
      "Tell your assistant",
      "add the first one",
      "No prompt yet",
      "Nothing to draw",
      "No handoff yet",
      "The profile is empty",
      "No conversation yet",
      "Nothing needs a look",
    ];
    for (const [index, name] of VIEWS.entries()) {
      await visit(name);
      await sees(hints[index]);
    }
  });

  it("charts what another process has stored", async () => {
    sidecar = await furnish(home);
    await visit("Overview");
    const { total, categories, tiers, temperatures } = home.json("stats");
    await region("Categories")
      .locator("li", { hasText: `Events${categories.events}` })
      .waitFor();
    await region("Tiers")
      .locator("li", { hasText: `Core${tiers.core}` })
      .waitFor();
    await region("Storage temperature")
      .locator("li", { hasText: `Warm${temperatures.warm}` })
      .waitFor();
    await sees(/Compression saves \d+ kB/);
    await page.getByText("What each check found").click();
    await sees("integrity check", region("Health"));
    await button("Year").click();
    await page.getByRole("group", { name: `${total} memories from` }).waitFor();
  });

  it("filters by category, words, scope, agent and audience", async () => {
    await region("Categories").getByRole("link", { name: "Profile" }).click();
    await counts(`${home.json("stats").categories.profile} memories`);
    await card("payments team").waitFor();
    await button("All").click();
    await page.getByRole("searchbox").fill("花生");
    await counts("1 memory");
    await card("妈妈对花生过敏").waitFor();
    await page.getByRole("searchbox").fill("Duarte");
    await counts("2 memories");
    await page.getByLabel("Scope").selectOption("global");
    await counts("1 memory");
    await card("spare key").waitFor();
    for (const [agent, audience, text] of [
      ["shop", "You", "The till closes"],
      ["main", "Guest telegram 1002", "I play the oboe"],
    ]) {
      await page.getByLabel("Agent", { exact: true }).selectOption(agent);
      await page.getByLabel("Audience").selectOption(audience);
      await card(text).waitFor();
      assert.equal(await card("coffee").count(), 0);
    }
    await page.getByLabel("Audience").selectOption("You");
  });

  it("scrolls to the oldest memory, keeping only the nearby cards", async () => {
    await until("the last card", async () => {
      await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      return card("note 159").count();
    });
    assert.ok((await page.locator(".card").count()) < home.json("stats").total / 2);
    const boxes = await page.locator(".card").evaluateAll((cards) => cards.map((card) => card.getBoundingClientRect()));
    const overlaps = (one, other) =>
      one !== other && one.left === other.left && one.top <= other.top && other.top < one.bottom;
    assert.ok(!boxes.some((one) => boxes.some((other) => overlaps(one, other))));
  });

  it("edits a memory, shows its versions, and undoes the edit", async () => {
    await open("beehives");
    await sees("I keep three beehives", region("What was said"));
    await button("Edit").click();
    await page.getByLabel("Text").fill("I keep five beehives behind the barn");
    await button("Save").click();
    await sees("three beehives", region("Versions"));
    assert.deepEqual(recalled("beehives")[0], "I keep five beehives behind the barn");
    await button("Undo").click();
    await sees(/^Undid change .*five beehives/);
    assert.match(recalled("beehives")[0], /three beehives/);
    await button("Close").click();
  });

  it("keeps a draft that could not be saved, and says why", async () => {
    await open("sourdough");
    await button("Edit").click();
    await page.getByLabel("Text").fill("x".repeat(32_001));
    await button("Save").click();
    await sees("longer than the limit");
    assert.equal((await page.getByLabel("Text").inputValue()).length, 32_001);
    await until("the refusal to be logged", () => problems.length);
    assert.match(problems.splice(0).join(), /400/);
    await button("Cancel").click();
    await button("Close").click();
  });

  it("deletes a memory and brings it back", async () => {
    await open("coffee");
    await button("Delete").click();
    await sees("No memory matches");
    assert.deepEqual(recalled("coffee"), []);
    await button("Undo").click();
    await card("coffee").waitFor();
    assert.match(recalled("coffee")[0], /coffee black/);
  });

  it("adds a memory, and erases it without a trace", async () => {
    await page.getByRole("link", { name: "Add" }).click();
    await page.getByLabel("Text").fill("The zither is under the stairs");
    await page.keyboard.press("Control+Enter");
    await sees("Remembered.");
    await sidecar.chat("Remind me, where is my zither?", "Under the stairs.");
    await page.getByText("Erase for good…").click();
    await button("Erase every version").click();
    await sees("Erased for good.");
    // The question does not state the fact, so it stays as a passage. The answer does, and goes.
    assert.deepEqual(
      ["zither is", "stair"].filter((words) => home.holds(words)),
      [],
    );
  });

  it("settles a conflict", async () => {
    await visit("Overview");
    await page.getByRole("link", { name: "In conflict" }).click();
    await counts("2 memories");
    await card("Thursday").click();
    await sees("Bins go out on Monday", region("In conflict"));
    await button("Keep the other").click();
    await sees("Settled.");
    assert.deepEqual(
      recalled("bins").filter((text) => text.startsWith("Bins")),
      ["Bins go out on Monday"],
    );
    await page.keyboard.press("Escape");
    await counts("0 memories");
  });

  it("diagnoses a query: its stages, its hits with their signals, and what was dropped", async () => {
    await visit("Recall");
    await page.getByLabel("Scope").selectOption("agent:main");
    await page.getByRole("searchbox").fill("Who is Duarte?");
    await button("Diagnose").click();
    await region("Stages")
      .getByRole("row", { name: /^Keywords.* [1-9] [\d.]+ [µm]s/ })
      .waitFor();
    await sees("words of the question", region("Found").locator("li", { hasText: "The boiler is serviced" }));
    await sees("Scope", region("Dropped").locator("li", { hasText: "The spare key" }));
    await page.getByLabel("Scope").selectOption("All scopes");
    await sees("The spare key", region("Found"));
  });

  it("shows what another process injected, and takes “not relevant”", async () => {
    const given = page.locator(".given", { hasText: "The boiler is serviced" });
    await sees("Used in the reply", given);
    await button("Not relevant", given).click();
    await given.getByRole("button", { pressed: true }).waitFor();
    assert.equal(home.json("show", home.json("recall", "boiler").memories[0].id).memory.figures.irrelevant, 1);
  });

  it("draws the graph around a memory or a name, by kind of link", async () => {
    const edges = (kind) => page.locator(`.network .edge[data-tone=${kind}]`);
    await open("slow report");
    await sees("launch moves to March", region("Links"));
    await page.getByRole("link", { name: "Show in the graph" }).click();
    await edges("causal").waitFor({ state: "attached" });
    await button("Cause").click();
    await edges("causal").waitFor({ state: "detached" });
    await button("Juniper", page.locator(".network")).click();
    await page.getByRole("link", { name: "Centre here" }).click();
    await page.waitForURL(/entity=Juniper/);
    await sees("4 memories", region("Juniper"));
  });

  it("lists the reflections and a verified chain, whose files can be saved", async () => {
    await visit("Reflections");
    await sees("price a second valve", region("Conversations"));
    await sees("Verified", region("Handoff chain"));
    await page.getByText("The file").first().click();
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
    assert.equal(download.suggestedFilename(), "main.chat.v2.mmr");
    assert.match(readFileSync(await download.path(), "utf8"), /reserve the racks/);
  });

  it("opens a passage from a search and from a prompt, and can delete it but not edit it", async () => {
    const [agent, question] = ["travel", "Which hotel in Ljubljana did you recommend?"];
    await sidecar.chat("Where should we stay?", "I recommend the Hotel Lipovec in Ljubljana.", { agent, session: "a" });
    await sidecar.call("hook.reset", { reason: "new" }, { agent, session: "a" });
    await sidecar.chat(question, "That one.", { agent, session: "b" });
    await page.goto(`/#/recall?${new URLSearchParams({ agent, q: question })}`);
    const hit = region("Found").locator("li", { hasText: "Hotel Lipovec" });
    await sees("Conversation", hit);
    await page.locator(".given", { hasText: "Hotel Lipovec" }).getByRole("link").click();
    await sees("Hotel Lipovec", drawer());
    await page.keyboard.press("Escape");
    await hit.getByRole("link").click();
    await button("Delete", drawer()).waitFor();
    for (const name of ["Edit", "Pin", "Archive"]) assert.equal(await button(name, drawer()).count(), 0, name);
    await button("Delete", drawer()).click();
    await sees("Deleted.");
    assert.doesNotMatch(JSON.stringify(home.json("recall", question, "--agent", agent)), /Lipovec/);
  });

  it("shows markup as text everywhere", async () => {
    const caller = { agent: MARKUP, session: MARKUP };
    const memory = { text: `My gramophone ${MARKUP}`, tags: [MARKUP], entities: [MARKUP] };
    const { id } = await sidecar.call("mymem_store", memory, caller);
    await sidecar.call("mymem_update", { memoryId: id, text: `My gramophone is a ${MARKUP}` }, caller);
    await sidecar.chat("What is my gramophone?", "Old.", caller);
    await sidecar.chat(`We decided to use ${MARKUP} for the sign.`, "Yes.", caller);
    await sidecar.call("hook.reset", { reason: "new" }, caller);
    await sidecar.call("maintain");
    const current = home.json("recall", "gramophone", "--agent", MARKUP).memories[0].id;
    for (const [view, params, ...places] of [
      ["overview", {}, ".viewpoint"],
      ["memories", { q: MARKUP }, ".card .words", ".card .badge"],
      ["memories", { id: current }, ".headline", ".facts", ".trail"],
      ["recall", { q: "gramophone", target: id }, ".banner", ".lead", ".given", ".prompt .meta"],
      ["graph", { entity: MARKUP }, ".node", ".selection"],
      ["reflections", {}, ".findings", ".points", "pre"],
      ["conversations", { q: "sign" }, ".trail"],
      ["review", {}, ".queue", ".changes"],
    ]) {
      await page.goto(`/#/${view}?${new URLSearchParams({ agent: MARKUP, ...params })}`);
      for (const place of places) await page.locator(place, { hasText: MARKUP }).first().waitFor({ state: "attached" });
      assert.equal(await page.locator("body script, body img:not([src='/icon.svg'])").count(), 0, view);
    }
  });

  it("works by keyboard alone", async () => {
    await page.goto("/#/overview");
    await region("Health").waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("sourdough");
    await counts("1 memory");
    const isOnCard = () => page.evaluate(() => document.activeElement.matches(".card"));
    for (let presses = 0; presses < 30 && !(await isOnCard()); presses++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await sees("Proofing it", drawer());
    await page.keyboard.press("Escape");
    await drawer().waitFor({ state: "detached" });
    assert.ok(await isOnCard());
    await page.keyboard.press("4");
    await page.getByRole("heading", { name: "Graph", level: 1 }).waitFor();
  });

  it("follows a Chinese phone in the dark, and remembers another choice", async () => {
    const options = { locale: "zh-CN", colorScheme: "dark", viewport: { width: 360, height: 700 } };
    const { page: phone, problems } = await window(browser, dashboard.url, options);
    await phone.goto(`/?token=${home.token}`);
    for (const [address, text] of [
      ["overview", "存储温度"],
      ["memories", "条记忆"],
      ["recall?q=boiler", "作为提问"],
      ["graph", "点圆点"],
      ["reflections", "已校验"],
      ["about", "每次提问都会带上"],
      ["conversations", "时间线"],
      ["review", "最近的改动"],
    ]) {
      await phone.goto(`/#/${address}`);
      await sees(text, phone);
      assert.ok(await phone.evaluate(() => document.documentElement.scrollWidth <= innerWidth), address);
    }
    await phone.goto("/#/overview");
    await phone.locator(".passed").waitFor();
    const checks = await phone.locator(".checks p").allTextContents();
    assert.ok(checks.length > 5);
    assert.deepEqual(
      checks.filter((message) => !/\p{Script=Han}/u.test(message)),
      [],
    );
    await phone.goto("/#/memories?id=ffffffffffffffff");
    await sees("没有编号为", phone);
    assert.match(problems.splice(0).join(), /^[^,]*422[^,]*$/);
    await phone.goto("/#/reflections");
    const red = () =>
      phone.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.documentElement).backgroundColor)));
    assert.ok((await red()) < 50);
    await button("English", phone).click();
    await button("Theme: as the system", phone).click();
    await phone.reload();
    await sees("Handoff chain", phone);
    assert.ok((await red()) > 200);
    assert.deepEqual(problems, []);
  });

  it("shows a job that has failed, with its cause", async () => {
    const model = createServer((_, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
    await until("the model to listen", () => model.listening);
    try {
      home.configure({ llm: { baseURL: `http://127.0.0.1:${model.address().port}/v1`, apiKey: "key", model: "chat" } });
      await sidecar.chat("I own a green canoe.", "Nice.");
      await page.goto("/#/overview");
      await sees("503", region("Background work"));
      await sees("one failed", region("Health"));
    } finally {
      model.close();
    }
  });
});
