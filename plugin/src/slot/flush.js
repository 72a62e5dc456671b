// The turn before a compaction in which the assistant saves notes. MyMem keeps every turn, so it runs only when asked for.
import { describe } from "../errors.js";
import { currentConfig, zoneOf } from "../settings.js";
import { coreSdk } from "./sdk.js";

/** @import { Api } from "../types.js" */
/** @import { FlushRequest } from "./types.js" */

/** OpenClaw's defaults. */
const THRESHOLD_TOKENS = 4000;
const TRANSCRIPT_BYTES = 2 * 1024 * 1024;

/** @param {Api} api */
export function flushPlanner(api) {
  /** @type {Awaited<ReturnType<typeof coreSdk>> | undefined} OpenClaw does not wait for a plan, so this loads ahead. */
  let sdk;
  const load = () =>
    coreSdk().then(
      (loaded) => (sdk = loaded),
      (error) => api.logger.warn(`mymem: cannot plan a memory flush: ${describe(error)}`),
    );
  if (api.config.agents?.defaults?.compaction?.memoryFlush?.enabled) void load();

  return (/** @type {FlushRequest} */ { cfg = currentConfig(api), nowMs, contextWindowTokens } = {}) => {
    const flush = cfg.agents?.defaults?.compaction?.memoryFlush;
    if (!flush?.enabled) return null;
    if (!sdk) {
      void load();
      return null;
    }
    const window = contextWindowTokens || Infinity;
    const reserveTokens = sdk.DEFAULT_AGENT_COMPACTION_RESERVE_TOKENS_FLOOR;
    const reserve = sdk.resolveEffectiveCompactionReserveTokens({ contextTokenBudget: window, reserveTokens });
    // Swedish writes dates as ISO 8601 does.
    const today = new Date(nowMs ?? Date.now()).toLocaleDateString("sv", { timeZone: zoneOf(cfg) });
    const relativePath = `memory/${today}.md`;
    const task = `Add what will matter later to the end of ${relativePath}, and change no other text or file. Then answer NO_REPLY.`;
    return {
      softThresholdTokens: Math.min(flush.softThresholdTokens ?? THRESHOLD_TOKENS, Math.floor((window - reserve) / 2)),
      forceFlushTranscriptBytes: sdk.parseNonNegativeByteSize(flush.forceFlushTranscriptBytes) ?? TRANSCRIPT_BYTES,
      reserveTokensFloor: reserve,
      model: flush.model,
      systemPrompt: `This conversation is about to be compacted, and this turn is for saving notes. ${task}`,
      prompt: task,
      relativePath,
    };
  };
}
