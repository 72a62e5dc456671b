// From OpenClaw's transcript to the sidecar's messages: only what a person typed and the assistant answered.
import { namesPerson } from "./identity.js";

/** @import { Label, Message, TranscriptEntry } from "./types.js" */
/**
 * @typedef {object} Reader What a transcript leaves out.
 * @property {(entry: TranscriptEntry) => Label | undefined} labelOf Who wrote a message.
 * @property {(text: string, label: Label | undefined) => string} mark Marks the parts that are not their own words.
 */

/** With the limits on how many are sent, this keeps every call under the sidecar's request size. */
const MAX_TURN_CHARACTERS = 200_000;
const MAX_HISTORY_CHARACTERS = 1_000_000;
/** What the model answers when it has nothing to add, and OpenClaw does not deliver. */
const SILENCE = "NO_REPLY";
/** Arguments with which the `message` tool writes to some other chat. */
const ROUTE_ARGUMENTS = ["channel", "channelId", "provider", "target", "targets", "to"];

/**
 * The last user message and the answer to it.
 * @param {TranscriptEntry[]} transcript
 * @param {Reader} reader
 * @param {string} [runId] Identifies a message that has no id of its own.
 */
export function currentTurn(transcript, reader, runId) {
  const start = transcript.findLastIndex((entry) => entry.role === "user");
  if (start < 0) return [];
  const question = {
    ...transcript[start],
    idempotencyKey: transcript[start].idempotencyKey ?? (runId && `${runId}:user`),
  };
  return messagesOf([question, ...transcript.slice(start + 1)], reader);
}

/**
 * The turns that a run answered before its last one. OpenClaw steers a message that arrives during a run into that run.
 * @param {TranscriptEntry[]} transcript
 * @param {number} runBegan
 */
export function steeredPast(transcript, runBegan) {
  const answer = transcript.findIndex((entry) => entry.role === "assistant" && (entry.timestamp ?? 0) >= runBegan);
  const first = transcript.findLastIndex((entry, index) => entry.role === "user" && index < answer);
  const last = transcript.findLastIndex((entry) => entry.role === "user");
  return first < 0 ? [] : transcript.slice(first, last);
}

/**
 * The last turns whose speaker is known. A guest may share the session, so the others are nobody's.
 * The sidecar knows a message again by its words, so old turns are left out before any message is cut shorter.
 * @param {TranscriptEntry[]} transcript
 * @param {Reader} reader
 * @param {number} turns
 */
export function history(transcript, reader, turns) {
  const starts = transcript.flatMap((entry, index) => (entry.role === "user" ? [index] : [])).slice(-turns);
  const known = starts
    .map((start, index) => transcript.slice(start, starts[index + 1]))
    .filter(
      ([question]) =>
        namesPerson(reader.labelOf(question)) && (question.provenance?.kind ?? "external_user") === "external_user",
    )
    .map((turn) => messagesOf(turn, reader));
  let characters = 0;
  const lastTooOld = known.findLastIndex((messages) => {
    for (const { text } of messages) characters += text.length;
    return characters > MAX_HISTORY_CHARACTERS;
  });
  return known.slice(lastTooOld + 1).flat();
}

/**
 * OpenClaw reports success even when the model call failed.
 * @param {TranscriptEntry[]} transcript
 */
export function endedWell(transcript) {
  return !["error", "aborted"].includes(transcript.findLast((entry) => entry.role === "assistant")?.stopReason ?? "");
}

/** @param {string} text */
export const isCommand = (text) => /^\/[a-z][\w-]*(@\w+)?(\s|$)/i.test(text);

/** @param {string} text */
export const bounded = (text) => text.slice(0, MAX_TURN_CHARACTERS);

/**
 * @param {TranscriptEntry[]} turn A user message and what followed it.
 * @param {Reader} reader
 * @returns {Message[]}
 */
function messagesOf([question, ...rest], reader) {
  // In a history, an unanswered reset is glued to the message after it.
  const text = textOf(question).replace(/^\/(new|reset)\n/, "");
  // The gateway, and not the model, answers commands.
  const written = rest.filter((entry) => entry.role === "assistant" && entry.model !== "gateway-injected");
  const failedCalls = new Set(rest.flatMap(({ isError, toolCallId }) => (isError && toolCallId) || []));
  const answers = written.filter((entry) => answerOf(entry, failedCalls));
  if (!text || (isCommand(text) && answers.length === 0)) return [];
  const label = reader.labelOf(question);
  const id = question.idempotencyKey;
  const speaker = {
    sender: label?.senderId,
    owner: label?.senderIsOwner ?? (label?.senderId === undefined ? undefined : false),
  };
  /** @type {Message[]} */
  const messages = [{ role: "user", text: bounded(reader.mark(text, label)), at: timeOf(question), id, ...speaker }];
  if (answers.length > 0) {
    const answer = bounded(answers.map((entry) => answerOf(entry, failedCalls)).join("\n\n"));
    messages.push({ role: "assistant", text: answer, at: timeOf(answers[0]), id: id && `${id}:reply` });
  }
  return messages;
}

/**
 * What the assistant wrote, and what it sent to this chat through the `message` tool.
 * @param {TranscriptEntry} entry
 * @param {Set<string | undefined>} failedCalls
 */
function answerOf(entry, failedCalls) {
  const sent = (Array.isArray(entry.content) ? entry.content : [])
    .filter(({ type, name, id }) => type === "toolCall" && name === "message" && !failedCalls.has(id))
    .flatMap((call) => (call.arguments ? [call.arguments] : []))
    .filter((args) => args.action === "send" && !ROUTE_ARGUMENTS.some((name) => args[name]))
    .flatMap(({ message }) => (typeof message === "string" ? message.trim() : []));
  return [textOf(entry), ...sent].filter((text) => text && text !== SILENCE).join("\n\n");
}

/** @param {TranscriptEntry} entry */
function textOf({ content = "" }) {
  const parts = Array.isArray(content)
    ? content.filter((part) => part.type === "text").map((part) => part.text)
    : [content];
  return parts.join("\n").trim();
}

/** @param {TranscriptEntry} entry */
const timeOf = ({ timestamp }) => new Date(timestamp ?? NaN).toJSON() ?? undefined;
