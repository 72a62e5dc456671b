import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { it } from "node:test";

it("has generated files that match plugin-manifest.json and config.schema.json", () => {
  const { status, stderr } = spawnSync(process.execPath, [join(import.meta.dirname, "../generate.js"), "--check"]);
  assert.equal(status, 0, String(stderr));
});
