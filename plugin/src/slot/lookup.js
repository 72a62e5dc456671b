// Searches and reads memory in the form that OpenClaw expects: as lines of files.
import { connection } from "../service.js";

/** @import { Api, Caller } from "../types.js" */
/** @import { Excerpts, NotesStatus, ReadRequest, SearchHit, SearchRequest } from "./types.js" */
/** @typedef {Partial<Caller>} Asker An agent alone stands for its owner. */

export const PROVIDER = "mymem";
const CALL_MS = 120_000;
/** The defaults are OpenClaw's. */
const RESULTS = 6;
const GOOD_SCORE = 0.35;
const PAGE_LINES = 120;
const PAGE_CHARACTERS = 12_000;

const MAX_RESULTS = 50;
const OVERFETCH = 4;
/** What was said in a conversation is in no file, so it gets a path under this folder. */
const VIRTUAL_FOLDER = "mymem/";

/**
 * @param {Api} api
 * @param {string} method
 * @param {Asker} caller
 * @param {object} args
 */
export const call = (api, method, caller, args) => connection(api).sidecar.call(method, { caller, args }, CALL_MS);

/**
 * @param {Api} api
 * @param {Asker} caller
 * @param {SearchRequest} request
 */
export async function search(api, caller, { query, maxResults = RESULTS, minScore = 0, sources }) {
  const without = sources?.length === 1 ? (sources[0] === "memory" ? "conversations" : "notes") : undefined;
  const args = { query, limit: Math.min(maxResults * OVERFETCH, MAX_RESULTS), without };
  const { excerpts, model, notes = [] } = /** @type {Excerpts} */ (await call(api, "excerpts", caller, args));
  const hits = excerpts.filter(({ score }) => score >= minScore).map(hitOf);
  // Callers expect files, so talk about a subject must not crowd out the notes on it.
  const good = hits.filter(({ source, score }) => source === "memory" && score >= GOOD_SCORE);
  const others = hits.filter((hit) => !good.includes(hit));
  return { hits: interleave([good, others]).slice(0, maxResults), model, warnings: notes };
}

/**
 * Takes from each list in turn: round robin.
 * @param {SearchHit[][]} lists
 */
export function interleave(lists) {
  const ranked = lists.flatMap((list) => list.map((hit, rank) => ({ hit, rank })));
  return ranked.toSorted((a, b) => a.rank - b.rank).map(({ hit }) => hit);
}

/**
 * @param {Excerpts["excerpts"][number]} excerpt
 * @returns {SearchHit}
 */
function hitOf({ id, text, at, score, path, lines }) {
  if (path && lines)
    return { path, startLine: lines.first, endLine: lines.last, score, snippet: text, source: "memory" };
  const snippet = `[${at.slice(0, "YYYY-MM-DD".length)}] ${text}`;
  const endLine = text.split("\n").length;
  return { path: VIRTUAL_FOLDER + id, startLine: 1, endLine, score, snippet, source: "sessions" };
}

/**
 * One page of a note file, or of a memory that a search has named.
 * @param {Api} api
 * @param {Asker} caller
 * @param {ReadRequest} request
 */
export async function read(api, caller, { path, from = 1, lines = PAGE_LINES }) {
  const text = await wholeText(api, caller, path);
  if (text === undefined) return { status: "not_found", text: "", path };
  const all = text.replace(/\r?\n$/, "").split(/\r?\n/);
  let characters = 0;
  const wanted = all.slice(from - 1, from - 1 + lines);
  const fitting = wanted.filter((line) => (characters += line.length + 1) <= PAGE_CHARACTERS);
  const isLineCut = fitting.length === 0 && wanted.length > 0;
  const page = isLineCut ? [wanted[0].slice(0, PAGE_CHARACTERS).toWellFormed()] : fitting;
  const found = { status: "ok", text: page.join("\n"), path, from, lines: page.length };
  const nextFrom = from + page.length;
  if (nextFrom > all.length && !isLineCut) return found;
  const rest = isLineCut ? `Line ${from} is too long to show whole.` : "More lines follow.";
  return { ...found, text: `${found.text}\n\n[${rest} Use from=${nextFrom} to continue.]`, truncated: true, nextFrom };
}

/**
 * @param {Api} api
 * @param {Asker} caller
 * @param {string} path
 * @returns {Promise<string | undefined>}
 */
async function wholeText(api, caller, path) {
  if (!path.startsWith(VIRTUAL_FOLDER))
    return /** @type {{ text: string | null }} */ (await call(api, "notes.read", caller, { path })).text ?? undefined;
  const shown = await call(api, "show", caller, { memoryId: path.slice(VIRTUAL_FOLDER.length) });
  const { state, content } = /** @type {{ memory: Record<string, string> }} */ (shown).memory;
  return state === "forgotten" ? undefined : content;
}

/**
 * Brings the mirror of the notes up to date.
 * @param {Api} api
 * @param {string} agent
 */
export const notesStatus = async (api, agent) =>
  /** @type {NotesStatus} */ (await call(api, "notes.status", { agent }, {}));

/** @param {SearchHit} hit */
export const citationOf = ({ path, startLine, endLine }) =>
  `${path}#L${startLine}${endLine === startLine ? "" : `-L${endLine}`}`;
