// Each change that the reader can make to a memory, with what it says afterwards.
import { act, call } from "../api.js";
import { link, route, shift, viewpoint } from "../state.js";
import { remark, t, term } from "../text/index.js";

/** @import { Detail } from "../types.js" */
/** @typedef {{ text: string, category: string, importance: number }} Draft */

/**
 * @param {string} text
 * @param {string} id
 */
function undoable(text, id) {
  const { agent, audience } = viewpoint();
  // The offer may outlast a change of agent or audience.
  const back = () => {
    const now = viewpoint();
    if (now.agent !== agent || now.audience !== audience) shift(link({ agent, audience, scope: "" }, "memories"));
    return undo(id);
  };
  return { text, undo: back };
}

/**
 * @param {string} text
 * @param {string[]} [notices] Such as that a secret was redacted.
 */
function withNotices(text, notices = []) {
  return [text, ...notices.map((notice) => remark(notice))].join(" ");
}

/** @param {string} memoryId */
export function undo(memoryId) {
  return act(async () => {
    const { id, action } = await call("undo", { memoryId });
    if (route().params.id) shift(link({ id }));
    return { text: action === "restored" ? t("Restored.") : t("Undone.") };
  });
}

/** @param {Draft} draft */
export function add(draft) {
  return act(async () => {
    const { id, action, notices } = await call("mymem_store", { ...draft, scope: viewpoint().scope });
    shift(link({ add: null, id }));
    const outcome =
      action === "created" ? t("Remembered.") : t("Compared with what was known: {action}.", { action: term(action) });
    return { text: withNotices(outcome, notices) };
  });
}

/**
 * @param {Detail} memory
 * @param {Draft} draft
 * @param {() => void} onSaved
 */
export function edit(memory, draft, onSaved) {
  const isSame =
    draft.text.trim() === memory.content &&
    draft.category === memory.category &&
    draft.importance === memory.importance;
  // An Undo would then take back some earlier change.
  if (isSame) return onSaved();
  return act(async () => {
    const { id, supersedes, notices } = await call("mymem_update", { memoryId: memory.id, ...draft });
    shift(link({ id }));
    onSaved();
    return undoable(withNotices(supersedes ? t("Saved as a new version.") : t("Saved."), notices), id);
  });
}

/**
 * @param {string} memoryId
 * @param {boolean} hard
 */
export function forget(memoryId, hard) {
  return act(async () => {
    const { unreached } = await call("mymem_forget", { memoryId, hard });
    shift(link({ id: null, memory: null, target: null }));
    if (!hard) return undoable(t("Deleted."), memoryId);
    const text = t("Erased for good. Not reached: {places}", { places: unreached.map(remark).join("; ") });
    // The user's own copies are always listed.
    return { text, isError: unreached.length > 1 };
  });
}

/** @param {string} memoryId */
export function promote(memoryId) {
  return act(async () => undoable(t("Pinned to the core tier."), (await call("mymem_promote", { memoryId })).id));
}

/** @param {string} memoryId */
export function archive(memoryId) {
  return act(async () =>
    undoable(t("Archived. It is no longer recalled."), (await call("mymem_archive", { memoryId })).id),
  );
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
    return bothHold
      ? undoable(t("Both are kept."), memoryId)
      : undoable(t("Settled. The other one is archived."), otherId);
  });
}
