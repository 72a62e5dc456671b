// Works out who is speaking. OpenClaw spreads that over several hooks, and what it does not say means "a guest".
import { Recent, shared } from "./shared.js";

/** @import { Api, Caller, CommandContext, Context, Label, ToolContext, TranscriptEntry } from "./types.js" */

const SHARED_CHAT = /^agent:[^:]+:([^:]+):(?:[^:]+:)?(?:group|channel):(.+?)(?::(?:thread|topic):[^:]+)?$/;

export class Identity {
  #api;
  #seen = shared("identity", () => ({
    /** @type {Recent<Label>} By message id. */
    labels: new Recent(),
    /** @type {Recent<Label>} By session: the label of a message whose run has not begun. */
    waiting: new Recent(),
    /** @type {Recent<boolean>} By channel and chat. */
    groups: new Recent(),
    /** @type {Recent<Caller>} By run. */
    runs: new Recent(),
    /** @type {Recent<Caller>} By session: its current run. */
    running: new Recent(),
    /** @type {Recent<Caller>} By session: the last person who spoke. */
    speakers: new Recent(),
  }));

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
  }

  /**
   * A message arrives. Only this hook says outright whether the chat is a group.
   * @param {Context} context
   * @param {boolean} isGroup
   */
  ofMessage({ sessionKey, channelId: channel, conversationId: chatId, senderId }, isGroup) {
    this.#seen.groups.set(`${channel}:${chatId}`, isGroup);
    const last = this.#seen.speakers.get(sessionKey);
    const isLast = last !== undefined && last.sender === senderId && last.channel === channel;
    return this.#caller({ sessionKey, channel, chatId, senderId }, isLast ? last.owner : undefined);
  }

  /**
   * A message is written to the transcript, with the owner flag that the prompt hook lacks.
   * @param {TranscriptEntry | undefined} entry
   * @param {Context} context
   */
  noteWrite(entry, { sessionKey }) {
    if (entry?.role !== "user" || !entry.__openclaw) return;
    const { senderId, senderIsOwner, transport } = entry.__openclaw;
    const label = { senderId, senderIsOwner, transport: { channel: transport?.channel } };
    this.#seen.labels.set(entry.idempotencyKey, label);
    this.#seen.waiting.set(sessionKey, label);
  }

  /** @param {TranscriptEntry} entry */
  labelOf = (entry) => this.#seen.labels.get(entry.idempotencyKey) ?? entry.__openclaw;

  /**
   * The same caller for every hook of one run.
   * @param {Context} context
   */
  ofRun(context) {
    const { runs, running, speakers } = this.#seen;
    const caller = runs.get(context.runId) ?? this.#caller(context, this.#labelOfRun(context)?.senderIsOwner);
    runs.set(context.runId, caller);
    running.set(context.sessionKey, caller);
    if (caller.trigger === "user") speakers.set(context.sessionKey, caller);
    return caller;
  }

  /**
   * OpenClaw's own verdict, which comes after the prompt is built.
   * @param {Context} context
   * @param {boolean | undefined} owner
   */
  noteOwner(context, owner) {
    if (owner !== undefined) this.ofRun(context).owner = owner;
    this.#seen.waiting.delete(context.sessionKey);
  }

  /**
   * @param {ToolContext} context
   * @returns {Caller}
   */
  ofTool({
    agentId,
    sessionKey,
    messageChannel: channel,
    nativeChannelId,
    requesterSenderId: senderId,
    senderIsOwner,
  }) {
    const run = this.#seen.running.get(sessionKey);
    const same = run?.sender === senderId ? run : undefined;
    const chatId = same?.chatId ?? nativeChannelId;
    const caller = this.#caller({ agentId, sessionKey, channel, chatId, senderId }, senderIsOwner === true);
    return { ...caller, trigger: same?.trigger ?? caller.trigger };
  }

  /**
   * @param {CommandContext} context
   * @returns {Caller}
   */
  ofCommand({ agentId, sessionKey, channel, senderId, senderIsOwner, from = "", to = "" }) {
    const chatId = to.replace(`${channel}:`, "") || undefined;
    const caller = this.#caller({ agentId, sessionKey, channel, senderId, chatId }, senderIsOwner === true);
    // A channel's native command may come with a session key that does not show the chat.
    return /:(group|channel):/.test(from) ? { ...caller, chat: "group" } : caller;
  }

  /** @param {string | undefined} runId */
  isUserRun = (runId) => this.#seen.runs.get(runId)?.trigger === "user";

  /**
   * The best-known caller for an event that names nobody, such as a reset.
   * @param {Context} context
   * @param {TranscriptEntry[]} transcript
   */
  ofSession({ agentId, sessionKey }, transcript) {
    const label = transcript.findLast((entry) => entry.role === "user" && namesPerson(entry.__openclaw))?.__openclaw;
    const context = { agentId, sessionKey, channel: label?.transport?.channel, senderId: label?.senderId };
    return this.#seen.speakers.get(sessionKey) ?? this.#caller(context, label?.senderIsOwner === true);
  }

  /** @param {Context} context */
  #labelOfRun({ runId, sessionKey, senderId, channel }) {
    const waiting = this.#seen.waiting.get(sessionKey);
    const isSenders =
      senderId !== undefined && waiting?.senderId === senderId && waiting.transport?.channel === channel;
    return this.#seen.labels.get(`${runId}:user`) ?? (isSenders ? waiting : undefined);
  }

  /**
   * @param {Context} context
   * @param {boolean | undefined} owner When unknown, the configured list of owners decides.
   * @returns {Caller}
   */
  #caller(context, owner) {
    const { sessionKey = "", senderId } = context;
    const config = this.#api.runtime.config?.current?.() ?? this.#api.config;
    // Where the key names a shared chat, it does so alike for every hook and tool.
    const [, channel = context.channel, sharedChat] = SHARED_CHAT.exec(sessionKey) ?? [];
    const isListed = (/** @type {string | number} */ entry) =>
      [senderId, `${channel}:${senderId}`].includes(String(entry).trim());
    return {
      agent: context.agentId ?? /^agent:([^:]+):/.exec(sessionKey)?.[1] ?? "main",
      session: context.sessionKey,
      sender: senderId,
      owner: owner ?? (senderId !== undefined && (config.commands?.ownerAllowFrom ?? []).some(isListed)),
      chat: sharedChat || this.#seen.groups.get(`${channel}:${context.chatId}`) ? "group" : "direct",
      channel,
      chatId: sharedChat ?? context.chatId,
      trigger: triggerOf(context),
      zone: config.agents?.defaults?.userTimezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    };
  }
}

/**
 * Heartbeats and sub-agents' reports are user messages too, but name nobody.
 * @param {Label | undefined} label
 */
export const namesPerson = (label) => label?.senderIsOwner === true || label?.senderId !== undefined;

/** @param {Caller} caller */
export const cronJobOf = ({ session = "" }) => /(?:^|:)cron:([^:]+)/.exec(session)?.[1];

/**
 * @param {Context} context
 * @returns {Caller["trigger"]}
 */
function triggerOf({ sessionKey = "", trigger = "user", runId, inputProvenance }) {
  if (sessionKey.includes(":incognito-")) return "incognito";
  if (trigger === "heartbeat") return "heartbeat";
  if (trigger === "cron" || /^(agent:[^:]+:)?cron:/.test(sessionKey)) return "cron";
  if (/^(agent:[^:]+:)?subagent:/.test(sessionKey) || runId?.startsWith("announce:")) return "subagent";
  return trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user" ? "user" : "system";
}
