//! What each of the latest imports did, for its undo. An import may be far longer than the audit trail, so it is kept
//! apart, with its memories as runs of slots. It holds no text.

use super::{Transaction, Versioned, keys};
use crate::api::Result;
use crate::model::{Id, Memory, Namespace, Timestamp, is_default};
use crate::{Host, store};
use serde::{Deserialize, Serialize};
use std::ops::Range;

const VERSION: u32 = 1;
const MAX_KEPT: usize = 20;
/// An import that corrects more stored memories than this cannot be undone.
pub const MAX_REVISED: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
pub struct Imports {
    version: u32,
    /// Oldest first.
    pub imports: Vec<Import>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    pub id: Id,
    pub at: Timestamp,
    pub by: String,
    pub added: Vec<(Namespace, Vec<Range<u32>>)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revised: Vec<Before>,
    /// Reflections, handoffs and intents.
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: Vec<(Namespace, Id)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub undone_at: Option<Timestamp>,
}

/// Where a stored memory was in its life before an import moved it on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Before {
    pub namespace: Namespace,
    pub id: Id,
    archived: bool,
    outdated: bool,
    forgotten_at: Option<Timestamp>,
    superseded_by: Option<Id>,
    valid_until: Option<Timestamp>,
}

impl Before {
    pub fn of(memory: &Memory) -> Self {
        let Memory { id, archived, forgotten_at, superseded_by, valid_until, .. } = *memory;
        let outdated = memory.place.as_ref().is_some_and(|place| place.outdated);
        Self { namespace: memory.namespace.clone(), id, archived, outdated, forgotten_at, superseded_by, valid_until }
    }

    pub fn put_back(&self, memory: &mut Memory) {
        memory.archived = self.archived;
        memory.superseded_by = self.superseded_by;
        memory.valid_until = self.valid_until;
        memory.forgotten_at = self.forgotten_at;
        memory.place.iter_mut().for_each(|place| place.outdated = self.outdated);
    }
}

pub fn read(host: &dyn Host) -> Result<Versioned<Imports>> {
    store::get_or_default(host, keys::IMPORTS)
}

impl Import {
    pub fn new(id: Id, at: Timestamp, by: &str) -> Self {
        Self { id, at, by: by.into(), added: Vec::new(), revised: Vec::new(), items: Vec::new(), undone_at: None }
    }

    pub fn count(&self) -> usize {
        let runs = self.added.iter().flat_map(|(_, runs)| runs);
        runs.map(ExactSizeIterator::len).sum::<usize>() + self.revised.len() + self.items.len()
    }

    /// Whether it added the memory in a slot.
    pub fn has(&self, namespace: &Namespace, slot: u32) -> bool {
        self.added.iter().any(|(known, runs)| known == namespace && runs.iter().any(|run| run.contains(&slot)))
    }

    pub fn namespaces(&self) -> Vec<Namespace> {
        let mut namespaces: Vec<Namespace> = self.added.iter().map(|(namespace, _)| namespace.clone()).collect();
        for before in &self.revised {
            namespaces.extend((!namespaces.contains(&before.namespace)).then(|| before.namespace.clone()));
        }
        namespaces
    }

    /// Adds this page, with the memories that a transaction brings in, to the record of its import.
    pub fn record(self, host: &dyn Host, transaction: &mut Transaction) -> Result<()> {
        let arrivals = transaction.take_arrivals();
        if arrivals.is_empty() && self.count() == 0 {
            return Ok(());
        }
        let mut record = read(host)?;
        let imports = &mut record.value.imports;
        let earlier = imports.iter().position(|known| known.id == self.id).map(|index| imports.remove(index));
        let earlier = earlier.filter(|known| known.undone_at.is_none());
        let mut whole = Self { at: self.at, ..earlier.unwrap_or_else(|| Self::new(self.id, self.at, &self.by)) };
        whole.revised.extend(self.revised);
        whole.revised.truncate(MAX_REVISED + 1);
        whole.items.extend(self.items);
        arrivals.into_iter().for_each(|(namespace, slot)| whole.add(namespace, slot));
        imports.push(whole);
        imports.drain(..imports.len().saturating_sub(MAX_KEPT));
        record.value.version = VERSION;
        transaction.save(&record);
        Ok(())
    }

    /// Run-length encoding.
    fn add(&mut self, namespace: Namespace, slot: u32) {
        let index = self.added.iter().position(|(known, _)| *known == namespace).unwrap_or(self.added.len());
        if index == self.added.len() {
            self.added.push((namespace, Vec::new()));
        }
        let runs = &mut self.added[index].1;
        match runs.last_mut() {
            Some(run) if run.end == slot => run.end += 1,
            _ => runs.push(slot..slot + 1),
        }
    }
}
