// The form for a new memory, or for a correction.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { html } from "../html.js";
import { CATEGORIES, Select, submitted } from "../parts/basics.js";
import { percent, t, term } from "../text/index.js";

/** @import { Draft } from "./changes.js" */
/** @import { Detail } from "../types.js" */

/** @param {{ memory?: Detail, onSave: (draft: Draft) => void, onCancel: () => void }} props */
export function Editor({ memory, onSave, onCancel }) {
  const [draft, setDraft] = useState({
    text: memory?.content ?? "",
    category: memory?.category ?? "",
    importance: memory?.importance ?? 0.7,
  });
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  useLayoutEffect(() => queueMicrotask(() => box.current?.focus()), []);
  const change = (/** @type {Partial<Draft>} */ part) => setDraft((known) => ({ ...known, ...part }));
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) box.current?.form?.requestSubmit();
    if (event.key !== "Escape") return;
    event.preventDefault();
    onCancel();
  };
  /** @typedef {{ currentTarget: HTMLInputElement }} Input */
  return html`<form class="editor" onSubmit=${submitted(() => onSave(draft))} onKeyDown=${onKey}>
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
    </div>
    ${memory && html`<p class="note">${t("New words make a new version. The old one is kept.")}</p>`}
    <div class="actions">
      <button class="primary">${t("Save")}</button>
      <button type="button" onClick=${onCancel}>${t("Cancel")}</button>
    </div>
  </form>`;
}
