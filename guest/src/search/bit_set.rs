//! A bit set of the memories of a corpus.

use super::keyword::bits;
use crate::index::{Corpus, Doc};
use std::ops::Range;

/// By partition, with 8 spare bytes, so that a word can be read from any slot on.
#[derive(Clone)]
pub struct DocBitSet(Vec<Vec<u8>>);

impl DocBitSet {
    pub fn new(corpus: &Corpus) -> Self {
        Self(corpus.partitions.iter().map(|partition| vec![0; partition.rows().len() / 8 + 8]).collect())
    }

    #[inline(always)]
    pub fn insert(&mut self, doc: Doc) {
        self.0[doc.partition as usize][doc.slot as usize / 8] |= 1 << (doc.slot % 8);
    }

    #[inline(always)]
    pub fn contains(&self, doc: Doc) -> bool {
        self.0[doc.partition as usize][doc.slot as usize / 8] >> (doc.slot % 8) & 1 != 0
    }

    /// Its members among at most 56 slots of a partition.
    #[inline(always)]
    pub fn among(&self, partition: u32, slots: Range<u32>) -> impl Iterator<Item = u32> {
        let word = self.0[partition as usize][slots.start as usize / 8..].first_chunk().copied().unwrap_or_default();
        let set = u64::from_le_bytes(word) >> (slots.start % 8) & !(u64::MAX << slots.len());
        bits(set).map(move |bit| slots.start + bit as u32)
    }
}
