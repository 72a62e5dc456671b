// The `intent` tool, with OpenClaw's own arguments and results.
import { call } from "./lookup.js";
import { jsonResult } from "./tools.js";

/** @import { Api, Caller, ToolContext } from "../types.js" */

const oneOf = (/** @type {string[]} */ ...values) => ({ type: "string", enum: values });

const PARAMETERS = {
  type: "object",
  required: ["action"],
  additionalProperties: false,
  properties: {
    action: oneOf("create", "list", "cancel"),
    id: { type: "string", description: "The intent to cancel" },
    description: { type: "string", description: "What to remind the user of" },
    triggerKeywords: {
      type: "array",
      items: { type: "string" },
      description: "It fires when a message holds every word of one of these",
    },
    scope: { ...oneOf("conversation", "channel", "anywhere"), default: "channel" },
    senderScope: { ...oneOf("sender", "anyone"), default: "sender" },
    expiresAt: { type: "string" },
    maxFires: { type: "integer", minimum: 1 },
    cooldownSeconds: { type: "integer", minimum: 0 },
    status: oneOf("pending", "armed", "fired", "done", "cancelled", "expired"),
  },
};

/**
 * @param {Api} api
 * @param {ToolContext} context
 * @param {() => Caller} whoAsks
 */
export function intentTool(api, context, whoAsks) {
  if (context.senderIsOwner !== true) return null;
  return {
    name: "intent",
    label: "Standing Intent",
    description:
      'Create, list or cancel a reminder that is tied to a subject: "when X comes up, remind me". It appears in a later prompt by itself, so do not give it early. Cancel one only when the user asks. For a reminder at a time, schedule a task.',
    parameters: PARAMETERS,
    async execute(/** @type {string} */ _callId, /** @type {{ action: string }} */ args) {
      const { intents } = /** @type {{ intents: object[] }} */ (await call(api, "intent", whoAsks(), args));
      const [intent = null] = intents;
      if (args.action === "list") return jsonResult({ intents });
      if (args.action === "cancel") return jsonResult({ cancelled: intent !== null, intent });
      return jsonResult({
        intent,
        message: "The intent is armed. Its reminder will appear when the subject comes up.",
      });
    },
  };
}
