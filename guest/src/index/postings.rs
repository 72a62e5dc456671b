//! The inverted index of one segment: flat sorted arrays, and a small table of what was added since.

use crate::text::Term;
use std::collections::BTreeMap;

/// A posting is 16 bits: the slot within its segment, above a term count that stops at 31.
const COUNT_BITS: u16 = 5;
const MOST_COUNT: u16 = (1 << COUNT_BITS) - 1;
const _: () = assert!(crate::store::SEGMENT_SLOTS <= 1 << (16 - COUNT_BITS));

#[derive(Debug, Default)]
pub struct Postings {
    pub(super) terms: Vec<u64>,
    /// Where each term's postings end.
    pub(super) ends: Vec<u32>,
    pub(super) entries: Vec<u16>,
    pub(super) fresh: BTreeMap<u64, Vec<u16>>,
}

impl Postings {
    /// Slots must be added in rising order.
    pub fn add(&mut self, slot: u32, mut terms: Vec<Term>) {
        terms.sort_unstable();
        for run in terms.chunk_by(Term::eq) {
            let count = run.len().min(MOST_COUNT.into()) as u16;
            self.fresh.entry(run[0].0).or_default().push(((slot as u16) << COUNT_BITS) | count);
        }
    }

    /// Each slot that holds a term, in rising order, with how often.
    pub fn get(&self, term: Term) -> impl DoubleEndedIterator<Item = (u32, u32)> {
        let [frozen, fresh] = self.lists(term);
        frozen.iter().chain(fresh).map(|entry| (u32::from(entry >> COUNT_BITS), u32::from(entry & MOST_COUNT)))
    }

    pub fn count(&self, term: Term) -> usize {
        self.lists(term).iter().map(|list| list.len()).sum()
    }

    fn lists(&self, term: Term) -> [&[u16]; 2] {
        let frozen = self.terms.binary_search(&term.0).map_or(&[][..], |index| self.frozen(index));
        [frozen, self.fresh.get(&term.0).map_or(&[], Vec::as_slice)]
    }

    fn frozen(&self, index: usize) -> &[u16] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start as usize..self.ends[index] as usize]
    }

    /// Moves what was added into the flat arrays.
    pub fn freeze(&mut self) {
        if !self.fresh.is_empty() {
            self.rebuild(None);
        }
    }

    /// Leaves nothing of a slot, not even the terms that only it held.
    pub fn remove(&mut self, slot: u32) {
        self.rebuild(Some(slot as u16));
    }

    fn rebuild(&mut self, without: Option<u16>) {
        let mut terms: Vec<u64> = self.terms.iter().chain(self.fresh.keys()).copied().collect();
        terms.sort();
        terms.dedup();
        let mut merged = Self::default();
        for term in terms {
            let before = merged.entries.len();
            let entries = self.lists(Term(term)).into_iter().flatten();
            merged.entries.extend(entries.filter(|entry| Some(*entry >> COUNT_BITS) != without));
            if merged.entries.len() > before {
                merged.terms.push(term);
                merged.ends.push(merged.entries.len() as u32);
            }
        }
        merged.terms.shrink_to_fit();
        merged.ends.shrink_to_fit();
        merged.entries.shrink_to_fit();
        *self = merged;
    }
}
