//! Keeps old memories small, and lets go of those that the user's rules say to.
//!
//! Only records move. A memory keeps its place in the index and its vector, so it ranks the same at any temperature.
//! `docs/cold-storage.md` has the whole picture.

mod exchange;
mod pack;
mod policy;
pub mod report;
pub mod retention;
mod summary;
#[cfg(test)]
mod tests;

pub use pack::{settle, take_summary};
pub use summary::PROMPT;

use crate::model::{NamespaceKey, Timestamp};
use std::collections::BTreeMap;

/// Where the daily pass over old memories has got to in this instance.
#[derive(Default)]
pub struct Cooling {
    /// The namespace in hand, and its next group.
    pub cursor: Option<(NamespaceKey, u32)>,
    pub finished: BTreeMap<NamespaceKey, Timestamp>,
    /// The archive's last failure, after which it is left alone for a while.
    pub outage: Option<(Timestamp, String)>,
    /// How many summaries the chat model has been asked for since `summaries_since`.
    summaries_asked: u32,
    summaries_since: Timestamp,
}
