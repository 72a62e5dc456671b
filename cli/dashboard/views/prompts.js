// What really went with the latest prompts.
import { act, call, useCall } from "../api.js";
import { html } from "../html.js";
import { Badge, Empty, MemoryLink, Panel, Pending, Time } from "../parts/basics.js";
import { link } from "../state.js";
import { t, term } from "../text/index.js";

/** @import { PastPrompt } from "../types.js" */

export function Prompts() {
  const { data, error } = useCall("prompts", {}, { poll: true });
  const hasGaps = data?.prompts.some(({ words }) => words === null);
  const note =
    hasGaps && t("This list stores no words of a prompt. Only the gateway's own dashboard shows them, for a day.");
  return html`<${Panel} title=${t("Injected into recent prompts")} note=${note}>
    ${!data && html`<${Pending} error=${error} />`}
    ${
      data?.prompts.length === 0 &&
      html`<${Empty}
        icon="recall"
        title=${t("No prompt yet")}
        text=${t("Chat with your assistant, and the memories that it was given appear here. Incognito and paused chats leave nothing.")}
      />`
    }
    <ol class="rows">
      ${data?.prompts.map((prompt) => html`<${Prompt} key=${prompt.id} prompt=${prompt} />`)}
    </ol>
  <//>`;
}

/** @param {{ prompt: PastPrompt }} props */
function Prompt({ prompt: { id, at, session, words, memories, blocks } }) {
  /**
   * @param {string} memoryId
   * @param {boolean} irrelevant
   */
  const rate = (memoryId, irrelevant) =>
    act(async () => {
      await call("rate", { promptId: id, memoryId, irrelevant });
      return { text: irrelevant ? t("Noted. It will rank lower from now on.") : t("Undone.") };
    });
  const sizes = Object.entries(blocks);
  return html`<li class="prompt">
    <div>
      ${words && html`<a class="bubble words" dir="auto" href=${link({ q: words })} title=${t("Diagnose")} onClick=${() => scrollTo(0, 0)}>${words}</a>`}
      <div class="meta"><${Time} at=${at} /><span>${session}</span></div>
    </div>
    <div>
      <ul>
        ${memories.map(
          ({ memory, instruction, used, irrelevant }) =>
            html`<li key=${memory.id} class="given" data-tone=${memory.category} data-irrelevant=${irrelevant}>
              <${MemoryLink} memory=${memory} />
              ${memory.state !== "current" && html`<${Badge} tone="warn">${term(memory.state)}<//>`}
              ${used && html`<${Badge} tone="ok">${t("Used in the reply")}<//>`}
              ${
                instruction
                  ? html`<${Badge} tone="core">${term("standing")}<//>`
                  : html`<button aria-pressed=${irrelevant} onClick=${() => rate(memory.id, !irrelevant)}>
                      ${t("Not relevant")}
                    </button>`
              }
            </li>`,
        )}
      </ul>
      <p class="meta">
        ${sizes.length === 0 && t("Nothing was injected.")}
        ${sizes.map(([name, count]) => html`<span>${t("{block}: {count} characters", { block: term(`block ${name}`, name), count })}</span>`)}
      </p>
    </div>
  </li>`;
}
