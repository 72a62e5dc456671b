// A search with its account: the stages on one side, and what they kept and dropped on the other.
import { useCall } from "../api.js";
import { html } from "../html.js";
import {
  Badge,
  CATEGORIES,
  MemoryLink,
  Panel,
  Pending,
  Search,
  Select,
  Swatch,
  Time,
  submitted,
} from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { go, link, refresh, route, viewpoint } from "../state.js";
import { number, remark, signalName, t, term } from "../text/index.js";
import { Brief } from "./detail.js";
import { Prompts } from "./prompts.js";

/** @import { Explanation, Hit } from "../types.js" */

const LEADING_SIGNALS = 4;
/** The figures behind the gate's verdict, which are left to a tooltip. */
const EVIDENCE = /:( \w+=\S+)+$/;

export function Recall() {
  const { q = "", category = "", limit = "5", target } = route().params;
  const args = { query: q, scope: viewpoint().scope, category, limit, memoryId: target };
  const { data, error, isStale } = useCall("mymem_explain", q.trim() ? args : undefined);
  /** @param {Record<string, string>} change */
  const ask = (change) => (link(change) === location.hash ? refresh() : go(link(change)));
  return html`
    <form class="toolbar" onSubmit=${submitted(ask)}>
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
            <div><${Hits} hits=${data.memories} /><${Dropped} dropped=${data.dropped} /></div>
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
                <b>${term(`stage ${name}`, name)}</b
                ><small title=${detail}>${remark(detail).replace(EVIDENCE, "")}</small>
              </th>
              <td>${number(count)}</td>
              <td>${duration(micros)}<i style=${{ width: `${(100 * micros) / longest}%` }}></i></td>
            </tr>`,
        )}
      </tbody>
    </table>
  <//>`;
}

/** @param {{ hits: Hit[] }} props */
function Hits({ hits }) {
  const largest = Math.max(...hits.flatMap(({ signals }) => Object.values(signals).map(Math.abs)), 0.01);
  const signal = (/** @type {[string, number]} */ [name, value]) => {
    const [stage, part] = name.split(".");
    return html`<li data-tone=${value < 0 ? "fail" : "core"} title=${name}>
      <span>${term(`stage ${stage}`, stage)} <small>${signalName(part)}</small></span>
      <span><i style=${{ width: `${(100 * Math.abs(value)) / largest}%` }}></i></span>
      <span>${number(value, { signDisplay: "always", minimumFractionDigits: 2, maximumFractionDigits: 2 })}</span>
    </li>`;
  };
  const hit = (/** @type {Hit} */ memory) => {
    // The signal `episode` only marks a passage, and adds nothing to the score.
    const { episode, ...weighed } = memory.signals;
    const signals = Object.entries(weighed).toSorted((left, right) => Math.abs(right[1]) - Math.abs(left[1]));
    const [leading, rest] = [signals.slice(0, LEADING_SIGNALS), signals.slice(LEADING_SIGNALS)];
    return html`<li key=${memory.id}>
      <div class="lead"><${MemoryLink} memory=${memory} /><b title=${t("Score")}>${memory.score.toFixed(2)}</b></div>
      <div class="meta">
        ${episode === undefined ? html`<${Swatch} name=${memory.category} />` : html`<${Badge}>${term("episode")}<//>`}
        <span>${memory.scope}</span><${Time} at=${memory.at} />
      </div>
      <ul class="signals">
        ${leading.map(signal)}
      </ul>
      ${
        rest.length > 0 &&
        html`<details>
          <summary>${t("Weaker signals: {count}", { count: rest.length })}</summary>
          <ul class="signals">
            ${rest.map(signal)}
          </ul>
        </details>`
      }
    </li>`;
  };
  return html`<${Panel}
    title=${t("Found")}
    note=${hits.length ? t("The signals add up to the score.") : t("Nothing. No memory comes close enough to this query.")}
  >
    <ol class="rows">
      ${hits.map(hit)}
    </ol>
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
