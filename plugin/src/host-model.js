// Lends OpenClaw's own chat model to the sidecar.
import { AsyncLocalStorage } from "node:async_hooks";
import { FAILED, MODEL_WITHHELD, RpcError, describe } from "./errors.js";

const TIMEOUT_MS = 90_000;
const REFUSALS = ["LLM_COMPLETION_NOT_AUTHORIZED", "LLM_RUNTIME_UNAVAILABLE", "AGENT_SELECTION_REQUIRED"];

/**
 * Call this in `service.start`: OpenClaw refuses model calls from the scope of a hook that has returned.
 * @param {import("./types.js").Api} api
 */
export function lendModel(api) {
  const { llm } = api.runtime;
  if (!llm) return undefined;
  const inServiceScope = AsyncLocalStorage.snapshot();
  const mayNameAgent = api.config.plugins?.entries?.mymem?.llm?.allowAgentIdOverride === true;

  return async (/** @type {import("./types.js").ChatRequest} */ { agent, system, prompt, maxTokens }) => {
    const request = {
      purpose: "mymem",
      systemPrompt: system,
      messages: [{ role: "user", content: prompt }],
      maxTokens,
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...(mayNameAgent && { agentId: agent }),
    };
    const { text, stopReason, usage } = await inServiceScope(() => llm.complete(request)).catch((error) => {
      throw new RpcError(
        REFUSALS.includes(error?.code) ? MODEL_WITHHELD : FAILED,
        `OpenClaw's model: ${describe(error)}`,
      );
    });
    if (!text?.trim() || ["error", "aborted", "length"].includes(stopReason ?? "")) {
      throw new RpcError(FAILED, `OpenClaw's model gave no complete reply (${stopReason ?? "empty"})`);
    }
    return { text, inputTokens: usage?.inputTokens, outputTokens: usage?.outputTokens };
  };
}
