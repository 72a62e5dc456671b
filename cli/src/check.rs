//! One finding of `mymem doctor`.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warn,
    Fail,
}

/// Why a check that found nothing wrong proves nothing either.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Off,
    Untested,
}

impl State {
    /// What a message of the catalogue says of its subject.
    pub fn of(code: &str) -> Option<Self> {
        match code {
            "no_embedder"
            | "no_model"
            | "gateway_not_running"
            | "encryption_off"
            | "backups_off"
            | "capture_off"
            | "recall_off"
            | "reflection_off"
            | "no_notes"
            | "no_intents"
            | "active_memory_off"
            | "tool_hidden" => Some(Self::Off),
            "model_untested"
            | "gateway_lends_model"
            | "nothing_to_search"
            | "no_turn_seen"
            | "no_reflection_yet"
            | "no_backup_yet" => Some(Self::Untested),
            _ => None,
        }
    }
}

/// Runs some checks, and gives each the state that its message stands for. The component's `check` has no field for it.
pub fn with_states(run: impl FnOnce() -> Vec<Check>) -> Vec<Check> {
    let (mut checks, coded) = mymem_messages::collect(run);
    for check in checks.iter_mut().filter(|check| check.status == Status::Ok) {
        check.state = coded.iter().find(|message| message.text == check.message).and_then(|it| State::of(&it.code));
    }
    coded.into_iter().for_each(mymem_messages::record);
    checks
}

/// `check` in `wit/types.wit`, with its state.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub status: Status,
    pub message: String,
    pub fix: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
}

impl Check {
    pub fn ok(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.into(), status: Status::Ok, message: message.into(), fix: None, state: None }
    }

    pub fn trouble(name: &str, status: Status, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { name: name.into(), status, message: message.into(), fix: Some(fix.into()), state: None }
    }
}
