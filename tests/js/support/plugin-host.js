// Registers the plugin against a recording stand-in for OpenClaw's API and a scripted sidecar.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import plugin from "../../../plugin/index.js";
import { until } from "./until.js";

export function host(test, { config, pluginConfig = {}, entry = {}, complete, hasBinary = true } = {}) {
  const home = (process.env.MYMEM_HOME = mkdtempSync(join(tmpdir(), "mymem-shim-")));
  mkdirSync(join(home, "bin"));
  if (hasBinary) symlinkSync(fileURLToPath(new URL("scripted-sidecar.js", import.meta.url)), join(home, "bin/mymem"));
  for (const name of ["identity", "brought-in", "resets"]) delete globalThis[Symbol.for(`mymem.${name}`)];
  const [hooks, tools, commands, warnings] = [{}, {}, {}, []];
  let service;
  plugin.register({
    registrationMode: "full",
    rootDir: home,
    pluginConfig: { retrieval: { deadlineMs: 120_000 }, ...pluginConfig },
    config: {
      agents: { defaults: { userTimezone: "Asia/Shanghai" } },
      commands: { ownerAllowFrom: ["telegram:1001"] },
      plugins: { entries: { mymem: { hooks: { allowConversationAccess: true }, ...entry } } },
      ...config,
    },
    logger: { warn: (line) => warnings.push(line) },
    runtime: { llm: complete && { complete } },
    on: (name, handler) => (hooks[name] = handler),
    registerHook: (name, handler) => (hooks[name] = handler),
    registerTool: (factory, { name }) => (tools[name] = factory),
    registerService: (registered) => (service = registered),
    registerCommand: ({ name, handler }) => (commands[name] = handler),
    registerCli() {},
    registerMemoryCapability() {},
  });
  test.after(async () => {
    await service.stop();
    rmSync(home, { recursive: true });
  });
  const log = join(home, "calls.jsonl");
  const calls = () =>
    existsSync(log)
      ? readFileSync(log, "utf8")
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  /** The params of the calls of one method, once there are `count` of them. */
  const received = (method, count = 1) =>
    until(method, () => {
      const found = calls().filter((call) => call.method === method);
      return found.length >= count && found.map(({ params }) => params);
    });
  return { home, hooks, tools, commands, warnings, service, calls, received };
}

export const user = (text, label, extra) => ({
  role: "user",
  content: text,
  timestamp: 2000,
  idempotencyKey: `id-${text}`,
  __openclaw: label,
  ...extra,
});
export const assistant = (text, extra) => ({
  role: "assistant",
  content: [{ type: "text", text }],
  timestamp: 3000,
  ...extra,
});
export const run = (context) => ({
  runId: crypto.randomUUID(),
  agentId: "main",
  sessionKey: "agent:main:main",
  trigger: "user",
  ...context,
});
