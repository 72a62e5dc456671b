import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { it } from "node:test";

const ROOT = join(import.meta.dirname, "../../..");
const PAGES = globSync(["*.md", "docs/*.md", "bench/*.md", "plugin/skills/*/*.md"], { cwd: ROOT });

const prose = (page) => readFileSync(join(ROOT, page), "utf8").replaceAll(/^```.*?^```/gms, "");
const links = (page) => [...prose(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
/** As GitHub makes them. */
const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

it("has a file and a heading for every link in the manual", () => {
  const isDead = (page, link) => {
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchors(target).includes(anchor));
  };
  const dead = (page) => links(page).flatMap((link) => (isDead(page, link) ? [`${page}: ${link}`] : []));
  assert.deepEqual(PAGES.flatMap(dead), []);
});

it("lists every page in both READMEs", () => {
  for (const readme of ["README.md", "README.zh-CN.md"]) {
    const isMissing = (page) => page.startsWith("docs") && !links(readme).includes(page);
    assert.deepEqual(PAGES.filter(isMissing), [], readme);
  }
});
