// The versions of a memory, and the changes that were made, each with its way back.
import { html } from "../html.js";
import { Action, Badge, MemoryLink, Part, Time } from "../parts/basics.js";
import { memories, t, term } from "../text/index.js";
import { revive, undo } from "./changes.js";

/** @import { Change, Detail } from "../types.js" */

/** @param {Change} change */
export const canUndo = ({ isUndone, reverts, action }) => !isUndone && !reverts && action !== "erased";

/** @param {{ memory: Detail, history: Detail[] }} props */
export function Versions({ memory, history }) {
  const versions = [memory, ...history].toSorted(
    (left, right) => Date.parse(right.validFrom) - Date.parse(left.validFrom),
  );
  const row = (/** @type {Detail} */ version) =>
    html`<li key=${version.id} aria-current=${version === memory}>
      <div class="meta"><span>${term(version.state)}</span><${Time} at=${version.validFrom} /></div>
      <div class="lead">
        <${MemoryLink} memory=${version} />
        ${version.state === "superseded" && html`<${Action} kind="small" run=${() => revive(version.id)}>${t("Restore this version")}<//>`}
      </div>
    </li>`;
  return html`<${Part} title=${t("Versions")}
    ><ol class="trail">
      ${versions.map(row)}
    </ol><//
  >`;
}

/** @param {{ changes: Change[], isOfOne?: boolean }} props A list about one memory neither quotes it nor offers an undo. */
export function Changes({ changes, isOfOne = false }) {
  const row = (/** @type {Change} */ change) => {
    const { action, at, by, via, count, id, summary, isUndone } = change;
    const what =
      count === 1 && summary ? !isOfOne && html`<${MemoryLink} memory=${{ id, summary }} />` : memories(count);
    return html`<li key=${change.change} data-undone=${isUndone}>
      <${Badge}>${term(action)}<//>
      <span class="what">${what}</span>
      <span class="meta">${via ? term(via) : (by ?? t("upkeep"))}<${Time} at=${at} /></span>
      ${isUndone && html`<span class="note">${t("Undone")}</span>`}
      ${!isOfOne && canUndo(change) && html`<${Action} kind="small" run=${() => undo(change.change)}>${t("Undo")}<//>`}
    </li>`;
  };
  return html`<ul class="rows changes">
    ${changes.map(row)}
  </ul>`;
}
