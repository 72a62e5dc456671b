// The gateway's WebSocket protocol, as much as a chat needs.
import { randomUUID } from "node:crypto";
import { until } from "./until.js";

export function connect(port, token) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  const pending = new Map();
  const events = [];

  const request = (method, params) =>
    new Promise((succeed, fail) => {
      const id = randomUUID();
      pending.set(id, ({ ok, payload, error }) =>
        ok ? succeed(payload) : fail(new Error(`${method}: ${JSON.stringify(error)}`)),
      );
      socket.send(JSON.stringify({ type: "req", id, method, params }));
    });

  /** Resolves with the run's last event. Slash commands go this way too. */
  const send = async (sessionKey, message) => {
    const { runId } = await request("chat.send", { sessionKey, message, idempotencyKey: randomUUID() });
    const isLast = (event) => event.runId === runId && ["final", "error", "aborted"].includes(event.state);
    return until(`the reply to "${message}"`, () => events.find(isLast));
  };

  socket.onerror = socket.onclose = () => reject(new Error("the gateway is not ready"));
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    if (frame.type === "res") pending.get(frame.id)?.(frame);
    if (frame.event === "chat") events.push(frame.payload);
    if (frame.event !== "connect.challenge") return;
    const client = { id: "gateway-client", mode: "backend", version: "0", platform: process.platform };
    request("connect", {
      minProtocol: 4,
      maxProtocol: 4,
      role: "operator",
      scopes: ["operator.admin"],
      auth: { token },
      client,
    }).then(() => resolve({ request, send, close: () => socket.close() }), reject);
  };
  return promise;
}
