// Preloaded into OpenClaw: refuses any TCP connection that is not to one of the test's own loopback ports.
const net = require("node:net");

const ports = process.env.TEST_PORTS.split(",");
const { connect } = net.Socket.prototype;

function destination([first, second]) {
  if (Array.isArray(first)) return destination(first);
  if (typeof first === "object") return first;
  return Number(first) ? { port: first, host: typeof second === "string" ? second : undefined } : { path: first };
}

net.Socket.prototype.connect = function (...args) {
  const { host = "localhost", port, path } = destination(args);
  const isOurs = ["localhost", "127.0.0.1", "::1"].includes(host) && ports.includes(String(port));
  if (path || isOurs) return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`the test refuses ${host}:${port}`)));
  return this;
};
