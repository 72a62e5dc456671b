//! Reads a partition from the store, one segment at a time.

use super::Space;
use super::partition::{Partition, Segment, is_searched_exactly};
use super::snapshot::Snapshot;
use super::vector::padded;
use super::vector_block::VectorBlock;
use crate::Host;
use crate::api::{Entry, Result, Value};
use crate::model::Memory;
use crate::store::{self, Head, PAGE, SEGMENT_SLOTS, keys, records};

/// Reading a snapshot costs about as much as indexing this many memories.
const SNAPSHOT_COST: u32 = SEGMENT_SLOTS / 16;

impl Partition {
    /// Reads the next segment, and gives the work that took, counted in memories.
    pub(super) fn load_segment(&mut self, host: &dyn Host, head: &Head, space: Option<&Space>) -> Result<u32> {
        let segment = self.segments.len();
        let first = segment as u32 * SEGMENT_SLOTS;
        let end = first + SEGMENT_SLOTS;
        // Patches are read first. If the snapshot is replaced in between, the new one holds them.
        let patches = host.scan(&keys::patch(self.key, first), &keys::patch(self.key, end), SEGMENT_SLOTS)?;
        let mut vectors_from = first;
        match self.read_snapshot(host, segment)? {
            Some(snapshot) => {
                let sketched = space.is_some_and(|space| {
                    space.id() == snapshot.space
                        && snapshot.sketch.is_sound(padded(space.dimensions))
                        && !is_searched_exactly(head.slots, space.dimensions)
                });
                if sketched {
                    vectors_from += snapshot.rows.len() as u32;
                }

                self.adopt(snapshot, sketched);
            }
            None if head.saved_in(segment) > 0 => drop(self.stale.insert(segment)),
            None => {}
        }
        let covered = self.rows.len() as u32;
        let patched = patches.iter().filter_map(|patch| keys::parse_slot(&patch.key)).map(|(.., slot)| slot);
        let patched: Vec<u32> = patched.filter(|slot| *slot < covered).collect();
        let changed = patched.iter().flat_map(|slot| [keys::memory(self.key, *slot), keys::vector(self.key, *slot)]);
        for page in changed.collect::<Vec<_>>().chunks(PAGE as usize) {
            for (key, entry) in page.iter().zip(records::get(host, page)?).filter(|(_, entry)| entry.is_some()) {
                self.apply_record(host, key, entry.as_ref(), space);
            }
        }
        for start in (covered..end).step_by(PAGE as usize) {
            for (slot, entry) in records::read_range(host, self.key, start..end.min(start + PAGE), head.slots)? {
                self.apply_record(host, &keys::memory(self.key, slot), Some(&entry), space);
            }
        }
        self.extend_to(end.min(head.slots));
        self.segments[segment].postings.freeze();
        if let Some(space) = space {
            let start = keys::vector(self.key, vectors_from);
            let end = keys::vector(self.key, end);
            store::each_in_range(host, start, &end, |entry| {
                self.apply_record(host, &entry.key, Some(&entry), Some(space))
            })?;
            self.compact_vectors(head.slots, space.dimensions);
        }
        Ok(SNAPSHOT_COST + patched.len() as u32 + self.rows.len() as u32 - covered)
    }

    fn read_snapshot(&self, host: &dyn Host, segment: usize) -> Result<Option<Snapshot>> {
        let mut bytes = Vec::new();
        for chunk in store::scan_prefix(host, &keys::snapshot(self.key, segment))? {
            match chunk.value {
                Value::Bytes(chunk) if bytes.is_empty() => bytes = chunk,
                Value::Bytes(chunk) => bytes.extend(chunk),
                Value::Text(_) => return Ok(None),
            }
        }
        Ok(Snapshot::decode(&bytes, segment))
    }

    fn adopt(&mut self, snapshot: Snapshot, sketched: bool) {
        let first = self.rows.len() as u32;
        self.rows.extend(snapshot.rows);
        self.links.extend(snapshot.links);
        let vectors = if sketched { VectorBlock::from_sketch(snapshot.sketch) } else { VectorBlock::default() };
        self.push_segment(Segment { postings: snapshot.postings, vectors, times: Default::default() });
        self.extend_to(self.rows.len() as u32);
        (first..self.rows.len() as u32).for_each(|slot| self.count_and_link(slot));
    }

    /// Takes in a memory or vector record, or its absence. One damaged memory does not hide the others.
    pub(super) fn apply_record(&mut self, host: &dyn Host, key: &str, entry: Option<&Entry>, space: Option<&Space>) {
        match keys::parse_slot(key) {
            Some(("memory", _, slot)) => {
                let memory: Option<Memory> = entry.and_then(|entry| store::decode_or_warn(host, entry));
                self.apply(slot, memory.as_ref());
            }
            Some(("vector", _, slot)) => {
                if let Some(vector) = space.zip(entry).and_then(|(space, entry)| space.decode(entry)) {
                    self.apply_vector(slot, &vector);
                }
            }
            _ => {}
        }
    }
}
