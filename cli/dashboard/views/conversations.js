// The timeline of conversations, and one of them with the facts that were drawn from it.
import { useLayoutEffect, useRef } from "preact/hooks";
import { call, useCall } from "../api.js";
import { html } from "../html.js";
import {
  Action,
  Badge,
  Empty,
  Marked,
  MemoryLink,
  Panel,
  Part,
  Pending,
  Search,
  Swatch,
  Time,
} from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { link, route, shift, viewpoint } from "../state.js";
import { moment, placeName, t, term } from "../text/index.js";
import { apply } from "./changes.js";

/** @import { Conversation, Said } from "../types.js" */

const LISTED = 40;
const MOST_MESSAGES = 200;
const HIT_CHARACTERS = 240;

const close = () => shift(link({ open: null }));

export function Conversations() {
  const { q = "", until, open } = route().params;
  const request = { query: q, until, scope: viewpoint().scope, limit: LISTED };
  const { data, error } = useCall("mymem_history", request, { poll: true });
  const isEmpty = data && data.conversations.length + data.messages.length === 0;
  const oldest = data && data.total > data.conversations.length ? data.conversations.at(-1) : undefined;
  return html`
    <div class="toolbar">
      <${Search}
        label=${t("Search what was said")}
        value=${q}
        onType=${(/** @type {string} */ q) => shift(link({ q, until: null, open: null }))}
      />
    </div>
    ${!data && html`<${Pending} error=${error} />`}
    ${isEmpty && !open && html`<${Nothing} isSearch=${Boolean(q.trim())} />`}
    <div class="conversations" data-open=${Boolean(open)}>
      ${
        data &&
        !isEmpty &&
        html`<${Panel} title=${data.messages.length ? t("Found") : t("Timeline")}>
          <ol class="trail">
            ${data.conversations.map(Entry)}
            ${data.messages.length > 0 && html`<${Matches} query=${q} messages=${data.messages} />`}
          </ol>
          <div class="actions">
            ${until && html`<a class="button" href=${link({ until: null })}>${t("Newest")}</a>`}
            ${oldest && html`<a class="button" href=${link({ until: new Date(Date.parse(oldest.began) - 1).toISOString() })}>${t("Earlier")}</a>`}
          </div>
        <//>`
      }
      ${open && html`<${Transcript} key=${open} id=${open} />`}
    </div>
  `;
}

/** @param {{ isSearch: boolean }} props */
function Nothing({ isSearch }) {
  return isSearch
    ? html`<${Empty} icon="recall" title=${t("Nothing like that was said")} text=${t("Try other words.")} />`
    : html`<${Empty}
        icon="conversations"
        title=${t("No conversation yet")}
        text=${t("Chat with your assistant, or import earlier conversations.")}
      >
        <code>mymem import ~/.openclaw</code>
      <//>`;
}

/** @param {Conversation} conversation */
function Entry({ id, began, messages, topics, scope }) {
  return html`<li key=${id} aria-current=${id === route().params.open}>
    <a href=${link({ open: id })}>
      <div class="meta">
        <b>${moment(began)}</b><span>${t("Messages: {count}", { count: messages })}</span>
        ${scope !== `agent:${viewpoint().agent}` && html`<${Badge} tone="profile">${placeName(scope)}<//>`}
      </div>
      ${topics.map((topic) => html`<p class="words" dir="auto">${topic}</p>`)}
    </a>
  </li>`;
}

/** @param {{ query: string, messages: Said[] }} props */
function Matches({ query, messages }) {
  const texts = messages.map(({ text }) => (text.length > HIT_CHARACTERS ? `${text.slice(0, HIT_CHARACTERS)}…` : text));
  const words = useCall("preview", query.trim() ? { prompt: query, texts } : undefined).data?.matches ?? [];
  return messages.map(
    (said, index) =>
      html`<li key=${said.id} aria-current=${said.id === route().params.open}>
        <a href=${link({ open: said.id })}>
          <div class="meta"><b>${speakerOf(said)}</b><${Time} at=${said.at} /></div>
          <p class="words" dir="auto"><${Marked} text=${texts[index]} words=${words} /></p>
        </a>
      </li>`,
  );
}

/** @param {Said} said */
const speakerOf = ({ role, speaker }) =>
  role === "assistant" ? term(role) : (speaker ?? (viewpoint().audience === "owner" ? t("You") : t("Guest")));

/** @param {{ id: string }} props The id is of a passage, or of a fact that was drawn from one. */
function Transcript({ id }) {
  const { data, error } = useCall("mymem_history", { memoryId: id, limit: MOST_MESSAGES });
  // The message that an id leads to is the one that a limit of one leaves.
  const meant = useCall("mymem_history", { memoryId: id, limit: 1 }).data?.messages[0]?.id;
  const conversation = data?.messages[0]?.id;
  const facts = useCall("find", conversation ? { conversation } : undefined).data?.memories ?? [];
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const message = /** @type {HTMLElement | null | undefined} */ (list.current?.querySelector("[aria-current=true]"));
    if (message) list.current?.scrollTo(0, message.offsetTop);
  }, [meant, conversation]);
  const everything = async () => {
    const kinds = ["passages", "facts"].map((kind) => call("find", { conversation, kind, limit: 1, allIds: true }));
    return (await Promise.all(kinds)).flatMap(({ ids }) => ids);
  };
  const tools = html`
    ${conversation && html`<${Action} icon="delete" run=${() => apply("forget", everything, { onDone: close })}>${t("Forget this conversation")}<//>`}
    <button class="plain" onClick=${close} aria-label=${t("Close")}><${Icon} name="close" /></button>
  `;
  const { messages = [], notes = [] } = data ?? {};
  return html`<${Panel} title=${t("Conversation")} kind="transcript" tools=${tools}>
    ${!data && html`<${Pending} error=${error} />`}
    ${
      facts.length > 0 &&
      html`<${Part} title=${t("Facts drawn from it")}>
        <ul class="rows lines">
          ${facts.map(
            ({ memory }) =>
              html`<li key=${memory.id}>
                <${MemoryLink} memory=${memory} /><span class="meta"><${Swatch} name=${memory.category} /></span>
              </li>`,
          )}
        </ul>
        <a class="note" href=${link({ conversation }, "memories")}>${t("Select among them in Memories")}</a>
      <//>`
    }
    <ol class="messages" ref=${list} tabindex="0" aria-label=${t("Messages")}>
      ${messages.map(
        (said) =>
          html`<li key=${said.id} data-role=${said.role} aria-current=${said.id === meant}>
            <div class="meta">
              <b>${speakerOf(said)}</b>
              ${said.broughtIn && html`<${Badge}>${t("Pasted or forwarded")}<//>`}
              ${said.outdated && html`<${Badge} tone="warn">${t("Since corrected")}<//>`}
              <${Time} at=${said.at} />
            </div>
            <a class="bubble words" dir="auto" href=${link({ id: said.id })}>${said.text}</a>
          </li>`,
      )}
    </ol>
    ${
      notes.length > 0 &&
      messages.length > 1 &&
      html`<div class="actions">
        <a class="button" href=${link({ open: messages[0].id })}>${t("Earlier")}</a>
        <a class="button" href=${link({ open: messages.at(-1)?.id })}>${t("Later")}</a>
      </div>`
    }
  <//>`;
}
