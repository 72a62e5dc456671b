// What the whole page shares. Where the reader is lives in the address, so that Back and bookmarks work.

/** @import { Check, Directory, Draft, Notice } from "./types.js" */
/** @typedef {Record<string, string | null | undefined>} Changes */

/** These stay from one view to the next. */
const VIEWPOINT = ["agent", "audience", "scope"];

export const state = {
  /** @type {"starting" | "locked" | "open"} */
  access: "starting",
  /** @type {Directory | undefined} */
  directory: undefined,
  /** @type {Notice | undefined} */
  notice: undefined,
  /** Goes up whenever what is on screen may be stale. */
  revision: 0,
  /** @type {Map<string, Draft>} What was typed and not saved, by the memory's id, or by "" for a new one. */
  drafts: new Map(),
  /** @type {{ at: string, checks: Check[] } | undefined} The last test of the models. */
  modelTest: undefined,
  /** The last question that was asked in Recall. */
  question: "",
  language: localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en"),
  theme: localStorage.getItem("theme") ?? "auto",
};

export const changes = new EventTarget();

/** @param {Partial<typeof state>} change */
export function update(change = {}) {
  Object.assign(state, change);
  changes.dispatchEvent(new Event("change"));
}

export function refresh() {
  update({ revision: state.revision + 1 });
}

/**
 * @param {"language" | "theme"} name
 * @param {string} value
 */
export function prefer(name, value) {
  localStorage.setItem(name, value);
  update({ [name]: value });
}

/** @returns {{ view: string, params: Record<string, string | undefined> }} */
export function route() {
  const [path, query] = location.hash.slice(2).split("?");
  return { view: path || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function viewpoint() {
  const { agent, audience, scope } = route().params;
  const start = state.directory?.start;
  return { agent: agent ?? start?.agent, audience: audience ?? start?.audience, scope };
}

/**
 * The address of this view with some changes, or of another view. An empty value is left out.
 * @param {Changes} changed
 * @param {string} [view]
 */
export function link(changed, view) {
  const here = route();
  const kept = Object.entries(here.params).filter(([name]) => !view || VIEWPOINT.includes(name));
  const entries = Object.entries({ ...Object.fromEntries(kept), ...changed });
  const query = new URLSearchParams(entries.flatMap(([name, value]) => (value ? [[name, value]] : []))).toString();
  return `#/${view ?? here.view}${query && "?"}${query}`;
}

/** @param {string} address */
export function go(address) {
  history.pushState(null, "", address);
  update();
}

/**
 * As `go`, for a step that Back should skip.
 * @param {string} address
 */
export function shift(address) {
  history.replaceState(null, "", address);
  update();
}
