// The slot's `runtime`, through which the Control UI, `openclaw status` and other plugins reach memory.
import { describe } from "../errors.js";
import { PROVIDER, notesStatus, read, search } from "./lookup.js";
import { classifyWorkspaceMemoryPaths } from "./trust.js";

/** @import { Identity } from "../identity.js" */
/** @import { Api, OpenClawConfig } from "../types.js" */
/** @import { ManagerRequest, NotesStatus, SearchHit, SearchRequest } from "./types.js" */

const OPERATOR_PURPOSES = ["cli", "status"];
const NO_EMBEDDINGS = "MyMem has no working embedding model, and searches by words. `openclaw mymem doctor` says why.";

/**
 * @param {Api} api
 * @param {Identity} identity
 */
export const memoryRuntime = (api, identity) => ({
  async getMemorySearchManager(/** @type {ManagerRequest} */ { agentId, purpose = "" }) {
    if (!OPERATOR_PURPOSES.includes(purpose)) return { manager: pluginsManager(api, identity, agentId) };
    return operatorsManager(api, agentId).then(
      (manager) => ({ manager }),
      (error) => ({ manager: null, error: describe(error) }),
    );
  },
  // A search gives only what its caller may read.
  authorizeSearchHits: async (/** @type {{ hits: SearchHit[] }} */ { hits }) => hits,
  supportsWorkspaceMemoryReadSources: true,
  classifyWorkspaceMemoryPaths,
  resolveMemoryBackendConfig: (/** @type {{ cfg: OpenClawConfig }} */ { cfg }) => ({
    backend: "builtin",
    citations: cfg.memory?.citations ?? "auto",
  }),
});

/**
 * An operator reads as the agent's owner.
 * @param {Api} api
 * @param {string} agent
 */
export async function operatorsManager(api, agent) {
  const notes = await notesStatus(api, agent);
  /** @type {string | undefined} Known after the first search. */
  let model;
  const find = async (/** @type {string} */ query, /** @type {Omit<SearchRequest, "query">} */ options = {}) => {
    const found = await search(api, { agent }, { ...options, query });
    model = found.model;
    return found.hits;
  };
  const canEmbed = () => find("memory", { maxResults: 1 }).then(() => model !== undefined);
  return {
    search: find,
    readFile: (/** @type {{ relPath: string }} */ { relPath, ...page }) =>
      read(api, { agent }, { ...page, path: relPath }),
    status: () => statusOf(notes, model),
    probeVectorAvailability: canEmbed,
    probeEmbeddingAvailability: async () => ((await canEmbed()) ? { ok: true } : { ok: false, error: NO_EMBEDDINGS }),
  };
}

/**
 * Another plugin reads as whoever speaks in the session that it names. With no session, it could show the text to anyone.
 * @param {Api} api
 * @param {Identity} identity
 * @param {string} agentId
 */
const pluginsManager = (api, identity, agentId) => ({
  async search(
    /** @type {string} */ query,
    /** @type {Partial<SearchRequest> & { sessionKey?: string }} */ options = {},
  ) {
    const caller = identity.ofRunning(options.sessionKey);
    return caller?.agent === agentId ? (await search(api, caller, { ...options, query })).hits : [];
  },
  readFile: async (/** @type {{ relPath: string }} */ { relPath }) => ({
    status: "not_found",
    text: "",
    path: relPath,
  }),
  status: () => ({ backend: "builtin", provider: PROVIDER }),
  probeVectorAvailability: async () => false,
  probeEmbeddingAvailability: async () => ({ ok: false, checked: false }),
});

/**
 * @param {NotesStatus} notes
 * @param {string | undefined} model
 */
const statusOf = ({ folders, files, notes, problems }, model) => ({
  // The only value that OpenClaw's type allows.
  backend: "builtin",
  provider: PROVIDER,
  model,
  files,
  chunks: notes,
  dirty: false,
  workspaceDir: folders[0],
  extraPaths: folders.slice(1),
  sources: ["memory", "sessions"],
  custom: { searchMode: model ? "hybrid" : "fts-only", problems },
});
