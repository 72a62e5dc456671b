// A clone in OpenClaw's workspace, before and after its first build.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { it } from "node:test";
import { OpenClaw, ROOT } from "../support/openclaw.js";
import { Services } from "../support/services.js";

const KILN = { quote: "I have a pottery kiln", summary: "The user has a pottery kiln" };

it("logs the command that builds it and lets the chat go on, then captures what was said meanwhile", async (test) => {
  const services = await Services.start({ facts: [KILN] });
  const openclaw = await OpenClaw.create(services);
  test.after(() => openclaw.destroy().finally(() => services.stop()));
  const clone = join(openclaw.home, ".openclaw/workspace/plugins/mymem");
  const copy = (name, filter) => cpSync(join(ROOT, name), join(clone, name), { recursive: true, filter });
  copy("x");
  copy("plugin", (path) => basename(path) !== "bin");
  openclaw.configure({
    plugins: {
      load: { paths: [clone] },
      allow: ["mymem"],
      slots: { memory: "mymem" },
      entries: { mymem: { enabled: true, hooks: { allowConversationAccess: true } } },
    },
  });
  await openclaw.start(() => openclaw.log.includes("run `./x run setup` in"));
  await openclaw.say(`${KILN.quote}.`);

  copy("plugin/bin");
  assert.equal((await openclaw.mymem("setup", "--no-models")).status, 0);
  await openclaw.remembered(KILN.summary);
});
