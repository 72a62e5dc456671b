//! What is known of the batches of one group. It is derived from them, and no read of a memory needs it.

use super::batch::Slots;
use super::frame::Algorithm;
use super::keys;
use crate::Host;
use crate::api::{Entry, Result};
use crate::model::{Id, Moment, PlaceKey, Temperature, is_default};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Shelf {
    pub batches: Vec<Label>,
    /// Those of their slots that also have a plain record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub thawed: Slots,
}

/// Describes one batch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    pub slots: Slots,
    pub temperature: Temperature,
    pub algorithm: Algorithm,
    /// Of the plain records that it replaces.
    pub original_bytes: u32,
    pub stored_bytes: u32,
    /// The slots whose texts are in the archive, and what they take there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stubs: Slots,
    #[serde(default, skip_serializing_if = "is_default")]
    pub archived_bytes: u32,
    pub oldest: Moment,
    pub newest: Moment,
    pub made: Moment,
    /// XXH3 of its content.
    pub hash: Id,
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: Option<Summary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// `textrank`, `cluster`, `triples` or `abstractive`.
    pub method: String,
    /// The embedder or the chat model that it took.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    pub lines: Vec<String>,
    /// It is shown only while all of these are current.
    pub sources: Slots,
}

impl Shelf {
    pub fn read(host: &dyn Host, place: PlaceKey, group: u32) -> Result<Self> {
        Ok(host.get(&[keys::shelf(place, group)])?.pop().flatten().as_ref().map(Self::of).unwrap_or_default())
    }

    /// Visits a place's shelves in order, each with its group.
    pub fn each(host: &dyn Host, place: PlaceKey, mut visit: impl FnMut(u32, Self)) -> Result<()> {
        super::each_in_range(host, keys::shelf(place, 0), &keys::shelf(place, u32::MAX), |entry| {
            keys::parse_slot(&entry.key).into_iter().for_each(|(.., group)| visit(group, Self::of(&entry)));
        })
    }

    /// A damaged one counts as empty, so the next pass makes it again.
    fn of(entry: &Entry) -> Self {
        super::decode(entry).unwrap_or_default()
    }

    pub fn label_of(&self, slot: u32) -> Option<&Label> {
        self.batches.iter().find(|label| label.slots.has(slot))
    }

    pub fn temperature(&self, slot: u32) -> Temperature {
        self.label_of(slot).filter(|_| !self.thawed.has(slot)).map_or(Temperature::Hot, |label| label.temperature)
    }
}
