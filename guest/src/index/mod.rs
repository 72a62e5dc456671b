//! The derived, in-memory indexes. They change only by applying what the store has committed.
//!
//! A [`Library`] holds one [`Partition`] per place that has been used. A search reads some of them as a [`Corpus`].

mod corpus;
mod library;
mod load;
mod partition;
mod postings;
mod row;
mod snapshot;
mod vector;
mod vector_block;

pub use corpus::{Corpus, Doc};
pub use library::{Library, Space};
pub use partition::Partition;
pub use row::{Marker, Row};
pub use vector::Vector;

#[cfg(test)]
mod tests;
