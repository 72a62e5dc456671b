// Selects memories, and does the same to all of them.
import { useMemo, useState } from "preact/hooks";
import { act, call } from "../api.js";
import { html } from "../html.js";
import { Action, CATEGORIES } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { route, state, viewpoint } from "../state.js";
import { placeName, t, term } from "../text/index.js";
import { apply } from "./changes.js";

/** @import { BulkAction } from "./changes.js" */

/**
 * A selection ends with its filter, so that it never holds what the reader cannot see.
 * @param {object} filter
 * @param {{ id: string }[]} shown
 */
export function useSelection(filter, shown) {
  const selection = useMemo(
    () => ({ ids: /** @type {Set<string>} */ (new Set()), last: "" }),
    [JSON.stringify(filter)],
  );
  const [, redraw] = useState({});
  const choose = (/** @type {Iterable<string>} */ ids) => {
    selection.ids = new Set(ids);
    redraw({});
  };
  return {
    ids: selection.ids,
    clear: () => choose([]),
    all: () => act(async () => choose((await call("find", { ...filter, limit: 1, allIds: true })).ids)),
    /**
     * @param {string} id
     * @param {boolean} isRange It also takes those between this one and the one that was chosen last.
     */
    toggle(id, isRange) {
      const ends = [id, isRange ? selection.last : id].map((end) => shown.findIndex((item) => item.id === end));
      const range = ends.includes(-1) ? [id] : shown.slice(Math.min(...ends), Math.max(...ends) + 1).map((it) => it.id);
      selection.last = id;
      choose(
        selection.ids.has(id) ? [...selection.ids].filter((it) => !range.includes(it)) : [...selection.ids, ...range],
      );
    },
  };
}

/** @param {{ selection: ReturnType<typeof useSelection> }} props */
export function BulkBar({ selection: { ids, clear } }) {
  const { state: shelf, kind = "facts" } = route().params;
  /** @type {(action: BulkAction, target?: object) => unknown} */
  const run = (action, target) => apply(action, [...ids], { ...target, onDone: clear });
  /** @type {(label: string, options: string[][], choose: (value: string) => unknown) => unknown} */
  const menu = (label, options, choose) =>
    html`<select
      aria-label=${label}
      value=""
      onChange=${(/** @type {{ currentTarget: HTMLSelectElement }} */ event) => choose(event.currentTarget.value)}
    >
      <option value="" disabled>${label}</option>
      ${options.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
    </select>`;
  const scopes = new Set(state.directory?.agents.flatMap((agent) => agent.scopes));
  const isChangeable = kind === "facts" && shelf !== "forgotten";
  return html`<div class="bulk" role="toolbar" aria-label=${t("Selection")}>
    <b>${t("{count} selected", { count: ids.size })}</b>
    ${(shelf === "forgotten" || shelf === "archived") && html`<${Action} icon="undo" run=${() => run("restore")}>${t("Restore")}<//>`}
    ${shelf !== "forgotten" && html`<${Action} icon="delete" run=${() => run("forget")}>${t("Delete")}<//>`}
    ${isChangeable && shelf !== "archived" && html`<${Action} icon="archive" run=${() => run("archive")}>${t("Archive")}<//>`}
    ${
      isChangeable &&
      menu(
        t("Recategorise…"),
        CATEGORIES.map((name) => [name, term(name)]),
        (category) => run("recategorise", { category }),
      )
    }
    ${
      isChangeable &&
      viewpoint().audience === "owner" &&
      menu(
        t("Move to…"),
        [...scopes].map((scope) => [scope, placeName(scope)]),
        (to) => run("move", { to }),
      )
    }
    <button class="plain" onClick=${clear} aria-label=${t("Clear the selection")}><${Icon} name="close" /></button>
  </div>`;
}
