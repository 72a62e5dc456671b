//! What a memory has besides its text when it is a passage: a piece of something that was said.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Id, Timestamp, is_default};
use crate::text::{self, hash};

/// Stands where sentences were taken out.
const GAP: &str = "[…]";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Passage {
    pub voice: Voice,
    /// It was pasted, attached or forwarded, or is a reply's copy of such text.
    #[serde(skip_serializing_if = "is_default")]
    pub brought_in: bool,
    /// A hash of its message's words, by which an import knows that message again.
    pub message: Id,
    /// Its place in that message, from 0.
    #[serde(skip_serializing_if = "is_default")]
    pub part: u32,
    /// It is the first since a reset.
    #[serde(skip_serializing_if = "is_default")]
    pub opens: bool,
    /// For a reply, the memories that its prompt was given, which it may repeat.
    #[serde(skip_serializing_if = "is_default")]
    pub given: Vec<Id>,
    /// It was imported, and no facts have been drawn from it.
    #[serde(skip_serializing_if = "is_default")]
    pub unread: bool,
    /// A hard delete has taken sentences out of it.
    #[serde(skip_serializing_if = "is_default")]
    pub redacted: bool,
    /// By the id of a soft-deleted memory, the sentences that tell it.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: BTreeMap<Id, Sentences>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Voice {
    #[default]
    User,
    Assistant,
    /// The title of an imported conversation.
    Title,
}

impl Passage {
    /// A longer silence ends a conversation.
    pub const MAX_SILENCE: i64 = 4 * Timestamp::HOUR;

    /// Whether these are a person's own words.
    pub fn is_own(&self) -> bool {
        self.voice == Voice::User && !self.brought_in
    }
}

/// Some sentences of a passage, or parts of them, by the hashes of their clauses.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sentences(BTreeSet<Id>);

impl Sentences {
    const ALL: Id = Id(0);

    /// Those of a text that meet a condition. A line that opens a block of code is none, so the block stays one.
    pub fn of(text: &str, mut condition: impl FnMut(&str) -> bool) -> Self {
        let sentences = text::sentences(text).into_iter().filter(|sentence| !is_fence(sentence));
        Self(sentences.filter(|sentence| condition(sentence)).flat_map(clauses).map(Self::id).collect())
    }

    /// Those of their clauses that a function picks from each sentence of a text.
    pub fn narrow(&self, text: &str, pick: impl Fn(Vec<&str>) -> Vec<&str>) -> Self {
        let sentences = text::sentences(text).into_iter().map(clauses);
        let held = sentences.filter(|clauses| clauses.iter().all(|clause| self.0.contains(&Self::id(clause))));
        Self(held.flat_map(pick).map(Self::id).collect())
    }

    /// Those of a text's clauses that are among these.
    pub fn in_text<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let clauses = text::sentences(text).into_iter().flat_map(clauses);
        clauses.filter(|clause| self.0.contains(&Self::id(clause))).collect()
    }

    /// Every sentence, for a text that cannot be read whole.
    pub fn all() -> Self {
        Self(BTreeSet::from([Self::ALL]))
    }

    fn id(clause: &str) -> Id {
        Id(hash(&[clause]))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    /// The text with a mark in place of these sentences. It is empty if no word is left.
    pub fn remove_from(&self, text: &str) -> String {
        if self.is_empty() {
            return text.to_owned();
        }
        if self.0.contains(&Self::ALL) {
            return String::new();
        }
        let mut rest = String::new();
        let mut position = 0;
        for clause in self.in_text(text) {
            let start = text::offset(text, clause);
            rest.push_str(&text[position..start]);
            if rest.trim_end().ends_with(GAP) {
                rest.truncate(rest.trim_end().len());
            } else {
                rest.push_str(GAP);
            }
            position = start + clause.len();
        }
        rest.push_str(&text[position..]);
        if rest.contains(char::is_alphanumeric) { rest } else { String::new() }
    }
}

/// A gap divides a sentence too, so that its other clauses keep their hashes.
fn clauses(sentence: &str) -> Vec<&str> {
    sentence.split(GAP).flat_map(text::clauses).collect()
}

/// Whether a line only opens a block of code, as "```python" does.
fn is_fence(line: &str) -> bool {
    let language = line.strip_prefix("```").or(line.strip_prefix("~~~"));
    language.is_some_and(|language| language.chars().all(|it| it.is_ascii_alphanumeric()))
}
