// The tools, as `tools.json` describes them.
import { readFileSync } from "node:fs";
import { Identity } from "./identity.js";
import { connection } from "./service.js";
import { settings } from "./settings.js";

/** @import { Api, Tool } from "./types.js" */

const TOOL_MS = 120_000;

/** @param {Api} api */
export function registerTools(api) {
  const identity = new Identity(api);
  const { hasManagementTools } = settings(api);
  /** @type {Tool[]} */
  const tools = JSON.parse(readFileSync(new URL("../tools.json", import.meta.url), "utf8"));
  for (const tool of tools) {
    if (tool.management && !hasManagementTools) continue;
    const { name, label, description, inputSchema } = tool;
    api.registerTool(
      (context) => ({
        name,
        label,
        description,
        parameters: inputSchema,
        // Otherwise the tool hides behind Tool Search, which suits only the rarely used ones.
        ...(!tool.management && { catalogMode: "direct-only" }),
        prepareArguments: (/** @type {unknown} */ args) => setAsideMisfits(tool, args),
        async execute(
          /** @type {string} */ _callId,
          /** @type {{ unchecked?: object }} */ { unchecked, ...args } = {},
        ) {
          const params = { caller: identity.ofTool(context), args: { ...args, ...unchecked }, render: true };
          const reply = await connection(api).sidecar.call(name, params, TOOL_MS);
          const { text, details } = /** @type {{ text: string, details: unknown }} */ (reply);
          return { content: [{ type: "text", text }], details };
        },
      }),
      { name },
    );
  }
}

/**
 * Carries past OpenClaw's validation the values that the sidecar explains or accepts better:
 * an old category name, or a list written as text.
 * @param {Tool} tool
 * @param {unknown} args
 */
function setAsideMisfits({ inputSchema }, args) {
  if (typeof args !== "object" || args === null) return args;
  const isMisfit = (/** @type {[string, unknown]} */ [key, value]) => {
    const schema = inputSchema.properties[key];
    if (inputSchema.required?.includes(key)) return false;
    return schema?.enum ? !schema.enum.includes(value) : schema?.type === "array" && !Array.isArray(value);
  };
  const { fitting = [], misfits } = Object.groupBy(Object.entries(args), (entry) =>
    isMisfit(entry) ? "misfits" : "fitting",
  );
  return misfits ? { ...Object.fromEntries(fitting), unchecked: Object.fromEntries(misfits) } : args;
}
