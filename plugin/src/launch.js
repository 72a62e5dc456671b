// Where the binary and its home are, and the environment that it runs in.
import { homedir } from "node:os";
import { join } from "node:path";

/** @param {import("./types.js").Api} api */
export function launch(api) {
  return {
    // `import.meta.dirname` is a temporary copy of the plugin; `rootDir` is the real one.
    binary: join(api.rootDir, "bin", process.platform === "win32" ? "mymem.exe" : "mymem"),
    home: process.env.MYMEM_HOME || join(homedir(), ".mymem"),
    env: { ...process.env, MYMEM_PLUGIN_CONFIG: JSON.stringify(api.pluginConfig ?? {}) },
  };
}

/**
 * @param {string} binary
 * @param {NodeJS.ErrnoException} error
 */
export function launchFailure(binary, error) {
  return error.code === "ENOENT"
    ? `${binary} is missing; run \`./x build\` in MyMem's folder`
    : `cannot run ${binary}: ${error.message}`;
}
