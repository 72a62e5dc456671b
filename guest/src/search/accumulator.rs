//! The score accumulator of a term-at-a-time search, as a sparse set over the memories of a corpus.

use super::bit_set::DocBitSet;
use crate::index::{Corpus, Doc};
use std::ops::Index;

/// Only a number is kept for every memory, so that a search of a large store touches little memory.
pub struct Accumulator<T> {
    /// The memories that have an entry. It stays in the processor's cache, and spares reading `positions` for the others.
    pub members: DocBitSet,
    /// By partition and slot, where its entry is.
    positions: Vec<Vec<u32>>,
    /// The first stands for every memory that has none.
    entries: Vec<(Doc, T)>,
}

impl<T: Default> Accumulator<T> {
    pub fn new(corpus: &Corpus) -> Self {
        let positions = corpus.partitions.iter().map(|partition| vec![0; partition.rows().len()]).collect();
        Self {
            members: DocBitSet::new(corpus),
            positions,
            entries: vec![(Doc { partition: 0, slot: 0 }, T::default())],
        }
    }

    pub fn reserve(&mut self, entries: usize) {
        self.entries.reserve(entries);
    }

    /// A memory's value. One that has none gets the default, if it may.
    #[inline(always)]
    pub fn entry(&mut self, doc: Doc, may_have_one: impl FnOnce() -> bool) -> Option<&mut T> {
        let position = &mut self.positions[doc.partition as usize][doc.slot as usize];
        if self.members.contains(doc) {
            return Some(&mut self.entries[*position as usize].1);
        }
        if !may_have_one() {
            return None;
        }
        self.members.insert(doc);
        *position = self.entries.len() as u32;
        Some(&mut self.entries.push_mut((doc, T::default())).1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Doc, T)> {
        self.entries[1..].iter()
    }

    pub fn len(&self) -> usize {
        self.entries.len() - 1
    }
}

impl<T> Index<Doc> for Accumulator<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, doc: Doc) -> &T {
        let position =
            if self.members.contains(doc) { self.positions[doc.partition as usize][doc.slot as usize] } else { 0 };
        &self.entries[position as usize].1
    }
}
