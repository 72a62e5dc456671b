// Each change that the reader can make, with what it says afterwards. Every Undo names the change that it is for.
import { act, call } from "../api.js";
import { link, route, shift, state, viewpoint } from "../state.js";
import { memories, placeName, remark, t, term } from "../text/index.js";

/** @import { Changed, Detail, Draft, Notice } from "../types.js" */

/**
 * @param {string} text
 * @param {Partial<Changed>} result Its notices say such things as that a secret was redacted.
 * @returns {Notice}
 */
function outcome(text, { change, notices = [], unreached = [] }) {
  const left = unreached.slice(0, 2).map((place) => t("Not reached: {place}.", { place: remark(place) }));
  const { agent, audience } = viewpoint();
  // The offer may outlast a change of agent or audience.
  const run = () => {
    const now = viewpoint();
    if (now.agent !== agent || now.audience !== audience) shift(link({ agent, audience, scope: "" }, "memories"));
    return undo(String(change));
  };
  const said = [text, ...notices.slice(0, 2).map((notice) => remark(notice)), ...left].join(" ");
  return { text: said, action: change ? { name: t("Undo"), run } : undefined };
}

/**
 * For a call whose result does not name its change.
 * @param {string} memoryId
 */
const latestChange = async (memoryId) => (await call("changes", { memoryId, limit: 1 })).changes[0]?.change;

/** @param {string} id Of a change, or of a memory whose latest change is meant. */
export function undo(id) {
  return act(async () => {
    const { notices = [t("Restored.")] } = await call("undo", { memoryId: id });
    await showLatestVersion().catch(() => shift(link({ id: null })));
    return { text: notices.map((notice) => remark(notice)).join(". ") };
  });
}

async function showLatestVersion() {
  const { id } = route().params;
  if (!id) return;
  const { memory, history } = await call("show", { memoryId: id });
  shift(link({ id: [memory, ...history].find((version) => !version.supersededBy)?.id }));
}

/** @param {string} typed */
const listOf = (typed) =>
  typed
    .split(/[,，、]/)
    .map((name) => name.trim())
    .filter(Boolean);

/** @param {Draft} draft */
export function add(draft) {
  return act(async () => {
    const request = { ...draft, tags: listOf(draft.tags), entities: listOf(draft.entities), scope: viewpoint().scope };
    const { id, action, notices } = await call("mymem_store", request);
    state.drafts.delete("");
    shift(link({ add: null, id }));
    if (action === "skipped" || action === "supported") return outcome(t("That was already known."), { notices });
    const { memory, history } = await call("show", { memoryId: id });
    const old = history.find((version) => version.id === memory.supersedes);
    const text = old
      ? t("“{new}” replaces “{old}”.", { new: memory.summary, old: old.summary })
      : action === "conflict"
        ? t("Remembered, but another memory disagrees.")
        : t("Remembered.");
    return outcome(text, { notices, change: await latestChange(id) });
  });
}

/**
 * @param {Detail} memory
 * @param {Draft} draft
 */
export function edit(memory, draft) {
  // Names that are left alone follow the words, so one that the text no longer has goes.
  const labels = (/** @type {"tags" | "entities"} */ name) =>
    draft[name] === memory[name].join(", ") ? undefined : listOf(draft[name]);
  return act(async () => {
    const result = await call("revise", {
      ...draft,
      memoryId: memory.id,
      tags: labels("tags"),
      entities: labels("entities"),
    });
    const [id = memory.id] = result.memories;
    state.drafts.delete(memory.id);
    shift(link({ id, edit: null }));
    return result.change ? outcome(id === memory.id ? t("Saved.") : t("Saved as a new version."), result) : undefined;
  });
}

/** @param {string} memoryId An old version. */
export function revive(memoryId) {
  return act(async () => {
    const result = await call("revive", { memoryId });
    await showLatestVersion();
    return outcome(t("That version is the current one again."), result);
  });
}

/** @typedef {"forget" | "restore" | "archive" | "pin" | "unpin" | "recategorise" | "move"} BulkAction */

/**
 * Does the same to one memory or to many.
 * @param {BulkAction} action
 * @param {string[] | (() => Promise<string[]>)} ids
 * @param {{ category?: string, to?: string, onDone?: () => void }} options
 */
export function apply(action, ids, { onDone, ...target } = {}) {
  return act(async () => {
    const result = await call("bulk", { action, memoryIds: Array.isArray(ids) ? ids : await ids(), ...target });
    onDone?.();
    if (!result.change) return { text: t("Nothing had to change.") };
    const said = {
      forget: t("Deleted."),
      restore: t("Restored."),
      archive: t("Archived, and no longer recalled."),
      pin: t("Pinned. It goes with every prompt."),
      unpin: t("Unpinned."),
      recategorise: t("Moved to {place}.", { place: term(target.category ?? "") }),
      move: t("Moved to {place}.", { place: placeName(target.to ?? "") }),
    }[action];
    const count = result.memories.length;
    return outcome(count > 1 ? t("{memories}: {outcome}", { memories: memories(count), outcome: said }) : said, result);
  });
}

export const leaveMemory = () => shift(link({ id: null, memory: null, target: null }));

/** @param {string} memoryId */
export function erase(memoryId) {
  return act(async () => {
    const { unreached } = await call("mymem_forget", { memoryId, hard: true });
    leaveMemory();
    const text = t("Erased for good. Not reached: {places}", { places: unreached.map(remark).join("; ") });
    // The user's own copies are always listed.
    return { text, isError: unreached.length > 1 };
  });
}

/**
 * @param {string} memoryId The one that holds.
 * @param {string} otherId
 * @param {boolean} bothHold
 */
export function resolve(memoryId, otherId, bothHold) {
  return act(async () => {
    await call("resolve", { memoryId, otherId, bothHold });
    shift(link({ id: memoryId }));
    const change = await latestChange(bothHold ? memoryId : otherId);
    return outcome(bothHold ? t("Both are kept.") : t("Settled. The other one is archived."), { change });
  });
}

/**
 * @param {string[]} memoryIds
 * @param {"keep" | "reject" | "both"} verdict
 * @param {string} text What that means for them.
 */
export function settle(memoryIds, verdict, text) {
  return act(async () => outcome(text, await call("settle", { memoryIds, verdict })));
}
