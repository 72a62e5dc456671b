//! The inverted index of one segment: flat sorted arrays, and a small table of what was added since.

use crate::text::Term;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// A posting is 16 bits: the slot within its segment, above a term count that stops at 31.
const COUNT_BITS: u16 = 5;
const MAX_COUNT: u16 = (1 << COUNT_BITS) - 1;
const _: () = assert!(crate::store::SEGMENT_SLOTS <= 1 << (16 - COUNT_BITS));
const TERMS_PER_BUCKET: usize = 3;

#[derive(Debug, Default)]
pub struct Postings {
    pub(super) terms: Vec<u64>,
    /// Where each term's postings end.
    pub(super) ends: Vec<u32>,
    pub(super) entries: Vec<u16>,
    /// A radix table. Terms are hashes, so they fall evenly into equal ranges.
    /// This is where each range starts, and the last ends.
    buckets: Vec<u32>,
    fresh: HashMap<u64, Vec<u16>, BuildHasherDefault<IdentityHasher>>,
}

/// For keys that are hashes already.
#[derive(Default)]
struct IdentityHasher(u64);

impl Hasher for IdentityHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.try_into().map_or(0, u64::from_ne_bytes);
    }
}

/// One term's postings in one segment.
#[derive(Clone, Copy)]
pub struct List<'a>([&'a [u16]; 2]);

fn unpack(entry: &u16) -> (u32, u32) {
    (u32::from(entry >> COUNT_BITS), u32::from(entry & MAX_COUNT))
}

impl<'a> List<'a> {
    /// Each slot that holds the term, in rising order, with how often.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = (u32, u32)> + 'a {
        self.0[0].iter().chain(self.0[1]).map(unpack)
    }

    /// The same in two parts, over which loops are tighter.
    pub fn parts(self) -> [impl ExactSizeIterator<Item = (u32, u32)>; 2] {
        self.0.map(|part| part.iter().map(unpack))
    }

    pub fn len(self) -> usize {
        self.0[0].len() + self.0[1].len()
    }

    /// See [`Postings::prefetch`].
    pub fn prefetch(self) -> u16 {
        self.0[0].first().copied().unwrap_or(0) ^ self.0[0].last().copied().unwrap_or(0)
    }

    /// How often a slot holds the term.
    pub fn count(self, slot: u32) -> Option<u32> {
        self.0.iter().find_map(|part| {
            let index = part.binary_search_by_key(&slot, |entry| (entry >> COUNT_BITS).into()).ok()?;
            Some((part[index] & MAX_COUNT).into())
        })
    }
}

impl Postings {
    /// None unless the arrays fit each other, and name no slot from `slots` on.
    pub fn from_parts(terms: Vec<u64>, ends: Vec<u32>, entries: Vec<u16>, slots: usize) -> Option<Self> {
        let is_sound = terms.len() == ends.len()
            && ends.is_sorted()
            && ends.last().map_or(0, |end| *end as usize) == entries.len()
            && entries.iter().copied().max().is_none_or(|last| usize::from(last >> COUNT_BITS) < slots);
        is_sound.then(|| Self { terms, ends, entries, ..Self::default() }.with_buckets())
    }

    fn with_buckets(mut self) -> Self {
        self.buckets = vec![0; self.terms.len() / TERMS_PER_BUCKET + 2];
        for index in 0..self.terms.len() {
            let bucket = self.bucket(self.terms[index]);
            self.buckets[bucket + 1] += 1;
        }
        self.buckets.iter_mut().fold(0, |before, count| {
            *count += before;
            *count
        });
        self
    }

    fn bucket(&self, term: u64) -> usize {
        (((term >> 32) * self.buckets.len().saturating_sub(1) as u64) >> 32) as usize
    }

    /// Slots must be added in rising order.
    pub fn add(&mut self, slot: u32, mut terms: Vec<Term>) {
        terms.sort_unstable();
        for run in terms.chunk_by(Term::eq) {
            let count = run.len().min(MAX_COUNT.into()) as u16;
            self.fresh.entry(run[0].0).or_default().push(((slot as u16) << COUNT_BITS) | count);
        }
    }

    /// Software prefetch: WASM has no such instruction, so it reads what [`Postings::get`] will, with no branch that
    /// waits for it. Done for many segments in a row, the processor then fetches all of them at once.
    #[inline]
    pub fn prefetch(&self, term: Term) -> u64 {
        let start = self.buckets.get(self.bucket(term.0)).map_or(0, |start| *start as usize);
        self.terms.get(start).copied().unwrap_or(0) ^ self.ends.get(start).map_or(0, |end| u64::from(*end))
    }

    #[inline]
    pub fn get(&self, term: Term) -> List<'_> {
        let bucket = self.bucket(term.0);
        let near = self.buckets.get(bucket..bucket + 2).map_or(0..0, |bounds| bounds[0] as usize..bounds[1] as usize);
        let frozen =
            near.into_iter().find(|index| self.terms[*index] == term.0).map_or(&[][..], |index| self.frozen(index));
        List([frozen, self.fresh.get(&term.0).map_or(&[], Vec::as_slice)])
    }

    fn frozen(&self, index: usize) -> &[u16] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start as usize..self.ends[index] as usize]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.terms) + 4 * (self.ends.len() + self.buckets.len()) + size_of_val(&*self.entries)
    }

    /// Moves what was added into the flat arrays.
    pub fn freeze(&mut self) {
        if !self.fresh.is_empty() {
            self.retain(|_| true);
        }
    }

    /// Leaves nothing of the other slots, not even the terms that only they held.
    pub fn retain(&mut self, stays: impl Fn(u32) -> bool) {
        self.retain_entries(|_, slot| stays(slot));
    }

    /// As [`Postings::retain`], for each term of each slot.
    pub fn retain_entries(&mut self, stays: impl Fn(Term, u32) -> bool) {
        let frozen = (0..self.terms.len()).map(|index| (self.terms[index], self.frozen(index)));
        let mut lists: Vec<_> = frozen.chain(self.fresh.iter().map(|(term, list)| (*term, list.as_slice()))).collect();
        lists.sort_by_key(|(term, _)| *term);
        let mut merged = Self::default();
        for run in lists.chunk_by(|left, right| left.0 == right.0) {
            let before = merged.entries.len();
            for (term, list) in run {
                merged.entries.extend(list.iter().filter(|entry| stays(Term(*term), (*entry >> COUNT_BITS).into())));
            }
            if merged.entries.len() > before {
                merged.terms.push(run[0].0);
                merged.ends.push(merged.entries.len() as u32);
            }
        }
        merged.terms.shrink_to_fit();
        merged.ends.shrink_to_fit();
        merged.entries.shrink_to_fit();
        *self = merged.with_buckets();
    }
}
