// The store at a glance: how much there is, how it grew, and whether all is well.
import { useCall } from "../api.js";
import { html } from "../html.js";
import { Badge, Empty, Panel, Pending, Time } from "../parts/basics.js";
import { Donut, Meter, Timeline, sum } from "../parts/charts.js";
import { Icon } from "../parts/icons.js";
import { link, route, shift, state, viewpoint } from "../state.js";
import { number, relative, remark, t, term } from "../text/index.js";
import { Health } from "./health.js";

/** @import { Figures, Overview, Statistics } from "../types.js" */

const SPEND = ["chat calls", "chat input tokens", "chat output tokens", "chat failures", "vectors"];
const TEMPERATURES = { hot: 0, warm: 0, cold: 0, archive: 0 };

export function OverviewView() {
  return html`<${Health} /><${Summary} />`;
}

function Summary() {
  const [{ scope }, days] = [viewpoint(), route().params.days ?? "30"];
  const stats = useCall("mymem_stats", { scope }, { poll: true });
  const overview = useCall("overview", { scope, days }, { poll: true });
  const error = stats.error ?? overview.error;
  if (!stats.data || !overview.data) return html`<${Pending} error=${error} />`;
  const { total, categories, tiers, temperatures, storage, activity } = stats.data;
  const spans = [
    ["30", t("30 days")],
    ["90", t("90 days")],
    ["364", t("Year")],
  ];
  const chooser = html`<div class="segments" role="group" aria-label=${t("Period")}>
    ${spans.map(([span, name]) => html`<button aria-pressed=${span === days} onClick=${() => shift(link({ days: span }))}>${name}</button>`)}
  </div>`;
  return html`
    <${Warnings} overview=${overview.data} />
    ${total > 0 ? html`<${Tiles} stats=${stats.data} overview=${overview.data} />` : html`<${Welcome} />`}
    <div class="board">
      ${
        total > 0 &&
        html`
          <${Panel} title=${t("Activity")} kind="wide" tools=${chooser}
            ><${Timeline} days=${overview.data.timeline}
          /><//>
          <${Panel} title=${t("Categories")}><${Donut} figures=${categories} /><//>
          <${Panel} title=${t("Tiers")} note=${t("Core memories fade the slowest.")}>
            <${Meter} figures=${tiers} />
          <//>
          <${Panel}
            title=${t("Storage temperature")}
            note=${t("Memories that go unused are compressed, and are recalled all the same.")}
          >
            <${Meter} figures=${{ ...TEMPERATURES, ...temperatures }} />
            ${storage["bytes saved"] > 0 && html`<p class="note">${t("Compression saves {kilobytes} kB.", { kilobytes: Math.ceil(storage["bytes saved"] / 1000) })}</p>`}
          <//>
          <${Panel} title=${t("Model spend")} note=${t("For this agent and audience, since the start.")}>
            <${Counts} figures=${Object.fromEntries(SPEND.map((name) => [name, activity[name] ?? 0]))} />
          <//>
        `
      }
      <${Jobs} overview=${overview.data} activity=${activity} />
    </div>
  `;
}

function Welcome() {
  return html`<div class="panel">
    <${Empty}
      icon="memories"
      title=${t("Nothing is remembered here yet")}
      text=${t("Tell your assistant about yourself, and what is worth keeping appears here. You can also add a memory now, or import a file.")}
    >
      <a class="button primary" href=${link({ add: "1" }, "memories")}><${Icon} name="add" />${t("Add a memory")}</a>
      <code>mymem import memories.jsonl</code>
    <//>
  </div>`;
}

/** @param {{ overview: Overview }} props */
function Warnings({ overview }) {
  const { agents = [], places = [] } = state.directory ?? {};
  const isRead = (/** @type {string} */ scope) => agents.some(({ scopes }) => scopes.includes(scope));
  const unread = new Set(
    places.map(({ scope }) => scope).filter((scope) => !isRead(scope) && !scope.startsWith("agent:")),
  );
  const warnings = [
    overview.paused && t("Capture is paused. Send /mymem resume in the chat to start it again."),
    unread.size > 0 &&
      t("No agent may read {scopes}. Set scopes.agentAccess in the config to see it here.", {
        scopes: [...unread].join(", "),
      }),
  ];
  return warnings.filter(Boolean).map(
    (text) =>
      html`<div class="banner" data-tone="warn">
        <${Icon} name="warn" />
        <p>${text}</p>
      </div>`,
  );
}

/** @param {{ stats: Statistics, overview: Overview }} props */
function Tiles({ stats, overview }) {
  const days = overview.timeline.slice(-7);
  const week = days.reduce((count, { counts }) => count + sum(counts), 0);
  const { conflicts } = overview.counts;
  const captured = stats.lastCapture
    ? t("Last capture: {when}", { when: relative(stats.lastCapture) })
    : t("Nothing captured from a chat yet");
  const tiles = [
    { name: t("Memories"), count: stats.total, note: t("Ready to be recalled"), filter: {} },
    { name: t("Last 7 days"), count: week, note: captured, filter: { since: days[0].date, until: days.at(-1)?.date } },
    {
      name: t("In conflict"),
      count: conflicts,
      note: conflicts ? t("Choose which one holds") : t("Nothing to settle"),
      filter: { state: "conflict" },
    },
    {
      name: t("Deleted"),
      count: stats.states.forgotten,
      note: t("Can still be restored"),
      filter: { state: "forgotten" },
    },
  ];
  return html`<div class="tiles">
    ${tiles.map(
      ({ name, count, note, filter }) =>
        html`<a
          class="panel"
          href=${link(filter, "memories")}
          data-tone=${filter.state === "conflict" && count ? "warn" : undefined}
        >
          <span>${name}</span><b>${number(count)}</b><small>${note}</small>
        </a>`,
    )}
  </div>`;
}

/** @param {{ figures: Figures }} props */
function Counts({ figures }) {
  return html`<ul class="legend">
    ${Object.entries(figures).map(([name, count]) => html`<li><span>${term(name)}</span><b>${number(count)}</b></li>`)}
  </ul>`;
}

/** @param {{ overview: Overview, activity: Figures }} props */
function Jobs({ overview: { jobs, counts }, activity }) {
  const capture = Object.entries(activity).filter(
    ([name, count]) => count && !SPEND.includes(name) && !(name in counts),
  );
  return html`<${Panel} title=${t("Background work")} kind="whole">
    <${Counts} figures=${{ "waiting jobs": counts["waiting jobs"], "failed jobs": counts["failed jobs"] }} />
    ${
      jobs.length > 0 &&
      html`<ul class="jobs" tabindex="0" aria-label=${term("waiting jobs")}>
        ${jobs.map(
          ({ task, made, failures, cause }) =>
            html`<li>
              <div class="meta">
                <b>${term(task)}</b>
                ${cause && html`<${Badge} tone="fail">${t("Failed ×{count}", { count: failures })}<//>`}
                <${Time} at=${made} />
              </div>
              ${cause && html`<p class="note">${remark(cause)}</p>`}
            </li>`,
        )}
      </ul>`
    }
    ${
      capture.length > 0 &&
      html`<h3>${t("Done so far")}</h3>
        <${Counts} figures=${Object.fromEntries(capture)} />`
    }
  <//>`;
}
