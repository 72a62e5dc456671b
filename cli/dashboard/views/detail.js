// One memory in full, in a drawer over any view.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useCall } from "../api.js";
import { html } from "../html.js";
import { Badge, MemoryLink, Pending, Swatch, Time } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { Toast } from "../parts/toast.js";
import { link, route, shift } from "../state.js";
import { moment, percent, remark, t, term } from "../text/index.js";
import { add, archive, edit, forget, promote, resolve, undo } from "./changes.js";
import { Editor } from "./editor.js";

/** @import { Draft } from "./changes.js" */
/** @import { Child, Detail, Shown } from "../types.js" */

/** Each linked memory costs a call, so the rest are left to the graph. */
const MAX_LINKED = 12;
/** Changes that can be taken back without deleting the memory. */
const REVERSIBLE = ["adjusted", "promoted", "archived", "reconciled", "moved"];

const close = () => shift(link({ id: null, add: null }));

export function Drawer() {
  const { id } = route().params;
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    if (id) dialog.current?.focus();
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus({ preventScroll: true }));
  }, []);
  // A button that has done its work may be gone, and the focus with it.
  useLayoutEffect(() => void (dialog.current?.contains(document.activeElement) || dialog.current?.focus()));
  const onPress = (/** @type {MouseEvent} */ event) => {
    if (event.target === dialog.current && !dialog.current?.querySelector("form")) close();
  };
  const title = id ? t("Memory") : t("Add a memory");
  return html`<dialog
    class="drawer"
    ref=${dialog}
    tabindex="-1"
    aria-label=${title}
    onClose=${close}
    onMouseDown=${onPress}
  >
    <div class="sheet">
      <div class="title">
        <h2>${title}</h2>
        <button class="plain" onClick=${close} aria-label=${t("Close")}><${Icon} name="close" /></button>
      </div>
      ${id ? html`<${Memory} key=${id} id=${id} />` : html`<${Editor} onSave=${add} onCancel=${close} />`}
    </div>
    <${Toast} />
  </dialog>`;
}

/** @param {{ id: string }} props */
function Memory({ id }) {
  const { data, error } = useCall("show", { memoryId: id });
  // The editor has its own copy, so that a draft outlasts a failed call.
  const [edited, setEdited] = useState(/** @type {Detail | undefined} */ (undefined));
  if (edited) {
    const leave = () => setEdited(undefined);
    return html`<${Editor}
      memory=${edited}
      onSave=${(/** @type {Draft} */ draft) => edit(edited, draft, leave)}
      onCancel=${leave}
    />`;
  }
  if (!data) return html`<${Pending} error=${error} />`;
  const { memory, temperature, notes, notices = [], history, changes } = data;
  const hasOwnSummary = !memory.content.replace(/\s+/g, " ").startsWith(memory.summary.replace(/…$/, ""));
  const versions = [memory, ...history].toSorted(
    (left, right) => Date.parse(right.validFrom) - Date.parse(left.validFrom),
  );
  const linked = [
    ...memory.links.map(({ from, to, kind }) => {
      const name = kind === "causal" ? (from === memory.id ? t("Led to") : t("Caused by")) : term(kind);
      return { name, other: from === memory.id ? to : from };
    }),
    ...memory.members.map((other) => ({ name: t("Drawn from"), other })),
  ];
  return html`
    <div class="meta">
      <${Swatch} name=${memory.category} />
      ${memory.state !== "current" && html`<${Badge} tone="warn">${term(memory.state)}<//>`}
      ${memory.standing && html`<${Badge} tone="core">${term("standing")}<//>`}
      ${memory.tags.map((tag) => html`<${Badge}>${tag}<//>`)}
    </div>
    <p class="words headline" data-long=${!hasOwnSummary && memory.content.length > 300} dir="auto">
      ${hasOwnSummary ? memory.summary : memory.content}
    </p>
    ${notes.map((note) => html`<p class="cause">${remark(note)}</p>`)}
    ${notices.map((notice) => html`<p class="note">${remark(notice)}</p>`)}
    <${Actions} shown=${data} onEdit=${() => setEdited(memory)} />
    ${memory.state === "current" && memory.conflicts.map((other) => html`<${Conflict} key=${other} id=${memory.id} other=${other} />`)}
    ${hasOwnSummary && html`<${Part} title=${t("Content")}><p class="words" dir="auto">${memory.content}</p><//>`}
    ${
      memory.source.quote &&
      html`<${Part} title=${t("What was said")}
        ><blockquote class="words" dir="auto">${memory.source.quote}</blockquote><//
      >`
    }
    <${Part} title=${t("About")}><${Facts} memory=${memory} temperature=${temperature} /><//>
    <${Part} title=${t("Links")}>
      <ul class="rows">
        ${linked.slice(0, MAX_LINKED).map(({ name, other }) => html`<li key=${name + other}><${Badge}>${name}<//><${Brief} id=${other} /></li>`)}
      </ul>
      <div class="actions">
        <a class="button" href=${link({ memory: memory.id, scope: null }, "graph")}
          ><${Icon} name="graph" />${t("Show in the graph")}</a
        >
        <a class="button" href=${link({ target: memory.id }, "recall")}
          ><${Icon} name="recall" />${t("Why was it not recalled?")}</a
        >
      </div>
    <//>
    ${
      history.length > 0 &&
      html`<${Part} title=${t("Versions")}>
        <ol class="trail">
          ${versions.map(
            (version) =>
              html`<li aria-current=${version === memory}>
                <div class="meta"><span>${term(version.state)}</span><${Time} at=${version.validFrom} /></div>
                <${MemoryLink} memory=${version} />
              </li>`,
          )}
        </ol>
      <//>`
    }
    ${
      changes.length > 0 &&
      html`<${Part} title=${t("Changes")}>
        <ul class="rows">
          ${changes.map(({ action, at, by }) => html`<li class="meta"><b>${term(action)}</b><span>${by ?? t("upkeep")}</span><${Time} at=${at} /></li>`)}
        </ul>
      <//>`
    }
    <${Erase} id=${memory.id} />
  `;
}

/** @param {{ title: string, children: Child }} props */
function Part({ title, children }) {
  return html`<section aria-label=${title}>
    <h3>${title}</h3>
    ${children}
  </section>`;
}

/** @param {{ shown: Shown, onEdit: () => void }} props */
function Actions({ shown: { memory, history, changes }, onEdit }) {
  const { id, state, tier } = memory;
  if (state === "superseded") {
    const newest = history.find((version) => !version.supersededBy)?.id;
    return (
      newest &&
      html`<div class="actions">
        <a class="button" href=${link({ id: newest })}>${t("Open the latest version")}</a>
      </div>`
    );
  }
  const last = changes[0]?.action;
  const restore = () => (state === "forgotten" || last === "archived" ? undo(id) : promote(id));
  // A passage is a record of what was said, so it can only be deleted and restored.
  const isFact = tier !== "episode";
  const isShelved = state === "forgotten" || state === "archived";
  /** @type {[boolean, string, string, () => unknown][]} */
  const actions = [
    [isShelved, "undo", t("Restore"), restore],
    [isFact && !isShelved, "edit", t("Edit"), onEdit],
    [isFact && state === "current" && tier !== "core", "pin", t("Pin"), () => promote(id)],
    [isFact && state === "current", "archive", t("Archive"), () => archive(id)],
    [state !== "forgotten", "delete", t("Delete"), () => forget(id, false)],
    [!isShelved && (history.length > 0 || REVERSIBLE.includes(last)), "undo", t("Undo last change"), () => undo(id)],
  ];
  return html`<div class="actions">
    ${actions.map(([applies, icon, name, action]) => applies && html`<button key=${name} onClick=${action}><${Icon} name=${icon} />${name}</button>`)}
  </div>`;
}

/** @param {{ id: string, other: string }} props */
function Conflict({ id, other }) {
  return html`<section class="conflict" data-tone="warn" aria-label=${term("conflict")}>
    <h3><${Icon} name="warn" />${t("Another memory disagrees")}</h3>
    <div class="meta"><${Brief} id=${other} /></div>
    <div class="actions">
      <button onClick=${() => resolve(id, other, false)}>${t("Keep this one")}</button>
      <button onClick=${() => resolve(other, id, false)}>${t("Keep the other")}</button>
      <button onClick=${() => resolve(id, other, true)}>${t("Both are true")}</button>
    </div>
  </section>`;
}

/** @param {{ id: string }} props */
export function Brief({ id }) {
  const { data } = useCall("show", { memoryId: id });
  return data
    ? html`<${MemoryLink} memory=${data.memory} /><${Time} at=${data.memory.at} />`
    : html`<code>${id}</code>`;
}

/** @param {{ memory: Detail, temperature: string }} props */
function Facts({ memory, temperature }) {
  const { source, figures, validUntil, entities } = memory;
  const names = entities.map((entity) => html`<a href=${link({ entity }, "graph")}>${entity}</a>`);
  const feedback = ["helpful", "irrelevant", "wrong"].filter((name) => figures[name]);
  const facts = [
    [t("When"), moment(memory.at)],
    [t("Valid until"), validUntil && moment(validUntil)],
    [t("Source"), [term(source.origin), source.speaker, source.session].filter(Boolean).join(" · ")],
    [t("Scope"), memory.scope],
    [t("Names"), names.length > 0 && html`<span class="meta">${names}</span>`],
    [t("Tier"), term(memory.tier)],
    [t("Storage temperature"), term(temperature)],
    [t("Importance"), percent(memory.importance)],
    [t("Confidence"), percent(memory.confidence)],
    [t("Use"), t("Recalled ×{shown}, drawn on ×{used}", figures)],
    [t("Feedback"), feedback.map((name) => `${term(name)} ×${figures[name]}`).join(", ")],
    [t("Id"), html`<code>${memory.id}</code>`],
  ];
  return html`<dl class="facts">
    ${facts.map(
      ([name, value]) =>
        value &&
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>`;
}

/** @param {{ id: string }} props */
function Erase({ id }) {
  return html`<details class="erase">
    <summary>${t("Erase for good…")}</summary>
    <p class="note">${t("This removes every version, and what was derived from it. It cannot be undone.")}</p>
    <button class="danger" onClick=${() => forget(id, true)}>${t("Erase every version")}</button>
  </details>`;
}
