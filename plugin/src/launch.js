// Where the binary and its home are, and the environment that it runs in.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const home = () => process.env.MYMEM_HOME || join(homedir(), ".mymem");

/** @param {import("./types.js").Api} api */
export function launch(api) {
  return {
    // `import.meta.dirname` is a temporary copy of the plugin; `rootDir` is the real one.
    binary: join(api.rootDir, "bin", process.platform === "win32" ? "mymem.exe" : "mymem"),
    home: home(),
    env: { ...process.env, MYMEM_PLUGIN_CONFIG: JSON.stringify(api.pluginConfig ?? {}) },
  };
}

/**
 * @param {string} binary
 * @param {NodeJS.ErrnoException} error
 */
export function launchFailure(binary, error) {
  if (error.code !== "ENOENT") return `cannot run ${binary}: ${error.message}`;
  const checkout = join(binary, "../../..");
  return existsSync(join(checkout, "x"))
    ? `MyMem is not built yet; run \`./x run setup\` in ${checkout}`
    : `${binary} is missing; run \`mymem setup\`, or install the plugin again`;
}
