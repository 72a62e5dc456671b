//! Says which segments may hold a term, so that a rare one is not looked up in all of them.
//!
//! It is a bit-sliced Bloom filter: each full segment has a filter, and one machine word holds the same bit of 64 filters.

use super::partition::Segment;
use crate::text::Term;

/// With the 10,000 terms of a usual segment, one segment in fifty is named by mistake.
const WORDS: usize = if cfg!(test) { 256 } else { 1 << 17 };
const SIDE_BY_SIDE: usize = u64::BITS as usize;
/// With fewer full segments than this, looking in each is as quick.
const MIN_SEGMENTS: usize = 8;

#[derive(Debug, Default)]
pub struct SegmentFilter {
    filters: Vec<Vec<u64>>,
    /// How many of the first segments it knows.
    covered: usize,
    /// What [`SegmentFilter::min_frequency`] would make of the mistakes alone.
    mistaken: f32,
}

fn probes(term: u64) -> [usize; 2] {
    [term as usize % WORDS, (term >> 32) as usize % WORDS]
}

impl SegmentFilter {
    /// Takes in the segments that it does not know yet. They must be full, and frozen.
    pub fn cover(&mut self, full: &[Segment]) {
        if full.len() < MIN_SEGMENTS {
            return;
        }
        self.filters.resize_with(full.len().div_ceil(SIDE_BY_SIDE), || vec![0; WORDS]);
        for (index, segment) in full.iter().enumerate().skip(self.covered) {
            let filter = &mut self.filters[index / SIDE_BY_SIDE];
            let bit = 1 << (index % SIDE_BY_SIDE);
            for term in &segment.postings.terms {
                let [one, other] = probes(*term);
                filter[one] |= bit;
                filter[other] |= bit;
            }
            let filled = 1.0 - (-2.0 * segment.postings.terms.len() as f32 / WORDS as f32).exp();
            self.mistaken -= (1.0 - filled * filled).ln();
        }
        self.covered = full.len();
    }

    /// Those of the first `segments` that may hold a term, in order.
    pub fn find(&self, term: Term, segments: usize) -> Vec<usize> {
        let [one, other] = probes(term.0);
        let mut found = Vec::with_capacity(segments.min(SIDE_BY_SIDE));
        for (first, filter) in (0..).step_by(SIDE_BY_SIDE).zip(&self.filters) {
            let mut set = filter[one] & filter[other];
            while set != 0 {
                found.push(first + set.trailing_zeros() as usize);
                set &= set - 1;
            }
        }
        found.truncate(found.partition_point(|index| *index < segments));
        found.extend(self.covered..segments);
        found
    }

    pub fn covered(&self) -> usize {
        self.covered
    }

    /// Linear counting: how many postings it would take to reach the segments that may hold a term, if they fell at random.
    /// Real ones cluster, and so are more.
    pub fn min_frequency(&self, term: Term) -> usize {
        let [one, other] = probes(term.0);
        let reached: u32 = self.filters.iter().map(|filter| (filter[one] & filter[other]).count_ones()).sum();
        let segments = self.covered as f32 + 0.5;
        let postings = -segments * (1.0 - reached as f32 / segments).ln();
        (postings - self.mistaken - 3.0 * self.mistaken.sqrt()) as usize
    }

    /// See [`super::postings::Postings::prefetch`].
    pub fn prefetch(&self, term: Term) -> u64 {
        let [one, other] = probes(term.0);
        self.filters.iter().fold(0, |read, filter| read ^ filter[one] ^ filter[other])
    }

    pub fn bytes(&self) -> usize {
        self.filters.len() * WORDS * size_of::<u64>()
    }
}
