//! The derived, in-memory indexes. They change only by applying what the store has committed.
//!
//! A [`Library`] holds one [`Partition`] per place that has been used. A search reads some of them as a [`Corpus`].

mod best;
mod budget;
mod corpus;
mod directory;
mod frequencies;
mod grades;
mod kernels;
mod library;
mod load;
mod nearest;
mod partition;
mod postings;
mod probe;
mod record_cache;
mod row;
mod sketch;
mod snapshot;
mod tally;
mod times;
mod turned;
mod vector;
mod vector_block;

pub use crate::config::Budget;
pub use best::{Best, Ranking, best};
pub use corpus::{ByDoc, Corpus, Doc, by_doc};
pub use kernels::float_dot;
pub use library::{Library, Space};
pub use nearest::first_recent_slot;
pub use partition::Partition;
pub use row::{Brief, Marker, Row, Ties};
pub use snapshot::Snapshot;
pub use vector::{Lent, Needle, Vector};

#[cfg(test)]
mod tests;
