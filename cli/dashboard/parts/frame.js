// What surrounds every view: the navigation, whose memory is shown, and the keys.
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { act, send, useCall } from "../api.js";
import { html } from "../html.js";
import { go, link, prefer, route, state, update, viewpoint } from "../state.js";
import { placeName, t, term } from "../text/index.js";
import { About } from "../views/about.js";
import { Conversations } from "../views/conversations.js";
import { Drawer } from "../views/detail.js";
import { GraphView } from "../views/graph.js";
import { Memories } from "../views/memories.js";
import { OverviewView } from "../views/overview.js";
import { Recall } from "../views/recall.js";
import { Reflections } from "../views/reflections.js";
import { ReviewView } from "../views/review.js";
import { Pending, Select, isShortcut } from "./basics.js";
import { Icon } from "./icons.js";
import { Toast } from "./toast.js";

/** @import { Directory } from "../types.js" */

const views = () => [
  {
    name: "overview",
    View: OverviewView,
    title: t("Overview"),
    lead: t("What your assistant remembers, at a glance."),
  },
  { name: "memories", View: Memories, title: t("Memories"), lead: t("Read them, correct them, or let them go.") },
  { name: "recall", View: Recall, title: t("Recall"), lead: t("Why a memory came up, or did not.") },
  { name: "graph", View: GraphView, title: t("Graph"), lead: t("How memories and names hang together.") },
  {
    name: "reflections",
    View: Reflections,
    title: t("Reflections"),
    lead: t("What each conversation left for the next."),
  },
  { name: "about", View: About, title: t("About you"), lead: t("What your assistant knows without being asked.") },
  {
    name: "conversations",
    View: Conversations,
    title: t("Conversations"),
    lead: t("What was said, and what was drawn from it."),
  },
  { name: "review", View: ReviewView, title: t("Review"), lead: t("What needs a person, one key each.") },
];

/** @type {Record<string, string>} */
const NEXT_THEME = { auto: "light", light: "dark", dark: "auto" };

export function Frame() {
  const { view, params } = route();
  const { name, View, title, lead } = views().find(({ name }) => name === view) ?? views()[0];
  const { data: directory, error } = useCall("directory", {}, { poll: true, revision: `${state.revision} ${name}` });
  useLayoutEffect(() => directory && update({ directory }), [JSON.stringify(directory)]);
  const heading = useRef(/** @type {HTMLElement | null} */ (null));
  const shown = useRef(name);
  useLayoutEffect(() => {
    document.title = `${title} · MyMem`;
    // On a phone the navigation scrolls sideways.
    document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    if (shown.current === name) return;
    shown.current = name;
    scrollTo(0, 0);
    heading.current?.focus();
  }, [name, title]);
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  // When the store cannot be read, the overview's health checks say why.
  const isReady = Boolean(state.directory ?? error);
  const whose = JSON.stringify(viewpoint());
  const hasDrawer = isReady && Boolean(params.id ?? params.add);
  return html`
    <button class="skip" onClick=${() => heading.current?.focus()}>${t("Skip to the content")}</button>
    <header class="side">
      <a class="brand" href=${link({}, "overview")}><img src="/icon.svg" alt="" />MyMem</a>
      <nav aria-label=${t("Views")}>
        ${views().map(
          (item, index) =>
            html`<a href=${link({}, item.name)} aria-current=${item.name === name ? "page" : undefined}>
              <${Icon} name=${item.name} /><span>${item.title}</span><kbd aria-hidden="true">${index + 1}</kbd>
            </a>`,
        )}
      </nav>
      <${Preferences}>
        <button class="plain" onClick=${lock} aria-label=${t("Lock")} title=${t("Lock")}>
          <${Icon} name="lock" />
        </button>
      <//>
    </header>
    <main>
      <header class="top">
        <div>
          <h1 ref=${heading} tabindex="-1">${title}</h1>
          <p class="note">${lead}</p>
        </div>
        ${state.directory && html`<${Viewpoint} directory=${state.directory} />`}
      </header>
      ${isReady ? html`<${View} key=${whose} />` : html`<${Pending} />`}
    </main>
    ${hasDrawer ? html`<${Drawer} key=${whose} />` : html`<${Toast} />`}
  `;
}

/** @param {{ children?: unknown }} props */
export function Preferences({ children }) {
  const [other, name] = state.language === "zh" ? ["en", "English"] : ["zh", "中文"];
  const theme = t("Theme: {name}", { name: term(state.theme) });
  const turn = () => prefer("theme", NEXT_THEME[state.theme] ?? "auto");
  return html`<div class="preferences">
    <button class="plain" lang=${other} onClick=${() => prefer("language", other)}>${name}</button>
    <button class="plain" onClick=${turn} aria-label=${theme} title=${theme}><${Icon} name=${state.theme} /></button>
    ${children}
  </div>`;
}

/** @param {{ directory: Directory }} props */
function Viewpoint({ directory }) {
  const { agent = "", audience = "owner", scope = "" } = viewpoint();
  const audiences = new Set(["owner", ...directory.places.map((place) => place.audience)]);
  const scopes = directory.agents.find((known) => known.agent === agent)?.scopes ?? [];
  const choose = (/** @type {Record<string, string>} */ choice) => go(link(choice, route().view));
  return html`<div class="viewpoint" role="group" aria-label=${t("Whose memory")}>
    <${Select}
      label=${t("Agent")}
      value=${agent}
      options=${directory.agents.map((known) => [known.agent, placeName(known.agent)])}
      onChange=${(/** @type {string} */ agent) => choose({ agent, scope: "" })}
    />
    <${Select}
      label=${t("Audience")}
      value=${audience}
      options=${[...audiences].map((known) => [known, audienceName(known)])}
      onChange=${(/** @type {string} */ audience) => choose({ audience })}
    />
    <${Select}
      label=${t("Scope")}
      value=${scope}
      options=${[["", t("All scopes")], ...scopes.map((known) => [known, placeName(known)])]}
      onChange=${(/** @type {string} */ scope) => go(link({ scope }))}
    />
  </div>`;
}

/** @param {string} audience */
function audienceName(audience) {
  const [kind, ...rest] = audience.split(":");
  const name = rest.join(" ").trim();
  return kind === "owner" ? t("You") : kind === "chat" ? t("Group {name}", { name }) : t("Guest {name}", { name });
}

function lock() {
  return act(async () => {
    await send("/session", { method: "DELETE" });
    update({ access: "locked", directory: undefined });
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (!isShortcut(event)) return;
  const view = /^[1-9]$/.test(event.key) ? views()[Number(event.key) - 1] : undefined;
  if (view) go(link({}, view.name));
  if (event.key !== "/") return;
  event.preventDefault();
  const search = () => /** @type {HTMLElement | null} */ (document.querySelector("main input[type=search]"));
  if (!search()) go(link({}, "memories"));
  queueMicrotask(() => search()?.focus());
}
