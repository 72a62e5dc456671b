// The neighbourhood of a memory or a name.
import { useMemo, useState } from "preact/hooks";
import { useCall } from "../api.js";
import { html } from "../html.js";
import { Badge, Empty, Panel, Pending, Search, Swatch, Time, submitted } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { Network } from "../parts/network.js";
import { go, link, route, shift, viewpoint } from "../state.js";
import { memories, t, term } from "../text/index.js";

/** @import { Graph } from "../types.js" */

const KINDS = ["causal", "semantic", "entity", "temporal"];

export function GraphView() {
  const { memory, entity, kinds: listed } = route().params;
  const kinds = KINDS.filter((kind) => listed?.split(",").includes(kind) ?? true);
  const { data: whole, error } = useCall("graph", { memoryId: memory, entity, kinds, scope: viewpoint().scope });
  // To the server, no kind means every kind.
  const data = useMemo(
    () => whole && withoutStrays(kinds.length ? whole : { ...whole, edges: [], entities: [] }),
    [whole],
  );
  const toggle = (/** @type {string} */ kind) => {
    const next = KINDS.filter((known) => kinds.includes(known) !== (known === kind));
    shift(link({ kinds: next.length < KINDS.length ? next.join(",") || "none" : null }));
  };
  return html`
    <form class="toolbar" onSubmit=${submitted(({ q }) => go(link({ entity: q.trim(), memory: null })))}>
      <${Search} label=${t("Centre on a name")} value=${entity ?? ""} />
      ${(memory ?? entity) && html`<a class="button" href=${link({ memory: null, entity: null })}>${t("Newest memories")}</a>`}
    </form>
    <div class="chips" role="group" aria-label=${t("Kinds of link")}>
      ${KINDS.map(
        (kind) =>
          html`<button aria-pressed=${kinds.includes(kind)} onClick=${() => toggle(kind)}>
            <svg class="sample" aria-hidden="true"><path class="edge" data-tone=${kind} d="M1 4h20" /></svg
            >${term(kind)}
          </button>`,
      )}
      <span class="note"
        >${data && memories(data.memories.length)}${data?.trimmed && ` · ${t("more lie beyond")}`}</span
      >
    </div>
    ${!data && html`<${Pending} error=${error} />`}
    ${
      data?.memories.length === 0 &&
      html`<${Empty}
        icon="graph"
        title=${entity ? t("No memory has that name") : t("Nothing to draw yet")}
        text=${t("Memories are joined by the names that they share, by meaning, by cause, and by their order in a conversation.")}
      >
        ${!entity && html`<a class="button primary" href=${link({ add: "1" })}><${Icon} name="add" />${t("Add a memory")}</a>`}
      <//>`
    }
    ${data && data.memories.length > 0 && html`<${Explorer} key=${data.centre} graph=${data} />`}
  `;
}

/**
 * Among the newest memories, those with no edge only take room from the rest.
 * @param {Graph} graph
 */
function withoutStrays(graph) {
  const joined = new Set([graph.centre, ...graph.edges.flatMap(({ from, to }) => [from, to])]);
  return graph.edges.length ? { ...graph, memories: graph.memories.filter(({ id }) => joined.has(id)) } : graph;
}

/** @param {{ graph: Graph }} props */
function Explorer({ graph }) {
  const [selected, select] = useState(graph.centre ?? undefined);
  return html`<div class="explorer">
    <div class="panel"><${Network} graph=${graph} selected=${selected} onSelect=${select} /></div>
    <${Selection} graph=${graph} id=${selected} onSelect=${select} />
  </div>`;
}

/** @param {{ graph: Graph, id?: string, onSelect: (id: string) => void }} props */
function Selection({ graph, id, onSelect }) {
  /** @param {string | undefined} id */
  const find = (id) => ({
    memory: graph.memories.find((known) => known.id === id),
    entity: graph.entities.find((known) => known.id === id),
  });
  const { memory, entity } = find(id);
  if (!memory && !entity) {
    const names = graph.entities.toSorted((left, right) => right.mentions - left.mentions);
    return html`<${Panel} title=${t("Names")} note=${t("Choose a dot to read it, or a name to centre on it.")}>
      <ul class="legend">
        ${names.map(({ name, mentions }) => html`<li><a href=${link({ entity: name, memory: null })}>${name}</a><span class="note">${memories(mentions)}</span></li>`)}
      </ul>
    <//>`;
  }
  const edges = graph.edges.filter(({ from, to }) => from === id || to === id);
  return html`<${Panel}
    title=${entity?.name ?? t("Memory")}
    note=${entity && memories(entity.mentions)}
    kind="selection"
  >
    ${
      memory &&
      html`<div class="meta"><${Swatch} name=${memory.category} /><${Time} at=${memory.at} /></div>
        <p class="words" dir="auto">${memory.summary}</p>`
    }
    <div class="actions">
      ${memory && html`<a class="button" href=${link({ id: memory.id })}>${t("Open")}</a>`}
      ${id !== graph.centre && html`<a class="button" href=${link({ memory: memory?.id, entity: entity?.name })}>${t("Centre here")}</a>`}
    </div>
    <ul class="rows">
      ${edges.map(({ from, to, kind }) => {
        const other = from === id ? to : from;
        const found = find(other);
        return html`<li>
          <${Badge} tone=${kind}>${term(kind)}<//>
          <button class="words" dir="auto" onClick=${() => onSelect(other)}>
            ${found.memory?.summary ?? found.entity?.name}
          </button>
        </li>`;
      })}
    </ul>
  <//>`;
}
