// The filter of the Memories view. It lives in the address.
import { useState } from "preact/hooks";
import { html } from "../html.js";
import { Search, Select } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { link, route, shift, viewpoint } from "../state.js";
import { t, term } from "../text/index.js";

const STATES = ["current", "conflict", "archived", "expired", "superseded", "forgotten"];
const ORIGINS = ["capture", "tool", "import", "derived"];
/** Those that are folded away while none of them is in use. */
const FURTHER = ["kind", "since", "until", "origin", "tag", "file"];

/** The request of `find` that the address stands for. */
export function filter() {
  const { q: query, state = "current", category, conversation, kind, since, until, origin, tag, file } = route().params;
  const shelf = state === "conflict" ? { conflicted: true } : { state };
  return { query, scope: viewpoint().scope, category, conversation, kind, since, until, origin, tag, file, ...shelf };
}

export const isFiltered = () => ["q", "category", "conversation", ...FURTHER].some((name) => route().params[name]);

export function Filters() {
  const { params } = route();
  const [isOpened, setOpened] = useState(false);
  const isInUse = FURTHER.some((name) => params[name]);
  const set = (/** @type {string} */ name) => (/** @type {string} */ value) => shift(link({ [name]: value }));
  /** @type {(name: string, label: string, options: string[][]) => unknown} */
  const select = (name, label, options) =>
    html`<${Select} label=${label} value=${params[name] ?? options[0][0]} options=${options} onChange=${set(name)} />`;
  /** @type {(name: string, label: string, type: string) => unknown} */
  const input = (name, label, type) => {
    const change = (/** @type {{ currentTarget: HTMLInputElement }} */ event) => set(name)(event.currentTarget.value);
    return html`<label class="field">
      <span>${label}</span><input type=${type} max="9998-12-31" value=${params[name] ?? ""} onInput=${change} />
    </label>`;
  };
  const named = (/** @type {string[]} */ names) => names.map((name) => [name, term(name)]);
  return html`
    <div class="toolbar">
      <${Search} label=${t("Search memories")} value=${params.q ?? ""} onType=${set("q")} />
      ${select("state", t("State"), named(STATES))}
      ${!isInUse && html`<button aria-expanded=${isOpened} onClick=${() => setOpened(!isOpened)}>${t("Filters")}</button>`}
      <a class="button primary" href=${link({ add: "1" })}><${Icon} name="add" />${t("Add")}</a>
    </div>
    ${
      (isOpened || isInUse) &&
      html`<div class="filters" role="group" aria-label=${t("Filters")} onInput=${() => setOpened(true)}>
        ${select("kind", t("Kind"), [["", term("facts")], ...named(["passages", "notes"])])}
        ${select("origin", t("Source"), [["", t("All")], ...named(ORIGINS)])} ${input("since", t("From"), "date")}
        ${input("until", t("Up to"), "date")} ${input("tag", t("Tag"), "text")} ${input("file", t("File"), "text")}
      </div>`
    }
    ${
      params.conversation &&
      html`<div class="banner" data-tone="core">
        <p><a href=${link({ open: params.conversation }, "conversations")}>${t("Only from one conversation")}</a></p>
        <a class="button plain" href=${link({ conversation: null })} aria-label=${t("Dismiss")}
          ><${Icon} name="close"
        /></a>
      </div>`
    }
  `;
}
