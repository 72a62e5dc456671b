// The form for a new memory, or for a correction. What is typed is kept until it is saved or thrown away on purpose.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { html } from "../html.js";
import { CATEGORIES, Select, submitted } from "../parts/basics.js";
import { go, state, update } from "../state.js";
import { percent, t, term } from "../text/index.js";
import { add, edit } from "./changes.js";

/** @import { Detail, Draft } from "../types.js" */
/** @typedef {{ currentTarget: HTMLInputElement }} Input */

/** @param {Detail | undefined} memory */
const draftOf = (memory) => ({
  text: memory?.content ?? "",
  category: memory?.category ?? "",
  importance: memory?.importance ?? 0.7,
  tags: memory?.tags.join(", ") ?? "",
  entities: memory?.entities.join(", ") ?? "",
});

/**
 * The drawer sends the form the event `leave` in place of closing over it.
 * @param {{ memory?: Detail, onLeave: () => void }} props
 */
export function Editor({ memory, onLeave }) {
  const key = memory?.id ?? "";
  const [draft, setDraft] = useState(state.drafts.get(key) ?? draftOf(memory));
  const [isAsking, setAsking] = useState(false);
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  useLayoutEffect(() => {
    const address = location.hash;
    queueMicrotask(() => box.current?.focus());
    return () => offerDraft(key, address);
  }, []);
  const change = (/** @type {Partial<Draft>} */ part) => {
    const next = { ...draft, ...part };
    if (JSON.stringify(next) === JSON.stringify(draftOf(memory))) state.drafts.delete(key);
    else state.drafts.set(key, next);
    setDraft(next);
    setAsking(false);
  };
  const discard = () => {
    state.drafts.delete(key);
    onLeave();
  };
  const leave = () => (state.drafts.has(key) ? setAsking(true) : onLeave());
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing)
      box.current?.form?.requestSubmit();
  };
  const field = (/** @type {"tags" | "entities"} */ name, /** @type {string} */ label) =>
    html`<label class="field">
      <span>${label}</span>
      <input
        dir="auto"
        placeholder=${t("Comma-separated")}
        value=${draft[name]}
        onInput=${(/** @type {Input} */ event) => change({ [name]: event.currentTarget.value })}
      />
    </label>`;
  const save = submitted(() => (memory ? edit(memory, draft) : add(draft)));
  return html`<form class="editor" onSubmit=${save} onKeyDown=${onKey} onleave=${leave}>
    ${
      isAsking &&
      html`<div class="banner" data-tone="warn" role="alert">
        <p>${t("Throw away what you have typed?")}</p>
        <button type="button" onClick=${() => setAsking(false)}>${t("Keep editing")}</button>
        <button type="button" class="danger" onClick=${discard}>${t("Discard")}</button>
      </div>`
    }
    <textarea
      ref=${box}
      aria-label=${t("Text")}
      placeholder=${t("I take my coffee black")}
      dir="auto"
      rows="6"
      required
      value=${draft.text}
      onInput=${(/** @type {Input} */ event) => change({ text: event.currentTarget.value })}
    ></textarea>
    <div class="pair">
      <${Select}
        label=${t("Category")}
        value=${draft.category}
        options=${[...(memory ? [] : [["", t("Let MyMem choose")]]), ...CATEGORIES.map((name) => [name, term(name)])]}
        onChange=${(/** @type {string} */ category) => change({ category })}
      />
      <label class="field">
        <span>${t("Importance")} ${percent(draft.importance)}</span>
        <input
          type="range"
          min="0"
          max="1"
          step="0.05"
          value=${draft.importance}
          onInput=${(/** @type {Input} */ event) => change({ importance: event.currentTarget.valueAsNumber })}
        />
      </label>
      ${field("tags", t("Tags"))} ${field("entities", t("Names"))}
    </div>
    ${memory && html`<p class="note">${t("New words make a new version. The old one is kept.")}</p>`}
    <div class="actions">
      <button class="primary">${t("Save")}</button>
      <button type="button" onClick=${discard}>${t("Cancel")}</button>
    </div>
  </form>`;
}

/**
 * A page cannot stop Back, so it keeps the draft and says so.
 * @param {string} key
 * @param {string} address
 */
function offerDraft(key, address) {
  if (!state.drafts.has(key) || state.access !== "open") return;
  const run = () => {
    update({ notice: undefined });
    go(address);
  };
  update({ notice: { text: t("What you typed is not saved yet."), action: { name: t("Keep editing"), run } } });
}
