// What the assistant is told without asking: the profile, the standing instructions, the agenda and the reminders.
import { act, call, useCall } from "../api.js";
import { html } from "../html.js";
import { Action, Badge, Empty, MemoryLink, Panel, Pending } from "../parts/basics.js";
import { link, viewpoint } from "../state.js";
import { day, t, term } from "../text/index.js";
import { apply } from "./changes.js";

/** @import { AgendaItem, ProfileLine } from "../types.js" */

const AGENDA_DAYS = 30;

export function About() {
  return html`<div class="about">
    <${Profile} />
    <div><${Instructions} /><${Agenda} />${viewpoint().audience === "owner" && html`<${Reminders} />`}</div>
  </div>`;
}

/** @param {{ id: string }} props */
const EditLink = ({ id }) => html`<a class="button small" href=${link({ id, edit: "1" })}>${t("Edit")}</a>`;

function Profile() {
  const { data, error } = useCall("profile", {}, { poll: true });
  return html`<${Panel} title=${t("Profile")} note=${t("It goes with every prompt. Pin any memory to add it.")}>
    ${!data && html`<${Pending} error=${error} />`}
    ${
      data?.lines.length === 0 &&
      html`<${Empty}
        icon="about"
        title=${t("The profile is empty")}
        text=${t("Tell your assistant your name, where you live or what you cannot eat, and it appears here.")}
      />`
    }
    <ul class="rows lines">
      ${data?.lines.map(Line)}
    </ul>
    ${
      data &&
      data.leftOut.length > 0 &&
      html`<h3>${t("No room for these")}</h3>
        <ul class="rows lines">
          ${data.leftOut.map(Line)}
        </ul>`
    }
    ${
      data?.context &&
      html`<details>
        <summary>${t("As the assistant gets it")}</summary>
        <pre>${data.context}</pre>
      </details>`
    }
  <//>`;
}

/** @param {ProfileLine} line One that the chat model has condensed stands for several memories. */
function Line({ facet, text, pinned, ids }) {
  return html`<li key=${ids[0]}>
    <${Badge} tone=${pinned ? "core" : undefined}>${term(facet)}<//>
    <${MemoryLink} memory=${{ id: ids[0], summary: text }} />
    <div class="actions">
      ${ids.map((id) => html`<${EditLink} id=${id} />`)}
      <${Action} kind="small" run=${() => apply(pinned ? "unpin" : "pin", ids)}>${pinned ? t("Unpin") : t("Pin")}<//>
    </div>
  </li>`;
}

function Instructions() {
  const { data, error } = useCall("find", { standing: true }, { poll: true });
  const note = data?.total === 0 ? t("None yet. Begin one in a chat with “from now on”.") : undefined;
  return html`<${Panel} title=${t("Standing instructions")} note=${note}>
    ${!data && html`<${Pending} error=${error} />`}
    <ul class="rows lines">
      ${data?.memories.map(
        ({ memory }) =>
          html`<li key=${memory.id}>
            <${MemoryLink} memory=${memory} />
            <div class="actions">
              <${EditLink} id=${memory.id} />
              <${Action} kind="small" run=${() => apply("forget", [memory.id])}>${t("Delete")}<//>
            </div>
          </li>`,
      )}
    </ul>
  <//>`;
}

function Agenda() {
  const { data, error } = useCall("agenda", { days: AGENDA_DAYS }, { poll: true });
  const row = (/** @type {AgendaItem} */ item) =>
    html`<li key=${item.id + item.day}>
      <b>${[day(item.day), item.lastDay && `– ${day(item.lastDay)}`, item.time].filter(Boolean).join(" ")}</b>
      <${MemoryLink} memory=${item} />
      ${item.repeats && html`<${Badge}>${term(item.repeats)}<//>`}
      ${item.later && html`<blockquote class="words" dir="auto">${t("Later: {words}", { words: item.later })}</blockquote>`}
    </li>`;
  const note =
    data?.total === 0 ? t("Nothing is coming up in the next {count} days.", { count: AGENDA_DAYS }) : undefined;
  return html`<${Panel} title=${t("Agenda")} note=${note}>
    ${!data && html`<${Pending} error=${error} />`}
    <ul class="rows lines">
      ${data?.items.map(row)}
    </ul>
  <//>`;
}

function Reminders() {
  const { data } = useCall("intent", { action: "list" }, { poll: true });
  const active = data?.intents.filter(({ status }) => status === "armed" || status === "fired") ?? [];
  const cancel = (/** @type {string} */ id) => act(async () => void (await call("intent", { action: "cancel", id })));
  return (
    active.length > 0 &&
    html`<${Panel} title=${t("Reminders")} note=${t("Each goes with a prompt when its subject comes up.")}>
      <ul class="rows lines">
        ${active.map(
          ({ id, description, triggerKeywords }) =>
            html`<li key=${id}>
              <${Badge}>${triggerKeywords.join(", ")}<//><span class="words" dir="auto">${description}</span>
              <${Action} kind="small" run=${() => cancel(id)}>${t("Cancel")}<//>
            </li>`,
        )}
      </ul>
    <//>`
  );
}
