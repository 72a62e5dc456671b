//! A conversation, whichever program stored it.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use std::path::PathBuf;

/// A message is cut here, as OpenClaw's plugin cuts it.
const MAX_MESSAGE_CHARS: usize = 200_000;

#[derive(Debug, Default)]
pub struct Conversation {
    pub agent: Agent,
    pub session: String,
    pub audience: Audience,
    pub title: Option<String>,
    /// Oldest first.
    pub messages: Vec<Message>,
}

/// Whose memory a conversation goes to.
#[derive(Debug, Default, Clone, PartialEq)]
pub enum Agent {
    /// The one that the command line names.
    #[default]
    Given,
    Named(String),
    /// The project of this folder.
    Project(PathBuf),
}

/// Who took part in a conversation.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// The one that the command line names, for a program that has only one user.
    #[default]
    Given,
    Owner,
    Guest {
        channel: String,
        sender: String,
    },
    Group {
        channel: String,
        chat_id: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Debug, Clone)]
pub struct Message {
    pub role: Role,
    pub text: String,
    pub at: Timestamp,
    /// Who wrote it, in a group.
    pub sender: Option<String>,
    pub is_from_owner: Option<bool>,
}

impl Message {
    pub fn new(role: Role, text: &str, at: Timestamp) -> Self {
        Self { role, text: first_chars(text.trim(), MAX_MESSAGE_CHARS).into(), at, sender: None, is_from_owner: None }
    }

    /// Adds a paragraph, unless the message is surely past its limit.
    pub fn append(&mut self, paragraph: &str) {
        if self.text.len() < MAX_MESSAGE_CHARS * char::MAX.len_utf8() {
            self.text.extend(["\n\n", first_chars(paragraph, MAX_MESSAGE_CHARS)]);
        }
    }
}

pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// A time in RFC 3339, or in seconds or milliseconds since 1970.
pub fn time(value: &Value) -> Option<Timestamp> {
    /// In seconds this is after the year 5000, and in milliseconds it is in 1973.
    const LEAST_MILLISECONDS: f64 = 1e11;
    let Some(number) = value.as_f64() else { return value.as_str()?.parse().ok() };
    let milliseconds = if number < LEAST_MILLISECONDS { number * 1000.0 } else { number };
    Timestamp::from_millisecond(milliseconds as i64).ok().filter(|_| number > 0.0)
}

/// A string that is not blank.
pub fn given(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// The items of a list, or none for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A message's content as text: itself, or its blocks of the type `text`.
pub fn text_of(content: &Value) -> String {
    let blocks = items(content).iter().filter(|block| block["type"] == "text").map(|block| &block["text"]);
    let texts: Vec<&str> = [content].into_iter().chain(blocks).filter_map(Value::as_str).collect();
    texts.join("\n").trim().to_owned()
}

/// Each message as its role and text, for tests to compare.
#[cfg(test)]
pub fn lines(conversation: &Conversation) -> Vec<String> {
    conversation.messages.iter().map(|message| format!("{:?}: {}", message.role, message.text)).collect()
}
