// Starting the server, and who gets an answer from it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";
import { until } from "../support/until.js";
import { Home, PAGE_FOLDER } from "./support.js";

/** Unlike `fetch`, this can name any host. It connects only to the given address. */
async function ask(url, path, { body, ...options } = {}) {
  const [response] = await once(request(url, { path, agent: false, ...options }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

function scratch(test, config) {
  const home = new Home(config);
  test.after(() => home.destroy());
  return home;
}

async function takePort(test) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => server.close());
  return { server, port: server.address().port };
}

describe("a dashboard started by hand", () => {
  let home, dashboard, bearer;
  const post = (path, headers, body) => ask(dashboard.url, path, { method: "POST", headers, body });

  before(async () => {
    home = new Home({ dashboard: { allowedHosts: ["memory.test"] } });
    home.json("store", "The safe is behind the painting");
    dashboard = await home.dashboard();
    bearer = { authorization: `Bearer ${home.token}` };
  });
  after(() => home.destroy());

  it("names a private token file, and keeps the token out of output that is not a terminal", () => {
    assert.match(home.token, /^[0-9a-f]{64}$/);
    assert.equal(statSync(home.tokenFile).mode & 0o777, 0o600);
    assert.ok(dashboard.printed.includes(home.tokenFile) && dashboard.printed.includes(`${dashboard.url}?token=`));
    assert.ok(!dashboard.printed.includes(home.token) && !dashboard.printed.includes("beyond this machine"));
  });

  it("trades the token for a cookie, and redirects to a clean address", async () => {
    const { status, headers } = await ask(dashboard.url, `/?token=${home.token}`);
    assert.deepEqual([status, headers.location], [303, "/"]);
    assert.match(headers["set-cookie"][0], /; HttpOnly; SameSite=Strict/);
    const cookie = `other=é; ${headers["set-cookie"][0].split(";")[0]}`;
    assert.match((await post("/api/browse", { cookie })).body, /behind the painting/);
  });

  it("refuses a missing or wrong token", async () => {
    const { port } = new URL(dashboard.url);
    const wrong = ["", "0".repeat(64), home.token.slice(1)];
    const tries = wrong.flatMap((token) => [
      { authorization: `Bearer ${token}` },
      { cookie: `mymem-${port}=${token}` },
    ]);
    for (const headers of [{}, ...tries]) assert.equal((await post("/api/browse", headers)).status, 401);
    for (const path of ["/api", "/api/unknown", `/api/browse?token=${home.token}`, "/?token=", "/?token=wrong"]) {
      const { status, headers } = await ask(dashboard.url, path);
      assert.deepEqual([status, headers["set-cookie"]], [401, undefined], path);
    }
  });

  it("refuses a foreign Host or Origin, even with the token", async () => {
    const origins = ["http://other.test", "null", "http://127.0.0.1"].map((origin) => ({ origin }));
    for (const foreign of [{ host: "other.test" }, { host: "127.0.0.1.other.test" }, ...origins]) {
      const headers = { ...bearer, ...foreign };
      assert.equal((await post("/api/browse", headers)).status, 403, JSON.stringify(foreign));
      assert.equal((await ask(dashboard.url, `/?token=${home.token}`, { headers })).status, 403);
    }
    assert.equal(
      (await post("/api/browse", { ...bearer, host: "memory.test", origin: "https://memory.test" })).status,
      200,
    );
  });

  it("names what is wrong with a call, and offers only what the page needs", async () => {
    for (const [path, body, status, cause] of [
      ["/api/browse", "{", 400, /must be JSON/],
      ["/api/browse", '{"args": {"limit": 501}}', 400, /limit must be from 1 to 500/],
      ["/api/browse", '{"audience": "everyone"}', 400, /audience must be/],
      ["/api/browse", '{"args": {"scope": "agent:shop"}}', 422, /may not use scope/],
      ["/api/browse", " ".repeat(2 ** 20 + 1), 413, /limit/],
      ["/api/export", "", 404, /no such method/],
    ]) {
      const response = await post(path, bearer, body);
      assert.equal(response.status, status, response.body);
      assert.match(JSON.parse(response.body).error, cause);
    }
  });

  it("sends the code and values of a message beside its English", async () => {
    const fault = JSON.parse((await post("/api/browse", bearer, '{"args": {"scope": "agent:shop"}}')).body);
    const { code, values } = fault.codedMessages.find(({ text }) => text === fault.error);
    assert.deepEqual([code, values.agent, values.scope], ["scope_denied", "main", '"agent:shop"']);

    const { checks, codedMessages } = JSON.parse((await post("/api/mymem_doctor", bearer, "{}")).body);
    const coded = (english) => codedMessages.find(({ text }) => text === english);
    const ofCheck = (wanted) => coded(checks.find(({ name }) => name === wanted).message);
    assert.deepEqual([ofCheck("store").code, ofCheck("records").code], ["store_works", "records_readable"]);
    assert.equal(coded(ofCheck("rerank").values.fallback).code, "without_reranker");
  });

  it("serves every file of the page under a strict policy, and no other", async () => {
    const policy = (await ask(dashboard.url, "/")).headers["content-security-policy"];
    assert.match(policy, /^default-src 'none'; script-src 'self' 'nonce-\w{64}';.*require-trusted-types-for 'script'/);
    assert.doesNotMatch(policy, /unsafe|\*|http|data:/);
    for (const name of readdirSync(PAGE_FOLDER, { recursive: true }).filter((name) => /\.(m?js|css|svg)$/.test(name))) {
      const { body } = await ask(dashboard.url, `/${name}`);
      assert.ok(body === readFileSync(join(PAGE_FOLDER, name), "utf8"), `${name} is not embedded; see files.rs`);
    }
    for (const path of ["/.dashboard-token", "/../memory.db"])
      assert.equal((await ask(dashboard.url, path)).status, 404);
  });

  it("stops cleanly at a signal, and keeps its token for the next time", async () => {
    const { token } = home;
    dashboard.kill("SIGINT");
    assert.deepEqual(await once(dashboard, "close"), [0, null]);
    writeFileSync(home.tokenFile, `\ufeff${token}\r\n`);
    chmodSync(home.tokenFile, 0o644);
    dashboard = await home.dashboard();
    assert.equal((await post("/api/browse", bearer)).status, 200);
    assert.equal(statSync(home.tokenFile).mode & 0o777, 0o600);
  });
});

describe("starting", () => {
  it("fails by hand on a weak token or a taken port, and says what to do", async (test) => {
    const [home, { port }] = [scratch(test), await takePort(test)];
    const taken = home.run("dashboard", "--port", `${port}`);
    assert.equal(taken.status, 1);
    assert.match(taken.stderr, /cannot listen on 127.0.0.1:\d+.*another --port/);
    assert.ok(taken.stdout.includes(home.tokenFile));
    writeFileSync(home.tokenFile, "secret");
    assert.match(home.run("dashboard", "--port", "0").stderr, /must hold 32 to 256 letters and digits; delete it/);
  });

  it("warns when it listens beyond loopback", async (test) => {
    const dashboard = await scratch(test).dashboard("--host", "0.0.0.0");
    await until("the warning", () => /warning: the dashboard listens on 0.0.0.0:\d+/.test(dashboard.printed));
  });

  it("with the gateway, costs one line while the port is taken, and takes it once it is free", async (test) => {
    const { server, port } = await takePort(test);
    const home = scratch(test, { dashboard: { port } });
    const sidecar = home.rpc("--gateway");
    assert.equal((await sidecar.call("mymem_store", { text: "I keep bees" })).action, "created");
    server.close();
    // The token is made once the port is held.
    await until("the dashboard", () => existsSync(home.tokenFile));
    const options = { method: "POST", headers: { authorization: `Bearer ${home.token}` } };
    assert.match((await ask(`http://127.0.0.1:${port}`, "/api/browse", options)).body, /I keep bees/);
    sidecar.stdin.end();
    assert.deepEqual(await once(sidecar, "close"), [0, null]);
    assert.match(sidecar.printed.match(/^mymem: .*/gm).join("\n"), /^mymem: the dashboard is off: cannot listen.*$/);
  });

  it("does not happen when it is switched off, or beside a sidecar that is not the gateway's", async (test) => {
    const { port } = await takePort(test);
    for (const [enabled, ...args] of [[false, "--gateway"], [true]]) {
      const sidecar = scratch(test, { dashboard: { enabled, port } }).rpc(...args);
      sidecar.stdin.end();
      await once(sidecar, "close");
      assert.equal(sidecar.printed, "");
    }
  });
});
