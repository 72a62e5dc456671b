//! The record that every commit to a namespace rewrites, so that writers to one namespace take turns.

use super::batch::{Batch, group_of};
use super::{Versioned, audit, keys};
use crate::Host;
use crate::api::{Fault, Level, Result};
use crate::model::{Id, Namespace, NamespaceKey, Timestamp, is_default};
use serde::{Deserialize, Serialize};

/// Slots per index segment, which bounds the work of loading or saving one.
pub const SEGMENT_SLOTS: u32 = if cfg!(any(test, fuzzing)) { 16 } else { 2048 };

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Head {
    #[serde(flatten)]
    pub namespace: Namespace,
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
    pub grew: Timestamp,
    /// How many changes have gone into the audit trail.
    pub audited: u32,
    /// When its memories were last held against the temperatures and the retention rules.
    #[serde(default)]
    pub cooled: Timestamp,
    /// What the memories of a guest or a group count for against their storage budget.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bytes: u64,
}

impl Head {
    pub fn new(namespace: Namespace) -> Self {
        Self {
            namespace,
            slots: 0,
            saved: Vec::new(),
            patches: 0,
            space: Id(0),
            embedded: 0,
            curated: 0,
            grew: Timestamp(0),
            audited: 0,
            cooled: Timestamp(0),
            bytes: 0,
        }
    }

    /// A namespace's head as it is stored, and why it cannot be relied on, if so. One that counted too few slots would
    /// have the next memory overwrite another.
    pub fn examine(host: &dyn Host, namespace: NamespaceKey) -> Result<(Versioned<Option<Self>>, Option<String>)> {
        let key = keys::head(namespace);
        let read = || Ok::<_, Fault>(host.get(std::slice::from_ref(&key))?.pop().flatten());
        let entry = read()?;
        let head = entry.as_ref().map(|entry| super::parse::<Self>(&entry.value));
        let cause = match &head {
            Some(Err(cause)) => Some(cause.as_str()),
            Some(Ok(head)) if !head.is_sound(namespace) => Some("its parts do not fit each other"),
            Some(Ok(head)) => is_taken_from(host, namespace, head.slots)?.then_some("it counts too few memories"),
            None => is_taken_from(host, namespace, 0)?.then_some("it is missing"),
        };
        let cause = cause.map(str::to_owned);
        if cause.is_some() && read()? != entry {
            return Err(Fault::Conflict);
        }
        Ok((
            Versioned { value: head.and_then(|head| head.ok()), version: entry.map_or(0, |entry| entry.version), key },
            cause,
        ))
    }

    /// None if it is missing or damaged.
    pub fn read(host: &dyn Host, namespace: NamespaceKey) -> Result<Option<Self>> {
        Ok(super::get(host, &keys::head(namespace))?.value)
    }

    /// For a reader, who can do with a head that is made from the records.
    pub fn read_or_recover(host: &dyn Host, namespace: &Namespace) -> Result<Self> {
        match Self::examine(host, namespace.key())? {
            (stored, None) => Ok(stored.value.unwrap_or_else(|| Self::new(namespace.clone()))),
            (stored, Some(cause)) => {
                host.log(Level::Warn, super::damaged(&stored.key, &cause).cause());
                Self::recover(host, namespace.clone())
            }
        }
    }

    pub fn recover(host: &dyn Host, namespace: Namespace) -> Result<Self> {
        let slots = slots_taken(host, namespace.key())?;
        let trail = audit::trail(host, std::slice::from_ref(&namespace))?;
        let audited = trail.iter().map(|entry| entry.number + 1).max().unwrap_or(0);
        Ok(Self { slots, curated: slots, audited, ..Self::new(namespace) })
    }

    fn is_sound(&self, namespace: NamespaceKey) -> bool {
        let room = |segment: u32| self.slots.saturating_sub(segment.saturating_mul(SEGMENT_SLOTS)).min(SEGMENT_SLOTS);
        self.namespace.key() == namespace
            && self.embedded <= self.slots
            && (0..).zip(&self.saved).all(|(segment, saved)| *saved <= room(segment))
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

/// One more than the last slot of a namespace that has a record, by binary search.
pub fn slots_taken(host: &dyn Host, namespace: NamespaceKey) -> Result<u32> {
    let mut low = 0;
    let mut high = u32::MAX;
    while low < high {
        let middle = low.midpoint(high);
        if is_taken_from(host, namespace, middle)? { low = middle + 1 } else { high = middle }
    }
    let batches = Batch::entries(host, namespace, group_of(low.saturating_sub(1)))?;
    let packed =
        batches.iter().filter_map(|batch| Batch::named_by(&batch.key)).flat_map(|(group, slots)| slots.in_group(group));
    Ok(packed.fold(low, |taken, slot| taken.max(slot + 1)))
}

/// Whether a plain record or a batch's group starts at a slot, or after it.
fn is_taken_from(host: &dyn Host, namespace: NamespaceKey, slot: u32) -> Result<bool> {
    let has = |key: fn(NamespaceKey, u32) -> String| {
        Ok::<_, Fault>(!host.scan(&key(namespace, slot), &key(namespace, u32::MAX), 1)?.is_empty())
    };
    Ok(has(keys::memory)? || has(keys::batches)?)
}
