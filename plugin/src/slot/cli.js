// `openclaw memory search`, `status` and `index`, with the built-in memory's flags and JSON.
import { describe } from "../errors.js";
import { disconnect } from "../service.js";
import { citationOf } from "./lookup.js";
import { operatorsManager } from "./runtime.js";
import { coreSdk } from "./sdk.js";

/** @import { Api, Command } from "../types.js" */
/** @import { CliOptions } from "./types.js" */

export const MEMORY_COMMAND = {
  name: "memory",
  description: "Search notes and conversations in MyMem, and show the state of the notes",
  hasSubcommands: true,
};

/** @param {Api} api */
export function registerMemoryCli(api) {
  api.registerCli(
    ({ program }) => {
      const memory = program.command(MEMORY_COMMAND.name).description(MEMORY_COMMAND.description);
      /** @type {(name: string, description: string) => Command} */
      const add = (name, description) =>
        memory
          .command(name)
          .description(description)
          .option("--agent <id>", "The agent")
          .option("--json", "Print JSON")
          .option("--verbose", "Changes nothing");
      add("search", "Search notes and conversations")
        .argument("[query]")
        .option("--query <text>", "The query, in place of the argument")
        .option("--max-results <n>", "The most results")
        .option("--min-score <n>", "The lowest score, from 0 to 1")
        .action((query, options) => run(() => search(api, { query, ...options })));
      add("status", "Show which notes are mirrored")
        .option("--deep", "Also test the embedding model")
        .option("--index", "Changes nothing: the mirror is always brought up to date")
        .action((options) => run(() => status(api, options)));
      add("index", "Bring the mirror of the notes up to date")
        .option("--force", "Changes nothing: every changed file is read")
        .action((options) => run(() => status(api, options)));
    },
    { descriptors: [MEMORY_COMMAND] },
  );
}

/** @param {() => Promise<string>} command */
async function run(command) {
  try {
    process.stdout.write(`${await command()}\n`);
  } catch (error) {
    console.error(`mymem: ${describe(error)}`);
    process.exitCode = 1;
  }
  await disconnect();
}

/**
 * @param {Api} api
 * @param {CliOptions} options
 */
async function search(api, { agent, query, maxResults, minScore, json }) {
  if (!query?.trim()) throw new Error("give a query: openclaw memory search WORDS");
  const limits = { maxResults: numberOf("--max-results", maxResults), minScore: numberOf("--min-score", minScore) };
  const [first] = await agentsOf(api, agent);
  const results = await (await operatorsManager(api, first)).search(query, limits);
  if (json) return JSON.stringify({ results }, null, 2);
  return (
    results.map((hit) => `${hit.score.toFixed(3)} ${citationOf(hit)}\n${hit.snippet}`).join("\n\n") || "No matches."
  );
}

/**
 * @param {Api} api
 * @param {CliOptions} options
 */
async function status(api, { agent, deep, json }) {
  const reports = [];
  for (const agentId of await agentsOf(api, agent)) {
    const manager = await operatorsManager(api, agentId);
    const embeddingProbe = deep ? await manager.probeEmbeddingAvailability() : undefined;
    reports.push({ agentId, status: manager.status(), embeddingProbe });
  }
  if (json) return JSON.stringify(reports, null, 2);
  const paragraphs = reports.map(({ agentId, status, embeddingProbe }) => [
    `Memory of ${agentId}: MyMem`,
    `Workspace: ${status.workspaceDir ?? "none is mirrored"}`,
    ...status.extraPaths.map((folder) => `Also: ${folder}`),
    `Notes: ${status.chunks}, from ${status.files} files`,
    `Embeddings: ${embeddingProbe ? (embeddingProbe.error ?? status.model) : "not tested; add --deep"}`,
    ...status.custom.problems.map((problem) => `Problem: ${problem}`),
  ]);
  return paragraphs.map((lines) => lines.join("\n")).join("\n\n");
}

/**
 * The agent that was named, or else all of them with the default one first.
 * @param {Api} api
 * @param {string | undefined} named
 */
async function agentsOf({ config }, named) {
  const { listAgentIds } = await coreSdk();
  const known = listAgentIds(config);
  if (named === undefined) {
    const entries = Object.entries(config.agents?.entries ?? {}).map(([id, agent]) => ({ ...agent, id }));
    const marked = [...entries, ...(config.agents?.list ?? [])].find((agent) => agent.default)?.id;
    return known.toSorted((a, b) => Number(b === marked) - Number(a === marked));
  }
  const id = named.trim().toLowerCase();
  if (!known.includes(id)) throw new Error(`there is no agent "${named}"; there are: ${known.join(", ")}`);
  return [id];
}

/**
 * @param {string} flag
 * @param {string | undefined} text
 */
function numberOf(flag, text) {
  if (text === undefined) return undefined;
  if (!text.trim() || !Number.isFinite(Number(text))) throw new Error(`${flag} must be a number, not "${text}"`);
  return Number(text);
}
