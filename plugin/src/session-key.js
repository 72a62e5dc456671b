// Reads OpenClaw's session keys: `agent:ID:[CHANNEL:[ACCOUNT:]]KIND:PEER`. No other module looks inside one.

/** @import { OpenClawConfig } from "./types.js" */

const SHARED_KEY = /^agent:[^:]+:([^:]+):(?:[^:]+:)?(?:group|channel):(.+?)(?::(?:thread|topic):[^:]+)?$/;
const DIRECT_KEY = /^agent:[^:]+:(?:[^:]+:){0,2}(?:direct|dm):./;

/**
 * The group that a session belongs to, if its key names one.
 * @param {string | undefined} sessionKey
 */
export function groupOfSession(sessionKey = "") {
  const [, channel, chatId] = SHARED_KEY.exec(sessionKey) ?? [];
  return chatId === undefined ? undefined : { channel, chatId };
}

/**
 * Whether OpenClaw's routing keeps every group out of a session.
 * @param {string | undefined} sessionKey
 * @param {OpenClawConfig} config
 */
export function isDirectSession(sessionKey, config) {
  const scopes = [config, ...(config.bindings ?? [])].map(({ session }) => session?.groupScope);
  const isMain = sessionKey?.split(":").slice(2).join(":") === (config.session?.mainKey ?? "main");
  return isMain && !scopes.includes("main");
}

/** @param {string} sessionKey */
export const namesDirectChat = (sessionKey) => DIRECT_KEY.test(sessionKey);

/** @param {string} sessionKey */
export const agentOfSession = (sessionKey) => /^agent:([^:]+):/.exec(sessionKey)?.[1];

/** @param {string | undefined} sessionKey */
export const cronJobOfSession = (sessionKey = "") => /(?:^|:)cron:([^:]+)/.exec(sessionKey)?.[1];

/**
 * What starts a session's turns, if its key says so.
 * @param {string} sessionKey
 */
export function triggerOfSession(sessionKey) {
  if (sessionKey.includes(":incognito-")) return "incognito";
  if (/^(agent:[^:]+:)?cron:/.test(sessionKey)) return "cron";
  return /^(agent:[^:]+:)?subagent:/.test(sessionKey) ? "subagent" : undefined;
}

/**
 * The session for which Active Memory's sub-agent searches, if this is that sub-agent's session.
 * @param {string | undefined} sessionKey
 */
export const recallingFor = (sessionKey = "") => /^(.+):active-memory:[0-9a-f]{12}$/.exec(sessionKey)?.[1];
