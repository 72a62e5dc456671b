//! How a memory is stored, and what is left of it once its text has gone to the archive.

use super::{Id, is_default};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Temperature {
    Hot,
    Warm,
    Cold,
    Archive,
}

impl Temperature {
    pub const ALL: [Self; 4] = [Self::Hot, Self::Warm, Self::Cold, Self::Archive];

    pub fn name(self) -> &'static str {
        ["hot", "warm", "cold", "archive"][self as usize]
    }
}

/// Marks a memory whose `text` is only a summary of the original.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stub {
    /// The archive's name for the object that holds the original.
    pub object: String,
    /// Of the original text, which it finds there and verifies.
    pub hash: Id,
    /// The size of the original record, and its share of the object's.
    pub bytes: u32,
    pub share: u32,
    /// The original's words that the summary lacks, so that an index can be built without the archive.
    #[serde(default, skip_serializing_if = "is_default")]
    pub words: String,
}
