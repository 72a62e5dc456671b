// A search with its account: the stages on one side, and what they kept and dropped on the other.
import { useRef } from "preact/hooks";
import { useCall } from "../api.js";
import { html } from "../html.js";
import { Badge, CATEGORIES, MemoryLink, Panel, Pending, Search, Select, submitted } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { go, link, refresh, route, state, viewpoint } from "../state.js";
import { number, remark, t, term } from "../text/index.js";
import { Brief } from "./detail.js";
import { Hits } from "./hits.js";
import { Prompts } from "./prompts.js";

/** @import { Explanation } from "../types.js" */

/** The figures behind the gate's verdict, which are for `mymem explain`. */
const EVIDENCE = /:( \w+=\S+)+$/;

export function Recall() {
  const { q = "", category = "", limit = "5", target } = route().params;
  const args = { query: q, scope: viewpoint().scope, category, limit, memoryId: target };
  const { data, error, isStale } = useCall("mymem_explain", q.trim() ? args : undefined);
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  state.question = q;
  /** @param {Record<string, string>} change The question is always the one that the box holds. */
  const ask = (change) => {
    const address = link({ q: form.current?.q.value, ...change });
    return address === location.hash ? refresh() : go(address);
  };
  return html`
    <form class="toolbar" ref=${form} onSubmit=${submitted(ask)}>
      <${Search} label=${t("Ask what you would ask your assistant")} value=${q} />
      <${Select}
        label=${t("Category")}
        value=${category}
        options=${[["", t("All")], ...CATEGORIES.map((name) => [name, term(name)])]}
        onChange=${(/** @type {string} */ category) => ask({ category })}
      />
      <${Select}
        label=${t("Results")}
        value=${limit}
        options=${["5", "10", "20"].map((count) => [count, count])}
        onChange=${(/** @type {string} */ limit) => ask({ limit })}
      />
      <button class="primary">${t("Diagnose")}</button>
    </form>
    ${
      target &&
      html`<div class="banner" data-tone="core">
        <b>${t("Looking out for")}</b>
        <p class="meta"><${Brief} id=${target} /></p>
        <a class="button plain" href=${link({ target: null })} aria-label=${t("Dismiss")}><${Icon} name="close" /></a>
      </div>`
    }
    ${
      q.trim() &&
      (data
        ? html`<div class="diagnosis" aria-busy=${isStale}>
            <${Stages} stages=${data.stages} />
            <div><${Hits} question=${q} hits=${data.memories} /><${Dropped} dropped=${data.dropped} /></div>
          </div>`
        : html`<${Pending} error=${error} />`)
    }
    <${Prompts} />
  `;
}

/** @param {number} micros */
function duration(micros) {
  return micros < 1000 ? `${micros} µs` : `${number(micros / 1000, { maximumFractionDigits: 1 })} ms`;
}

/** @param {Pick<Explanation, "stages">} props */
function Stages({ stages }) {
  const times = stages.map(({ micros }) => micros);
  const [longest, total] = [Math.max(...times, 1), times.reduce((sum, micros) => sum + micros, 0)];
  return html`<${Panel} title=${t("Stages")} tools=${html`<${Badge}>${duration(total)}<//>`}>
    <table class="stages">
      <thead>
        <tr>
          <th scope="col">${t("Stage")}</th>
          <th scope="col">${t("Count")}</th>
          <th scope="col">${t("Time")}</th>
        </tr>
      </thead>
      <tbody>
        ${stages.map(
          ({ name, count, micros, detail }) =>
            html`<tr data-idle=${count === 0}>
              <th scope="row">
                <b>${term(`stage ${name}`, name)}</b><small>${remark(detail).replace(EVIDENCE, "")}</small>
              </th>
              <td>${number(count)}</td>
              <td>${duration(micros)}<i style=${{ width: `${(100 * micros) / longest}%` }}></i></td>
            </tr>`,
        )}
      </tbody>
    </table>
  <//>`;
}

/** @param {Pick<Explanation, "dropped">} props */
function Dropped({ dropped }) {
  return html`<${Panel}
    title=${t("Dropped")}
    note=${dropped.length ? t("The closest misses, and what kept each one out.") : t("No other memory came close.")}
  >
    <ul class="rows">
      ${dropped.map(
        (memory) =>
          html`<li key=${memory.id}>
            <div class="lead"><${MemoryLink} memory=${memory} /><${Badge} tone="warn">${term(memory.reason)}<//></div>
            <p class="note">${remark(memory.detail)}</p>
          </li>`,
      )}
    </ul>
  <//>`;
}
