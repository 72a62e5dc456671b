// `/mymem ...` in a chat. It is no tool, so it works under any tool whitelist.
import { describe } from "./errors.js";
import { Identity } from "./identity.js";
import { connection } from "./service.js";

const COMMAND_MS = 30_000;

/** @param {import("./types.js").Api} api */
export function registerCommand(api) {
  const identity = new Identity(api);
  api.registerCommand({
    name: "mymem",
    description: "Your memories: list, why, forget, undo, pause, resume, status",
    acceptsArgs: true,
    // Only with a scope does OpenClaw say whether the sender is the owner.
    requiredScopes: ["operator.read"],
    async handler(context) {
      const params = { caller: identity.ofCommand(context), args: { text: context.args ?? "" } };
      try {
        const reply = await connection(api).sidecar.call("hook.command", params, COMMAND_MS);
        return { text: /** @type {{ text: string }} */ (reply).text };
      } catch (error) {
        api.logger.warn(`mymem: /mymem: ${describe(error)}`);
        // A cause may name paths and hosts.
        const isPrivate = params.caller.owner && params.caller.chat === "direct";
        return { text: isPrivate ? `MyMem: ${describe(error)}` : "MyMem cannot answer now." };
      }
    },
  });
}
