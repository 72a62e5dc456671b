// Calls to the server, and keeping their results fresh.
import { useEffect, useState } from "preact/hooks";
import { refresh, state, update, viewpoint } from "./state.js";
import { learnCodes, remark, t } from "./text/index.js";

/** @import { Notice, Results } from "./types.js" */

const POLL_MS = 10_000;
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

/**
 * @template {keyof Results} Method
 * @param {Method} method
 * @param {object} args
 * @returns {Promise<Results[Method]>}
 */
export async function call(method, args = {}) {
  const { agent, audience } = viewpoint();
  const zone = timeZone === "Etc/Unknown" ? undefined : timeZone;
  const body = JSON.stringify({ agent, audience, zone, args });
  const response = await send(`/api/${method}`, { method: "POST", body });
  if (response.status === 401) update({ access: "locked" });
  const { codedMessages = [], ...result } = await response.json();
  learnCodes(codedMessages);
  if (!response.ok) throw new Error(remark(result.error));
  return result;
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function send(path, options) {
  try {
    return await fetch(path, options);
  } catch {
    throw new Error(t("MyMem does not answer. Is it still running?"));
  }
}

/**
 * A call's result, asked for again after each change. The last one stays until the next has come.
 * @template {keyof Results} Method
 * @param {Method} method
 * @param {object | undefined} args None makes no call.
 * @param {{ poll?: boolean, revision?: unknown }} options `revision` takes the place of the page's own.
 */
export function useCall(method, args, { poll = false, revision = state.revision } = {}) {
  const key = JSON.stringify(args);
  const [last, setLast] = useState(/** @type {{ key?: string, data?: Results[Method], error?: string }} */ ({}));
  useEffect(() => {
    if (!args) return setLast({});
    let isWanted = true;
    const ask = () =>
      call(method, args).then(
        (data) => isWanted && setLast({ key, data }),
        (error) => isWanted && setLast({ key, error: describe(error) }),
      );
    void ask();
    const timer = poll ? setInterval(() => document.hidden || ask(), POLL_MS) : undefined;
    return () => {
      isWanted = false;
      clearInterval(timer);
    };
  }, [key, revision]);
  return { data: last.data, error: last.error, isStale: last.key !== key };
}

let isActing = false;

/**
 * Makes a change and says how it went. A second click while it is under way does nothing.
 * @param {() => Promise<Notice | void>} change
 */
export async function act(change) {
  if (isActing) return;
  isActing = true;
  try {
    update({ notice: (await change()) ?? undefined });
  } catch (error) {
    update({ notice: { text: describe(error), isError: true } });
  }
  isActing = false;
  refresh();
}

/** @param {unknown} error */
export function describe(error) {
  return error instanceof Error ? error.message : String(error);
}
