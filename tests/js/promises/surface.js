// What the built product offers today, and what tests/promises/ says that it has promised.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { SCHEMA } from "../support/config-schema.js";
import { ofHelp, ofSchema, ofWit } from "./statements.js";

/** @import { Schema } from "./statements.js" */
/** @typedef {{ name: string, export: string, management?: boolean, inputSchema: Schema }} Method */
/** @typedef {Record<"tools" | "clientTools" | "hooks" | "commands", Method[]>} Manifest */

const ROOT = join(import.meta.dirname, "../../..");
const BINARY = join(ROOT, "plugin/bin/mymem");
const HOME = mkdtempSync(join(tmpdir(), "mymem-promises-"));
const env = { HOME, XDG_CACHE_HOME: join(ROOT, "tests/js/node_modules/.cache") };
process.on("exit", () => rmSync(HOME, { recursive: true, force: true, maxRetries: 5 }));

const read = (/** @type {string} */ path) => readFileSync(join(ROOT, path), "utf8");
const run = (/** @type {string[]} */ args, input = "") => spawnSync(BINARY, args, { env, input, encoding: "utf8" });

/** @type {Manifest} */
const MANIFEST = JSON.parse(read("plugin-manifest.json"));

/** @type {Record<string, () => string[] | Promise<string[]>>} */
export const SURFACES = {
  wit: () => ofWit(readdirSync(join(ROOT, "wit")).reduce((all, name) => all + read(`wit/${name}`), "")),
  tools: () =>
    [...MANIFEST.tools, ...MANIFEST.clientTools].flatMap(({ name, management, inputSchema }) => [
      ...ofSchema(name, inputSchema),
      ...(management ? [] : [`${name} is offered by default`]),
    ]),
  config: () => ofSchema("config", SCHEMA),
  cli: () => commands([]),
  rpc,
  routes: async () => [...(await dashboardRoutes()), ...(await mcpRoutes())],
};

export const fileOf = (/** @type {string} */ surface) => join(ROOT, "tests/promises", `${surface}.txt`);

/** @param {string} surface */
export function promised(surface) {
  return existsSync(fileOf(surface)) ? readFileSync(fileOf(surface), "utf8").split(/\r?\n/).filter(Boolean) : [];
}

/**
 * @param {string[]} words
 * @returns {string[]}
 */
function commands(words) {
  const [command, help] = [["mymem", ...words].join(" "), run([...words, "--help"]).stdout];
  const listed = /^Commands:\n((?: .*\n)*)/m.exec(help)?.[1] ?? "";
  const names = [...listed.matchAll(/^ {2}([\w-]+)|\[alias(?:es)?: ([\w-]+)\]/gm)].map(
    ([, name, alias]) => name ?? alias,
  );
  // The help leaves out the flag of an argument that may be given without one.
  const schema = MANIFEST.tools.find(({ name }) => name === `mymem_${words.join(" ")}`)?.inputSchema;
  const unlisted = Object.keys(schema?.properties ?? {})
    .map((key) => `--${key.replaceAll(/[A-Z]/g, "-$&").toLowerCase()}`)
    .filter((flag) => !help.includes(`  ${flag}`) && run([...words, flag, "x", "--help"]).status === 0);
  return [
    ...ofHelp(command, help),
    ...unlisted.map((flag) => `${command} ${flag} takes any text`),
    ...names.filter((name) => name !== "help").flatMap((name) => commands([...words, name])),
  ];
}

/** A method's arguments and result are those of its export in the WIT. */
function rpc() {
  const ask = (/** @type {string} */ method) => JSON.parse(run(["rpc"], `{"id":1,"method":"${method}"}\n`).stdout);
  const known = [...MANIFEST.tools, ...MANIFEST.hooks, ...MANIFEST.commands];
  const names = [...listedIn(ask("?").error.message), ...(ask("host.announce").result ? ["host.announce"] : [])];
  return names.map((name) => `${name} calls ${known.find((method) => method.name === name)?.export ?? "the host"}`);
}

/** @param {string} refusal */
const listedIn = (refusal) => refusal.split("there are ")[1].split(", ");

function dashboardRoutes() {
  return whileServing("dashboard", async (url) => {
    const token = readFileSync(join(HOME, ".mymem/.dashboard-token"), "utf8").trim();
    const refusal = await fetch(new URL("/api/none", url), withToken("POST", token));
    const methods = listedIn(/** @type {{ error: string }} */ (await refusal.json()).error);
    const pages = await answered(url, token, "dashboard/mod.rs");
    return [...pages, ...methods.map((name) => `POST /api/${name}`)];
  });
}

function mcpRoutes() {
  const token = run(["token", "add", "main"]).stdout.trim();
  return whileServing("serve", (url) => answered(url, token, "mcp/serve.rs"));
}

/** @type {(method: string, token: string) => RequestInit} */
const withToken = (method, token) => ({ method, headers: { authorization: `Bearer ${token}` }, redirect: "manual" });

/**
 * A router cannot list its routes, so the server is asked for each path that its source names.
 * @param {string} url
 * @param {string} token
 * @param {string} source
 */
async function answered(url, token, source) {
  const routes = [];
  for (const [, path] of read(`cli/src/frontends/${source}`).matchAll(/\.route(?:_service)?\("([^"{]+)"/g)) {
    for (const method of ["GET", "POST", "DELETE"]) {
      const { status } = await fetch(new URL(path, url), withToken(method, token));
      if (status !== 404 && status !== 405) routes.push(`${method} ${path}`);
    }
  }
  return routes;
}

/**
 * @param {string} command
 * @param {(url: string) => Promise<string[]>} routes
 */
async function whileServing(command, routes) {
  const server = spawn(BINARY, [command, "--port", "0", "--json"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  try {
    const [line] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
    return (await routes(JSON.parse(line).url)).map((route) => `${command} ${route}`);
  } finally {
    server.kill();
    await ended;
  }
}
