// The tool calls that failed in a turn, and the arguments that then worked.
import { Recent, shared } from "./shared.js";

/** @typedef {{ tool: string, error: string, fix?: string }} ToolError */

const MAX_ERRORS = 8;
const MAX_CHARACTERS = 600;

/** @returns {Recent<ToolError[]>} By run. */
const turns = () => shared("tool-errors", () => new Recent());

/**
 * @param {string | undefined} runId
 * @param {import("./types.js").HookEvent} call
 */
export function noteToolCall(runId, { toolName: tool, error, params }) {
  // A hidden tool is reported twice: under its own name, then as `tool_call`.
  if (!tool || tool === "tool_call" || tool.startsWith("mymem_")) return;
  const errors = toolErrorsOf(runId);
  if (!error) {
    for (const earlier of errors.filter((entry) => entry.tool === tool)) {
      earlier.fix ??= JSON.stringify(params ?? {}).slice(0, MAX_CHARACTERS);
    }
  } else if (errors.length < MAX_ERRORS) {
    turns().set(runId, [...errors, { tool, error: error.slice(0, MAX_CHARACTERS) }]);
  }
}

/**
 * They are kept after the turn ends, since a provider's retry ends it again.
 * @param {string | undefined} runId
 */
export const toolErrorsOf = (runId) => turns().get(runId) ?? [];
