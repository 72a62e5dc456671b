//! A batch: the records of some memories of one group of slots, a line each, in one compressed frame.
//!
//! Its key names the slots, so a batch can be read with nothing else at hand.

use super::frame::{self, Algorithm};
use super::keys;
use crate::Host;
use crate::api::{Entry, Result, Value};
use crate::model::{NamespaceKey, serde_as_text};
use memchr::memchr_iter;
use std::fmt;
use std::str::FromStr;

/// More would compress better, and cost more to read one memory from.
pub const GROUP_SLOTS: u32 = if cfg!(test) { 8 } else { 128 };

/// The first slot of the group that a slot is in.
pub fn group_of(slot: u32) -> u32 {
    slot - slot % GROUP_SLOTS
}

/// Some of the slots of one group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Slots(u128);

impl Slots {
    pub fn has(self, slot: u32) -> bool {
        (self.0 >> (slot % GROUP_SLOTS)) & 1 == 1
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn in_group(self, group: u32) -> impl Iterator<Item = u32> {
        (group..group.saturating_add(GROUP_SLOTS)).filter(move |slot| self.has(*slot))
    }
}

impl FromIterator<u32> for Slots {
    fn from_iter<I: IntoIterator<Item = u32>>(slots: I) -> Self {
        Self(slots.into_iter().fold(0, |bits, slot| bits | 1 << (slot % GROUP_SLOTS)))
    }
}

impl fmt::Display for Slots {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:x}", self.0)
    }
}

impl FromStr for Slots {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        u128::from_str_radix(text, 16).map(Self)
    }
}

serde_as_text!(Slots);

#[derive(Debug, PartialEq)]
pub struct Batch {
    pub group: u32,
    pub slots: Slots,
    pub algorithm: Algorithm,
    /// One record a line, in the order of the slots.
    pub content: String,
}

impl Batch {
    /// The records of a group's batches, still packed.
    pub fn entries(host: &dyn Host, namespace: NamespaceKey, group: u32) -> Result<Vec<Entry>> {
        super::scan_prefix(host, &keys::batches(namespace, group))
    }

    /// The group and the slots that a batch's key names.
    pub fn named_by(key: &str) -> Option<(u32, Slots)> {
        let mut parts = key.rsplit('/');
        let slots = parts.next()?.parse().ok()?;
        Some((u32::from_str_radix(parts.next()?, 16).ok().filter(|group| *group == group_of(*group))?, slots))
    }

    pub fn from_entry(entry: &Entry) -> Result<Self> {
        let damaged = |cause: &str| super::damaged(&entry.key, cause);
        let (group, slots) = Self::named_by(&entry.key).ok_or_else(|| damaged("its key names no slots"))?;
        let Value::Bytes(packed) = &entry.value else { return Err(damaged("it is text")) };
        let (algorithm, content) = frame::unpack(packed).map_err(|cause| damaged(&cause))?;
        if memchr_iter(b'\n', content.as_bytes()).count() != slots.len() {
            return Err(damaged("it does not hold one line for each of its slots"));
        }
        Ok(Self { group, slots, algorithm, content })
    }

    pub fn key(&self, namespace: NamespaceKey) -> String {
        format!("{}{}", keys::batches(namespace, self.group), self.slots)
    }

    pub fn records(&self) -> impl Iterator<Item = (u32, &str)> {
        let line = |start: &mut usize, end: usize| Some(&self.content[std::mem::replace(start, end + 1)..end]);
        self.slots.in_group(self.group).zip(memchr_iter(b'\n', self.content.as_bytes()).scan(0, line))
    }
}
