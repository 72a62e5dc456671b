//! The records that a deletion leaves: fingerprints, tombstones, and the lines that an undo can bring back.

mod fingerprints;
mod tombstone;
pub mod withheld;

pub use fingerprints::Fingerprints;
pub use tombstone::{ErasedAt, ErasedWords, Tombstone, VERSION, erased_among};
