// Writes what derives from plugin-manifest.json and config.schema.json. With `--check` it only names what is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { MEMORY_COMMAND } from "../../plugin/src/slot/cli.js";
import { SLOT_TOOLS } from "../../plugin/src/slot/index.js";
import { SCHEMA, keysOf } from "./support/config-schema.js";

/** @import { Schema } from "./support/config-schema.js" */

/** @param {string} path */
const fromRoot = (path) => new URL(`../../${path}`, import.meta.url);
/** @param {string} path */
const read = (path) => readFileSync(fromRoot(path), "utf8").replaceAll("\r\n", "\n");
/** @param {unknown} content */
const json = (content) => `${JSON.stringify(content, null, 2)}\n`;

/** @type {{ id: string, tools: Record<string, unknown>[] }} */
const { id, tools } = JSON.parse(read("plugin-manifest.json"));
/** @type {Record<string, string>} */
const TYPES = {
  boolean: "true, false",
  string: "text",
  array: "a list",
  object: "an object",
  integer: "a whole number",
};

const files = {
  // OpenClaw copies only plugin/, so it cannot read the manifest.
  "plugin/tools.json": json(
    tools.map(({ name, label, description, management, inputSchema }) => ({
      name,
      label,
      description,
      management,
      inputSchema,
    })),
  ),
  "plugin/openclaw.plugin.json": json(pluginManifest()),
  "docs/configuration.md": read("docs/configuration.md").replace(/(?<=-->\n).*/s, () => `\n${reference()}\n`),
};

for (const [path, text] of Object.entries(files).filter(([path, text]) => read(path) !== text)) {
  if (process.argv.includes("--check")) {
    console.error(`${path} is out of date; run \`./x generate\``);
    process.exitCode = 1;
  } else {
    writeFileSync(fromRoot(path), text);
  }
}

function pluginManifest() {
  const secrets = keysOf(SCHEMA).filter(([, { writeOnly }]) => writeOnly);
  const resolved = secrets.filter(([, { type }]) => type.includes("string")).flatMap(([key]) => [key, `${key}.*`]);
  const names = [...tools.map(({ name }) => name), ...Object.keys(SLOT_TOOLS)];
  return {
    id,
    name: "MyMem",
    description: "Long-term memory: captures what matters and recalls it when it is relevant",
    kind: "memory",
    activation: { onStartup: true },
    contracts: { tools: names },
    toolMetadata: Object.fromEntries(names.map((name) => [name, { profiles: ["coding", "messaging"] }])),
    cliCommands: [
      { name: id, description: "Search, edit and check MyMem's long-term memory", hasSubcommands: true },
      MEMORY_COMMAND,
    ],
    configContracts: { secretInputs: { paths: resolved.map((path) => ({ path, expected: "string" })) } },
    uiHints: Object.fromEntries(secrets.map(([key]) => [key, { sensitive: true }])),
    configSchema: { type: "object", additionalProperties: true, ...descriptions(SCHEMA) },
  };
}

/**
 * A config that fails its schema stops the whole gateway, so OpenClaw gets only the words, and the binary checks.
 * @param {Schema} schema
 * @returns {object}
 */
function descriptions({ description, properties }) {
  const inner = Object.entries(properties ?? {}).map(([name, schema]) => [name, descriptions(schema)]);
  return {
    description: description.replaceAll(/\[(.+?)\]\(.+?\)/g, "$1"),
    properties: properties && Object.fromEntries(inner),
  };
}

function reference() {
  const entries = Object.entries(SCHEMA.properties ?? {});
  const section = (/** @type {[string, Schema]} */ [name, schema]) =>
    [`### ${name}`, schema.description, table(keysOf(schema, `${name}.`))].join("\n\n");
  const [sections, keys] = [entries.filter(([, it]) => it.properties), entries.filter(([, it]) => !it.properties)];
  return [table(keys), ...sections.map(section)].join("\n\n");
}

/** @param {[string, Schema][]} keys */
function table(keys) {
  const rows = keys.map(([key, schema]) => {
    const fallback = schema.default === undefined ? "" : `\`${JSON.stringify(schema.default)}\``;
    return `| \`${key}\` | ${values(schema)} | ${fallback} | ${schema.description} |`;
  });
  return ["| Key | Values | Default | Meaning |", "|---|---|---|---|", ...rows].join("\n");
}

/** @param {Schema} schema */
function values({ type, enum: cases, minimum, maximum, writeOnly }) {
  if (cases) return cases.map((name) => `\`${name}\``).join(", ");
  if (minimum !== undefined) return maximum === undefined ? `${minimum} or more` : `${minimum} to ${maximum}`;
  if (writeOnly && type.includes("string")) return "a secret";
  return [type]
    .flat()
    .map((name) => TYPES[name] ?? `a ${name}`)
    .join(" or ");
}
