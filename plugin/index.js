// MyMem's OpenClaw plugin. It maps hooks and tools to calls of the `mymem` binary, and holds no memory policy.
import { registerCli } from "./src/cli.js";
import { registerCommand } from "./src/command.js";
import { registerHooks } from "./src/hooks.js";
import { registerService } from "./src/service.js";
import { registerMemoryCli } from "./src/slot/cli.js";
import { registerSlot } from "./src/slot/index.js";
import { registerTools } from "./src/tools.js";

export default {
  id: "mymem",
  name: "MyMem",
  /** @param {import("./src/types.js").Api} api */
  register(api) {
    registerCli(api);
    registerMemoryCli(api);
    if (api.registrationMode === "cli-metadata") return;
    registerHooks(api);
    registerTools(api);
    registerSlot(api);
    registerCommand(api);
    registerService(api);
  },
};
