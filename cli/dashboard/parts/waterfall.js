// Cards of any height in columns. Only those near the window exist, so a long list scrolls like a short one.
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { html } from "../html.js";
import { useWidth } from "./basics.js";

const GAP = 14;
const NARROWEST = 250;
/** For a card that has not been drawn yet. */
const GUESS = 120;
/** Cards are drawn this far beyond the window, which lets Tab reach the next one. */
const MARGIN = 700;
/** The cards that exist change only each time the page has moved this far. */
const STEP = 200;

/**
 * @template {{ id: string }} Item
 * @param {{ items: Item[], total: number, draw: (item: Item) => unknown, onNearEnd: () => void }} props
 */
export function Waterfall({ items, total, draw, onNearEnd }) {
  const { element, width } = useWidth();
  const [scrolled, setScrolled] = useState(0);
  const [measured, setMeasured] = useState(0);
  const heights = useMemo(() => /** @type {Map<string, number>} */ (new Map()), []);
  const columns = Math.max(1, Math.floor((width + GAP) / (NARROWEST + GAP)));
  const cardWidth = Math.floor((width + GAP) / columns - GAP);
  const { places, height } = useMemo(() => arrange(items, heights, columns), [items, columns, measured]);

  useEffect(() => {
    const follow = () => setScrolled(STEP * Math.floor(-(element.current?.getBoundingClientRect().top ?? 0) / STEP));
    addEventListener("scroll", follow, { passive: true });
    return () => removeEventListener("scroll", follow);
  }, []);
  useLayoutEffect(() => {
    let hasChanged = false;
    for (const card of /** @type {Iterable<HTMLElement>} */ (element.current?.children ?? [])) {
      const id = card.dataset.id ?? "";
      hasChanged ||= heights.get(id) !== card.offsetHeight;
      heights.set(id, card.offsetHeight);
    }
    if (hasChanged) setMeasured(measured + 1);
  });
  const isNearEnd = scrolled + innerHeight + 3 * MARGIN > height;
  useEffect(() => void (isNearEnd && width > 0 && onNearEnd()), [isNearEnd, items, width]);

  const [from, to] = [scrolled - MARGIN, scrolled + innerHeight + STEP + MARGIN];
  const near = width > 0 ? places.filter(({ top, bottom }) => bottom > from && top < to) : [];
  return html`<ul class="waterfall" ref=${element} style=${{ height: `${height}px` }}>
    ${near.map(({ item, index, column, top }) => {
      const style = { top: `${top}px`, left: `${column * (cardWidth + GAP)}px`, width: `${cardWidth}px` };
      return html`<li key=${item.id} data-id=${item.id} style=${style} aria-posinset=${index + 1} aria-setsize=${total}>
        ${draw(item)}
      </li>`;
    })}
  </ul>`;
}

/**
 * Puts each card at the foot of the shortest column.
 * @template {{ id: string }} Item
 * @param {Item[]} items
 * @param {Map<string, number>} heights
 * @param {number} columns
 */
function arrange(items, heights, columns) {
  const feet = Array.from({ length: columns }, () => 0);
  const places = items.map((item, index) => {
    const top = Math.min(...feet);
    const [column, bottom] = [feet.indexOf(top), top + (heights.get(item.id) ?? GUESS)];
    feet[column] = bottom + GAP;
    return { item, index, column, top, bottom };
  });
  return { places, height: Math.max(...feet) };
}
