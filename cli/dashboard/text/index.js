// Words, numbers and times in the reader's language.
import { state } from "../state.js";
import { CAUSES, LEADS } from "./causes.js";
import { CHINESE } from "./chinese.js";
import { ARGUMENTS, MESSAGES } from "./messages.js";
import { SIGNALS } from "./signals.js";
import { TERMS } from "./terms.js";

/** @import { CodedMessage } from "../types.js" */

/** Far more than the page shows at once. */
const MAX_CODED_MESSAGES = 5000;

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

const isChinese = () => state.language === "zh";
const locale = () => (isChinese() ? "zh-CN" : navigator.language.startsWith("en-") ? navigator.language : "en");

/**
 * A sentence, given in English, with a value for each `{name}`.
 * @param {string} english
 * @param {Record<string, string | number>} values
 */
export function t(english, values = {}) {
  const wording = (isChinese() && CHINESE[english]) || english;
  return wording.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? number(value) : value;
  });
}

/**
 * A name that the API gives, such as a category. One that is not known yet shows as it is.
 * @param {string} name
 */
export function term(name, otherwise = name) {
  return Object.hasOwn(TERMS, name) ? TERMS[name][Number(isChinese())] : otherwise;
}

/**
 * The code and values of each text that the server has sent one for, the oldest first.
 * @type {Map<string, CodedMessage>}
 */
const codedMessages = new Map();

/**
 * Takes note of the coded messages that came beside a reply.
 * @param {CodedMessage[]} messages
 */
export function learnCodes(messages) {
  for (const message of messages) {
    codedMessages.delete(message.text);
    codedMessages.set(message.text, message);
  }
  for (const text of codedMessages.keys()) {
    if (codedMessages.size <= MAX_CODED_MESSAGES) break;
    codedMessages.delete(text);
  }
}

/**
 * A text of the server, which speaks English, in the reader's language. An unknown one shows as it is.
 * @param {string} text
 * @returns {string}
 */
export function remark(text) {
  if (!isChinese()) return text;
  const message = codedMessages.get(text);
  if (!message || !Object.hasOwn(MESSAGES, message.code))
    return CAUSES.reduce((cause, [english, chinese]) => cause.replace(english, chinese), text);
  return MESSAGES[message.code].replace(/\{(\w+)\}/g, (_, name) => {
    const value = message.values[name] ?? "";
    if (name === "argument" && Object.hasOwn(ARGUMENTS, value)) return ARGUMENTS[value];
    if (name === "action" || name === "term") return term(value);
    // A memory's own words stay as they are.
    if (value.startsWith("“")) return value;
    // A value may be a message itself. It is then shorter than the text that holds it, which ends the recursion.
    return value.length < text.length ? remark(value) : value;
  });
}

/**
 * A stored line, with the words that MyMem has put before it in the reader's language.
 * @param {string} line
 */
export function led(line) {
  const lead = isChinese() && Object.keys(LEADS).find((english) => line.startsWith(english));
  return lead ? LEADS[lead] + line.slice(lead.length) : line;
}

/** @param {string} name */
export function signalMeaning(name) {
  return SIGNALS[name]?.[Number(isChinese())] ?? name;
}

/**
 * An agent or a scope, as a person calls it.
 * @param {string} id
 */
export function placeName(id) {
  if (id.startsWith("project:")) return t("Project {name}", { name: id.slice("project:".length) });
  if (id.startsWith("agent:")) return t("Agent {name}", { name: id.slice("agent:".length) });
  return id === "global" ? t("All agents") : id === "habits" ? t("Habits in all projects") : id;
}

/** @param {number} count */
export function memories(count) {
  return count === 1 ? t("1 memory") : t("{count} memories", { count });
}

/** Making a formatter takes far longer than using one. */
const formatters = new Map();

/**
 * @template Formatter, Options
 * @param {new (locale: string, options: Options) => Formatter} Kind
 * @param {Options} options
 * @returns {Formatter}
 */
function formatter(Kind, options) {
  const key = Kind.name + locale() + JSON.stringify(options);
  if (!formatters.has(key)) formatters.set(key, new Kind(locale(), options));
  return formatters.get(key);
}

/**
 * @param {number} value
 * @param {Intl.NumberFormatOptions} options
 */
export function number(value, options = {}) {
  return formatter(Intl.NumberFormat, options).format(value);
}

/** @param {number} share */
export function percent(share) {
  return number(share, { style: "percent" });
}

/** @param {string} time A moment, or a date alone, which is a local day. */
export function day(time) {
  const date = new Date(time.includes("T") ? time : `${time}T00:00`);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return dated(date, { year, month: "short", day: "numeric" });
}

/** @param {string} time */
export function moment(time) {
  return dated(new Date(time), { dateStyle: "medium", timeStyle: "short" });
}

/**
 * @param {Date} date
 * @param {Intl.DateTimeFormatOptions} options
 */
function dated(date, options) {
  return Number.isNaN(date.getTime()) ? "?" : formatter(Intl.DateTimeFormat, options).format(date);
}

/**
 * Such as "3 hours ago" within a week, and the day after that.
 * @param {string} time
 */
export function relative(time) {
  const distance = Date.parse(time) - Date.now();
  if (!(Math.abs(distance) < 7 * UNITS[0][1])) return day(time);
  const [unit, length] = UNITS.find(([, length]) => Math.abs(distance) >= length) ?? [];
  if (!unit || !length) return t("just now");
  return formatter(Intl.RelativeTimeFormat, {}).format(Math.trunc(distance / length), unit);
}
