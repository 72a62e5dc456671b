//! A value for some of the memories of a corpus, for sums over postings.

use super::marks::Marks;
use crate::index::{Corpus, Doc};
use std::ops::Index;

/// Only a number is kept for every memory, so that a search of a large store touches little memory.
pub struct Table<T> {
    /// The memories that have an entry. It stays in the processor's cache, and spares reading `places` for the others.
    pub members: Marks,
    /// By partition and slot, where its entry is.
    places: Vec<Vec<u32>>,
    /// The first stands for every memory that has none.
    entries: Vec<(Doc, T)>,
}

impl<T: Default> Table<T> {
    pub fn new(corpus: &Corpus) -> Self {
        let places = corpus.partitions.iter().map(|partition| vec![0; partition.rows().len()]).collect();
        Self { members: Marks::new(corpus), places, entries: vec![(Doc { partition: 0, slot: 0 }, T::default())] }
    }

    pub fn reserve(&mut self, entries: usize) {
        self.entries.reserve(entries);
    }

    /// A memory's value. One that has none gets the default, if it may.
    #[inline(always)]
    pub fn entry(&mut self, doc: Doc, may_have_one: impl FnOnce() -> bool) -> Option<&mut T> {
        let place = &mut self.places[doc.partition as usize][doc.slot as usize];
        if self.members.contains(doc) {
            return Some(&mut self.entries[*place as usize].1);
        }
        if !may_have_one() {
            return None;
        }
        self.members.insert(doc);
        *place = self.entries.len() as u32;
        Some(&mut self.entries.push_mut((doc, T::default())).1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Doc, T)> {
        self.entries[1..].iter()
    }

    pub fn len(&self) -> usize {
        self.entries.len() - 1
    }
}

impl<T> Index<Doc> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, doc: Doc) -> &T {
        let place = if self.members.contains(doc) { self.places[doc.partition as usize][doc.slot as usize] } else { 0 };
        &self.entries[place as usize].1
    }
}
