// Works out who is speaking. OpenClaw spreads that over several hooks, and what it does not say means "a guest".
import { Chats, chatIdOf, isListedOwner, isSharedAddress } from "./chats.js";
import { agentOfSession, groupOfSession, isDirectSession, recallingFor, triggerOfSession } from "./session-key.js";
import { currentConfig, zoneOf } from "./settings.js";
import { Recent, shared } from "./shared.js";

/** @import { Api, Caller, Chat, CommandContext, Context, InboundContext } from "./types.js" */
/** @import { Label, ToolContext, TranscriptEntry } from "./types.js" */

export class Identity {
  #api;
  #seen = shared("identity", () => ({
    /** @type {Recent<Label>} By message id. */
    labels: new Recent(),
    /** @type {Recent<Label>} By session: the label of a message whose run has not begun. */
    waiting: new Recent(),
    chats: new Chats(),
    /** @type {Recent<Caller>} By message id: the run that answered it. */
    answered: new Recent(),
    /** @type {Recent<Caller>} By run. */
    runs: new Recent(),
    /** @type {Recent<Caller>} By session: its current run. */
    running: new Recent(),
    /** @type {Recent<Caller>} By session: the run whose prompt is being built. */
    preparing: new Recent(),
    /** @type {Recent<Caller>} By session: the last person who spoke. */
    speakers: new Recent(),
  }));

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
  }

  /**
   * A message arrives. This hook fires in every session, but gives only addresses.
   * @param {Context} context
   * @param {string | undefined} from
   * @param {boolean} isCommand
   */
  noteArrival(context, from, isCommand) {
    const { channelId: channel, conversationId: to, senderId } = context;
    const isToSender = senderId !== undefined && chatIdOf(channel, to) === senderId;
    const chat = isSharedAddress(from) ? "group" : isToSender ? "direct" : undefined;
    this.#seen.chats.note({ ...context, channel }, { chat, addresses: [to], isCommand });
  }

  /**
   * A message is about to be dispatched. `isGroup` misses a group that has no title, so `noteChatType` may correct it.
   * @param {Context} context
   * @param {boolean | undefined} isGroup
   * @param {boolean} isCommand
   */
  ofMessage(context, isGroup, isCommand) {
    const { sessionKey, channelId: channel, conversationId, senderId } = context;
    const chat = isGroup || isSharedAddress(conversationId) ? "group" : isGroup === false ? "direct" : undefined;
    this.#seen.chats.note({ ...context, channel }, { chat, addresses: [conversationId], isCommand });
    const last = this.#seen.speakers.get(sessionKey);
    const isLast = last !== undefined && last.sender === senderId && last.channel === channel;
    const chatId = chatIdOf(channel, conversationId);
    return this.#caller({ sessionKey, channel, chatId, senderId }, isLast ? last.owner : undefined);
  }

  /**
   * The channel's own account of a message, with the kind of chat and the id that its run will have.
   * @param {InboundContext} message
   * @param {string | undefined} sessionKey
   * @param {boolean} isCommand
   */
  noteChatType(message, sessionKey, isCommand) {
    const channel = (message.OriginatingChannel ?? message.Surface ?? message.Provider)?.toLowerCase();
    const messageId = message.MessageSidFull ?? message.MessageSid;
    // The web chat calls itself direct even when it has the reply delivered to another chat.
    const isRelayed = message.Provider === "webchat" && channel !== "webchat";
    const type = isRelayed ? undefined : message.ChatType;
    const chat = type === "direct" ? "direct" : type ? "group" : undefined;
    const addresses = [message.NativeChannelId, message.ChatId, message.OriginatingTo ?? message.To];
    const context = { sessionKey, channel, messageId, senderId: message.SenderId };
    this.#seen.chats.note(context, { chat, addresses, isCommand });
  }

  /**
   * A message is written to the transcript, with the owner flag that the prompt hook lacks.
   * @param {TranscriptEntry | undefined} entry
   * @param {Context} context
   */
  noteWrite(entry, { sessionKey }) {
    if (entry?.role !== "user" || !entry.__openclaw) return;
    const { senderId, senderIsOwner, transport } = entry.__openclaw;
    const { channel, messageId } = transport ?? {};
    const label = { senderId, senderIsOwner, transport: { channel, messageId } };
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
    const caller = runs.get(context.runId) ?? this.#beginRun(context);
    runs.set(context.runId, caller);
    running.set(context.sessionKey, caller);
    if (caller.trigger === "user") speakers.set(context.sessionKey, caller);
    return caller;
  }

  /**
   * As `ofRun`. Until the run starts, Active Memory may search on its behalf.
   * @param {Context} context
   */
  ofPrompt(context) {
    const caller = this.ofRun(context);
    this.#seen.preparing.set(context.sessionKey, caller);
    return caller;
  }

  /**
   * The caller of a session's latest run.
   * @param {string | undefined} sessionKey
   */
  ofRunning = (sessionKey) => this.#seen.preparing.get(recallingFor(sessionKey)) ?? this.#seen.running.get(sessionKey);

  /**
   * OpenClaw's own verdict, which comes after the prompt is built.
   * @param {Context} context
   * @param {boolean | undefined} owner
   */
  noteOwner(context, owner) {
    if (owner !== undefined) this.ofRun(context).owner = owner;
    this.#seen.waiting.delete(context.sessionKey);
    this.#seen.preparing.delete(context.sessionKey);
  }

  /**
   * @param {ToolContext} context
   * @returns {Caller}
   */
  ofTool(context) {
    const { agentId, sessionKey, requesterSenderId: senderId } = context;
    const parent = this.#seen.preparing.get(recallingFor(sessionKey));
    if (parent) return parent;
    const running = this.#seen.running.get(sessionKey);
    const channel = context.messageChannel ?? running?.channel;
    const nativeId = chatIdOf(channel, context.nativeChannelId);
    const isSameSender = senderId === undefined || senderId === running?.sender;
    const isSameChat = channel === running?.channel && (nativeId === undefined || nativeId === running?.chatId);
    const run = isSameSender && isSameChat ? running : undefined;
    const recipient = chatIdOf(channel, context.deliveryContext?.to);
    const isToSender = senderId !== undefined && recipient === senderId;
    const chatId = run?.chatId ?? nativeId ?? recipient;
    const trigger = running?.sender === senderId ? running?.trigger : undefined;
    const hint = run?.chat ?? (isToSender ? "direct" : undefined);
    const caller = this.#caller(
      { agentId, sessionKey, channel, chatId, senderId, trigger },
      !!context.senderIsOwner,
      hint,
    );
    return { ...caller, trigger: trigger ?? caller.trigger };
  }

  /**
   * A typed command has just arrived as a message. A channel's native one has only its addresses: `from` is the group,
   * or else the sender, and `to` may be the chat, the bot or `slash:SENDER`.
   * @param {CommandContext} context
   * @returns {Caller}
   */
  ofCommand({ agentId, sessionKey, channel, senderId, senderIsOwner, from, to }) {
    const origin = { agentId, sessionKey, channel, senderId };
    const owner = senderIsOwner === true;
    if (isSharedAddress(from))
      return { ...this.#caller({ ...origin, chatId: chatIdOf(channel, from) }, owner), chat: "group" };
    const isFromSender = !from || chatIdOf(channel, from) === senderId;
    const chatId = chatIdOf(channel, isFromSender && !to?.startsWith("slash:") ? to : from);
    const message = this.#seen.chats.latestOf(origin);
    const isTyped = [from, to].some((address) => message?.chatIds.includes(chatIdOf(channel, address) ?? ""));
    return this.#caller({ ...origin, chatId }, owner, isTyped && message?.isCommand ? message.chat : undefined);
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
    const speaker = this.#seen.speakers.get(sessionKey);
    if (speaker) return speaker;
    const message = this.#seen.chats.latestOf(context);
    const hint = message?.chat ?? (isDirectSession(sessionKey, this.#config()) ? "direct" : undefined);
    return this.#caller({ ...context, chatId: message?.chatIds[0] }, label?.senderIsOwner === true, hint);
  }

  /**
   * @param {Caller} caller
   * @param {string | undefined} messageId The message that the caller's run has answered.
   */
  noteAnswer(caller, messageId) {
    this.#seen.answered.set(messageId, caller);
  }

  /**
   * The part of a transcript that a caller's chat has seen. A group that shares its session with other chats gets only
   * the turns that are known to be its own, so that private words do not become its memories.
   * @param {Caller} caller
   * @param {TranscriptEntry[]} transcript
   */
  visibleTo(caller, transcript) {
    if (caller.chat === "direct" || groupOfSession(caller.session)) return transcript;
    let isOwnTurn = false;
    return transcript.filter((entry) => {
      if (entry.role !== "user") return isOwnTurn;
      const run = this.#seen.answered.get(entry.idempotencyKey);
      isOwnTurn = run?.chat === "group" && run.channel === caller.channel && run.chatId === caller.chatId;
      return isOwnTurn;
    });
  }

  /** @param {Context} context */
  #beginRun(context) {
    const run = { ...context, chatId: chatIdOf(context.channel, context.chatId) };
    const hint = triggerOf(run) === "user" ? this.#seen.chats.kindOfRun(run, this.#config()) : undefined;
    return this.#caller(run, this.#labelOfRun(context)?.senderIsOwner, hint);
  }

  #config = () => currentConfig(this.#api);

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
   * @param {Chat} [hint] Evidence from elsewhere, for a chat whose ids prove nothing.
   * @returns {Caller}
   */
  #caller(context, owner, hint) {
    const { sessionKey = "", senderId } = context;
    const config = this.#config();
    // Where the key names a shared chat, it does so alike for every hook and tool.
    const { channel, chatId } = groupOfSession(sessionKey) ?? context;
    const isOwner = owner ?? isListedOwner(senderId, channel, config);
    const trigger = triggerOf(context);
    // Automation that speaks for nobody has no memory to expose. A cron job has one only if the owner lists it.
    const isUnattended = trigger === "cron" || (trigger !== "user" && !isOwner && senderId === undefined);
    const proven = hint === "group" ? hint : this.#seen.chats.kindOf(context, config);
    return {
      agent: context.agentId ?? agentOfSession(sessionKey) ?? "main",
      session: context.sessionKey,
      sender: senderId,
      owner: isOwner,
      chat: proven ?? hint ?? (isUnattended ? "direct" : "group"),
      channel,
      chatId,
      trigger,
      zone: zoneOf(config),
    };
  }
}

/**
 * Heartbeats and sub-agents' reports are user messages too, but name nobody.
 * @param {Label | undefined} label
 */
export const namesPerson = (label) => label?.senderIsOwner === true || label?.senderId !== undefined;

/**
 * @param {Context} context
 * @returns {Caller["trigger"]}
 */
function triggerOf({ sessionKey = "", trigger = "user", runId, inputProvenance }) {
  const named = triggerOfSession(sessionKey);
  if (named === "incognito") return "incognito";
  if (trigger === "heartbeat") return "heartbeat";
  if (trigger === "cron" || named === "cron") return "cron";
  if (named === "subagent" || runId?.startsWith("announce:")) return "subagent";
  return trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user" ? "user" : "system";
}
