// Decides where each block of MyMem's context goes in OpenClaw's request to the model.
import { Recent, shared } from "./shared.js";

/** @import { Caller } from "./types.js" */

/** Stored text is escaped, so only MyMem's own tags stand at the start of a line. */
const BLOCK = /^<mymem-([a-z]+)>\n.*?^<\/mymem-\1>\n?/gms;

/**
 * The blocks that stay the same from turn to turn open the system prompt, which OpenClaw builds anew for each run. Its end
 * lies below OpenClaw's cache boundary, where not every provider caches. The rest goes before the user's message.
 * @param {string} context
 * @param {Caller} caller
 * @returns {{ prependSystemContext?: string, prependContext?: string } | undefined}
 */
export function place(context, caller) {
  if (!context) return undefined;
  // In a group, the instructions are those of whoever is speaking.
  const stableNames = caller.chat === "group" ? ["profile"] : ["profile", "instructions"];
  /** @type {string[]} */
  const stable = [];
  const rest = context.replace(BLOCK, (block, name) => {
    if (!stableNames.includes(name)) return block;
    stable.push(block.trimEnd());
    return "";
  });
  return {
    ...(stable.length > 0 && { prependSystemContext: stable.join("\n") }),
    ...(rest && { prependContext: rest.replace(/\n$/, "") }),
  };
}

/**
 * An intent fires once. A run builds its prompt again after a failed request, and must not lose the reminder then.
 * @param {string} context
 * @param {string | undefined} runId
 */
export function withIntents(context, runId) {
  /** @type {Recent<string>} By run. */
  const fired = shared("fired-intents", () => new Recent());
  const block = [...context.matchAll(BLOCK)].find(([, name]) => name === "intents")?.[0];
  if (block) fired.set(runId, block.trimEnd());
  return block ? context : [fired.get(runId), context].filter(Boolean).join("\n");
}
