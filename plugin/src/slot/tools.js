// `memory_search` and `memory_get`, with OpenClaw's own arguments and results.
import { describe } from "../errors.js";
import { currentConfig } from "../settings.js";
import { PROVIDER, citationOf, interleave, read, search } from "./lookup.js";
import { coreSdk } from "./sdk.js";

/** @import { Api, Caller, ToolContext } from "../types.js" */
/** @import { ReadRequest, SearchHit, SearchRequest, Source } from "./types.js" */

const POSITIVE = { type: "integer", minimum: 1 };

/** @param {unknown} details */
export const jsonResult = (details) => ({
  content: [{ type: "text", text: JSON.stringify(details, null, 2) }],
  details,
});

/**
 * @param {Api} api
 * @param {ToolContext} context
 * @param {() => Caller} whoAsks
 */
export function searchTool(api, context, whoAsks) {
  if (isSwitchedOff(api, context)) return null;
  return {
    name: "memory_search",
    label: "Memory Search",
    description:
      "Search notes (MEMORY.md, USER.md, memory/) and earlier conversations. A note comes with its file and lines. corpus=memory searches only notes, sessions only conversations, wiki only a registered wiki, and all every one of them.",
    parameters: {
      type: "object",
      required: ["query"],
      additionalProperties: false,
      properties: {
        query: { type: "string" },
        maxResults: POSITIVE,
        minScore: { type: "number" },
        corpus: { type: "string", enum: ["memory", "wiki", "all", "sessions"] },
      },
    },
    async execute(/** @type {string} */ _callId, /** @type {SearchRequest & { corpus?: string }} */ args) {
      // "Remember across conversations" may look through conversations alone.
      const corpus = context.conversationRecall?.corpus === "sessions" ? "sessions" : args.corpus;
      return jsonResult(await find(api, context, whoAsks(), args, corpus).catch(unavailable));
    },
  };
}

/**
 * @param {Api} api
 * @param {ToolContext} context
 * @param {() => Caller} whoAsks
 */
export function getTool(api, context, whoAsks) {
  if (isSwitchedOff(api, context)) return null;
  return {
    name: "memory_get",
    label: "Memory Get",
    description: "Read lines of a note file, or of any other path that memory_search gave.",
    parameters: {
      type: "object",
      required: ["path"],
      additionalProperties: false,
      properties: {
        path: { type: "string" },
        from: POSITIVE,
        lines: POSITIVE,
        corpus: { type: "string", enum: ["memory", "wiki", "all"] },
      },
    },
    async execute(/** @type {string} */ _callId, /** @type {ReadRequest & { corpus?: string }} */ args) {
      const failed = (/** @type {unknown} */ error) => ({
        status: "error",
        text: "",
        path: args.path,
        error: describe(error),
      });
      return jsonResult(await open(api, context, whoAsks(), args).catch(failed));
    },
  };
}

/**
 * @param {Api} api
 * @param {ToolContext} context
 */
function isSwitchedOff(api, { agentId = "main" }) {
  const { agents, memory } = currentConfig(api);
  const agent = agents?.entries?.[agentId] ?? agents?.list?.find(({ id }) => id === agentId);
  return (agent?.memory?.search?.enabled ?? memory?.search?.enabled) === false;
}

/**
 * @param {Api} api
 * @param {ToolContext} context
 * @param {Caller} caller
 * @param {SearchRequest} request
 * @param {string | undefined} corpus
 */
async function find(api, context, caller, request, corpus) {
  const sources = corpus === "memory" || corpus === "sessions" ? [/** @type {Source} */ (corpus)] : undefined;
  const own = corpus === "wiki" ? undefined : await search(api, caller, { ...request, sources });
  const { query, maxResults } = request;
  const wikis = await wikisOf(corpus);
  const pages = await Promise.all(wikis.map((wiki) => wiki.search({ query, maxResults, ...wikiAsker(context) })));
  const citations = currentConfig(api).memory?.citations ?? "auto";
  const isCited = citations === "on" || (citations === "auto" && caller.chat === "direct");
  const hits = (own?.hits ?? []).map((hit) => ({ ...(isCited ? cited(hit) : hit), corpus: hit.source }));
  return {
    // The scores of different corpora do not compare.
    results: interleave([hits, ...pages]).slice(0, maxResults),
    provider: PROVIDER,
    model: own?.model,
    citations,
    warning: own?.warnings.join(" ") || undefined,
  };
}

/**
 * @param {Api} api
 * @param {ToolContext} context
 * @param {Caller} caller
 * @param {ReadRequest & { corpus?: string }} request
 */
async function open(api, context, caller, request) {
  const { path, from, lines, corpus } = request;
  const own = corpus === "wiki" ? { status: "not_found", text: "", path } : await read(api, caller, request);
  if (own.status === "ok") return own;
  for (const wiki of await wikisOf(corpus)) {
    const page = await wiki.get({ lookup: path, fromLine: from, lineCount: lines, ...wikiAsker(context) });
    if (page) return { ...page, status: "ok", text: page.content, content: undefined };
  }
  return own;
}

/**
 * The corpora that other plugins have registered. Each decides for itself who may read it.
 * @param {string | undefined} corpus
 */
async function wikisOf(corpus) {
  if (corpus !== "wiki" && corpus !== "all") return [];
  return (await coreSdk()).listMemoryCorpusSupplements().map(({ supplement }) => supplement);
}

/** @param {ToolContext} context */
const wikiAsker = ({ agentId, sessionKey, sandboxed }) => ({ agentId, agentSessionKey: sessionKey, sandboxed });

/** @param {SearchHit} hit */
function cited(hit) {
  const citation = citationOf(hit);
  return { ...hit, citation, snippet: `${hit.snippet}\n\nSource: ${citation}` };
}

/**
 * Active Memory and skills tell a failed search from an empty one by these fields.
 * @param {unknown} error
 */
const unavailable = (error) => ({
  results: [],
  disabled: true,
  unavailable: true,
  error: describe(error),
  warning: "Memory could not be searched.",
  action: "If this happens again, run `openclaw mymem doctor`.",
});
