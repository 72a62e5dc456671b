// The overview's charts. Each gives its figures as text too.
import { html } from "../html.js";
import { link } from "../state.js";
import { day, memories, number, percent, t, term } from "../text/index.js";
import { CATEGORIES, Swatch } from "./basics.js";

/** @import { Day, Figures } from "../types.js" */

const MAX_BARS = 90;

/** @param {Figures} figures */
export function sum(figures) {
  return Object.values(figures).reduce((total, value) => total + value, 0);
}

/** @param {{ figures: Figures }} props */
export function Donut({ figures }) {
  const total = sum(figures);
  const present = Object.entries(figures).filter(([, count]) => count > 0);
  let start = 0;
  const arcs = present.map(([name, count]) => {
    const [share, offset] = [(100 * count) / total, -start];
    start += share;
    const dash = `${Math.max(share - (present.length > 1 ? 0.9 : 0), 0.2)} 100`;
    return html`<circle
      data-tone=${name}
      r="42"
      pathLength="100"
      stroke-dasharray=${dash}
      stroke-dashoffset=${offset}
    />`;
  });
  return html`<div class="donut">
    <svg viewBox="-50 -50 100 100" aria-hidden="true">
      <g transform="rotate(-90)">${total ? arcs : html`<circle r="42" />`}</g>
      <text dy="0.35em">${number(total, { notation: "compact" })}</text>
    </svg>
    <${Legend} figures=${figures} href=${(/** @type {string} */ category) => link({ category }, "memories")} />
  </div>`;
}

/** @param {{ figures: Figures }} props */
export function Meter({ figures }) {
  const parts = Object.entries(figures).filter(([, count]) => count > 0);
  return html`
    <div class="meter" aria-hidden="true">
      ${parts.map(([name, count]) => html`<span data-tone=${name} style=${{ flexGrow: count }}></span>`)}
    </div>
    <${Legend} figures=${figures} />
  `;
}

/** @param {{ figures: Figures, href?: (name: string) => string }} props */
function Legend({ figures, href }) {
  const total = sum(figures);
  return html`<ul class="legend">
    ${Object.entries(figures).map(([name, count]) => {
      const swatch = html`<${Swatch} name=${name} />`;
      return html`<li>
        ${href ? html`<a href=${href(name)}>${swatch}</a>` : swatch}
        <b>${number(count)}</b>
        <small>${percent(total && count / total)}</small>
      </li>`;
    })}
  </ul>`;
}

/**
 * A bar a day, or a bar a week when the days are too many. Each leads to its memories.
 * @param {{ days: Day[] }} props
 */
export function Timeline({ days }) {
  const bars = gather(days, days.length > MAX_BARS ? 7 : 1);
  const top = ceiling(Math.max(...bars.map((bar) => sum(bar.counts))));
  const total = bars.reduce((count, bar) => count + sum(bar.counts), 0);
  const dates = [days[0], days[days.length >> 1], days[days.length - 1]].map(({ date }) => day(date));
  const label = t("{memories} from {first} to {last}", { memories: memories(total), first: dates[0], last: dates[2] });
  return html`<div class="timeline" role="group" aria-label=${label}>
    <div class="scale">
      ${[top, top / 2, 0].map((mark) => html`<span>${number(mark, { notation: "compact" })}</span>`)}
    </div>
    <div class="bars">
      ${bars.map(({ first, last, counts }, index) => {
        const present = CATEGORIES.filter((name) => counts[name]);
        const when = first === last ? day(last) : `${day(first)} – ${day(last)}`;
        return html`<a
          tabindex="-1"
          aria-label="${when}: ${memories(sum(counts))}"
          href=${link({ since: first, until: last }, "memories")}
          data-late=${2 * index > bars.length}
        >
          <span class="stack" style=${{ height: `${(100 * sum(counts)) / top}%` }}>
            ${present.map((name) => html`<i data-tone=${name} style=${{ flexGrow: counts[name] }}></i>`)}
          </span>
          <span class="tip">
            <b>${when}</b>
            ${present.map((name) => html`<span class="swatch" data-tone=${name}>${term(name)} ${number(counts[name])}</span>`)}
          </span>
        </a>`;
      })}
    </div>
    <div class="dates">${dates.map((date) => html`<span>${date}</span>`)}</div>
  </div>`;
}

/**
 * @param {Day[]} days
 * @param {number} size
 */
function gather(days, size) {
  const bars = [];
  for (let end = days.length; end > 0; end -= size) {
    const span = days.slice(Math.max(0, end - size), end);
    const count = (/** @type {string} */ name) => span.reduce((total, { counts }) => total + (counts[name] ?? 0), 0);
    const counts = Object.fromEntries(CATEGORIES.map((name) => [name, count(name)]));
    bars.unshift({ first: span[0].date, last: span[span.length - 1].date, counts });
  }
  return bars;
}

/**
 * A round number at or above a count, whose half is whole.
 * @param {number} count
 */
function ceiling(count) {
  const step = 2 * 10 ** Math.floor(Math.log10(Math.max(count / 2, 1)));
  return Math.max(Math.ceil(count / step) * step, 4);
}
