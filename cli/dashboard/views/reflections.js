// The reflection on each conversation, and the chain of .mmr handoffs.
import { useCall } from "../api.js";
import { html } from "../html.js";
import { Badge, Empty, Panel, Pending, Time } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { led, moment, remark, t, term } from "../text/index.js";

/** @import { Check, Handoff, Review } from "../types.js" */

export function Reflections() {
  const { data, error } = useCall("journal", {}, { poll: true });
  const chain = useCall("mmr.verify", {}, { poll: true }).data;
  if (!data) return html`<${Pending} error=${error} />`;
  const { reflections, handoffs } = data;
  const verdict =
    chain &&
    handoffs.length > 0 &&
    html`<${Badge} tone=${chain.status}>${chain.status === "ok" ? t("Verified") : term(chain.status)}<//>`;
  const checkOf = (/** @type {Handoff} */ { hash }) => chain?.checks.find(({ name }) => hash.startsWith(name));
  return html`<div class="journal">
    <${Panel} title=${t("Conversations")}>
      ${
        reflections.length === 0 &&
        html`<${Empty}
          icon="reflections"
          title=${t("No reflection yet")}
          text=${t("When you end a conversation with /new, MyMem notes what was decided, learned and left open.")}
        />`
      }
      <ol class="trail">
        ${reflections.map(Reflection)}
      </ol>
    <//>
    <${Panel} title=${t("Handoff chain")} tools=${verdict}>
      ${
        handoffs.length === 0 &&
        html`<${Empty}
          icon="download"
          title=${t("No handoff yet")}
          text=${t("A handoff is a short .mmr file from which the next conversation, or another agent, takes up the work.")}
        />`
      }
      <ol class="trail">
        ${handoffs.map((handoff) => html`<${Link} key=${handoff.hash} handoff=${handoff} check=${checkOf(handoff)} />`)}
      </ol>
    <//>
  </div>`;
}

/** @param {Review} review */
function Reflection({ ended, session, findings }) {
  return html`<li>
    <div class="meta"><b>${moment(ended)}</b><span>${session}</span></div>
    <ul class="findings">
      ${findings.map(
        ({ kind, text, quote }) =>
          html`<li>
            <${Badge} tone=${kind === "open loop" ? "warn" : kind === "task" ? undefined : "core"}>${term(kind)}<//>
            <div>
              <p class="words" dir="auto">${text}</p>
              ${!text.includes(quote) && html`<blockquote class="words" dir="auto">${quote}</blockquote>`}
            </div>
          </li>`,
      )}
    </ul>
  </li>`;
}

/** @param {{ handoff: Handoff, check?: Check }} props */
function Link({ handoff, check }) {
  const { name, time, checksum, previous, insights, state, openLoops, text } = handoff;
  const download = () => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: `${name}.mmr` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return html`<li>
    <div class="meta">
      <b>${name}</b>
      <code title=${t("Its checksum, and that of the one before")}>${checksum}${previous && ` ← ${previous}`}</code>
      ${time && html`<${Time} at=${time} />`}
    </div>
    ${check && check.status !== "ok" && html`<p class="cause">${remark(check.message)}</p>`}
    <ul class="points">
      ${[...insights, ...state].map((line) => html`<li class="words" dir="auto">${led(line)}</li>`)}
      ${openLoops.map((line) => html`<li class="words" dir="auto"><${Badge} tone="warn">${term("open loop")}<//> ${line}</li>`)}
    </ul>
    <details>
      <summary>${t("The file")}</summary>
      <pre>${text}</pre>
      <button onClick=${download}><${Icon} name="download" />${t("Download")}</button>
    </details>
  </li>`;
}
