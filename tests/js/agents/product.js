// The built binary in a scratch home, and the official MCP client.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "../support/openclaw.js";

export const BINARY = join(ROOT, "plugin/bin/mymem");
/** Only a hang takes this long. */
const PATIENCE = { timeout: 180_000 };

export class Home {
  path = mkdtempSync(join(tmpdir(), "mymem-agents-"));
  env = {
    HOME: this.path,
    MYMEM_HOME: this.path,
    TZ: "UTC",
    XDG_CACHE_HOME: join(ROOT, "tests/js/node_modules/.cache"),
  };

  /** `context` is a test's, and removes the home after it. */
  constructor(context, config) {
    if (config) writeFileSync(join(this.path, "config.json"), JSON.stringify(config));
    context.after(() => rmSync(this.path, { recursive: true, force: true, maxRetries: 5 }));
  }

  json(...args) {
    return JSON.parse(execFileSync(BINARY, [...args, "--json"], { env: this.env }));
  }

  /** Starts `mymem serve` for the length of a test, and resolves with its URL. */
  async serve(context) {
    const server = spawn(BINARY, ["serve", "--port", "0", "--json"], {
      env: this.env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    context.after(() => server.kill());
    const [line] = await Promise.race([once(createInterface(server.stdout), "line"), once(server, "exit")]);
    return new URL(JSON.parse(line).url);
  }
}

export const overStdio = (env) => new StdioClientTransport({ command: BINARY, args: ["mcp"], env });

export const overHttp = (url, token) =>
  new StreamableHTTPClientTransport(url, { requestInit: { headers: { authorization: `Bearer ${token}` } } });

/** `mode` is "legacy" for the revisions that begin with `initialize`, or pins a later one. */
export async function connect(context, transport, mode = "legacy") {
  const client = new Client({ name: "tests", version: "0" }, { versionNegotiation: { mode } });
  await client.connect(transport, PATIENCE);
  context.after(() => client.close());
  const attempt = (name, args) => client.callTool({ name, arguments: args }, PATIENCE);
  return {
    client,
    attempt,
    /** The structured result of a call that must succeed. */
    async call(name, args) {
      const result = await attempt(name, args);
      assert.ok(!result.isError, JSON.stringify(result));
      return result.structuredContent;
    },
    /** The text of a call that must fail. */
    async refusal(name, args) {
      const result = await attempt(name, args);
      assert.ok(result.isError, JSON.stringify(result));
      return result.content[0].text;
    },
    async recall(query) {
      return (await this.call("mymem_recall", { query })).memories.map(({ summary }) => summary);
    },
  };
}
