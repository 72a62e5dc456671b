// Draws a graph: d3-force places the nodes, and each label goes where there is room for it.
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { useMemo, useState } from "preact/hooks";
import { html } from "../html.js";
import { t } from "../text/index.js";
import { useWidth } from "./basics.js";

/** @import { Graph } from "../types.js" */
/** @typedef {{ id: string, text: string, tone: string, radius: number, x: number, y: number }} Node */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const PADDING = 44;
/** In letters. A Chinese character takes two. */
const LABEL_LENGTH = 24;
const LETTER_WIDTH = 6.2;

/** @param {{ graph: Graph, selected?: string, onSelect: (id: string) => void }} props */
export function Network({ graph, selected, onSelect }) {
  const { element, width } = useWidth();
  const [pointed, setPointed] = useState(/** @type {string | undefined} */ (undefined));
  const height = width < 500 ? 460 : 600;
  const { nodes, links } = useMemo(() => place(graph, width, height), [graph, width]);
  const touching = (/** @type {string | undefined} */ id) =>
    links.filter(({ source, target }) => source.id === id || target.id === id);
  const lit = new Set(touching(pointed).flatMap(({ source, target }) => [source.id, target.id]));
  const rank = (/** @type {Node} */ node) =>
    8 * Number(node.id === selected) + 4 * Number(node.tone === "entity") + node.radius / 10;
  const ranked = nodes.toSorted((left, right) => rank(right) - rank(left));
  const labels = label(lit.size ? ranked.filter(({ id }) => lit.has(id)) : ranked, width);

  return html`<div class="network" ref=${element}>
    <svg viewBox="0 0 ${width} ${height}" height=${height} role="group" aria-label=${t("Graph")}>
      <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto">
        <path data-tone="causal" d="M0 0 8 4 0 8z" />
      </marker>
      ${links.map(({ source, target, kind }) => {
        const share = 1 - (target.radius + 3) / (Math.hypot(target.x - source.x, target.y - source.y) || 1);
        const [x, y] = [source.x + (target.x - source.x) * share, source.y + (target.y - source.y) * share];
        const isFaint = lit.size > 0 && source.id !== pointed && target.id !== pointed;
        const arrow = kind === "causal" ? "url(#arrow)" : undefined;
        return html`<path
          class="edge"
          data-tone=${kind}
          data-faint=${isFaint}
          d="M${source.x} ${source.y}L${x} ${y}"
          marker-end=${arrow}
        />`;
      })}
      ${nodes.map(({ id, text, tone, radius, x, y }) => {
        const onKey = (/** @type {KeyboardEvent} */ event) => {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          onSelect(id);
        };
        return html`<g
          key=${id}
          class="node"
          role="button"
          tabindex="0"
          aria-label=${text}
          aria-pressed=${id === selected}
          data-tone=${tone}
          data-faint=${lit.size > 0 && !lit.has(id)}
          transform="translate(${x} ${y})"
          onClick=${() => onSelect(id)}
          onKeyDown=${onKey}
          onPointerEnter=${() => setPointed(id)}
          onPointerLeave=${() => setPointed(undefined)}
        >
          <title>${text}</title>
          <circle class="halo" r=${radius + 6} />
          <circle r=${radius} />
        </g>`;
      })}
      ${labels.map(({ node, text, x, y }) => html`<text data-name=${node.tone === "entity"} x=${x} y=${y} aria-hidden="true">${text}</text>`)}
    </svg>
  </div>`;
}

/**
 * @param {Graph} graph
 * @param {number} width
 * @param {number} height
 */
function place(graph, width, height) {
  const described = [
    ...graph.entities.map(({ id, name }) => ({ id, text: name, tone: "entity" })),
    ...graph.memories.map(({ id, summary, category }) => ({ id, text: summary, tone: category })),
  ];
  /** @type {Node[]} */
  const nodes = described.map((node) => {
    const degree = graph.edges.filter(({ from, to }) => from === node.id || to === node.id).length;
    // d3 starts a node with no position on a spiral, so the same graph always comes out the same.
    return { ...node, radius: node.id === graph.centre ? 13 : 6 + Math.min(degree, 8) * 0.6, x: NaN, y: NaN };
  });
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const links = graph.edges.flatMap(({ from, to, kind }) => {
    const [source, target] = [byId.get(from), byId.get(to)];
    return source && target ? [{ source, target, kind }] : [];
  });
  const shape = Math.max(width, 1) / height;
  forceSimulation(nodes)
    .force("link", forceLink(links).distance(70))
    .force("charge", forceManyBody().strength(-260))
    .force("collide", forceCollide(26))
    .force("x", forceX().strength(0.1 / shape))
    .force("y", forceY().strength(0.1 * shape))
    .stop()
    .tick(300);
  for (const [axis, length] of /** @type {const} */ ([
    ["x", width],
    ["y", height],
  ])) {
    const values = nodes.map((node) => node[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const scale = Math.min(2.4, (length - 2 * PADDING) / (most - least || 1));
    for (const node of nodes) node[axis] = length / 2 + (node[axis] - (least + most) / 2) * scale;
  }
  return { nodes, links };
}

/**
 * Labels the nodes in order, leaving out those for which no side is free.
 * @param {Node[]} nodes
 * @param {number} width
 */
function label(nodes, width) {
  /** @type {Box[]} */
  const taken = nodes.map(({ x, y, radius }) => ({
    left: x - radius,
    top: y - radius,
    right: x + radius,
    bottom: y + radius,
  }));
  const isFree = (/** @type {Box} */ box) =>
    box.left >= 0 &&
    box.right <= width &&
    taken.every(
      (other) => box.left > other.right || box.right < other.left || box.top > other.bottom || box.bottom < other.top,
    );
  return nodes.flatMap((node) => {
    const { text, letters } = shorten(node.text);
    const [half, reach] = [(letters * LETTER_WIDTH) / 2 + 2, node.radius + 5];
    const sides = [
      [0, reach + 9],
      [0, -reach - 9],
      [reach + half, 0],
      [-reach - half, 0],
    ];
    for (const [across, down] of sides) {
      const [x, y] = [node.x + across, node.y + down];
      const box = { left: x - half, top: y - 8, right: x + half, bottom: y + 8 };
      if (!isFree(box)) continue;
      taken.push(box);
      return [{ node, text, x, y }];
    }
    return [];
  });
}

/** @param {string} whole */
function shorten(whole) {
  let [text, letters] = ["", 0];
  for (const character of whole) {
    if (letters >= LABEL_LENGTH) return { text: `${text.trimEnd()}…`, letters: letters + 1 };
    text += character;
    letters += character > "\u2e7f" ? 2 : 1;
  }
  return { text, letters };
}
