//! A cache of a partition's records, so that a search need not read the store or unpack a batch.
//!
//! Each record is compressed with LZ4, with the first of its group as the dictionary.

use crate::api::{Entry, Value};
use crate::store::batch::GROUP_SLOTS;
use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use std::collections::BTreeMap;

/// A longer record is read from the store each time.
const MAX_RECORD_BYTES: usize = 4096;
pub const MAX_GROUP_BYTES: usize = MAX_RECORD_BYTES * GROUP_SLOTS as usize;

#[derive(Debug, Default)]
pub struct RecordCache {
    groups: Vec<Option<Group>>,
    bytes: usize,
}

#[derive(Debug, Default)]
struct Group {
    /// One record as it is, and then each compressed against that one, which has most of their fields.
    records: Vec<u8>,
    /// Where each slot's record starts, and the last ends. One that is not held is empty.
    bounds: Vec<u32>,
}

impl RecordCache {
    /// A slot's compressed record, and the one that it is compressed against.
    fn find(&self, slot: u32) -> Option<(&[u8], &[u8])> {
        let Group { records, bounds } = self.groups.get((slot / GROUP_SLOTS) as usize)?.as_ref()?;
        let [start, end] = bounds.get((slot % GROUP_SLOTS) as usize..)?.first_chunk()?.map(|bound| bound as usize);
        Some((&records[start..end], &records[..bounds[0] as usize]))
    }

    pub fn get(&self, slot: u32) -> Option<Vec<u8>> {
        self.find(slot).and_then(|(record, model)| decompress_size_prepended_with_dict(record, model).ok())
    }

    /// Starts fetching a record into the processor's cache.
    pub fn prefetch(&self, slot: u32) -> u8 {
        let lines = |bytes: &[u8]| bytes.iter().step_by(64).fold(0, |read, byte| read ^ byte);
        self.find(slot).map_or(0, |(record, model)| lines(record) ^ lines(model))
    }

    /// The first slots of the groups that it lacks, newest first.
    pub fn missing(&self, slots: u32) -> impl Iterator<Item = u32> {
        let is_missing = |index: &u32| self.groups.get(*index as usize).is_none_or(Option::is_none);
        (0..slots.div_ceil(GROUP_SLOTS)).rev().filter(is_missing).map(|index| index * GROUP_SLOTS)
    }

    pub fn fill(&mut self, first: u32, entries: &BTreeMap<u32, Entry>) {
        let record = |slot: u32| match &entries.get(&slot)?.value {
            Value::Text(record) if record.len() <= MAX_RECORD_BYTES => Some(record.as_bytes()),
            _ => None,
        };
        let model = (first..first + GROUP_SLOTS).find_map(record).unwrap_or_default();
        let mut group = Group { records: model.to_vec(), bounds: vec![model.len() as u32] };
        for slot in first..first + GROUP_SLOTS {
            group.records.extend(record(slot).map(|it| compress_prepend_size_with_dict(it, model)).unwrap_or_default());
            group.bounds.push(group.records.len() as u32);
        }
        group.records.shrink_to_fit();
        self.forget(first);
        let index = (first / GROUP_SLOTS) as usize;
        self.groups.resize_with(self.groups.len().max(index + 1), || None);
        self.bytes += group.records.len();
        self.groups[index] = Some(group);
    }

    /// Drops the group of a slot that has changed.
    pub fn forget(&mut self, slot: u32) {
        let dropped = self.groups.get_mut((slot / GROUP_SLOTS) as usize).and_then(Option::take);
        self.bytes -= dropped.map_or(0, |group| group.records.len());
    }

    /// Drops the oldest groups until it has freed some bytes, and gives how many it could not.
    pub fn shrink_by(&mut self, bytes: usize) -> usize {
        let most = self.bytes.saturating_sub(bytes);
        let short = bytes.saturating_sub(self.bytes);
        for index in 0..self.groups.len() as u32 {
            if self.bytes > most {
                self.forget(index * GROUP_SLOTS);
            }
        }
        short
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
