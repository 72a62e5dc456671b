// One memory in full, in a drawer over any view.
import { useLayoutEffect, useRef } from "preact/hooks";
import { useCall } from "../api.js";
import { html } from "../html.js";
import { Action, Badge, MemoryLink, Part, Pending, Swatch, Time } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { Toast } from "../parts/toast.js";
import { link, route, shift, state } from "../state.js";
import { moment, percent, placeName, remark, t, term } from "../text/index.js";
import { apply, erase, leaveMemory, resolve, revive, undo } from "./changes.js";
import { Editor } from "./editor.js";
import { Changes, Versions, canUndo } from "./history.js";

/** @import { Change, Detail, Shown } from "../types.js" */

/** Each linked memory costs a call, so the rest are left to the graph. */
const MAX_LINKED = 12;
/** To undo one of these would delete the memory, which has a button of its own. */
const BEGINNINGS = ["created", "captured", "conflict", "derived", "restored"];

const close = () => shift(link({ id: null, add: null, edit: null }));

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
  // A form decides for itself, since it may hold a draft.
  const leave = (/** @type {Event} */ event) => {
    event.preventDefault();
    return dialog.current?.querySelector("form")?.dispatchEvent(new Event("leave")) ?? close();
  };
  const onKey = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && !event.isComposing && leave(event);
  const title = id ? t("Memory") : t("Add a memory");
  return html`<dialog
    class="drawer"
    ref=${dialog}
    tabindex="-1"
    aria-label=${title}
    onClose=${close}
    onKeyDown=${onKey}
    onMouseDown=${onPress}
  >
    <div class="sheet">
      <div class="title">
        <h2>${title}</h2>
        <button class="plain" onClick=${leave} aria-label=${t("Close")}><${Icon} name="close" /></button>
      </div>
      ${id ? html`<${Memory} key=${id} id=${id} />` : html`<${Editor} onLeave=${close} />`}
    </div>
    <${Toast} />
  </dialog>`;
}

/** @param {{ id: string }} props */
function Memory({ id }) {
  const { data, error } = useCall("show", { memoryId: id });
  const changes = useCall("changes", data && { memoryId: id }).data?.changes ?? [];
  // The editor has its own copy, so that a draft outlasts a failed call.
  const edited = useRef(/** @type {Detail | undefined} */ (undefined));
  const isEditing = route().params.edit || state.drafts.has(id);
  edited.current = isEditing ? (edited.current ?? data?.memory) : undefined;
  if (edited.current) return html`<${Editor} memory=${edited.current} onLeave=${() => shift(link({ edit: null }))} />`;
  if (!data) return html`<${Pending} error=${error} />`;
  const { memory, temperature, notes, notices = [], history } = data;
  const words = memory.content.replace(/\s+/g, " ");
  const hasOwnSummary = memory.tier !== "episode" && !words.startsWith(memory.summary.replace(/…$/, ""));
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
      ${memory.figures.pinned && html`<${Badge} tone="core">${term("pinned")}<//>`}
      ${memory.tags.map((tag) => html`<${Badge}>${tag}<//>`)}
    </div>
    <p class="words headline" data-long=${!hasOwnSummary && memory.content.length > 300} dir="auto">
      ${hasOwnSummary ? memory.summary : memory.content}
    </p>
    ${notes.map((note) => html`<p class="cause">${remark(note)}</p>`)}
    ${notices.map((notice) => html`<p class="note">${remark(notice)}</p>`)}
    <${Actions} shown=${data} changes=${changes} />
    ${memory.state === "current" && memory.conflicts.map((other) => html`<${Conflict} key=${other} id=${memory.id} other=${other} />`)}
    ${hasOwnSummary && html`<${Part} title=${t("Content")}><p class="words" dir="auto">${memory.content}</p><//>`}
    <${Origin} memory=${memory} />
    <${Part} title=${t("About")}><${Facts} memory=${memory} temperature=${temperature} /><//>
    <${Part} title=${t("Links")}>
      <ul class="rows">
        ${linked.slice(0, MAX_LINKED).map(({ name, other }) => html`<li key=${name + other}><${Badge}>${name}<//><${Brief} id=${other} /></li>`)}
      </ul>
      <div class="actions">
        <a class="button" href=${link({ memory: memory.id, scope: null }, "graph")}
          ><${Icon} name="graph" />${t("Show in the graph")}</a
        >
        <a class="button" href=${link({ target: memory.id, q: state.question }, "recall")}
          ><${Icon} name="recall" />${t("Why was it not recalled?")}</a
        >
      </div>
    <//>
    ${history.length > 0 && html`<${Versions} memory=${memory} history=${history} />`}
    ${changes.length > 0 && html`<${Part} title=${t("Changes")}><${Changes} changes=${changes} isOfOne /><//>`}
    <${Erase} id=${memory.id} />
  `;
}

/** @param {{ shown: Shown, changes: Change[] }} props */
function Actions({ shown: { memory, history }, changes }) {
  const { id, state, tier, figures } = memory;
  if (state === "superseded") {
    return html`<div class="actions">
      <${Action} icon="undo" run=${() => revive(id)}>${t("Restore this version")}<//>
      <a class="button" href=${link({ id: history.find((version) => !version.supersededBy)?.id })}
        >${t("Open the latest version")}</a
      >
    </div>`;
  }
  // A passage is a record of what was said, and a note follows its file. They can only be deleted and restored.
  const isFact = tier !== "episode" && tier !== "note";
  const isShelved = state === "forgotten" || state === "archived";
  const last = changes.find(canUndo);
  /** @type {[unknown, string, string, () => unknown][]} */
  const actions = [
    [isShelved, "undo", t("Restore"), () => apply("restore", [id])],
    [isFact && !isShelved, "edit", t("Edit"), () => shift(link({ edit: "1" }))],
    [
      isFact && !isShelved,
      "pin",
      figures.pinned ? t("Unpin") : t("Pin"),
      () => apply(figures.pinned ? "unpin" : "pin", [id]),
    ],
    [isFact && !isShelved, "archive", t("Archive"), () => apply("archive", [id])],
    [state !== "forgotten", "delete", t("Delete"), () => apply("forget", [id], { onDone: leaveMemory })],
    [
      !isShelved && last && !BEGINNINGS.includes(last.action),
      "undo",
      t("Undo last change"),
      () => undo(last?.count === 1 ? last.change : id),
    ],
  ];
  return html`<div class="actions">
    ${actions.map(([applies, icon, name, run]) => applies && html`<${Action} icon=${icon} run=${run}>${name}<//>`)}
  </div>`;
}

/**
 * The words, the conversation or the file that a memory came from.
 * @param {{ memory: Detail }} props
 */
function Origin({ memory: { id, source, externalId, figures, tier } }) {
  const file = /^(.+)#L\d+(?:-L\d+)?$/.exec(externalId ?? "")?.[1];
  const passage = figures.passages > 0 && id;
  if (!source.quote && !file && !passage) return null;
  return html`<${Part} title=${file ? t("From a file") : t("What was said")}>
    ${source.quote && html`<blockquote class="words" dir="auto">${source.quote}</blockquote>`}
    <div class="actions">
      ${passage && html`<a class="button" href=${link({ open: passage }, "conversations")}><${Icon} name="conversations" />${t("Open the conversation")}</a>`}
      ${file && html`<a class="button" href=${link({ file, kind: tier === "note" ? "notes" : null }, "memories")}><${Icon} name="reflections" />${externalId}</a>`}
    </div>
  <//>`;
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
    [t("Scope"), placeName(memory.scope)],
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
    <button class="danger" onClick=${() => erase(id)}>${t("Erase every version")}</button>
  </details>`;
}
