// What a search found: whether a prompt would get each result, which words matched, and what its score is made of.
import { useCall } from "../api.js";
import { html } from "../html.js";
import { Badge, Marked, Panel, Swatch, Time } from "../parts/basics.js";
import { link } from "../state.js";
import { led, number, placeName, signalMeaning, t, term } from "../text/index.js";

/** @import { Hit, Preview } from "../types.js" */

const LEADING_SIGNALS = 3;

/** @param {{ question: string, hits: Hit[] }} props */
export function Hits({ question, hits }) {
  const { data, isStale } = useCall("preview", { prompt: question, texts: hits.map(({ summary }) => summary) });
  const preview = isStale ? undefined : data;
  const largest = Math.max(...hits.flatMap((hit) => signalsOf(hit).map(([, value]) => Math.abs(value))), 0.01);
  return html`<${Panel} title=${t("Found")} note=${verdict(hits, preview)}>
    <ol class="rows">
      ${hits.map((hit) => html`<${Result} key=${hit.id} hit=${hit} preview=${preview} largest=${largest} />`)}
    </ol>
    ${
      preview?.context &&
      html`<details>
        <summary>${t("The text that a prompt would get")}</summary>
        <pre>${preview.context}</pre>
      </details>`
    }
  <//>`;
}

/**
 * @param {Hit[]} hits
 * @param {Preview | undefined} preview
 */
function verdict(hits, preview) {
  if (hits.length === 0) return t("Nothing. No memory comes close enough to this query.");
  if (!preview) return " ";
  if (!preview.isOn) return t("Prompts get no memories, since automatic recall is off. A search still finds these.");
  const count = hits.filter(({ id }) => preview.memoryIds.includes(id)).length;
  return count
    ? t("A prompt would get {count} of these.", { count })
    : t("A prompt would get none of these. A search still finds them.");
}

/**
 * The strongest first. A name with no stage only marks the kind of memory, and adds nothing to the score.
 * @param {Hit} hit
 */
function signalsOf({ signals }) {
  const weighed = Object.entries(signals).filter(([name]) => name.includes("."));
  return weighed.toSorted((left, right) => Math.abs(right[1]) - Math.abs(left[1]));
}

/** @param {{ hit: Hit, preview?: Preview, largest: number }} props */
function Result({ hit, preview, largest }) {
  const signal = (/** @type {[string, number]} */ [name, value]) =>
    html`<li data-tone=${value < 0 ? "fail" : "core"}>
      <span>${signalMeaning(name.split(".")[1])}</span>
      <span><i style=${{ width: `${(100 * Math.abs(value)) / largest}%` }}></i></span>
      <span>${number(value, { signDisplay: "always", minimumFractionDigits: 2, maximumFractionDigits: 2 })}</span>
    </li>`;
  const [leading, rest] = [signalsOf(hit).slice(0, LEADING_SIGNALS), signalsOf(hit).slice(LEADING_SIGNALS)];
  const kind = ["episode", "note"].find((name) => name in hit.signals);
  const isGiven = preview?.memoryIds.includes(hit.id);
  return html`<li>
    <div class="lead">
      <a class="words" dir="auto" href=${link({ id: hit.id })}
        ><${Marked} text=${led(hit.summary)} words=${preview?.matches ?? []}
      /></a>
      <b title=${t("Score")}>${hit.score.toFixed(2)}</b>
    </div>
    <div class="meta">
      ${preview && html`<${Badge} tone=${isGiven ? "ok" : undefined}>${isGiven ? t("A prompt gets this") : t("Only by search")}<//>`}
      ${kind ? html`<${Badge}>${term(kind)}<//>` : html`<${Swatch} name=${hit.category} />`}
      <span>${placeName(hit.scope)}</span><${Time} at=${hit.at} />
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
}
