// Words, numbers and times in the reader's language.
import { state } from "../state.js";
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
 * A text of the server, which speaks English, in the reader's language. One that came with no code shows as it is.
 * @param {string} text
 * @returns {string}
 */
export function remark(text) {
  const message = isChinese() ? codedMessages.get(text) : undefined;
  if (!message || !Object.hasOwn(MESSAGES, message.code)) return text;
  return MESSAGES[message.code].replace(/\{(\w+)\}/g, (_, name) => {
    const value = message.values[name] ?? "";
    if (name === "argument" && Object.hasOwn(ARGUMENTS, value)) return ARGUMENTS[value];
    // A value may be a message itself. It is then shorter than the text that holds it, which ends the recursion.
    return value.length < text.length ? remark(value) : value;
  });
}

/** @param {string} name */
export function signalName(name) {
  return (isChinese() && SIGNALS[name]) || name;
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
