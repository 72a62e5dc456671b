// The waterfall of memories, with its search and filters.
import { useEffect, useRef, useState } from "preact/hooks";
import { call, describe } from "../api.js";
import { html } from "../html.js";
import { Badge, CATEGORIES, Empty, Pending, Search, Select, Swatch, Time } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { Waterfall } from "../parts/waterfall.js";
import { link, route, shift, state, viewpoint } from "../state.js";
import { memories, t, term } from "../text/index.js";

/** @import { Card, Results } from "../types.js" */

const PAGE = 60;
const LONGEST_PAGE = 500;
const STATES = ["current", "conflict", "archived", "expired", "superseded", "forgotten"];

export function Memories() {
  const { q = "", category = "", state: shelf = "current", until = "" } = route().params;
  const kind = shelf === "conflict" ? { conflicted: true } : { state: shelf };
  const { pages, error, loadMore } = usePages({
    query: q,
    scope: viewpoint().scope,
    category,
    before: dayAfter(until),
    ...kind,
  });
  const setUntil = (/** @type {{ currentTarget: HTMLInputElement }} */ event) =>
    shift(link({ until: event.currentTarget.value }));
  return html`
    <div class="toolbar">
      <${Search} label=${t("Search memories")} value=${q} onType=${(/** @type {string} */ q) => shift(link({ q }))} />
      <${Select}
        label=${t("State")}
        value=${shelf}
        options=${STATES.map((name) => [name, term(name)])}
        onChange=${(/** @type {string} */ state) => shift(link({ state }))}
      />
      <label class="field"
        ><span>${t("Up to")}</span><input type="date" max="9998-12-31" value=${until} onChange=${setUntil}
      /></label>
      <a class="button primary" href=${link({ add: "1" })}><${Icon} name="add" />${t("Add")}</a>
    </div>
    <div class="chips" role="group" aria-label=${t("Category")}>
      ${["", ...CATEGORIES].map(
        (name) =>
          html`<button aria-pressed=${name === category} onClick=${() => shift(link({ category: name }))}>
            ${name ? html`<${Swatch} name=${name} />` : t("All")}
          </button>`,
      )}
      <span class="note" aria-live="polite">${pages && memories(pages.total)}</span>
    </div>
    ${(error || !pages) && html`<${Pending} error=${error} />`}
    ${pages?.total === 0 && html`<${Nothing} query=${q} isFiltered=${Boolean(q || category || until)} shelf=${shelf} />`}
    ${pages && html`<${Waterfall} items=${pages.memories} total=${pages.total} draw=${MemoryCard} onNearEnd=${loadMore} />`}
  `;
}

/** @param {Card} card */
function MemoryCard({ id, summary, category, scope, tier, at, tags, standing, conflicted }) {
  return html`<a class="card" href=${link({ id })}>
    <div class="meta"><${Swatch} name=${category} /><${Time} at=${at} /></div>
    <p class="words" dir="auto">${summary}</p>
    <div class="meta">
      ${conflicted && html`<${Badge} tone="warn">${term("conflict")}<//>`}
      ${(standing || tier === "core") && html`<${Badge} tone="core">${term(standing ? "standing" : tier)}<//>`}
      ${tags.slice(0, 4).map((tag) => html`<${Badge}>${tag}<//>`)}
      ${scope !== `agent:${viewpoint().agent}` && html`<${Badge} tone="profile">${scope}<//>`}
    </div>
  </a>`;
}

/** @param {{ query: string, isFiltered: boolean, shelf: string }} props */
function Nothing({ query, isFiltered, shelf }) {
  if (isFiltered) {
    const text = t("This search needs all of your words. Recall also finds memories that only come close.");
    return html`<${Empty}
      icon="recall"
      title=${t("No memory matches")}
      text=${query ? text : t("Try another category or date.")}
    >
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
  const [pages, setPages] = useState(/** @type {(Results["browse"] & { key: string }) | undefined} */ (undefined));
  const [error, setError] = useState(/** @type {string | undefined} */ (undefined));
  const reading = useRef(/** @type {object | undefined} */ (undefined));

  /**
   * @param {Card[]} memories
   * @param {string | null} after
   * @param {number} wanted
   */
  const read = async (memories, after, wanted) => {
    const own = (reading.current = {});
    try {
      const limit = Math.min(wanted - memories.length, LONGEST_PAGE);
      const page = await call("browse", { ...filter, after, limit });
      if (reading.current !== own) return;
      const all = [...memories, ...page.memories];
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
  return { pages, error, loadMore };
}

/** @param {string} date */
function dayAfter(date) {
  const time = Date.parse(date);
  return Number.isNaN(time) ? undefined : new Date(time + 86_400_000).toISOString().slice(0, 10);
}
