// The waterfall of memories, with its search and filters.
import { useEffect, useRef, useState } from "preact/hooks";
import { call, describe } from "../api.js";
import { html } from "../html.js";
import { Badge, CATEGORIES, Empty, Pending, Swatch, Time } from "../parts/basics.js";
import { Waterfall } from "../parts/waterfall.js";
import { link, route, shift, state, viewpoint } from "../state.js";
import { led, memories, placeName, relative, t, term } from "../text/index.js";
import { BulkBar, useSelection } from "./bulk.js";
import { Filters, filter, isFiltered } from "./filters.js";

/** @import { Found } from "../types.js" */
/** @typedef {{ key: string, memories: Found[], total: number, next: string | null }} Pages */

const PAGE = 60;
const LONGEST_PAGE = 500;

export function Memories() {
  const { q = "", category = "", state: shelf = "current" } = route().params;
  const { pages, error, isStale, loadMore } = usePages(filter());
  const selection = useSelection(filter(), pages?.memories ?? []);
  // An action is for a memory's latest version, so an old one is not offered.
  const canSelect = shelf !== "superseded" && !isStale;
  const draw = (/** @type {Found} */ memory) => html`
    <${MemoryCard} memory=${memory} />
    ${
      canSelect &&
      html`<input
        type="checkbox"
        aria-label=${t("Select: {words}", { words: led(memory.summary) })}
        checked=${selection.ids.has(memory.id)}
        onClick=${(/** @type {MouseEvent} */ event) => selection.toggle(memory.id, event.shiftKey)}
      />`
    }
  `;
  return html`
    <${Filters} />
    <div class="chips" role="group" aria-label=${t("Category")}>
      ${["", ...CATEGORIES].map(
        (name) =>
          html`<button aria-pressed=${name === category} onClick=${() => shift(link({ category: name }))}>
            ${name ? html`<${Swatch} name=${name} />` : t("All")}
          </button>`,
      )}
      <span class="note" aria-live="polite">${pages && memories(pages.total)}</span>
      ${canSelect && pages && pages.total > 0 && html`<button onClick=${selection.all}>${t("Select all")}</button>`}
    </div>
    ${(error || !pages) && html`<${Pending} error=${error} />`}
    ${pages?.total === 0 && html`<${Nothing} query=${q} shelf=${shelf} />`}
    ${pages && html`<${Waterfall} items=${pages.memories} total=${pages.total} draw=${draw} onNearEnd=${loadMore} />`}
    ${selection.ids.size > 0 && html`<${BulkBar} selection=${selection} />`}
  `;
}

/** @param {{ memory: Found }} props */
function MemoryCard({
  memory: { id, summary, category, scope, tier, at, tags, standing, conflicted, pinned, forgottenAt },
}) {
  const isFact = tier !== "episode" && tier !== "note";
  return html`<a class="card" href=${link({ id })}>
    <div class="meta">${isFact ? html`<${Swatch} name=${category} />` : term(tier)}<${Time} at=${at} /></div>
    <p class="words" dir="auto">${led(summary)}</p>
    <div class="meta">
      ${forgottenAt && html`<${Badge} tone="warn">${t("Deleted {when}", { when: relative(forgottenAt) })}<//>`}
      ${conflicted && html`<${Badge} tone="warn">${term("conflict")}<//>`}
      ${(standing || pinned) && html`<${Badge} tone="core">${term(standing ? "standing" : "pinned")}<//>`}
      ${tags.slice(0, 4).map((tag) => html`<${Badge}>${tag}<//>`)}
      ${![`agent:${viewpoint().agent}`, viewpoint().agent].includes(scope) && html`<${Badge} tone="profile">${placeName(scope)}<//>`}
    </div>
  </a>`;
}

/** @param {{ query: string, shelf: string }} props */
function Nothing({ query, shelf }) {
  if (isFiltered()) {
    const text = t("This search needs all of your words. Recall also finds memories that only come close.");
    return html`<${Empty} icon="recall" title=${t("No memory matches")} text=${query ? text : t("Try a wider filter.")}>
      <div class="actions">
        <a class="button" href=${link({}, "memories")}>${t("Clear the filters")}</a>
        ${query && html`<a class="button" href=${link({ q: query }, "recall")}>${t("Try it in Recall")}</a>`}
      </div>
    <//>`;
  }
  if (shelf !== "current") {
    const text = t("No memory is in this state: {state}.", { state: term(shelf) });
    return html`<${Empty} icon="ok" title=${t("Nothing here")} text=${text} />`;
  }
  const text = t("Say “remember that…” in a chat, or add the first one here.");
  return html`<${Empty} icon="memories" title=${t("Nothing is remembered here yet")} text=${text} />`;
}

/**
 * The pages that have been read so far. After a change as many are read again, so that the reader keeps their place.
 * @param {object} filter
 */
function usePages(filter) {
  const key = JSON.stringify(filter);
  const [pages, setPages] = useState(/** @type {Pages | undefined} */ (undefined));
  const [error, setError] = useState(/** @type {string | undefined} */ (undefined));
  const reading = useRef(/** @type {object | undefined} */ (undefined));

  /**
   * @param {Found[]} memories
   * @param {string | null} after
   * @param {number} wanted
   */
  const read = async (memories, after, wanted) => {
    const own = (reading.current = {});
    try {
      const limit = Math.min(wanted - memories.length, LONGEST_PAGE);
      const page = await call("find", { ...filter, after, limit });
      if (reading.current !== own) return;
      const all = [...memories, ...page.memories.map(({ memory, ...more }) => ({ ...memory, ...more }))];
      if (page.next && all.length < wanted) return void read(all, page.next, wanted);
      setPages({ ...page, memories: all, key });
      setError(undefined);
    } catch (failure) {
      if (reading.current !== own) return;
      setError(describe(failure));
    }
    reading.current = undefined;
  };
  useEffect(() => {
    void read([], null, Math.max(PAGE, pages?.key === key ? pages.memories.length : 0));
    return () => void (reading.current = undefined);
  }, [key, state.revision]);
  const loadMore = () => {
    if (pages?.next && pages.key === key && !reading.current)
      void read(pages.memories, pages.next, pages.memories.length + PAGE);
  };
  return { pages, error, isStale: pages?.key !== key, loadMore };
}
