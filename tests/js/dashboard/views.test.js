// About you, Conversations and Review. Each test has a store of its own.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { launch, needsBrowser, scene } from "./support.js";

describe("the views of a person's own memory", needsBrowser("the dashboard's browser tests"), () => {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser?.close());

  it("shows the profile as the assistant gets it, with pin, unpin and edit, the instructions and the agenda", async (test) => {
    const { home, page, button, region, sees, visit } = await scene(test, browser);
    const sidecar = home.rpc();
    for (const said of ["I am allergic to sesame.", "From now on, answer in short sentences."])
      await sidecar.chat(said, "Noted.");
    home.json("store", "My dentist appointment is tomorrow at 3pm");
    await sidecar.call("intent", {
      action: "create",
      description: "Ask about the deposit",
      triggerKeywords: ["landlord"],
    });
    await visit("About you");
    await sees("short sentences", region("Standing instructions"));
    await sees("15:00", region("Agenda"));
    await sees("deposit", region("Reminders"));
    const line = region("Profile").locator("li", { hasText: "allergic" });
    await button("Pin", line).click();
    await button("Unpin", line).click();
    await button("Pin", line).waitFor();
    await line.getByRole("link", { name: "Edit" }).click();
    await page.getByLabel("Text").fill("I am allergic to sesame and mustard.");
    await button("Save").click();
    await sees("Saved as a new version.");
    await button("Close").click();
    await sees("mustard", line);
    const { context } = await sidecar.call("hook.prompt-build", { prompt: "Good evening" }, { session: "later" });
    assert.ok(context.includes(await region("Profile").locator("pre").textContent()));
  });

  it("searches conversations, links a fact to its passage, and forgets one conversation with its facts", async (test) => {
    const { home, page, button, region, sees, open, current } = await scene(test, browser);
    const sidecar = home.rpc();
    for (const [said, answer] of [
      ["I live in Leeds.", "The canal there is lovely in spring."],
      ["I keep three beehives behind the barn.", "Check them for mites in autumn."],
    ]) {
      await sidecar.chat(said, answer);
      await sidecar.call("hook.reset", { reason: "new" });
    }
    await open("beehives");
    await page.getByRole("link", { name: "Open the conversation" }).click();
    await sees("mites", region("Conversation"));
    assert.match(await page.locator(".messages [aria-current=true]").textContent(), /three beehives/);
    assert.equal(await region("Timeline").getByRole("listitem").count(), 2);

    await page.getByRole("searchbox").fill("canal");
    await region("Found").locator("mark", { hasText: "canal" }).click();
    assert.deepEqual(
      await sees("Leeds", region("Facts drawn from it")).then(() =>
        region("Facts drawn from it").getByRole("listitem").count(),
      ),
      1,
    );
    await button("Forget this conversation").click();
    await sees("Nothing like that was said");
    assert.deepEqual(
      current().map(({ content }) => content),
      ["I keep three beehives behind the barn."],
    );
    await button("Undo").click();
    await sees("canal", region("Found"));
    assert.equal(current().length, 2);
  });

  it("links a note to its file, and names a project", async (test) => {
    const { home, page, button, card, counts, region } = await scene(test, browser);
    mkdirSync(join(home.path, "vault"));
    writeFileSync(join(home.path, "vault/garden.md"), "- The hose leaks\n- The gate sticks\n");
    home.configure({ notes: { folders: ["vault"] } });
    home.json("notes");
    home.json("store", "Tests run with make check", "--agent", "project:orchard");
    await page.goto("/#/memories?kind=notes&q=gate");
    await card("gate sticks").click();
    await button("Delete").waitFor();
    assert.equal(await button("Edit").count(), 0);
    await region("From a file").getByRole("link", { name: "garden.md#L2" }).click();
    await counts("2 memories");
    await page.getByLabel("Agent", { exact: true }).selectOption("Project orchard");
    await card("make check").waitFor();
  });

  it("settles a conflict, a replacement, an eviction and a new fact with one key each", async (test) => {
    const { home, page, button, region, sees, visit, current } = await scene(test, browser, {
      lifecycle: { capacity: 1 },
    });
    const longAgo = new Date(Date.now() - 200 * 86_400_000);
    const faded = (text) => ({
      type: "memory",
      format: 1,
      id: text.length.toString(16).padStart(16, "0"),
      text,
      category: "entities",
      scope: "agent:main",
      audience: "owner",
      importance: 0.1,
      confidence: 1,
      at: longAgo,
      validFrom: longAgo,
      source: { origin: "tool", agent: "main" },
    });
    home.import([faded("The spare bulbs are in the loft")]);
    const sidecar = home.rpc();
    for (const text of ["Bins go out on Monday", "Bins go out on Thursday", "My desk is on floor 2"])
      home.json("store", text);
    for (const said of ["My desk is on floor 5.", "I play the oboe."]) await sidecar.chat(said, "Noted.");
    home.json("compact");
    home.configure({});
    await visit("Review");
    const active = region("To review").locator("[aria-current=true]");
    for (const [concern, key] of [
      ["In conflict", "y"],
      ["Replaced an older one", "n"],
      ["Evicted", "y"],
      ["Newly learned", "n"],
    ]) {
      await sees(concern, active);
      await page.keyboard.press(key);
    }
    await sees("Nothing needs a look");
    assert.deepEqual(
      current()
        .map(({ content }) => content)
        .sort(),
      ["Bins go out on Thursday", "My desk is on floor 2", "The spare bulbs are in the loft"],
    );
    await page.keyboard.press("z");
    await sees("oboe", active);
    await page.keyboard.press("z");
    await sees("Evicted", active);
    await page.keyboard.press("y");
    await sees("oboe", active);
    await button("Undo", region("Latest changes").locator("li", { hasText: "Restored" })).click();
    await sees("Undid change");
    assert.ok(!current().some(({ content }) => content.includes("bulbs")));
  });
});
