// A real OpenClaw in a scratch home, talking only to the scripted services.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { connect } from "./client.js";
import { freshText, textOf } from "./services.js";
import { until } from "./until.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const ROOT = here("../../..");
const BINARY = join(ROOT, "plugin/bin/mymem");
const OPENCLAW = here("../node_modules/openclaw/openclaw.mjs");
const TOKEN = "test-token";

export class OpenClaw {
  log = "";
  binary = BINARY;
  #gateway;

  static async create(services, variables = {}) {
    assert.ok(existsSync(BINARY), "run `./x build` first");
    const openclaw = new OpenClaw();
    const home = mkdtempSync(join(tmpdir(), "mymem-e2e-"));
    const port = await freePort();
    for (const folder of [".openclaw", "tmp"]) mkdirSync(join(home, folder));
    const env = {
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: home,
      TMPDIR: join(home, "tmp"),
      NO_COLOR: "1",
      DO_NOT_TRACK: "1",
      OPENCLAW_OFFLINE: "1",
      OPENCLAW_NO_AUTO_UPDATE: "1",
      OPENCLAW_DISABLE_BONJOUR: "1",
      OPENCLAW_NO_RESPAWN: "1",
      OPENCLAW_EXEC_SHELL_SNAPSHOT: "0",
      OPENCLAW_SKIP_CANVAS_HOST: "1",
      NODE_COMPILE_CACHE: here("../node_modules/.cache/compile"),
      XDG_CACHE_HOME: here("../node_modules/.cache"),
      NODE_OPTIONS: `--require "${here("loopback-only.cjs")}"`,
      TEST_PORTS: `${port},${services.port}`,
      ...variables,
    };
    Object.assign(openclaw, { services, home, port, env, configPath: join(home, ".openclaw/openclaw.json") });
    // The gateway's dashboard must not take the port of a real one.
    openclaw.dashboardPort = await freePort();
    mkdirSync(join(home, ".mymem"), { mode: 0o700 });
    writeFileSync(join(home, ".mymem/config.json"), JSON.stringify({ dashboard: { port: openclaw.dashboardPort } }));
    // Compiles the component, which on a slow machine would take the first turn past its deadline.
    await openclaw.mymem("stats", "--home", join(home, "tmp/warm-up"));
    return openclaw;
  }

  /** Writes a config in which nothing calls out, with `settings` on top. */
  configure({ agents, ...settings }) {
    const model = { id: "chat", name: "chat", input: ["text"], contextWindow: 200_000, maxTokens: 4096 };
    const provider = {
      baseUrl: `${this.services.url}/v1`,
      api: "openai-completions",
      apiKey: "openclaw-key",
      models: [model],
    };
    const defaults = {
      workspace: join(this.home, "workspace"),
      skipBootstrap: true,
      model: { primary: "scripted/chat" },
      heartbeat: { every: "0m" },
      // So that /compact leaves only the last turn, however short the conversation is.
      compaction: { mode: "default", keepRecentTokens: 1 },
    };
    const config = {
      update: { checkOnStart: false, auto: { enabled: false } },
      telemetry: { enabled: false },
      discovery: { mdns: { mode: "off" } },
      browser: { enabled: false },
      logging: { file: join(this.home, "openclaw.log") },
      gateway: {
        mode: "local",
        bind: "loopback",
        port: this.port,
        auth: { mode: "token", token: TOKEN },
        controlUi: { enabled: false },
      },
      models: { mode: "replace", catalogRefresh: { enabled: false }, providers: { scripted: provider } },
      agents: { defaults, ...agents },
      ...settings,
    };
    writeFileSync(this.configPath, `// Written by the test.\n${JSON.stringify(config, null, 2)}\n`);
  }

  /** Installs the tarball of `./x package`, as the README says. From then on, `mymem` is the binary in it. */
  async install() {
    const tarball = readdirSync(join(ROOT, "dist")).find((name) => name.endsWith(".tgz"));
    const install = ["plugins", "install", join(ROOT, "dist", tarball), "--force", "--accept-capabilities"];
    for (const command of [install, ["mymem", "setup", "--no-models"]]) {
      const { status, stdout, stderr } = await this.cli(...command);
      assert.equal(status, 0, stdout + stderr);
    }
    this.binary = join(this.home, ".openclaw/extensions/mymem/bin/mymem");
  }

  /** @param isReady Whether MyMem has come as far as it will. */
  async start(isReady = () => this.sidecar()) {
    const options = { env: this.env, cwd: this.home, stdio: ["ignore", "pipe", "pipe"], detached: true };
    const gateway = (this.#gateway = spawn(process.execPath, [OPENCLAW, "gateway", "run"], options));
    for (const stream of [gateway.stdout, gateway.stderr]) stream.on("data", (chunk) => (this.log += chunk));
    await until("the gateway to start MyMem", () => {
      assert.equal(gateway.exitCode, null, `the gateway stopped:\n${this.log}`);
      return isReady();
    });
    this.client = await until("the gateway to listen", () => connect(this.port, TOKEN).catch(() => false));
  }

  async stop() {
    this.client?.close();
    const gateway = this.#gateway;
    if (!gateway || gateway.exitCode !== null || gateway.signalCode !== null) return;
    const overdue = setTimeout(() => process.kill(-gateway.pid, "SIGKILL"), 60_000);
    gateway.kill();
    await once(gateway, "close");
    clearTimeout(overdue);
  }

  async destroy() {
    await this.stop();
    if (process.env.MYMEM_TEST_LOG) console.log(this.log);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }

  /** The process id of the sidecar among this gateway's descendants. */
  sidecar() {
    const table = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).trim().split("\n");
    const processes = table.map((line) => ({ line, ids: line.trim().split(/\s+/, 2).map(Number) }));
    const parents = new Map(processes.map(({ ids }) => ids));
    const isOurs = (pid) => pid === this.#gateway.pid || (pid > 1 && isOurs(parents.get(pid)));
    return processes.find(({ line, ids }) => line.endsWith("mymem rpc --gateway") && isOurs(ids[0]))?.ids[0];
  }

  /** The owner says something in webchat. Resolves with the turn's last model request. */
  async say(message, session = "agent:main:main") {
    const reply = await this.client.send(session, message);
    assert.equal(reply.state, "final", JSON.stringify(reply));
    return this.services.turns.at(-1);
  }

  /** Somebody writes on Telegram. Resolves with the turn's last model request. */
  async telegram(sender, text, group, fields) {
    const earlier = this.services.turns.length;
    this.services.queueTelegram(sender, text, group, fields);
    const isOurs = ({ messages }) => {
      const answered = messages.findLastIndex(({ role, tool_calls }) => role === "assistant" && !tool_calls);
      const turn = messages.slice(answered + 1);
      const isAnswerable = !text.startsWith("CALL") || turn.some(({ role }) => role === "tool");
      return isAnswerable && turn.some((message) => textOf(message).includes(text));
    };
    const turn = await until(`the turn for "${text}"`, () => this.services.turns.slice(earlier).find(isOurs));
    const isIdle = async () =>
      (await this.client.request("sessions.list", {})).sessions.every(({ hasActiveRun }) => !hasActiveRun);
    await until("the turn to end", isIdle);
    return turn;
  }

  /** The owner sends a slash command in webchat. Resolves with the reply. */
  async command(text, session) {
    return textOf((await this.client.send(session, text)).message ?? {});
  }

  /** Somebody sends a slash command on Telegram. Resolves with the reply, which is never a turn's "ack". */
  telegramCommand(sender, text, group, fields) {
    const earlier = this.services.sent.length;
    this.services.queueTelegram(sender, text, group, fields);
    return until(`the reply to "${text}"`, () => this.services.sent.slice(earlier).find((reply) => reply !== "ack"));
  }

  /** Runs `openclaw ...`. */
  cli(...args) {
    return this.#run(process.execPath, [OPENCLAW, ...args]);
  }

  /** Starts `openclaw ...`, and leaves it running. */
  spawn(...args) {
    const options = { env: this.env, cwd: this.home, stdio: ["ignore", "pipe", "inherit"] };
    return spawn(process.execPath, [OPENCLAW, ...args], options);
  }

  /** Runs `mymem ...` beside the gateway. */
  mymem(...args) {
    return this.#run(this.binary, args);
  }

  /** Waits until the owner's memories hold a text. */
  remembered(text) {
    return until(`"${text}" to be remembered`, async () =>
      (await this.mymem("list", "--limit", "100", "--json")).stdout.includes(text),
    );
  }

  #run(command, args) {
    return new Promise((resolve) => {
      execFile(command, args, { env: this.env, cwd: this.home }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      ).stdin.end();
    });
  }
}

/** What MyMem put between `<mymem-NAME>` tags, in the system prompt or before the user's message, or "". */
export function injected(turn, name) {
  const text = `${textOf(turn.messages[0])}\n${freshText(turn)}`;
  return new RegExp(`<mymem-${name}>\\n(.*?)</mymem-${name}>`, "s").exec(text)?.[1] ?? "";
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
