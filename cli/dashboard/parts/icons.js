// Line icons on a grid of 24.
import { html } from "../html.js";

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
const ring = (x, y, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** @type {Record<string, string>} */
const PATHS = {
  overview: "M5 20v-8M12 20V4M19 20V9",
  memories: "M4 4h6.5v9H4zM13.5 4H20v5h-6.5zM4 16h6.5v4H4zM13.5 12H20v8h-6.5z",
  recall: `${ring(10.5, 10.5, 6.5)}M15.5 15.5 20 20`,
  graph: `${ring(6, 7, 2.5)}${ring(18, 6, 2.5)}${ring(13, 18, 2.5)}M8.5 7l7-1M7.5 9l4 7M17 8.5l-3 7`,
  reflections: "M12 6c-2-1.5-5-2-8-1.5v14c3-.5 6 0 8 1.5 2-1.5 5-2 8-1.5v-14c-3-.5-6 0-8 1.5zv14",
  about: `${ring(12, 8, 4)}M4.5 20a7.5 6 0 0 1 15 0`,
  conversations: "M4 5h16v11h-9l-4 4v-4H4zM8 9h8M8 12h5",
  review: "M4 13l3-8h10l3 8v6H4zM4 13h5l1 2h4l1-2h5",
  off: `${ring(12, 12, 9)}M8 12h8`,
  untested: `${ring(12, 12, 9)}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.5v.1`,
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  edit: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M8 5 4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-4",
  pin: "M8 4h8M10 4v6l-4 5h12l-4-5V4M12 15v6",
  archive: "M3 5h18v4H3zM5 9v10h14V9M10 13h4",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  ok: `${ring(12, 12, 9)}M8 12.5l3 3 5-6`,
  warn: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
  fail: `${ring(12, 12, 9)}M9 9l6 6M15 9l-6 6`,
  auto: `${ring(12, 12, 8)}M12 4v16M12 9l4-3.5M12 14l7-6M12 19l8-6.5`,
  light: `${ring(12, 12, 4)}M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5`,
  dark: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
};

/** @param {{ name: string }} props */
export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
