//! Keeps the indexes within the memory that they may use.
//!
//! What gives way, in order: cached records and vectors, partitions that the current call does not use, and then the search
//! index of the oldest imported memories. Rows always stay, so every memory can still be listed and shown.

use super::partition::Segment;
use super::record_cache::MAX_GROUP_BYTES;
use super::vector::padded;
use super::vector_block::FullVectors;
use super::{IndexCache, Partition, Row};
use crate::Host;
use crate::api::{Level, Result};
use crate::store::batch::GROUP_SLOTS;
use crate::store::{self, SEGMENT_SLOTS, keys, records};
use std::rc::Rc;

/// Few, since a prompt may arrive while they are read.
const GROUPS_AT_ONCE: usize = 2;
/// Some work goes over every loaded partition, so the small ones, which are quick to load again, are an LRU cache.
const MAX_SMALL_PARTITIONS: usize = 64;

impl IndexCache {
    pub(super) fn fit(&mut self, host: &dyn Host) {
        let mut keys: Vec<_> = self.partitions.values().map(|partition| (partition.used, partition.key)).collect();
        keys.sort_unstable();
        let is_small = |(used, key): &&(u64, _)| *used < self.call && self.partitions[key].segments.len() <= 1;
        let surplus: Vec<_> = keys.iter().rev().filter(is_small).skip(MAX_SMALL_PARTITIONS).copied().collect();
        surplus.iter().for_each(|(_, key)| drop(self.partitions.remove(key)));
        let mut excess = self.cached_bytes().saturating_sub(self.cache_room());
        for (_, key) in &keys {
            excess = self.partitions.get_mut(key).map_or(excess, |partition| partition.records.shrink_by(excess));
        }
        for (_, key) in &keys {
            for segment in self.partitions.get_mut(key).into_iter().flat_map(|partition| &mut partition.segments) {
                if excess > 0 && segment.vectors.cached_bytes() > 0 {
                    excess = excess.saturating_sub(segment.vectors.cached_bytes());
                    segment.vectors.full = None;
                }
            }
        }
        let mut excess = self.bytes().saturating_sub(self.budget.total);
        for (_, key) in keys.iter().filter(|(used, _)| *used < self.call) {
            if excess > 0 {
                excess = excess.saturating_sub(self.partitions.remove(key).map_or(0, |partition| partition.bytes()));
            }
        }
        while excess > 0 {
            let sheddable =
                self.partitions.values_mut().filter(|partition| partition.shed + 1 < partition.segments.len());
            let Some(largest) = sheddable.max_by_key(|partition| partition.segments.len() - partition.shed) else {
                break;
            };
            excess = excess.saturating_sub(largest.shed_oldest());
            if largest.shed == 1 {
                host.log(Level::Warn, &largest.overflow().unwrap_or_default());
            }
        }
    }

    fn bytes(&self) -> usize {
        self.partitions.values().map(Partition::bytes).sum()
    }

    fn cached_bytes(&self) -> usize {
        let segments = self.partitions.values().flat_map(|partition| &partition.segments);
        let records = self.partitions.values().map(|partition| partition.records.bytes());
        segments.map(|segment| segment.vectors.cached_bytes()).chain(records).sum()
    }

    fn cache_room(&self) -> usize {
        self.budget.cache.min(self.budget.total.saturating_sub(self.bytes()))
    }

    /// Caches a little more of the partitions that are being recalled from, the newest memories first.
    /// Says whether there was any, and room for it. Vectors come first, since a search reads far more of them.
    pub fn warm(&mut self) -> Result<bool> {
        let host = &*Rc::clone(&self.host);
        Ok(self.warm_vectors(host)? || self.warm_records(host)?)
    }

    fn warm_records(&mut self, host: &dyn Host) -> Result<bool> {
        let room = self.cache_room().saturating_sub(self.cached_bytes());
        for partition in self.partitions.values_mut().filter(|partition| partition.is_recalled.get()) {
            let slots = partition.rows.len() as u32;
            let groups: Vec<u32> =
                partition.records.missing(slots).take(GROUPS_AT_ONCE.min(room / MAX_GROUP_BYTES)).collect();
            for first in &groups {
                let entries = records::read_range(host, partition.key, *first..slots.min(first + GROUP_SLOTS), slots)?;
                partition.records.fill(*first, &entries);
            }
            if !groups.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn warm_vectors(&mut self, host: &dyn Host) -> Result<bool> {
        let is_cold = |segment: &Segment| segment.vectors.sketch.is_some() && segment.vectors.full.is_none();
        let mut searched =
            self.partitions.values().filter(|partition| partition.is_recalled.get() && partition.is_searched.get());
        let wanted =
            searched.find_map(|partition| Some((partition.key, partition.segments.iter().rposition(is_cold)?)));
        let Some(((key, segment), space)) = wanted.zip(self.space().cloned()) else { return Ok(false) };
        if self.cached_bytes() + SEGMENT_SLOTS as usize * padded(space.dimensions) > self.cache_room() {
            return Ok(false);
        }
        let Some(partition) = self.partitions.get_mut(&key) else { return Ok(false) };
        let first = segment as u32 * SEGMENT_SLOTS;
        let mut full = FullVectors::default();
        let block = &mut partition.segments[segment].vectors;
        store::each_in_range(host, keys::vector(key, first), &keys::vector(key, first + SEGMENT_SLOTS), |entry| {
            let slot = keys::parse_slot(&entry.key).map(|(.., slot)| (slot % SEGMENT_SLOTS) as usize);
            // One that the feed has yet to bring must wait for it.
            if let Some((slot, vector)) = slot.filter(|slot| block.has(*slot)).zip(space.decode(&entry)) {
                full.set(slot, &vector);
            }
        })?;
        block.full = Some(full);
        Ok(true)
    }
}

impl Partition {
    fn bytes(&self) -> usize {
        size_of_val(&*self.rows) + self.segment_filter.bytes() + self.segments.iter().map(Segment::bytes).sum::<usize>()
    }

    /// Gives the bytes that this frees. Instructions, and whatever forgetting must be able to follow, stay indexed.
    fn shed_oldest(&mut self) -> usize {
        let segment = &mut self.segments[self.shed];
        let rows = &self.rows[self.shed * SEGMENT_SLOTS as usize..];
        let before = segment.bytes();
        let stays = |row: &Row| !row.has(Row::IMPORTED) || row.has(Row::STANDING | Row::PINNED);
        segment.postings.retain(|slot| stays(&rows[slot as usize]));
        segment.vectors = Default::default();
        self.frequencies = Default::default();
        self.shed += 1;
        before.saturating_sub(segment.bytes())
    }

    /// Why a search misses some of its memories, if it does.
    pub fn overflow(&self) -> Option<String> {
        (self.shed > 0).then(|| {
            format!(
                "scope {} has outgrown the memory that its index may use (index.memoryMb), so its oldest imported \
                 memories are not searched. They can still be listed, shown and exported. To search them all, move \
                 some to another home with export and import",
                self.namespace.scope
            )
        })
    }
}

impl Segment {
    fn bytes(&self) -> usize {
        self.postings.bytes() + self.vectors.bytes()
    }
}
