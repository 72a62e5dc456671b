//! Where a memory lives: a scope keeps agents and projects apart, and an audience keeps people apart.

use super::Id;
use crate::text::hash;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// Who may be told a memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Audience {
    /// The owner, in private, on any channel.
    Owner,
    /// One guest, in private: `<channel>:<id>`.
    Sender(String),
    /// One group: `<channel>:<id>`.
    Chat(String),
}

impl Audience {
    pub fn sender(channel: &str, id: &str) -> Self {
        Self::Sender(qualified(channel, id))
    }

    pub fn chat(channel: &str, id: &str) -> Self {
        Self::Chat(qualified(channel, id))
    }

    /// Stands for it in record keys.
    pub fn key(&self) -> Id {
        Id(hash(&[&self.to_string()]))
    }
}

/// A colon in the channel is escaped, so that no two identities read alike.
fn qualified(channel: &str, id: &str) -> String {
    format!("{}:{id}", channel.replace('%', "%25").replace(':', "%3A"))
}

impl fmt::Display for Audience {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owner => formatter.write_str("owner"),
            Self::Sender(id) => write!(formatter, "sender:{id}"),
            Self::Chat(id) => write!(formatter, "chat:{id}"),
        }
    }
}

impl FromStr for Audience {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            None if text == "owner" => Ok(Self::Owner),
            Some(("sender", id)) => Ok(Self::Sender(id.to_owned())),
            Some(("chat", id)) => Ok(Self::Chat(id.to_owned())),
            _ => Err(format!("audience {text:?} is not owner, sender:<channel>:<id> or chat:<channel>:<id>")),
        }
    }
}

super::serde_as_text!(Audience);

/// Stands for a [`Namespace`] in record keys, which hold no user text.
pub type NamespaceKey = Id;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Namespace {
    pub scope: String,
    pub audience: Audience,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub collection: Collection,
}

/// A scope and an audience have three collections, each with its own records, index and term statistics.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Collection {
    /// Distilled, versioned statements.
    #[default]
    Facts,
    /// Passages of what was said.
    Episodes,
    /// The items of mirrored Markdown files. Only the owner has any.
    Notes,
}

impl Namespace {
    /// The facts of a scope and an audience.
    pub fn new(scope: &str, audience: Audience) -> Self {
        Self { scope: scope.to_owned(), audience, collection: Collection::Facts }
    }

    /// The same scope and audience, in a collection.
    pub fn with(&self, collection: Collection) -> Self {
        Self { collection, ..self.clone() }
    }

    pub fn episodes(&self) -> Self {
        self.with(Collection::Episodes)
    }

    pub fn is_episodes(&self) -> bool {
        self.collection == Collection::Episodes
    }

    pub fn is_facts(&self) -> bool {
        self.collection == Collection::Facts
    }

    pub fn is_notes(&self) -> bool {
        self.collection == Collection::Notes
    }

    pub fn key(&self) -> NamespaceKey {
        let audience = self.audience.to_string();
        Id(match self.collection {
            Collection::Facts => hash(&[&self.scope, &audience]),
            Collection::Episodes => hash(&[&self.scope, &audience, "episodes"]),
            Collection::Notes => hash(&[&self.scope, &audience, "notes"]),
        })
    }
}
