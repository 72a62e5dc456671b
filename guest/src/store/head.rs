//! The record that every commit to a place rewrites, so that writers to one place take turns.

use crate::model::{Id, Moment, Place};
use serde::{Deserialize, Serialize};

/// Slots per index segment, which bounds the work of loading or saving one.
pub const SEGMENT_SLOTS: u32 = if cfg!(test) { 16 } else { 2048 };

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Head {
    #[serde(flatten)]
    pub place: Place,
    /// Each version of a memory takes the next slot. A slot is never used again.
    pub slots: u32,
    /// For each segment, how many of its slots the snapshot covers.
    pub saved: Vec<u32>,
    /// Changes to covered slots since the snapshots last took them in.
    pub patches: u32,
    /// The vector space that `embedded` counts for.
    pub space: Id,
    /// Slots below this have been offered to the embedder. The rest are the embedding queue.
    pub embedded: u32,
    /// Slots below this have been curated.
    pub curated: u32,
    /// When the latest memory that needs curating came.
    pub grew: Moment,
    /// How many changes have gone into the audit trail.
    pub audited: u32,
    /// When its memories were last held against the temperatures and the retention rules.
    #[serde(default)]
    pub cooled: Moment,
}

impl Head {
    pub fn new(place: Place) -> Self {
        Self {
            place,
            slots: 0,
            saved: Vec::new(),
            patches: 0,
            space: Id(0),
            embedded: 0,
            curated: 0,
            grew: Moment(0),
            audited: 0,
            cooled: Moment(0),
        }
    }

    pub fn segments(&self) -> usize {
        self.slots.div_ceil(SEGMENT_SLOTS) as usize
    }

    pub fn saved_in(&self, segment: usize) -> u32 {
        self.saved.get(segment).copied().unwrap_or(0)
    }

    pub fn unsaved_in(&self, segment: usize) -> u32 {
        (self.slots - segment as u32 * SEGMENT_SLOTS).min(SEGMENT_SLOTS) - self.saved_in(segment)
    }

    pub fn set_saved(&mut self, segment: usize, slots: u32) {
        self.saved.resize(self.saved.len().max(segment + 1), 0);
        self.saved[segment] = slots;
    }

    pub fn is_saved(&self, slot: u32) -> bool {
        slot % SEGMENT_SLOTS < self.saved_in((slot / SEGMENT_SLOTS) as usize)
    }

    pub fn embedded_in(&self, space: Id) -> u32 {
        if self.space == space { self.embedded } else { 0 }
    }
}
