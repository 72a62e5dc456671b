// Tells private chats from shared ones. A chat is private only on positive evidence, since the session key may not show
// a group (`session.groupScope: "main"`), and each hook spells a chat's id in its own way.
import { groupOfSession, isDirectSession, namesDirectChat } from "./session-key.js";
import { Recent } from "./shared.js";

/** @import { Arrival, Chat, Context, OpenClawConfig } from "./types.js" */

const SHARED_ADDRESS = /(?:^|:)(?:group|channel):|@g\.us$/;
const ADDRESS_PREFIX = /^(?:channel|chat|direct|dm|group|room|thread|user):/;
const THREAD_SUFFIX = /:(?:thread|topic):[^:]+$/;
const WEB_CHAT = "webchat";
const MAX_PENDING_MESSAGES = 64;

/**
 * A chat's id without its channel, kind or thread: `discord:channel:777` is `777`, and `-100500:topic:7` is `-100500`.
 * @param {string | undefined} channel
 * @param {string | undefined} address
 */
export function chatIdOf(channel, address) {
  const local = address?.startsWith(`${channel}:`) ? address.slice(`${channel}:`.length) : address;
  return local?.replace(ADDRESS_PREFIX, "").replace(THREAD_SUFFIX, "") || undefined;
}

/** @param {string | undefined} address */
export const isSharedAddress = (address = "") => SHARED_ADDRESS.test(address);

/**
 * @param {string | undefined} id
 * @param {string | undefined} channel
 * @param {OpenClawConfig} config
 */
export function isListedOwner(id, channel, config) {
  const owners = config.commands?.ownerAllowFrom ?? [];
  return id !== undefined && owners.some((entry) => [id, `${channel}:${id}`].includes(String(entry).trim()));
}

/** @param {Context} context */
const speakerKey = ({ sessionKey, channel, senderId }) => `${sessionKey} ${channel} ${senderId}`;

/** What the messages that have arrived say about their chats. */
export class Chats {
  /** @type {Recent<true>} By channel and chat. A chat that was once seen to be shared stays so. */
  #shared = new Recent();
  /** @type {Recent<Arrival>} By channel and chat: its latest message. */
  #byChat = new Recent();
  /** @type {Recent<Arrival>} By speaker: their latest message. */
  #latest = new Recent();
  /** @type {Recent<Arrival[]>} By speaker: their messages whose run has not begun, oldest first. */
  #pending = new Recent();

  /**
   * Adds what one hook says of a message. Up to three hooks describe it, each better than the one before.
   * @param {Context} context
   * @param {{ chat?: Chat, addresses: (string | undefined)[], isCommand: boolean }} evidence
   */
  note(context, { chat, addresses, isCommand }) {
    const { channel, messageId, senderId } = context;
    const chatIds = addresses.flatMap((address) => chatIdOf(channel, address) ?? []);
    const latest = this.#latest.get(speakerKey(context));
    const isKnown = messageId !== undefined && latest?.messageId === messageId;
    const message = isKnown ? latest : this.#add(context, isCommand);
    if (message.chat !== "group") message.chat = chat;
    message.chatIds = [...new Set([...chatIds, ...message.chatIds])];
    for (const chatId of message.chatIds) {
      this.#byChat.set(`${channel}:${chatId}`, message);
      // A command in a group may be answered in its sender's name.
      if (message.chat === "group" && chatId !== senderId) this.#shared.set(`${channel}:${chatId}`, true);
    }
  }

  /** @param {Context} context */
  latestOf = (context) => this.#latest.get(speakerKey(context));

  /**
   * The kind of a chat, as far as its ids prove it.
   * @param {Context} context
   * @param {OpenClawConfig} config
   * @returns {Chat | undefined}
   */
  kindOf({ sessionKey = "", channel, chatId, senderId }, config) {
    if (groupOfSession(sessionKey) || this.#shared.has(`${channel}:${chatId}`)) return "group";
    const message = this.#byChat.get(`${channel}:${chatId}`);
    if (message?.chat) return message.chat;
    const isLocal = channel === undefined || channel === WEB_CHAT;
    const isNamedAfterPerson = chatId !== undefined && (chatId === senderId || isListedOwner(chatId, channel, config));
    const isRoutedAsDirect = namesDirectChat(sessionKey) || (message && isDirectSession(sessionKey, config));
    return isLocal || isNamedAfterPerson || isRoutedAsDirect ? "direct" : undefined;
  }

  /**
   * Pairs a run with the messages that it answers. A direct chat may have an id that no message named, as on Discord
   * and Slack. It is then known by elimination: every message of that speaker that still waits was direct.
   * @param {Context} context
   * @param {OpenClawConfig} config
   * @returns {Chat | undefined}
   */
  kindOfRun(context, config) {
    const pending = this.#pending.get(speakerKey(context)) ?? [];
    const others = pending.filter(({ chatIds }) => !chatIds.includes(context.chatId ?? ""));
    const known = this.kindOf(context, config);
    if (known || others.length < pending.length) {
      this.#pending.set(speakerKey(context), others);
      return known;
    }
    const isDirect = pending.length > 0 && pending.every(({ chat }) => chat === "direct");
    this.#pending.set(speakerKey(context), pending.slice(1));
    return isDirect ? "direct" : undefined;
  }

  /**
   * @param {Context} context
   * @param {boolean} isCommand A command may be answered without a run.
   */
  #add(context, isCommand) {
    /** @type {Arrival} */
    const message = { messageId: context.messageId, chatIds: [], isCommand };
    const key = speakerKey(context);
    this.#latest.set(key, message);
    if (!isCommand) this.#pending.set(key, [...(this.#pending.get(key) ?? []), message].slice(-MAX_PENDING_MESSAGES));
    return message;
  }
}
