//! The trail of changes. It names memories by id alone, so it holds nothing that forgetting must reach.

use super::{Transaction, keys};
use crate::api::{self, Category, Result};
use crate::model::{Id, Memory, Namespace, Timestamp, category, is_default};
use crate::text::hash;
use crate::{Host, store};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// Per namespace. A new entry then takes the place of the oldest.
const MAX_KEPT: u32 = 2000;
/// How many records of a commit an entry is compared with.
const LOOK_BACK: usize = 32;
/// Version 1 has one memory to a record, and no `group` but for a request to forget.
const VERSION: u32 = 2;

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
    /// A person looked at it, and left it as it is.
    Confirmed,
}

/// How a change came about that no person made directly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Capture,
    Assistant,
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
    /// The settings after it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub set: Option<Settings>,
    /// The memory that it was reconciled with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rival: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub route: Option<Route>,
    /// See [`Entry::id`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: Option<Id>,
    /// The change that this one undoes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reverts: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub via: Option<Via>,
}

/// Entries that differ only in their memory share a record, so that a bulk change leaves room for the history.
#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(default)]
    version: u32,
    #[serde(flatten)]
    entry: Entry,
    #[serde(default, skip_serializing_if = "is_default")]
    others: Vec<Id>,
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
    /// The id of the change that it is a part of. In version 1, what one commit did has one time.
    pub fn id(&self) -> Id {
        self.group
            .unwrap_or_else(|| Id(hash(&["change", &self.at.to_string(), self.by.as_deref().unwrap_or_default()])))
    }

    pub fn view(&self) -> api::Change {
        api::Change {
            at: self.at.to_string(),
            action: self.change.name(),
            id: self.memory.to_string(),
            by: self.by.clone(),
        }
    }
}

/// Appends the entries of one commit.
pub fn record(transaction: &mut Transaction, entries: Vec<(Namespace, Entry)>) -> Result<()> {
    let mut records: Vec<(Namespace, Record)> = Vec::new();
    for (namespace, entry) in entries {
        let is_alike = |(known, record): &&mut (Namespace, Record)| {
            *known == namespace && Entry { memory: entry.memory, ..record.entry.clone() } == entry
        };
        match records.iter_mut().rev().take(LOOK_BACK).find(is_alike) {
            Some((_, record)) => record.others.push(entry.memory),
            None => records.push((namespace, Record { version: VERSION, entry, others: Vec::new() })),
        }
    }
    for (namespace, mut record) in records {
        let head = transaction.head(&namespace)?;
        record.entry.number = head.audited;
        head.audited += 1;
        transaction.put(format!("{}{:04x}", keys::audit(namespace.key()), record.entry.number % MAX_KEPT), &record);
    }
    Ok(())
}

/// The entries of some namespaces, newest first.
pub fn trail(host: &dyn Host, namespaces: &[Namespace]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for namespace in namespaces {
        let mut of_namespace: Vec<Record> =
            store::all(host, &keys::audit(namespace.key()))?.into_iter().map(|entry| entry.value).collect();
        of_namespace.sort_by_key(|record| Reverse(record.entry.number));
        // The order of arrival wins: an entry that was made while the clock was ahead sorts no later than the next.
        let mut latest = Timestamp(i64::MAX);
        for Record { entry, others, .. } in of_namespace {
            latest = latest.min(entry.at);
            entries.extend(others.into_iter().rev().map(|memory| (latest, Entry { memory, ..entry.clone() })));
            entries.push((latest, entry));
        }
    }
    entries.sort_by_key(|(at, entry)| Reverse((*at, entry.number)));
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

impl Settings {
    /// Takes back a change from `was` to `set`, and keeps the fields that it did not touch.
    pub fn without(self, was: Self, set: Self) -> Self {
        Self {
            importance: if was.importance == set.importance { self.importance } else { was.importance },
            category: if was.category == set.category { self.category } else { was.category },
            pinned: if was.pinned == set.pinned { self.pinned } else { was.pinned },
            archived: if was.archived == set.archived { self.archived } else { was.archived },
        }
    }

    /// Which of importance, category, and being pinned or archived differ.
    pub fn differences(self, other: Self) -> [bool; 3] {
        let is_shelved_alike = (self.pinned, self.archived) == (other.pinned, other.archived);
        [self.importance != other.importance, self.category != other.category, !is_shelved_alike]
    }

    pub fn of(memory: &Memory) -> Self {
        Self {
            importance: memory.importance,
            category: memory.category,
            pinned: memory.pinned,
            archived: memory.archived,
        }
    }
}
