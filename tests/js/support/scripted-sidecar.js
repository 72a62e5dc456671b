#!/usr/bin/env node
// Stands in for `mymem rpc` in the shim's unit tests, to show what it is sent and to misbehave on request.
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";

const inHome = (name) => join(process.env.MYMEM_HOME, name);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

function handle(message) {
  const { id, method, params } = message;
  if (method === "hook.turn-end" && existsSync(inHome("crash"))) {
    rmSync(inHome("crash"));
    process.exit(1);
  }
  appendFileSync(inHome("calls.jsonl"), `${JSON.stringify({ ...message, argv: process.argv.slice(2) })}\n`);
  if (!method || existsSync(inHome("silent"))) return;
  if (params.args.query === "fail") return send({ id, error: { code: -32602, message: "that is wrong" } });
  if (method === "hook.reset") {
    send({ id: "h1", method: "host.chat", params: { agent: "shop", system: "S", prompt: "P", maxTokens: 9 } });
  }
  send({ id, result: { context: "RECALLED\u2028", text: "TEXT", details: { pid: process.pid } } });
}

let rest = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  lines.map((line) => JSON.parse(line)).forEach(handle);
}
