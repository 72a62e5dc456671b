// Changing memories on the page, one or many, and taking that back. Each test has a store of its own.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { until } from "../support/until.js";
import { launch, needsBrowser, scene } from "./support.js";

describe("changes on the page", needsBrowser("the dashboard's browser tests"), () => {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser?.close());
  const start = (test) => scene(test, browser);
  const reword = async ({ page, button }, text) => {
    await button("Edit").click();
    await page.getByLabel("Text").fill(text);
    await button("Save").click();
    await page.locator(".headline", { hasText: text }).waitFor();
  };

  it("removes 500 matches and brings them back in four actions", async (test) => {
    const { home, page, button, counts, sees, current } = await start(test);
    home.import(Array.from({ length: 520 }, (_, n) => ({ text: `${n < 500 ? "Mara" : "Noor"} lent me book ${n}` })));
    await page.goto("/#/memories");
    await page.getByRole("searchbox").fill("Mara");
    await counts("500 memories");
    await button("Select all").click();
    await button("Delete").click();
    await sees("500 memories: Deleted.");
    assert.equal(current().length, 20);
    await button("Undo").click();
    await counts("500 memories");
    assert.deepEqual(
      home.json("audit").changes.map(({ action, count }) => `${action} ${count}`),
      ["restored 500", "forgotten 500", "imported 520"],
    );
  });

  it("filters by date, origin, tag and file, and archives, recategorises and moves a selection", async (test) => {
    const { home, page, button, counts, sees, current } = await start(test);
    home.import(
      [1, 2, 3, 4].map((day) => ({
        text: `Shelf ${day} is oak`,
        at: `2025-06-0${day}`,
        tags: day > 3 ? ["pine"] : [],
      })),
    );
    home.importFile("garden.md", "- The hose leaks\n");
    home.json("store", "The kettle is blue");
    for (const [label, value, count] of [
      ["Source", "tool", 1],
      ["Tag", "pine", 1],
      ["File", "garden", 1],
      ["Up to", "2025-06-02", 2],
    ]) {
      await page.goto("/#/overview");
      await page.goto("/#/memories");
      await counts("6 memories");
      await button("Filters").click();
      const field = page.getByLabel(label, { exact: true });
      await (label === "Source" ? field.selectOption(value) : field.fill(value));
      await counts(count === 1 ? "1 memory" : `${count} memories`);
    }
    await page.getByLabel("Up to").fill("2025-06-30");
    await counts("4 memories");
    const selectThree = async () => {
      await page.getByRole("checkbox", { name: "Shelf 4" }).click();
      await page.getByRole("checkbox", { name: "Shelf 2" }).click({ modifiers: ["Shift"] });
      await sees("3 selected");
    };
    await selectThree();
    await page.getByLabel("Recategorise…").selectOption("cases");
    await sees("3 memories: Moved to Cases.");
    await selectThree();
    await page.getByLabel("Move to…").selectOption("global");
    await sees("Moved to All agents.");
    assert.equal(current().filter(({ scope, category }) => scope === "global" && category === "cases").length, 3);
    await selectThree();
    await button("Archive").click();
    await counts("1 memory");
  });

  it("undoes its own pin, and not a correction that was made elsewhere", async (test) => {
    const { home, button, open, sees, current } = await start(test);
    const { id } = home.json("store", "The desk is by the window");
    await open("desk");
    await button("Pin").click();
    await sees("Pinned. It goes");
    home.json("update", id, "--text", "The desk is in the hall");
    await button("Undo").click();
    await sees(/^Undid change \w+ \(promoted/);
    assert.deepEqual(
      current().map(({ content, figures }) => [content, figures.pinned]),
      [["The desk is in the hall", undefined]],
    );
  });

  it("refuses an undo on which a later change depends, and says why", async (test) => {
    const view = await start(test);
    const { home, button, open, sees, current, problems } = view;
    home.json("store", "The dial is at one");
    await open("dial");
    await reword(view, "The dial is at two");
    home.json("update", current()[0].id, "--text", "The dial is at three");
    await button("Undo").click();
    await sees(/since the later change .*at three.* depends on it/);
    await until("the refusal to be logged", () => problems.splice(0).length);
    assert.equal(current()[0].content, "The dial is at three");
  });

  it("goes back one edit with each undo, restores any version, and unpins", async (test) => {
    const view = await start(test);
    const { home, page, button, open, region, current } = view;
    const shows = (text) => page.locator(".headline", { hasText: text }).waitFor();
    home.json("store", "The dial is at one");
    await open("dial");
    for (const setting of ["two", "three"]) await reword(view, `The dial is at ${setting}`);
    for (const setting of ["two", "one"]) {
      await region("Changes").waitFor();
      await button("Undo last change").click();
      await shows(`at ${setting}`);
    }
    await region("Changes").waitFor();
    assert.equal(await button("Undo last change").count(), 0);
    await button("Restore this version", region("Versions").locator("li", { hasText: "at three" })).click();
    await shows("at three");
    await button("Pin").click();
    await button("Unpin").click();
    await button("Pin").waitFor();
    assert.deepEqual(
      current().map(({ content, figures }) => [content, figures.pinned]),
      [["The dial is at three", undefined]],
    );
  });

  it("keeps a reworded instruction in prompts, and an edited conflict open", async (test) => {
    const view = await start(test);
    const { home, page, button, open, sees, region } = view;
    for (const text of ["From now on, answer in short sentences", "Bins go out on Monday", "Bins go out on Thursday"])
      home.json("store", text);
    await open("short sentences");
    await reword(view, "Short sentences, please");
    const { context } = await home.rpc().call("hook.prompt-build", { prompt: "What is the time?" });
    assert.match(context, /<mymem-instructions>[^<]*Short sentences, please/);
    await button("Close").click();
    await open("Thursday");
    await reword(view, "Bins go out on Thursday.");
    await sees("Bins go out on Monday", region("In conflict"));
    await page.goto("/#/memories?state=conflict");
    await view.counts("2 memories");
  });

  it("keeps the date and source of an edited import, drops a name that went, and edits names and tags", async (test) => {
    const view = await start(test);
    const { home, page, button, open, sees, current } = view;
    home.import([{ text: "Mara and Noor share the van", at: "2024-05-01", entities: ["Mara", "Noor"] }]);
    await open("van");
    await reword(view, "Mara and Ines share the van");
    const brief = () =>
      current().map(({ at, source, entities, tags }) => [at.slice(0, 10), source.origin, entities, tags])[0];
    assert.deepEqual(brief(), ["2024-05-01", "import", ["Mara"], []]);
    await button("Edit").click();
    await page.getByLabel("Tags").fill("car，shared");
    await page.getByLabel("Names").fill("Mara, Ines");
    await button("Save").click();
    await sees(/^shared$/, page.getByRole("dialog"));
    assert.deepEqual(brief(), ["2024-05-01", "import", ["Mara", "Ines"], ["car", "shared"]]);
  });

  it("only pins on a double click, and does not pin by restoring", async (test) => {
    const { home, page, button, open, card, sees, current } = await start(test);
    home.json("store", "The desk is by the window");
    await open("desk");
    await button("Pin").click({ clickCount: 2, delay: 150 });
    await button("Unpin").waitFor();
    assert.deepEqual(
      home.json("audit").changes.map(({ action }) => action),
      ["promoted", "created"],
    );
    await button("Archive").click();
    await sees("Archived, and");
    await button("Delete").click();
    await sees("Deleted.");
    await page.goto("/#/memories?state=forgotten");
    await card("desk").click();
    await button("Restore").click();
    await page.getByRole("dialog").getByText("Archived", { exact: true }).first().waitFor();
    await button("Delete").waitFor();
    await button("Restore").click();
    await button("Pin").waitFor();
    assert.equal(current()[0].figures.pinned, undefined);
  });

  it("names both sides when a new memory replaces an old one, and takes that back", async (test) => {
    const { home, page, button, sees, current } = await start(test);
    home.json("store", "My desk is on floor 2");
    await page.goto("/#/memories?add=1");
    await page.getByLabel("Text").fill("My desk is on floor 5");
    await button("Save").click();
    await sees("“My desk is on floor 5” replaces “My desk is on floor 2”.");
    await button("Undo").click();
    await page.locator(".headline", { hasText: "floor 2" }).waitFor();
    assert.deepEqual(
      current().map(({ content }) => content),
      ["My desk is on floor 2"],
    );
  });

  it("keeps a draft through Esc, Back and an expired cookie", async (test) => {
    const { home, page, button, open, sees, problems, current } = await start(test);
    const draft = "The desk is in the hall";
    const holdsDraft = async () => assert.equal(await page.getByLabel("Text").inputValue(), draft);
    home.json("store", "The desk is by the window");
    await open("desk");
    await button("Edit").click();
    await page.getByLabel("Text").fill(draft);
    for (const press of ["Escape", "Escape"]) await page.keyboard.press(press);
    await sees("Throw away what you have typed?");
    await button("Keep editing").click();
    await holdsDraft();
    await page.goBack();
    await sees("not saved yet");
    await button("Keep editing").click();
    await holdsDraft();
    // The cookie goes as the save leaves. Any sooner, and one of the page's own calls could lock it before the click.
    const expire = async (route) => {
      await page.context().clearCookies();
      await route.fulfill({ response: await route.fetch({ headers: { ...route.request().headers(), cookie: "" } }) });
    };
    await page.route("**/api/revise", expire, { times: 1 });
    await button("Save").click();
    await page.getByLabel("Token").fill(home.token);
    await button("Unlock").click();
    await holdsDraft();
    await button("Save").click();
    await sees("Saved as a new version.");
    assert.equal(current()[0].content, draft);
    assert.ok(problems.splice(0).every((problem) => problem.includes("401")));
  });

  it("lists each deleted memory once, the last deleted first", async (test) => {
    const { home, page, counts } = await start(test);
    home.import([{ text: "The old shed is green", at: "2020-01-01" }]);
    const { id } = home.json(
      "update",
      home.json("store", "The desk is by the window").id,
      "--text",
      "The desk is in the hall",
    );
    for (const gone of [id, home.json("recall", "shed").memories[0].id]) home.json("forget", gone);
    await page.goto("/#/memories?state=forgotten");
    await counts("2 memories");
    assert.deepEqual(await page.locator(".card .words").allTextContents(), [
      "The old shed is green",
      "The desk is in the hall",
    ]);
  });

  it("ranks an edited memory lower when it is called not relevant", async (test) => {
    const { home, page, button, sees } = await start(test);
    const { id } = home.json("store", "The boiler is serviced every October");
    await home.rpc().chat("When is my boiler serviced?", "Soon.");
    home.json("update", id, "--text", "The boiler is serviced every November");
    const feedback = () =>
      home.json("explain", "boiler serviced").memories.find(({ summary }) => summary.includes("November")).signals[
        "utility.feedback"
      ] ?? 0;
    const earlier = feedback();
    await page.goto("/#/recall");
    await button("Not relevant").click();
    await sees("It will rank lower");
    assert.ok(feedback() < earlier);
  });
});
