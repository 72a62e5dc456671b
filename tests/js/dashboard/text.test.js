// The two languages say the same things.
import assert from "node:assert/strict";
import { globSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { PAGE_FOLDER } from "./support.js";

const ROOT = join(import.meta.dirname, "../../..");

const read = (name) => readFileSync(join(PAGE_FOLDER, name), "utf8");
const load = (name) => import(`data:text/javascript,${encodeURIComponent(read(name))}`);
const blanks = (sentence) => sentence.match(/\{\w+\}/g)?.sort();

/** The English template of each coded message, by its code. */
function catalogue() {
  const source = readFileSync(join(ROOT, "messages/src/catalogue.rs"), "utf8");
  const lines = source.matchAll(/^ {4}(\w+)\([\w, ]*\) =\s+"(.*)";$/gm);
  return Object.fromEntries([...lines].map(([, code, template]) => [code, template]));
}

it("has Chinese for each sentence of the page, with the same blanks, and for no other", async () => {
  const { CHINESE } = await load("text/chinese.js");
  const sources = readdirSync(PAGE_FOLDER, { recursive: true }).filter((name) => name.endsWith(".js"));
  const said = sources.flatMap((name) => [...read(name).matchAll(/\bt\(\s*"(.*?)"/g)].map((match) => match[1]));
  assert.deepEqual(Object.keys(CHINESE).sort(), [...new Set(said)].sort());
  for (const [english, chinese] of Object.entries(CHINESE)) assert.deepEqual(blanks(chinese), blanks(english), english);
});

it("has Chinese for each coded message, with the same values, and for no other", async () => {
  const { MESSAGES } = await load("text/messages.js");
  const english = catalogue();
  assert.deepEqual(Object.keys(MESSAGES).sort(), Object.keys(english).sort());
  for (const [code, chinese] of Object.entries(MESSAGES))
    assert.deepEqual(blanks(chinese), blanks(english[code]), code);
});

it("uses each coded message", () => {
  const sources = globSync("{cli,config,guest,storage}/src/**/*.rs", { cwd: ROOT });
  const calls = (file) => [...readFileSync(join(ROOT, file), "utf8").matchAll(/\bmessages::(\w+)/g)];
  const used = new Set(sources.flatMap(calls).map(([, code]) => code));
  const unused = Object.keys(catalogue()).filter((code) => !used.has(code));
  assert.deepEqual(unused, []);
});
