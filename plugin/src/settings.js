// The few config keys that the plugin acts on itself. The binary checks them, and reports what is wrong.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "../vendor/json5-2.2.3/index.min.mjs";
import { home } from "./launch.js";

/** @import { Api, OpenClawConfig, Settings } from "./types.js" */

const DEFAULT_DEADLINE_MS = 1500;

/**
 * As in the binary, `config.json` wins over the plugin's config.
 * @param {Api} api
 */
export function settings({ pluginConfig }) {
  const own = readOwn();
  const deadlineMs = own?.retrieval?.deadlineMs ?? pluginConfig?.retrieval?.deadlineMs;
  const cronJobs = own?.autoRecallCronJobs ?? pluginConfig?.autoRecallCronJobs;
  return {
    deadlineMs: typeof deadlineMs === "number" && deadlineMs > 0 ? deadlineMs : DEFAULT_DEADLINE_MS,
    cronJobs: Array.isArray(cronJobs) ? cronJobs : [],
    hasManagementTools: (own?.enableManagementTools ?? pluginConfig?.enableManagementTools) === true,
  };
}

/** @param {Api} api */
export const currentConfig = (api) => api.runtime.config?.current?.() ?? api.config;

/** @param {OpenClawConfig} config */
export const zoneOf = (config) =>
  config.agents?.defaults?.userTimezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @returns {Settings | undefined} */
function readOwn() {
  try {
    const bytes = readFileSync(join(home(), "config.json"));
    const text = new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]]).decode(bytes);
    return /** @type {Settings} */ (JSON5.parse(text));
  } catch {
    return undefined;
  }
}

/**
 * Whether the owner lets the plugin's hooks see conversations.
 * @param {Api} api
 */
export const mayListen = (api) => api.config.plugins?.entries?.mymem?.hooks?.allowConversationAccess === true;
