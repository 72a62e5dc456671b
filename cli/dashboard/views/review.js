// What needs a person, each settled with one key, and the latest changes with their undo.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useCall } from "../api.js";
import { html } from "../html.js";
import { Action, Badge, Empty, MemoryLink, Panel, Pending, Time, isShortcut } from "../parts/basics.js";
import { go, link, state, viewpoint } from "../state.js";
import { t, term } from "../text/index.js";
import { settle } from "./changes.js";
import { Changes } from "./history.js";

/** @import { Notice, ReviewItem } from "../types.js" */

const LATEST_CHANGES = 30;
/** @type {Record<string, "keep" | "reject" | "both">} */
const VERDICTS = { y: "keep", n: "reject", b: "both" };
/** @type {Record<string, number>} */
const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

/**
 * What each key is called for a concern, and what it says afterwards.
 * @returns {Record<ReviewItem["concern"], Partial<Record<string, [string, string]>>>}
 */
const choices = () => ({
  conflict: {
    y: [t("Keep this one"), t("Settled. The other one is archived.")],
    n: [t("Keep the other"), t("Settled. The other one is archived.")],
    b: [t("Both are true"), t("Both are kept.")],
  },
  replaced: {
    y: [t("Keep the new one"), t("Kept.")],
    n: [t("Go back to the old one"), t("That version is the current one again.")],
  },
  evicted: { y: [t("Bring it back"), t("Restored.")], n: [t("Let it go"), t("It stays among the deleted.")] },
  learned: { y: [t("Keep"), t("Kept.")], n: [t("Delete"), t("Deleted.")] },
});

/** The undo of each verdict since the list was opened, oldest first. @type {Set<NonNullable<Notice["action"]>>} */
const undos = new Set();

/**
 * @param {ReviewItem} item
 * @param {string} key
 */
function choose({ concern, memory }, key) {
  const choice = choices()[concern][key];
  const note = () => void (state.notice?.action && undos.add(state.notice.action));
  return choice && settle([memory.id], VERDICTS[key], choice[1]).then(note);
}

/** Takes the undo that is on offer, and then goes back through the verdicts. */
async function undoLatest() {
  const undo = state.notice?.action ?? [...undos].pop();
  const before = state.notice;
  await undo?.run();
  // A key that came while another change was under way has done nothing.
  if (undo && state.notice !== before) undos.delete(undo);
}

export function ReviewView() {
  const { data } = useCall("changes", { limit: LATEST_CHANGES }, { poll: true });
  const note = data?.changes.length === 0 ? t("Nothing has changed yet.") : undefined;
  return html`<div class="review">
    <${Queue} />
    <${Panel} title=${t("Latest changes")} note=${note}><${Changes} changes=${data?.changes ?? []} /><//>
  </div>`;
}

/** It is not polled, so that a key never lands on something that has only just come in. */
function Queue() {
  const { data, error } = useCall("review", { scope: viewpoint().scope });
  const [place, setPlace] = useState(0);
  const items = data?.items ?? [];
  const active = items[Math.min(place, items.length - 1)];
  useLayoutEffect(() => () => undos.clear(), []);
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
      if (!isShortcut(event)) return;
      if (key === "z") return void undoLatest();
      if (!active || (event.repeat && !STEPS[key])) return;
      if (key === "e" && active.concern !== "evicted") go(link({ id: active.memory.id, edit: "1" }));
      else if (STEPS[key]) setPlace(Math.max(0, items.indexOf(active) + STEPS[key]));
      else if (!choose(active, key)) return;
      event.preventDefault();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [active]);
  useLayoutEffect(
    () => void (place && list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" })),
    [place],
  );
  const learned = items.filter(({ concern }) => concern === "learned").map(({ memory }) => memory.id);
  const tools = html`
    ${items.length > 0 && html`<${Badge} tone="warn">${data?.total}<//>`}
    ${learned.length > 1 && html`<${Action} run=${() => settle(learned, "keep", t("Kept."))}>${t("Keep all {count} new ones", { count: learned.length })}<//>`}
  `;
  return html`<${Panel} title=${t("To review")} tools=${tools}>
    ${!data && html`<${Pending} error=${error} />`}
    ${data?.total === 0 && html`<${Empty} icon="ok" title=${t("Nothing needs a look")} text=${t("What your assistant learns, replaces, evicts or finds in conflict waits here for you.")} />`}
    <ol class="rows queue" ref=${list}>
      ${items.map((item) => html`<${Item} key=${item.memory.id + item.other?.id} item=${item} isActive=${item === active} />`)}
    </ol>
    ${items.length > 0 && html`<p class="note keys">${t("J and K move, E edits, and Z undoes.")}</p>`}
  <//>`;
}

/** @param {{ item: ReviewItem, isActive: boolean }} props */
function Item({ item, isActive }) {
  const { concern, memory, other, quote } = item;
  return html`<li aria-current=${isActive}>
    <div class="meta">
      <${Badge} tone=${concern === "learned" ? "core" : "warn"}>${term(concern)}<//><${Time} at=${memory.at} />
    </div>
    <${MemoryLink} memory=${memory} />
    ${other && html`<p class="other"><small>${concern === "conflict" ? t("The other") : t("Before")}</small> <${MemoryLink} memory=${other} /></p>`}
    ${quote && !memory.summary.includes(quote) && html`<blockquote class="words" dir="auto">${quote}</blockquote>`}
    <div class="actions">
      ${Object.entries(choices()[concern]).map(
        ([key, choice]) =>
          html`<${Action}
            kind="small"
            shortcut=${isActive ? key.toUpperCase() : undefined}
            run=${() => choose(item, key)}
            >${choice?.[0]}<//
          >`,
      )}
    </div>
  </li>`;
}
