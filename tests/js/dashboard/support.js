// A scratch home with the real binary, its dashboard on a free port, and a browser.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { until } from "../support/until.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const BINARY = here("../../../plugin/bin/mymem");
export const PAGE_FOLDER = here("../../../cli/dashboard");

export class Home {
  path = mkdtempSync(join(tmpdir(), "mymem-dashboard-"));
  tokenFile = join(this.path, ".dashboard-token");
  #children = [];
  #env = { HOME: this.path, MYMEM_HOME: this.path, XDG_CACHE_HOME: here("../node_modules/.cache"), TZ: "UTC" };

  constructor(config = {}) {
    assert.ok(existsSync(BINARY), "run `./x build` first");
    this.configure(config);
  }

  get token() {
    return readFileSync(this.tokenFile, "utf8").trim();
  }

  configure(config) {
    writeFileSync(join(this.path, "config.json"), JSON.stringify(config));
  }

  run(...args) {
    return spawnSync(BINARY, args, { env: this.#env, encoding: "utf8" });
  }

  json(...args) {
    const { status, stdout, stderr } = this.run(...args, "--json");
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }

  import(lines) {
    this.importFile("import.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"));
  }

  importFile(name, text) {
    const file = join(this.path, name);
    writeFileSync(file, text);
    this.json("import", file);
    rmSync(file);
  }

  /** Whether any file in the home has these words. */
  holds(words) {
    const files = readdirSync(this.path, { withFileTypes: true }).filter((entry) => entry.isFile());
    return files.some(({ name }) => readFileSync(join(this.path, name)).includes(words));
  }

  /** Starts the binary. `printed` gathers both of its outputs. */
  start(...args) {
    const child = Object.assign(spawn(BINARY, args, { env: this.#env }), { printed: "" });
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (child.printed += chunk));
    this.#children.push(child);
    return child;
  }

  async dashboard(...args) {
    const child = this.start("dashboard", "--port", "0", ...args);
    const url = await until("the dashboard's address", () => {
      assert.equal(child.exitCode, null, child.printed);
      return /http:\S+\//.exec(child.printed)?.[0];
    });
    return Object.assign(child, { url });
  }

  /** A sidecar, as an agent's runtime holds it. */
  rpc(...args) {
    const child = this.start("rpc", ...args);
    const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const call = async (method, args, caller = { session: "agent:main:main" }) => {
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { caller, args } })}\n`);
      const { result, error } = JSON.parse((await replies.next()).value);
      assert.equal(error, undefined);
      return result;
    };
    const chat = async (said, answer, caller) => {
      await call("hook.prompt-build", { prompt: said }, caller);
      const messages = [
        { role: "user", text: said },
        { role: "assistant", text: answer },
      ];
      await call("hook.turn-end", { messages }, caller);
      await call("maintain");
    };
    return Object.assign(child, { call, chat });
  }

  async destroy() {
    const running = this.#children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill() && once(child, "close")));
    rmSync(this.path, { recursive: true });
  }
}

/** The options of a suite that needs the browser. */
export function needsBrowser(what) {
  if (process.env.MYMEM_TEST_CHROMIUM) return {};
  const reason = "they need Chromium or Chrome in MYMEM_TEST_CHROMIUM";
  assert.ok(!process.env.CI, `${what} cannot run: ${reason}`);
  console.log(`SKIPPED ${what}: ${reason}`);
  return { skip: reason };
}

/** It can look up no name, so neither the page nor the browser reaches beyond the test's own address. */
export function launch() {
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"];
  return chromium.launch({ executablePath: process.env.MYMEM_TEST_CHROMIUM, args });
}

/** A new, locked browser window. `problems` gathers console errors, dialogs and requests to other places. */
export async function window(browser, url, options = {}) {
  const viewport = { width: 1280, height: 800 };
  const page = await browser.newPage({ baseURL: url, locale: "en-US", viewport, reducedMotion: "reduce", ...options });
  const problems = [];
  page.setDefaultTimeout(60_000);
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("dialog", (dialog) => problems.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url().includes(url) || problems.push(`a request: ${request.url()}`));
  return { page, problems };
}

/** Short ways to find things on a page, and to get around it. */
export function helpers(page) {
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const card = (text) => page.locator(".card", { hasText: text });
  const visit = async (name) => {
    await page.getByRole("navigation").getByRole("link", { name }).click();
    await page.getByRole("heading", { name, level: 1 }).waitFor();
  };
  return {
    button,
    card,
    visit,
    region: (name) => page.getByRole("region", { name, exact: true }),
    drawer: () => page.getByRole("dialog"),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    counts: (text) => page.locator(".chips").getByText(text, { exact: true }).waitFor(),
    async open(query) {
      await visit("Memories");
      await page.getByRole("searchbox").fill(query);
      await page.waitForURL(/q=/);
      await card(query).first().click();
    },
  };
}

/**
 * Gives a test a home of its own, and an unlocked page on its dashboard.
 * `problems` must be empty at the end, so a test takes out those that it expects.
 */
export async function scene(test, browser, config, options) {
  const home = new Home(config);
  const { url } = await home.dashboard();
  const { page, problems } = await window(browser, url, options);
  test.after(async () => {
    await page.close();
    await home.destroy();
    assert.deepEqual(problems, []);
  });
  await page.goto(`/?token=${home.token}`);
  const current = () => home.json("list", "--limit", "500").memories;
  return { home, page, problems, current, ...helpers(page) };
}
