// The two languages say the same things.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { PAGE_FOLDER } from "./support.js";

it("has Chinese for each sentence of the page, with the same blanks, and for no other", async () => {
  const read = (name) => readFileSync(join(PAGE_FOLDER, name), "utf8");
  const { CHINESE } = await import(`data:text/javascript,${encodeURIComponent(read("text/chinese.js"))}`);
  const sources = readdirSync(PAGE_FOLDER, { recursive: true }).filter((name) => name.endsWith(".js"));
  const said = sources.flatMap((name) => [...read(name).matchAll(/\bt\(\s*"(.*?)"/g)].map((match) => match[1]));
  assert.deepEqual(Object.keys(CHINESE).sort(), [...new Set(said)].sort());
  const blanks = (sentence) => sentence.match(/\{\w+\}/g)?.sort();
  for (const [english, chinese] of Object.entries(CHINESE)) assert.deepEqual(blanks(chinese), blanks(english), english);
});
