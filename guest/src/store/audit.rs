//! The trail of changes. It names memories by id alone, so it holds nothing that forgetting must reach.

use super::{Transaction, keys};
use crate::api::{self, Category, Result};
use crate::model::{Id, Memory, Namespace, Timestamp, category, is_default};
use crate::{Host, store};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// Per namespace. A new entry then takes the place of the oldest.
const MAX_KEPT: u32 = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Created,
    Merged,
    Superseded,
    Conflict,
    Adjusted,
    Promoted,
    Archived,
    Forgotten,
    Evicted,
    Erased,
    Restored,
    Reverted,
    Derived,
    /// A person said that it and its rival both hold.
    Reconciled,
    Moved,
}

/// What can change without a new version.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub importance: f64,
    #[serde(with = "category::Stored")]
    pub category: Category,
    pub pinned: bool,
    pub archived: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Timestamp,
    /// Orders the entries of one namespace.
    pub number: u32,
    pub change: Change,
    pub memory: Id,
    /// The agent on whose behalf it was made, or None for upkeep.
    pub by: Option<String>,
    /// The settings before the change, if it changed them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Settings>,
    /// The memory that it was reconciled with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rival: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub route: Option<Route>,
    /// It is shared by the entries of one change to several memories.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: Option<Id>,
}

/// The scopes that a memory was moved between.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub from: String,
    pub to: String,
}

impl Change {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Entry {
    pub fn view(&self) -> api::Change {
        api::Change {
            at: self.at.to_string(),
            action: self.change.name(),
            id: self.memory.to_string(),
            by: self.by.clone(),
        }
    }
}

pub fn record(transaction: &mut Transaction, namespace: &Namespace, mut entry: Entry) -> Result<()> {
    let head = transaction.head(namespace)?;
    entry.number = head.audited;
    head.audited += 1;
    transaction.put(format!("{}{:04x}", keys::audit(namespace.key()), entry.number % MAX_KEPT), &entry);
    Ok(())
}

/// The entries of some namespaces, newest first.
pub fn trail(host: &dyn Host, namespaces: &[Namespace]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for namespace in namespaces {
        let mut of_namespace: Vec<Entry> =
            store::all(host, &keys::audit(namespace.key()))?.into_iter().map(|entry| entry.value).collect();
        of_namespace.sort_by_key(|entry| Reverse(entry.number));
        // The order of arrival wins: an entry that was made while the clock was ahead sorts no later than the next.
        let mut latest = Timestamp(i64::MAX);
        for entry in of_namespace {
            latest = latest.min(entry.at);
            entries.push((latest, entry));
        }
    }
    entries.sort_by_key(|(at, entry)| Reverse((*at, entry.number)));
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

impl Settings {
    pub fn of(memory: &Memory) -> Self {
        Self {
            importance: memory.importance,
            category: memory.category,
            pinned: memory.pinned,
            archived: memory.archived,
        }
    }
}
