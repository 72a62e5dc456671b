// The small pieces that every view is built from.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { html } from "../html.js";
import { link, refresh } from "../state.js";
import { led, moment, relative, t, term } from "../text/index.js";
import { Icon } from "./icons.js";

/** @import { Card, Child } from "../types.js" */

export const CATEGORIES = ["profile", "preferences", "entities", "events", "cases", "patterns"];
const TYPING_MS = 180;

/** @param {{ title: string, note?: string, tools?: Child, kind?: string, children: Child }} props */
export function Panel({ title, note, tools, kind = "", children }) {
  return html`<section class="panel ${kind}" aria-label=${title}>
    <header>
      <h2>${title}</h2>
      ${tools} ${note && html`<p class="note">${note}</p>`}
    </header>
    ${children}
  </section>`;
}

/** @param {{ icon: string, title: string, text: string, children?: Child }} props */
export function Empty({ icon, title, text, children }) {
  return html`<div class="empty">
    <${Icon} name=${icon} />
    <strong>${title}</strong>
    <p>${text}</p>
    ${children}
  </div>`;
}

/**
 * Stands in for a result that has not come, or has failed.
 * @param {{ error?: string, retry?: () => void }} props
 */
export function Pending({ error, retry = refresh }) {
  if (!error) return html`<div class="pending" role="progressbar" aria-label=${t("Loading")}></div>`;
  return html`<div class="banner" data-tone="fail" role="alert">
    <${Icon} name="fail" />
    <p>${error}</p>
    <button onClick=${retry}>${t("Try again")}</button>
  </div>`;
}

/** @param {{ tone?: string, children: Child }} props */
export function Badge({ tone, children }) {
  return html`<span class="badge" data-tone=${tone}>${children}</span>`;
}

/** @param {{ name: string }} props */
export function Swatch({ name }) {
  return html`<span class="swatch" data-tone=${name}>${term(name)}</span>`;
}

/** @param {{ at: string }} props */
export function Time({ at }) {
  return html`<time datetime=${at} title=${moment(at)}>${relative(at)}</time>`;
}

/** @param {{ memory: Pick<Card, "id" | "summary"> }} props */
export function MemoryLink({ memory }) {
  return html`<a class="words" dir="auto" href=${link({ id: memory.id })}>${led(memory.summary)}</a>`;
}

/**
 * A button that changes something. The second click of a double click would land on whatever has taken its place.
 * @param {{ icon?: string, kind?: string, shortcut?: string, run: () => unknown, children: Child }} props
 */
export function Action({ icon, kind, shortcut, run, children }) {
  const onClick = (/** @type {MouseEvent} */ event) => event.detail > 1 || run();
  return html`<button type="button" class=${kind} aria-keyshortcuts=${shortcut} onClick=${onClick}>
    ${icon && html`<${Icon} name=${icon} />`}${children}${shortcut && html`<kbd aria-hidden="true">${shortcut}</kbd>`}
  </button>`;
}

/** @param {{ title: string, children: Child }} props */
export function Part({ title, children }) {
  return html`<section aria-label=${title}>
    <h3>${title}</h3>
    ${children}
  </section>`;
}

/**
 * A text with some of its words highlighted.
 * @param {{ text: string, words: string[] }} props They hold only letters and digits.
 */
export function Marked({ text, words }) {
  const whole = (/** @type {string} */ word) =>
    /\p{sc=Han}/u.test(word) ? word : `(?<![\\p{sc=Latin}\\d])${word}(?![\\p{sc=Latin}\\d])`;
  const parts = words.length ? text.split(new RegExp(`((?:${words.map(whole).join("|")})+)`, "u")) : [text];
  return parts.map((part, index) => (index % 2 ? html`<mark>${part}</mark>` : part));
}

/** @param {{ label: string, value: string, options: [string, string][], onChange: (value: string) => void }} props */
export function Select({ label, value, options, onChange }) {
  const all = options.some(([known]) => known === value) ? options : [...options, [value, value]];
  const change = (/** @type {{ currentTarget: HTMLSelectElement }} */ event) => onChange(event.currentTarget.value);
  return html`<label class="field">
    <span>${label}</span>
    <select aria-label=${label} value=${value} onChange=${change}>
      ${all.map(([known, text]) => html`<option key=${known} value=${known}>${text}</option>`)}
    </select>
  </label>`;
}

/**
 * A search box that takes up `value` whenever that changes, and otherwise keeps what is typed.
 * @param {{ label: string, value: string, onType?: (text: string) => void }} props `onType` is called at each pause.
 */
export function Search({ label, value, onType }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const timer = useRef(0);
  useLayoutEffect(() => {
    if (input.current && input.current.value !== value && !timer.current) input.current.value = value;
  }, [value]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  const onInput = (/** @type {InputEvent} */ event) => {
    clearTimeout(timer.current);
    // Pinyin is not a query until its characters are chosen.
    if (!onType || event.isComposing) return;
    timer.current = setTimeout(() => {
      timer.current = 0;
      onType(input.current?.value ?? "");
    }, TYPING_MS);
  };
  return html`<label class="search">
    <${Icon} name="recall" />
    <input
      ref=${input}
      name="q"
      type="search"
      autocomplete="off"
      aria-label=${label}
      placeholder=${label}
      onInput=${onInput}
      oncompositionend=${onInput}
    />
    <kbd aria-hidden="true">/</kbd>
  </label>`;
}

/**
 * A form's handler that gets its fields, and sends nothing.
 * @param {(fields: Record<string, string>) => unknown} handle
 */
export function submitted(handle) {
  return (/** @type {SubmitEvent & { currentTarget: HTMLFormElement }} */ event) => {
    event.preventDefault();
    handle(Object.fromEntries([...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value)])));
  };
}

/**
 * Whether a key press is meant for the page, and not for a field, a dialog or the browser.
 * @param {KeyboardEvent} event
 */
export function isShortcut({ target, ctrlKey, metaKey, altKey }) {
  const isTyping = target instanceof Element && target.closest("input:not([type=checkbox]), textarea, select, dialog");
  return !isTyping && !ctrlKey && !metaKey && !altKey;
}

/** A reference for an element, and its width as that changes. */
export function useWidth() {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    if (element.current) observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return { element, width };
}
