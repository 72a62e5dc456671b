//! The handoffs of one agent and audience, as a hash chain: each holds the checksum of the one before.

use super::document::Document;
use crate::api::Result;
use crate::deletion::withheld::Item;
use crate::model::{Id, Namespace, Timestamp, is_default, scope};
use crate::store::{self, Versioned, keys};
use crate::{Host, text};
use serde::{Deserialize, Serialize};

const MAX_KEPT: usize = 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    pub id: Id,
    #[serde(flatten)]
    pub namespace: Namespace,
    /// When it joined the chain.
    pub at: Timestamp,
    pub document: Document,
    /// Someone wrote it or resumed from it on purpose, so the next conversation is meant to have it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen: bool,
}

/// Oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain(pub Vec<Handoff>);

impl Chain {
    pub fn read(host: &dyn Host, namespace: &Namespace) -> Result<Versioned<Self>> {
        store::get_or_default(host, &keys::handoffs(namespace.key()))
    }

    /// `<agent>.chat.vN`, counting on from the latest. A project goes by the last part of its name.
    pub fn next_name(&self, agent: &str) -> String {
        let agent = if scope::is_project(agent) { agent.rsplit([':', '/']).next().unwrap_or(agent) } else { agent };
        let version = self.0.last().and_then(|last| last.document.name.rsplit_once(".v")?.1.parse::<u32>().ok());
        format!(
            "{}.chat.v{}",
            text::one_line(agent, 60).replace([' ', '.'], "-"),
            version.unwrap_or(0).saturating_add(1)
        )
    }

    /// Adds a handoff as it is.
    pub fn push(&mut self, handoff: Handoff) {
        self.0.push(handoff);
        self.0.drain(..self.0.len().saturating_sub(MAX_KEPT));
    }

    /// Puts the handoffs in order of time, and links each to the one before.
    pub fn relink(&mut self) {
        let mut handoffs = std::mem::take(&mut self.0);
        handoffs.sort_by_key(|handoff| handoff.at);
        handoffs.into_iter().for_each(|handoff| self.append(handoff));
    }

    /// Adds a handoff, linked to the latest.
    pub fn append(&mut self, mut handoff: Handoff) {
        handoff.document.previous = self.0.last().map(|last| last.document.checksum());
        self.push(handoff);
    }
}

impl Item for Handoff {
    const MAX_KEPT: usize = MAX_KEPT;

    fn id(&self) -> Id {
        self.id
    }

    fn at(&self) -> Timestamp {
        self.at
    }

    fn retain_lines(&mut self, mut keep: impl FnMut(&[&str]) -> bool) {
        let Document { insights, state, open_loops, code, .. } = &mut self.document;
        for section in [insights, state, open_loops, code] {
            section.retain(|line| keep(&[line]));
        }
    }

    fn is_empty(&self) -> bool {
        self.document.is_empty()
    }

    fn follow(&mut self, previous: &Self) {
        self.document.previous = Some(previous.document.checksum());
    }
}
