//! The memories that one call adds or changes, so that its later steps see its earlier ones.

use crate::api::Result;
use crate::index::{Corpus, Doc, Space, Vector};
use crate::model::Memory;
use crate::store::Transaction;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

#[derive(Default)]
pub struct Edits {
    pub added: Vec<(Memory, Option<Vector>)>,
    changed: BTreeMap<Doc, Memory>,
}

impl Edits {
    /// A stored memory, to be written back.
    pub fn change(&mut self, corpus: &Corpus, doc: Doc) -> Result<&mut Memory> {
        Ok(match self.changed.entry(doc) {
            Entry::Occupied(changed) => changed.into_mut(),
            Entry::Vacant(vacant) => vacant.insert(corpus.memory(doc)?),
        })
    }

    pub fn write(self, transaction: &mut Transaction, space: Option<&Space>) -> Result<()> {
        for (doc, memory) in &self.changed {
            transaction.replace(doc.slot, memory)?;
        }
        for (memory, vector) in &self.added {
            let slot = transaction.insert(memory)?;
            let Some((vector, space)) = vector.as_ref().zip(space.map(Space::id)) else { continue };
            transaction.set_vector(&memory.place, slot, space, vector)?;
            let head = transaction.head(&memory.place)?;
            if head.embedded_in(space) == slot {
                (head.space, head.embedded) = (space, slot + 1);
            }
        }
        Ok(())
    }
}
