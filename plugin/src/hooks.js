// OpenClaw's hooks, mapped to the sidecar's. No fault in here may reach the chat.
import { setTimeout as sleep } from "node:timers/promises";
import { describe } from "./errors.js";
import { Identity } from "./identity.js";
import { place, withIntents } from "./placement.js";
import { cronJobOfSession } from "./session-key.js";
import { markBroughtIn, noteBroughtIn } from "./provenance.js";
import { connection } from "./service.js";
import { mayListen, settings } from "./settings.js";
import { Recent, shared } from "./shared.js";
import { noteToolCall, toolErrorsOf } from "./tool-errors.js";
import { bounded, currentTurn, endedWell, history, isCommand, steeredPast } from "./transcript.js";

/** @import { Api, Caller, Context, HookEvent, HookOptions, TranscriptEntry } from "./types.js" */

/** Beyond the longest deadline that the config allows. */
const PROMPT_HOOK_MS = 15_000;
const NOTICE_MS = 10_000;
const PROMPT_TURNS = 3;
const PROMPT_MESSAGE_CHARACTERS = 8000;
const RESET_TURNS = 60;
/** The longest that a prompt waits for the reset before it to be delivered. */
const RESET_WAIT_MS = 500;
/** The reasons of `session_end` that cost the model its context, and come with no `before_reset` or compaction hook. */
const UNANNOUNCED_ENDINGS = ["idle", "daily", "deleted", "unknown"];
/** Ahead of any plugin that takes a message over. */
const OBSERVER = { priority: 1000 };

/** @param {Api} api */
export function registerHooks(api) {
  const identity = new Identity(api);
  /** @type {Recent<number | undefined>} By session: when the conversation that is being reset began. */
  const beginnings = shared("beginnings", () => new Recent());
  /** @type {Recent<Promise<void>>} By session: the delivery of its last reset. */
  const resets = shared("resets", () => new Recent());
  /** @type {Recent<number>} By run: when its first prompt was built. */
  const runStarts = shared("run-starts", () => new Recent());

  /**
   * @param {string} name
   * @param {(event: HookEvent, context: Context) => Promise<unknown> | void} handler
   * @param {HookOptions} [options]
   */
  const on = (name, handler, options) => {
    const report = (/** @type {unknown} */ error) => api.logger.warn(`mymem: ${name}: ${describe(error)}`);
    // Not `async`: OpenClaw requires some hooks to be synchronous.
    const guarded = (/** @type {HookEvent} */ event, /** @type {Context} */ context) => {
      try {
        return handler(event, context)?.catch((error) => void report(error));
      } catch (error) {
        return void report(error);
      }
    };
    api.on(name, guarded, options);
  };

  /**
   * Sends a call that nothing depends on. The sidecar's absence is reported elsewhere.
   * @param {string} method
   * @param {object} params
   */
  const notify = (method, params) =>
    void connection(api)
      .sidecar.call(method, params, NOTICE_MS)
      .catch(() => {});

  /**
   * The last turns of a caller's chat.
   * @param {Caller} caller
   * @param {TranscriptEntry[]} transcript
   * @param {number} turns
   */
  const historyOf = (caller, transcript, turns) =>
    history(identity.visibleTo(caller, transcript), readerOf(caller), turns);

  /**
   * @param {Caller} caller
   * @returns {import("./transcript.js").Reader}
   */
  const readerOf = ({ session }) => ({
    labelOf: identity.labelOf,
    mark: (text, label) => markBroughtIn(text, session, label),
  });

  /**
   * @param {string} reason
   * @param {Context} context
   * @param {TranscriptEntry[]} transcript
   */
  const reset = (reason, context, transcript) => {
    const caller = identity.ofSession(context, transcript);
    if (caller.trigger !== "user") return;
    const messages = historyOf(caller, transcript, RESET_TURNS);
    const { outbox } = connection(api);
    outbox.send("hook.reset", { caller, args: { reason, messages } });
    resets.set(caller.session, outbox.drained());
  };

  /**
   * The sidecar answers prompts first, and injects nothing of a conversation until it knows that one to have ended.
   * @param {Caller} caller
   */
  const resetDelivered = async ({ session }) => {
    const delivery = resets.get(session);
    resets.delete(session);
    if (delivery) await Promise.race([delivery, sleep(RESET_WAIT_MS, undefined, { ref: false })]);
  };

  // OpenClaw withholds only some of these hooks when access is denied. The others hold conversation text too.
  if (!mayListen(api)) return;

  on("message_received", ({ from, content = "" }, context) => identity.noteArrival(context, from, isCommand(content)));

  on(
    "before_dispatch",
    ({ content = "", isGroup }, context) => {
      const caller = identity.ofMessage(context, isGroup, isCommand(content));
      if (caller.trigger === "user" && content && !isCommand(content))
        notify("hook.message", { caller, args: { text: bounded(content) } });
    },
    OBSERVER,
  );

  on(
    "reply_dispatch",
    ({ ctx: message = {}, sessionKey }) => {
      identity.noteChatType(message, sessionKey, isCommand(message.BodyForCommands ?? ""));
      noteBroughtIn(message, sessionKey);
    },
    OBSERVER,
  );

  on("before_message_write", ({ message }, context) => identity.noteWrite(message, context));

  on(
    "before_prompt_build",
    async ({ prompt = "", currentUserMessage = prompt, messages = [] }, context) => {
      const caller = identity.ofPrompt(context);
      const { deadlineMs, cronJobs } = settings(api);
      const isTrustedJob = caller.trigger === "cron" && cronJobs.includes(cronJobOfSession(caller.session));
      if (caller.trigger !== "user" && !isTrustedJob) return undefined;
      runStarts.set(context.runId, runStarts.get(context.runId) ?? Date.now());
      const recent = historyOf(caller, messages, PROMPT_TURNS).map((message) => ({
        ...message,
        text: message.text.slice(0, PROMPT_MESSAGE_CHARACTERS),
      }));
      const args = { prompt: bounded(currentUserMessage), messages: recent };
      await resetDelivered(caller);
      const reply = await connection(api).sidecar.call("hook.prompt-build", { caller, args }, deadlineMs);
      return place(withIntents(/** @type {{ context: string }} */ (reply).context, context.runId), caller);
    },
    { ...OBSERVER, timeoutMs: PROMPT_HOOK_MS },
  );

  on("before_agent_run", ({ senderIsOwner }, context) => identity.noteOwner(context, senderIsOwner));

  on("after_tool_call", (call, { runId }) => {
    if (identity.isUserRun(runId)) noteToolCall(runId, call);
  });

  on("agent_end", ({ messages = [], success }, context) => {
    const caller = identity.ofRun(context);
    const toolErrors = toolErrorsOf(context.runId);
    const isUsers = caller.trigger === "user";
    const earlier = isUsers ? steeredPast(messages, runStarts.get(context.runId) ?? Infinity) : [];
    const turn = isUsers ? currentTurn(messages, readerOf(caller), context.runId) : [];
    const args = {
      ...(toolErrors.length > 0 && { toolErrors }),
      messages: [...historyOf(caller, earlier, RESET_TURNS), ...turn],
      success: success === true && endedWell(messages),
    };
    identity.noteAnswer(caller, turn[0]?.id);
    // A turn without text is sent only so that the sidecar can count it as skipped.
    if (args.messages.length === 0) notify("hook.turn-end", { caller, args });
    else connection(api).outbox.send("hook.turn-end", { caller, args });
  });

  for (const name of ["command:new", "command:reset"]) {
    api.registerHook(
      name,
      ({ sessionKey, context }) =>
        void beginnings.set(sessionKey, (context?.previousSessionEntry ?? context?.sessionEntry)?.sessionStartedAt),
      { name: `mymem.${name}` },
    );
  }

  on("before_reset", ({ reason, messages = [] }, context) => {
    // The transcript reaches back past earlier resets. If its beginning is unknown, the turns already sent must do.
    const beginning = beginnings.get(context.sessionKey) ?? Infinity;
    beginnings.delete(context.sessionKey);
    reset(
      reason === "new" ? "new" : "reset",
      context,
      messages.filter((entry) => (entry.timestamp ?? 0) >= beginning),
    );
  });

  on("session_end", ({ reason = "" }, context) => {
    if (UNANNOUNCED_ENDINGS.includes(reason)) reset("reset", context, []);
  });

  on("before_compaction", (_, context) => reset("compaction", context, []));
}
