//! `mymem hook EVENT --from claude-code`: Claude Code's hook events as MyMem's hooks.

mod prompts;
mod transcript;

use super::cli::Context;
use super::detached;
use crate::failure::{Kind, Result};
use crate::service::Request;
use prompts::Held;
use serde_json::{Value, json};

/// What a conversation is taken to ask for once it has been compacted.
const RESUME: &str = "Continue where we left off";
const RECENT_MESSAGES: usize = 6;

/// Handles one event, and gives what to print. The event that the input names wins over the one that is given.
pub fn run(context: &Context, event: &str, input: &Value) -> Result<Option<Value>> {
    let mut caller = context.caller.clone();
    caller["session"] = format!("claude-code:{}", input["session_id"].as_str().unwrap_or_default()).into();
    let hook = Hook { context, caller, input };
    match input["hook_event_name"].as_str().unwrap_or(event).to_lowercase().replace(['-', '_'], "").as_str() {
        // A sub-agent's prompts are not the user's words.
        _ if input["agent_id"].is_string() => Ok(None),
        "userpromptsubmit" | "promptbuild" => hook.prompt(),
        "sessionstart" if input["source"] == "compact" => Ok(output("SessionStart", &hook.injection(RESUME, &[])?)),
        "sessionstart" => Ok(None),
        "stop" | "turnend" => hook.stop().map(|()| None),
        "precompact" => hook.reset("compaction").map(|()| None),
        "sessionend" | "reset" => hook.reset("new").map(|()| None),
        _ => {
            Err(Kind::Invalid.because("the events are UserPromptSubmit, Stop, PreCompact, SessionStart and SessionEnd"))
        }
    }
}

fn output(event: &str, injection: &Value) -> Option<Value> {
    let context = injection["context"].as_str().filter(|context| !context.is_empty())?;
    Some(json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}))
}

struct Hook<'a> {
    context: &'a Context,
    caller: Value,
    input: &'a Value,
}

impl Hook<'_> {
    fn prompt(&self) -> Result<Option<Value>> {
        let prompt = self.input["prompt"].as_str().ok_or_else(|| Kind::Invalid.because("the event has no prompt"))?;
        if !transcript::is_typed(prompt) {
            return Ok(None);
        }
        // A turn that was interrupted had no Stop. Failing to keep a turn is no reason to withhold what is known.
        self.deliver_unanswered().unwrap_or_else(crate::warn);
        let messages = self.transcript();
        let injection = self.injection(prompt, &messages[messages.len().saturating_sub(RECENT_MESSAGES)..]);
        let memories = injection.iter().filter_map(|injection| injection["memories"].as_array()).flatten();
        let recalled: Vec<_> = memories.filter_map(|memory| memory["id"].as_str()).collect();
        prompts::hold(self.home(), &self.caller, prompt, &recalled).unwrap_or_else(crate::warn);
        Ok(output("UserPromptSubmit", &injection?))
    }

    fn injection(&self, prompt: &str, recent: &[Value]) -> Result<Value> {
        self.call("hook.prompt-build", &self.caller, json!({"prompt": prompt, "messages": recent}))
    }

    fn stop(&self) -> Result<()> {
        // The reply may not be in the transcript yet.
        let reply =
            self.input["last_assistant_message"].as_str().map(|text| json!({"role": "assistant", "text": text}));
        match prompts::of(self.home(), &self.caller) {
            Some(held) => self.deliver(held, reply)?,
            None => {
                let mut messages = self.transcript();
                let Some(asked) = messages.iter().rposition(|message| message["role"] == "user") else { return Ok(()) };
                let reply = reply.or_else(|| messages.split_off(asked + 1).pop());
                self.turn_end(&self.caller, messages.swap_remove(asked), reply, &[])?;
            }
        }
        detached::work_due(&self.context.service);
        Ok(())
    }

    fn reset(&self, reason: &str) -> Result<()> {
        self.deliver_unanswered()?;
        self.call("hook.reset", &self.caller, json!({"reason": reason, "messages": self.transcript()}))?;
        detached::work_due(&self.context.service);
        Ok(())
    }

    fn deliver_unanswered(&self) -> Result<()> {
        prompts::unanswered(self.home(), &self.caller).into_iter().try_for_each(|held| self.deliver(held, None))
    }

    fn deliver(&self, held: Held, reply: Option<Value>) -> Result<()> {
        // With no reply, nothing can be said of whether the memories served.
        let recalled = if reply.is_some() { &held.recalled[..] } else { &[] };
        self.turn_end(&held.caller, json!({"role": "user", "text": held.text}), reply, recalled)?;
        held.release();
        Ok(())
    }

    /// Messages go without ids or times, so the same words are one message whichever way they came.
    fn turn_end(&self, caller: &Value, prompt: Value, reply: Option<Value>, recalled: &[String]) -> Result<()> {
        let messages: Vec<Value> = [prompt].into_iter().chain(reply).collect();
        self.call("hook.turn-end", caller, json!({"messages": messages, "recalled": recalled})).map(drop)
    }

    fn transcript(&self) -> Vec<Value> {
        self.input["transcript_path"].as_str().map(transcript::read).unwrap_or_default()
    }

    fn home(&self) -> &crate::home::Home {
        &self.context.service.sources.home
    }

    fn call(&self, method: &str, caller: &Value, args: Value) -> Result<Value> {
        self.context.service.call(Request::from_params(method, json!({"caller": caller, "args": args}))?)
    }
}
