import { setTimeout as sleep } from "node:timers/promises";

/** Polls for a truthy value. The limit only turns a hang into a failure. */
export async function until(what, probe, limitMs = 180_000) {
  for (const end = Date.now() + limitMs; Date.now() < end; await sleep(100)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}
