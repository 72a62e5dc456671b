//! What became of the latest requests to forget a subject, so that a repeated hook gives the same answer.

use crate::model::{Id, Timestamp};
use crate::text::hash;

const KEPT_FOR: i64 = Timestamp::MINUTE;

#[derive(Debug, Clone)]
pub enum Forgetting {
    /// With the statements that went, and the files that still hold them.
    Done { statements: Vec<String>, files: Vec<String> },
    /// Nothing matched, or too much did.
    Unclear,
}

#[derive(Default)]
pub struct Forgettings(Vec<(Id, Timestamp, Forgetting)>);

impl Forgettings {
    /// Names a request.
    pub fn key(conversation: Id, words: &str) -> Id {
        Id(hash(&[&conversation.to_string(), words]))
    }

    pub fn note(&mut self, request: Id, now: Timestamp, outcome: Forgetting) {
        self.0.retain(|(known, at, _)| *known != request && at.plus(KEPT_FOR) > now);
        self.0.push((request, now, outcome));
    }

    pub fn recent(&self, request: Id, now: Timestamp) -> Option<Forgetting> {
        let found = self.0.iter().find(|(known, at, _)| *known == request && at.plus(KEPT_FOR) > now);
        found.map(|(.., outcome)| outcome.clone())
    }
}
