// Derives the plugin's generated files from plugin-manifest.json, since OpenClaw copies only plugin/.
// `node generate-plugin.js` writes them; with `--check` it only names those that are out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const fromRoot = (path) => new URL(`../../${path}`, import.meta.url);
const { id, tools } = JSON.parse(readFileSync(fromRoot("plugin-manifest.json"), "utf8"));
const SECRETS = ["embedding.apiKey", "llm.apiKey", "retrieval.rerankApiKey", "storage.url"];

const files = {
  "plugin/tools.json": tools.map(({ name, label, description, management, inputSchema }) => ({
    name,
    label,
    description,
    management,
    inputSchema,
  })),
  "plugin/openclaw.plugin.json": {
    id,
    name: "MyMem",
    description: "Long-term memory: captures what matters and recalls it when it is relevant",
    kind: "memory",
    activation: { onStartup: true },
    contracts: { tools: tools.map(({ name }) => name) },
    toolMetadata: Object.fromEntries(tools.map(({ name }) => [name, { profiles: ["coding", "messaging"] }])),
    cliCommands: [{ name: id, description: "Search, edit and check MyMem's long-term memory", hasSubcommands: true }],
    configContracts: {
      secretInputs: {
        paths: SECRETS.flatMap((path) => [path, `${path}.*`]).map((path) => ({ path, expected: "string" })),
      },
    },
    uiHints: Object.fromEntries(SECRETS.map((path) => [path, { sensitive: true }])),
    // A config that fails this schema would stop the whole gateway, so the binary does the checking.
    configSchema: { type: "object", additionalProperties: true },
  },
};

for (const [path, content] of Object.entries(files)) {
  const text = `${JSON.stringify(content, null, 2)}\n`;
  if (!process.argv.includes("--check")) {
    writeFileSync(fromRoot(path), text);
  } else if (!existsSync(fromRoot(path)) || readFileSync(fromRoot(path), "utf8").replaceAll("\r\n", "\n") !== text) {
    console.error(`${path} is out of date; run \`npm run generate\` in tests/js`);
    process.exitCode = 1;
  }
}
