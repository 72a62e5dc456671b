//! A direct-mapped cache of document frequencies, since counting one takes a look-up in every segment.

use crate::text::Term;
use std::cell::RefCell;

const ENTRIES: usize = 8192;
/// With fewer full segments than this, counting is as quick.
const MIN_SEGMENTS: usize = 8;

/// Each entry is a term, how many of the first segments it was counted in, and the count.
/// A full segment changes only by losing postings, after which this must be made anew.
#[derive(Debug, Default)]
pub struct Frequencies(RefCell<Vec<(u64, u32, u32)>>);

impl Frequencies {
    /// The count in the first `full` segments. `count_from` counts in those of them from one on.
    pub fn get(&self, term: Term, full: usize, count_from: impl FnOnce(usize) -> usize) -> usize {
        if full < MIN_SEGMENTS {
            return count_from(0);
        }
        let mut entries = self.0.borrow_mut();
        entries.resize(ENTRIES, (0, 0, 0));
        let entry = &mut entries[term.0 as usize % ENTRIES];
        let (counted, count) = if entry.0 == term.0 { (entry.1, entry.2) } else { (0, 0) };
        *entry = (term.0, full as u32, count + count_from(counted as usize) as u32);
        entry.2 as usize
    }

    /// See [`super::postings::Postings::prefetch`].
    pub fn prefetch(&self, term: Term) -> u64 {
        self.0.borrow().get(term.0 as usize % ENTRIES).map_or(0, |entry| entry.0)
    }
}
