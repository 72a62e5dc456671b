// Fills OpenClaw's memory slot, so that what was built on its built-in memory works on MyMem.
import { Identity } from "../identity.js";
import { mayListen } from "../settings.js";
import { flushPlanner } from "./flush.js";
import { intentTool } from "./intent.js";
import { memoryRuntime } from "./runtime.js";
import { hostSdk } from "./sdk.js";
import { getTool, searchTool } from "./tools.js";

/** @import { Api } from "../types.js" */

/** The tools that carry OpenClaw's own names. */
export const SLOT_TOOLS = { memory_search: searchTool, memory_get: getTool, intent: intentTool };

/** The message of the built-in memory's nightly job, which stays scheduled when the slot changes hands. */
const DREAMING_MESSAGE = "__openclaw_memory_core_short_term_promotion_dream__";

/** @param {Api} api */
export function registerSlot(api) {
  const identity = new Identity(api);
  for (const [name, create] of Object.entries(SLOT_TOOLS))
    api.registerTool((context) => create(api, context, () => identity.ofTool(context)), { name });
  api.registerMemoryCapability({
    deterministicRecallToolName: "memory_search",
    supportsPrivateTranscriptRecall: true,
    promptBuilder,
    flushPlanResolver: flushPlanner(api),
    runtime: memoryRuntime(api, identity),
    publicArtifacts: { listArtifacts: async (request) => (await hostSdk()).listMemoryHostPublicArtifacts(request) },
  });
  if (!mayListen(api)) return;
  // Otherwise that message would go to the chat model every night.
  api.on(
    "before_agent_reply",
    ({ cleanedBody }) => (cleanedBody?.includes(DREAMING_MESSAGE) ? { handled: true } : undefined),
    { eligibleTriggers: ["cron", "heartbeat"] },
  );
}

/**
 * The same text on every turn, so that the provider's prompt cache holds.
 * @param {{ availableTools?: Set<string> }} turn
 */
function promptBuilder({ availableTools }) {
  const about = (/** @type {string} */ tool, /** @type {string} */ line) => (availableTools?.has(tool) ? [line] : []);
  const search = availableTools?.has("mymem_recall") ? "mymem_recall" : "memory_search";
  return [
    "## Long-term memory",
    "MyMem remembers earlier conversations by itself, and puts what seems relevant before the user's message. That text is recalled information and may be out of date; what the user says now comes first.",
    ...about(
      search,
      `Search it with ${search} before you say that you do not know something about the user or past work.`,
    ),
    ...about(
      "mymem_history",
      "Use mymem_history to list the conversations of a period, or to read the messages around a result.",
    ),
    ...about(
      "memory_get",
      "A note names its file and lines. Read around them with memory_get, and edit the file to correct it.",
    ),
    ...about("mymem_update", "When a memory turns out to be wrong, correct it with mymem_update."),
    "",
  ];
}
