// `./x promise`: records what the interfaces have gained. It records nothing of one that breaks a promise.
import { writeFileSync } from "node:fs";
import { broken } from "./statements.js";
import { SURFACES, fileOf, promised } from "./surface.js";

for (const [surface, describe] of Object.entries(SURFACES)) {
  const today = [...new Set(await describe())].sort();
  const lost = broken(promised(surface), today);
  if (lost.length > 0) {
    console.error([`${fileOf(surface)} stays as it is, since these no longer hold:`, ...lost].join("\n  "));
    process.exitCode = 1;
  } else {
    writeFileSync(fileOf(surface), `${today.join("\n")}\n`);
  }
}
