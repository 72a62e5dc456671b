//! What each program's hook events mean, and the form in which it takes an answer. Codex has Claude Code's.

use crate::agents::{Agent, PROBE_EVENT};
use crate::failure::{Kind, Result};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    Start,
    Prompt,
    /// A reply, or the end of a turn whose prompt MyMem must have seen.
    Reply,
    Stop,
    Compacting,
    Compacted,
    End,
    /// From `mymem doctor`.
    Probe,
    Ignored,
}

impl Event {
    pub fn read(program: Agent, given: &str, input: &Value) -> Result<Self> {
        let name = input["hook_event_name"].as_str().unwrap_or(given);
        let is_cursor = program == Agent::Cursor;
        Ok(match name.to_lowercase().replace(['-', '_'], "").as_str() {
            _ if name == PROBE_EVENT => Self::Probe,
            // A sub-agent's prompts are not the user's words.
            _ if input["agent_id"].is_string() => Self::Ignored,
            // Cursor also runs Claude Code's hooks. It has its own, if the user has agreed to them.
            _ if !is_cursor && input["cursor_version"].is_string() => Self::Ignored,
            "userpromptsubmit" | "beforesubmitprompt" | "promptbuild" => Self::Prompt,
            "sessionstart" if is_cursor => Self::Start,
            "sessionstart" if input["source"] == "compact" => Self::Compacted,
            "sessionstart" => Self::Ignored,
            "afteragentresponse" | "stop" if is_cursor => Self::Reply,
            "stop" | "turnend" => Self::Stop,
            "precompact" => Self::Compacting,
            "sessionend" | "reset" => Self::End,
            _ => return Err(Kind::Invalid.because(format!("the events are {}", program.events().join(", ")))),
        })
    }
}

pub fn session(input: &Value) -> &str {
    input["conversation_id"].as_str().or(input["session_id"].as_str()).unwrap_or_default()
}

/// Where the conversation is at work. Cursor runs its hooks in its own folder, and the others in the conversation's.
pub fn folder(program: Agent, input: &Value) -> Option<PathBuf> {
    if program == Agent::Cursor {
        // On Windows it writes `/c:/…`.
        let root = input["workspace_roots"][0].as_str()?;
        return Some(root.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(root).into());
    }
    Some(input["cwd"].as_str().filter(|folder| !folder.is_empty()).unwrap_or(".").into())
}

/// The last text of the reply.
pub fn reply(input: &Value) -> Option<&str> {
    input["last_assistant_message"].as_str().or(input["text"].as_str())
}

/// The answer that gives the model an injection, and the user a note. `event` is by Claude Code's name.
pub fn output(program: Agent, event: &str, injection: &Value, note: Option<String>) -> Option<Value> {
    let mut output = match injection["context"].as_str().filter(|context| !context.is_empty()) {
        None => Value::Null,
        Some(context) if program != Agent::Cursor => {
            json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}})
        }
        Some(context) => json!({"additional_context": context}),
    };
    if program == Agent::Cursor && event == "UserPromptSubmit" {
        output["continue"] = true.into();
    }
    if let Some(note) = note {
        output["systemMessage"] = note.into();
    }
    Some(output).filter(|output| !output.is_null())
}
