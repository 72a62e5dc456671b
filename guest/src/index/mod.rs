//! The derived, in-memory indexes. They change only by applying what the store has committed.
//!
//! A [`IndexCache`] holds one [`Partition`] per namespace that has been used. A search reads some of them as a [`Corpus`].

mod bit_sliced;
mod bm25;
mod budget;
mod cache;
mod corpus;
mod frequencies;
mod kernels;
mod load;
mod nearest;
mod partition;
mod postings;
mod probe;
mod quantized;
mod record_cache;
mod rotation;
mod row;
mod segment_filter;
mod sketch;
mod snapshot;
mod terms;
#[cfg(test)]
mod tests;
mod top_k;
mod vector;
mod vector_block;
mod zone_map;

pub use bm25::{Bm25, by_keyword, rarest_shared};
pub use cache::{IndexCache, Space};
pub use corpus::{ByDoc, Corpus, Doc, by_doc};
pub use kernels::float_dot;
pub use nearest::first_recent_slot;
pub use partition::Partition;
pub use row::{Row, RowSummary, ThreadLinks};
pub use snapshot::Snapshot;
pub use terms::Marker;
pub use top_k::{Ranking, TopK, best};
pub use vector::{BorrowedVector, QueryVector, Vector};
