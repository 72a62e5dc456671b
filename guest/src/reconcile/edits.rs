//! A unit of work: the memories that one call adds or changes, so that its later steps see its earlier ones.

use crate::api::{Fault, Result};
use crate::call::Call;
use crate::index::{Corpus, Doc, Space, Vector};
use crate::model::{Id, Memory, Namespace, Origin, Timestamp};
use crate::store::Transaction;
use crate::store::audit::{self, Change, Route, Settings, Via};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

#[derive(Default)]
pub struct Edits {
    /// The agent that asked. None for upkeep.
    by: Option<String>,
    /// The id of its change, if that is not the call's own.
    group: Option<Id>,
    reverts: Option<Id>,
    via: Option<Via>,
    added: Vec<(Memory, Option<Vector>)>,
    changed: BTreeMap<Doc, Memory>,
    trail: Vec<(Namespace, audit::Entry)>,
}

impl Edits {
    pub fn by(agent: &str) -> Self {
        Self { by: Some(agent.to_owned()), ..Self::default() }
    }

    /// Has one undo revert all that it does.
    pub fn in_one_change(self, id: Id) -> Self {
        Self { group: Some(id), ..self }
    }

    /// Marks what it does as the undo of a change.
    pub fn reverting(self, change: Id) -> Self {
        Self { reverts: Some(change), ..self }
    }

    /// Marks what it does for a person to review.
    pub fn via(self, via: Option<Via>) -> Self {
        Self { via, ..self }
    }

    pub fn add(&mut self, memory: Memory, vector: Option<Vector>, change: Change) {
        self.audit(&memory, change, None);
        self.added.push((memory, vector));
    }

    /// Adds a memory as a part of another change, so that an undo reverts that change and not this.
    pub fn add_quietly(&mut self, memory: Memory) {
        self.add_with_vector(memory, None);
    }

    /// As [`Edits::add_quietly`], for a memory whose vector is known.
    pub fn add_with_vector(&mut self, memory: Memory, vector: Option<Vector>) {
        self.added.push((memory, vector));
    }

    pub fn audit(&mut self, memory: &Memory, change: Change, was: Option<Settings>) {
        let set = was.map(|_| Settings::of(memory));
        self.trail.push((memory.namespace.clone(), audit::Entry { was, set, ..self.entry(memory, change) }));
    }

    pub fn audit_reconciled(&mut self, memory: &Memory, rival: Id) {
        let entry = audit::Entry { rival: Some(rival), ..self.entry(memory, Change::Reconciled) };
        self.trail.push((memory.namespace.clone(), entry));
    }

    /// Notes a move in the trails of both of its ends.
    pub fn audit_moved(&mut self, memory: &Memory, route: &Route) {
        for scope in [&route.from, &route.to] {
            let entry = audit::Entry { route: Some(route.clone()), ..self.entry(memory, Change::Moved) };
            self.trail.push((Namespace { scope: scope.clone(), ..memory.namespace.clone() }, entry));
        }
    }

    /// It gets its time and its number when it is written.
    pub fn entry(&self, memory: &Memory, change: Change) -> audit::Entry {
        audit::Entry {
            at: Timestamp(0),
            number: 0,
            change,
            memory: memory.id,
            by: self.by.clone(),
            was: None,
            set: None,
            rival: None,
            route: None,
            group: None,
            reverts: self.reverts,
            via: self.via,
        }
    }

    /// A stored memory, to be written back.
    pub fn change(&mut self, corpus: &Corpus, doc: Doc) -> Result<&mut Memory> {
        Ok(match self.changed.entry(doc) {
            Entry::Occupied(changed) => changed.into_mut(),
            Entry::Vacant(vacant) => vacant.insert(corpus.memory(doc)?),
        })
    }

    /// A memory that is stored, or was added in this call.
    pub fn change_id(&mut self, corpus: &Corpus, id: Id) -> Result<&mut Memory> {
        match self.added.iter().position(|(added, _)| added.id == id) {
            Some(index) => Ok(&mut self.added[index].0),
            None => self.change(corpus, corpus.find(id).ok_or(Fault::Conflict)?),
        }
    }

    /// Some stored memories as this call has left them, and then those that it added.
    pub fn view(&self, corpus: &Corpus, docs: &[Doc]) -> Result<Vec<Memory>> {
        let stored = docs
            .iter()
            .zip(corpus.memories(docs)?)
            .map(|(doc, memory)| self.changed.get(doc).cloned().unwrap_or(memory));
        Ok(stored.chain(self.added.iter().map(|(added, _)| added.clone())).collect())
    }

    /// The stored memories that it changes.
    pub fn changed_docs(&self) -> Vec<Doc> {
        self.changed.keys().copied().collect()
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changed.is_empty()
    }

    pub fn commit(self, call: &Call) -> Result<()> {
        let mut transaction = call.transaction();
        self.write(call, &mut transaction)?;
        transaction.commit()
    }

    pub fn write(self, call: &Call, transaction: &mut Transaction) -> Result<()> {
        if let Some((memory, _)) = self.added.iter().find(|(memory, _)| memory.source.origin != Origin::Derived)
            && !transaction.has_room(&memory.namespace)?
        {
            return Err(Fault::Denied(format!(
                "this chat's memory is full at {} KB. Erase some of it with a hard forget, or ask the owner to raise \
                 guests.storageKb",
                call.config.guests.storage_bytes >> 10
            )));
        }
        for (doc, memory) in &self.changed {
            transaction.replace(doc.slot, memory)?;
        }
        for (memory, vector) in &self.added {
            let slot = transaction.insert(memory)?;
            let Some((vector, space)) = vector.as_ref().zip(call.space().map(Space::id)) else { continue };
            transaction.set_vector(&memory.namespace, slot, vector.encode(space))?;
            let head = transaction.head(&memory.namespace)?;
            if head.embedded_in(space) == slot {
                head.space = space;
                head.embedded = slot + 1;
            }
        }
        let group = self.group.or(Some(call.change));
        let dated = |(namespace, entry)| (namespace, audit::Entry { at: call.now, group, ..entry });
        audit::record(transaction, self.trail.into_iter().map(dated).collect())
    }
}
