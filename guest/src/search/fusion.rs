//! Reciprocal rank fusion. It chooses the pool; the scores that it ignores then rank the pool.

use super::pool::Pool;
use super::weights::Signal;
use crate::index::{Ranking, best, by_doc};

const DAMPING: f32 = 60.0;

/// Adds the best of some lists to the pool. Being first in one list is worth 1.
pub fn fuse(lists: &[&Ranking], count: usize, pool: &mut Pool) -> Ranking {
    let mut sums = by_doc::<f32>(lists.iter().map(|list| list.len()).sum());
    for list in lists {
        for (rank, (doc, _)) in list.iter().enumerate() {
            *sums.entry(*doc).or_default() += DAMPING / (DAMPING + rank as f32);
        }
    }
    let fused = best(sums.into_iter().collect(), count);
    for (doc, sum) in &fused {
        pool.entry(*doc).or_default()[Signal::Rank] = *sum;
    }
    fused
}
