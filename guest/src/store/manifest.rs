//! The manifest of the batches of one group. It is derived from them, and no read of a memory needs it.

use super::batch::Slots;
use super::frame::Algorithm;
use super::keys;
use crate::Host;
use crate::api::{Entry, Result};
use crate::model::{Id, NamespaceKey, Temperature, Timestamp, is_default};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BatchManifest {
    pub batches: Vec<BatchInfo>,
    /// Those of their slots that also have a plain record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub thawed: Slots,
}

/// Describes one batch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchInfo {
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
    pub oldest: Timestamp,
    pub newest: Timestamp,
    pub made: Timestamp,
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

impl BatchManifest {
    pub fn read(host: &dyn Host, namespace: NamespaceKey, group: u32) -> Result<Self> {
        Ok(host.get(&[keys::manifest(namespace, group)])?.pop().flatten().as_ref().map(Self::of).unwrap_or_default())
    }

    /// Visits a namespace's manifests in order, each with its group.
    pub fn each(host: &dyn Host, namespace: NamespaceKey, mut visit: impl FnMut(u32, Self)) -> Result<()> {
        super::each_in_range(host, keys::manifest(namespace, 0), &keys::manifest(namespace, u32::MAX), |entry| {
            keys::parse_slot(&entry.key).into_iter().for_each(|(.., group)| visit(group, Self::of(&entry)));
        })
    }

    /// A damaged one counts as empty, so the next pass makes it again.
    fn of(entry: &Entry) -> Self {
        super::decode(entry).unwrap_or_default()
    }

    pub fn batch_of(&self, slot: u32) -> Option<&BatchInfo> {
        self.batches.iter().find(|label| label.slots.has(slot))
    }

    pub fn temperature(&self, slot: u32) -> Temperature {
        self.batch_of(slot).filter(|_| !self.thawed.has(slot)).map_or(Temperature::Hot, |label| label.temperature)
    }
}
