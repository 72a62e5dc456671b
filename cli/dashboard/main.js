// Starts the page, and draws it again after each change.
import { render } from "preact";
import { send } from "./api.js";
import { html } from "./html.js";
import { Frame } from "./parts/frame.js";
import { changes, refresh, state, update } from "./state.js";
import { Lock } from "./views/lock.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));

function draw() {
  document.documentElement.lang = state.language === "zh" ? "zh-CN" : "en";
  document.documentElement.dataset.theme = state.theme;
  if (state.access !== "starting") render(html`<${state.access === "open" ? Frame : Lock} />`, app);
}

// One action may change several things, and is drawn once.
let isDue = false;
changes.addEventListener("change", () => {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
});
addEventListener("hashchange", () => update());
addEventListener("beforeunload", (event) => state.drafts.size > 0 && event.preventDefault());
document.addEventListener("visibilitychange", () => document.hidden || refresh());

draw();
const { unlocked } = await (await send("/session")).json();
update({ access: unlocked ? "open" : "locked" });
