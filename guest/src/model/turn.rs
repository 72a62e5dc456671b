//! One message of a conversation, as it is kept.

use super::{Timestamp, is_default};
use crate::api::Role;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub by_user: bool,
    /// For a user's turn, only their own words.
    pub text: String,
    pub at: Timestamp,
    /// Only in a group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub speaker: Option<String>,
    /// The start of what the user pasted, attached, forwarded or imagined.
    #[serde(default, skip_serializing_if = "is_default")]
    pub brought_in: String,
}

impl Turn {
    pub fn role(&self) -> Role {
        if self.by_user { Role::User } else { Role::Assistant }
    }

    /// The length of all that it holds.
    pub fn chars(&self) -> usize {
        self.text.chars().count() + self.brought_in.chars().count()
    }

    /// A part of this turn, without what was brought in.
    pub fn part(&self, text: &str) -> Self {
        Self { text: text.to_owned(), speaker: self.speaker.clone(), brought_in: String::new(), ..*self }
    }
}

/// A short text that no one said in a conversation, such as the start of a memory, with the time that it is from.
#[derive(Debug, Clone, PartialEq)]
pub struct Excerpt {
    pub text: String,
    pub at: Timestamp,
}

impl Excerpt {
    pub fn as_turn(&self, role: Role) -> Turn {
        Turn { by_user: role == Role::User, text: self.text.clone(), at: self.at, ..Turn::default() }
    }
}
