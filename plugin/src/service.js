// The one connection of this process to MyMem, and the gateway service that owns it.
import { METHOD_NOT_FOUND, RpcError } from "./errors.js";
import { lendModel } from "./host-model.js";
import { launch } from "./launch.js";
import { Outbox } from "./outbox.js";
import { mayListen } from "./settings.js";
import { shared } from "./shared.js";
import { Sidecar } from "./sidecar.js";
import { Spool } from "./spool.js";

/** @import { Api } from "./types.js" */
/** @typedef {{ sidecar: Sidecar, outbox: Outbox }} Connection */

const HANG_MS = 55_000;

const slot = () => shared("connection", () => /** @type {{ current?: Connection }} */ ({}));

/**
 * Starts no process until the first call.
 * @param {Api} api
 */
export function connection(api) {
  return (slot().current ??= connect(api, false));
}

/**
 * Only a real gateway starts services.
 * @param {Api} api
 */
export function registerService(api) {
  api.registerService({
    id: "mymem",
    start() {
      void disconnect();
      const { sidecar, outbox } = (slot().current = connect(api, true));
      sidecar.start();
      outbox.resume();
      if (!mayListen(api)) {
        api.logger.warn(
          "mymem: automatic recall and capture are off until plugins.entries.mymem.hooks.allowConversationAccess is true",
        );
      }
    },
    stop: disconnect,
  });
}

/**
 * @param {Api} api
 * @param {boolean} gateway
 * @returns {Connection}
 */
function connect(api, gateway) {
  const { binary, home, env } = launch(api);
  const { logger } = api;
  const chat = gateway ? lendModel(api) : undefined;
  const sidecar = new Sidecar({
    binary,
    args: gateway ? ["rpc", "--gateway"] : ["rpc"],
    env,
    logger,
    hangMs: HANG_MS,
    resident: gateway,
    chat: chat !== undefined,
    async serve(method, params) {
      if (method === "host.chat" && chat) return chat(params);
      throw new RpcError(METHOD_NOT_FOUND, `the OpenClaw plugin does not serve ${method}`);
    },
  });
  return { sidecar, outbox: new Outbox(sidecar, new Spool(home, logger), logger) };
}

export async function disconnect() {
  const { current } = slot();
  slot().current = undefined;
  current?.outbox.stop();
  await current?.sidecar.stop();
}
