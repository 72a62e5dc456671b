//! A message, cleaned and checked to be the caller's.

use crate::access::Access;
use crate::api::{Message, Result, Role};
use crate::model::{Id, Moment, hash, is_default};
use crate::text;
use serde::{Deserialize, Serialize};

/// An assistant's words are context, never a source of facts, so their start is enough.
const ASSISTANT_CHARS: usize = 1500;
/// Past this, a user's message is a pasted document.
const USER_CHARS: usize = 32_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub by_user: bool,
    pub text: String,
    pub at: Moment,
    /// Only in a group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub speaker: Option<String>,
}

/// A turn as a hook delivered it.
pub struct Delivered {
    pub turn: Turn,
    /// The high half tells deliveries apart. The low half is of the words alone, since a reset may deliver a turn
    /// again without the id or time that it first had.
    pub mark: Id,
    pub is_dated: bool,
}

impl Turn {
    pub fn role(&self) -> Role {
        if self.by_user { Role::User } else { Role::Assistant }
    }
}

/// The caller's own messages, without wrappers, secrets, commands, automated turns, or the replies to those.
pub fn read_messages(access: &Access, messages: &[Message], now: Moment) -> Result<Vec<Delivered>> {
    let (mut delivered, mut is_callers) = (Vec::new(), true);
    for message in messages {
        let by_user = message.role == Role::User;
        let cleaned = text::clean(&message.text);
        if by_user {
            is_callers = belongs_to(access, message) && !text::is_automated(&cleaned);
        }
        if !is_callers || cleaned.is_empty() {
            continue;
        }
        let text = text::redact(&text::shorten(&cleaned, if by_user { USER_CHARS } else { ASSISTANT_CHARS }));
        let at = message.at.as_deref().map(|at| access.zone.read("a message's at", at)).transpose()?;
        let words = hash(&[if by_user { "user" } else { "assistant" }, &text]);
        let identity = message.id.as_deref().or(message.at.as_deref()).unwrap_or_default();
        let mark = Id((hash(&[identity, &words.to_string()]) << 32) | u64::from(words as u32));
        let speaker = message.sender.clone().or(access.speaker()).filter(|_| by_user && access.is_group());
        delivered.push(Delivered {
            turn: Turn { by_user, text, at: at.unwrap_or(now), speaker },
            mark,
            is_dated: at.is_some(),
        });
    }
    Ok(delivered)
}

/// The owner and guests can share one session, and so one history.
fn belongs_to(access: &Access, message: &Message) -> bool {
    let same_sender = message.sender.is_none() || message.sender == access.sender;
    access.is_group()
        || match message.owner {
            Some(owner) => owner == access.is_owner() && (owner || (message.sender.is_some() && same_sender)),
            None => same_sender,
        }
}

/// Turns as a model reads them: one JSON object a line, so that no text can pose as another speaker.
pub fn transcript(turns: &[Turn], zone: &crate::model::Zone) -> String {
    let line = |turn: &Turn| {
        let mut line = serde_json::json!({
            "role": if turn.by_user { "user" } else { "assistant" },
            "time": zone.local(turn.at).strftime("%a %Y-%m-%d %H:%M").to_string(),
        });
        if let Some(speaker) = &turn.speaker {
            line["speaker"] = speaker.as_str().into();
        }
        line["text"] = turn.text.as_str().into();
        line.to_string()
    };
    turns.iter().map(line).collect::<Vec<_>>().join("\n")
}
