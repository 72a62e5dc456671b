// Says what a change did, and offers to take it back.
import { useEffect } from "preact/hooks";
import { html } from "../html.js";
import { state, update } from "../state.js";
import { t } from "../text/index.js";
import { Icon } from "./icons.js";

const SHOWN_MS = 6000;

const dismiss = () => update({ notice: undefined });

export function Toast() {
  const { notice } = state;
  useEffect(() => {
    // One that can be acted on stays until it is.
    const timer = notice && !notice.isError && !notice.action ? setTimeout(dismiss, SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  return html`<div class="toasts" role="status">
    ${
      notice &&
      html`<div class="toast">
        <${Icon} name=${notice.isError ? "fail" : "ok"} />
        <p>${notice.text}</p>
        ${notice.action && html`<button onClick=${notice.action.run}>${notice.action.name}</button>`}
        <button onClick=${dismiss} aria-label=${t("Dismiss")}><${Icon} name="close" /></button>
      </div>`
    }
  </div>`;
}
