// Says where a file of the workspace came from. OpenClaw puts MEMORY.md and USER.md in the prompt only on this word.
import { realpath } from "node:fs/promises";
import { posix, relative, resolve, sep } from "node:path";
import { coreSdk } from "./sdk.js";

/** @import { ClassifyRequest } from "./types.js" */

const DREAM = /^(?:DREAMS\.md$|dreams\.md$|memory\/(?:dreaming|\.dreams)\/)/;
const NOTE = /^(?:MEMORY|memory|USER|users\/[\w-]+\/USER|memory\/.+)\.md$/;

/** @param {ClassifyRequest} request */
export const classifyWorkspaceMemoryPaths = (request) =>
  Promise.all(
    request.relativePaths.map(async (relativePath) => ({
      relativePath,
      originClass: await originOf(request.workspaceDir, await realPlace(request, relativePath)),
    })),
  );

/**
 * A file's path in its workspace, after links are followed. A file that cannot be found has none.
 * @param {ClassifyRequest} request
 * @param {string} path
 */
async function realPlace({ workspaceDir, readSources }, path) {
  if (readSources) return readSources.find(({ relativePath }) => relativePath === path)?.canonicalRelativePath;
  const real = await Promise.all([workspaceDir, resolve(workspaceDir, path)].map((it) => realpath(it))).catch(() => {});
  return real && relative(real[0], real[1]).replaceAll(sep, "/");
}

/**
 * OpenClaw records a file that was written in a turn with untrusted content, such as a web page's.
 * @param {string} workspaceDir
 * @param {string | void} relativePath
 */
async function originOf(workspaceDir, relativePath) {
  if (!relativePath || relativePath !== posix.normalize(relativePath)) return "untrusted";
  if (DREAM.test(relativePath)) return "system";
  if (!NOTE.test(relativePath)) return "untrusted";
  const recorded = await (await coreSdk()).readMemoryArtifactProvenance({ workspaceDir, relativePath });
  return recorded?.originClass ?? "agent";
}
