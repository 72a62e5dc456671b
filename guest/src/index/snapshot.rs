//! A segment's index as bytes, so that a start need not read its memories again.
//!
//! The layout is a version, then length-prefixed arrays, then an XXH3 checksum, all little-endian.
//! A snapshot is derived: one that is damaged or of another version is ignored and rebuilt.

use super::partition::{Partition, Segment};
use super::postings::Postings;
use super::row::Row;
use super::sketch::Sketch;
use super::vector_block::FullVectors;
use crate::model::{Id, Link};
use crate::store::{self, SEGMENT_SLOTS};
use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_64;

/// Raise it whenever this layout, [`Row`], a [`Sketch`]'s meaning, or the way that text becomes terms changes.
/// The classifier's `role` and `topics` weights are part of that way.
const VERSION: u32 = 4;

pub struct Snapshot {
    pub rows: Vec<Row>,
    pub links: Vec<(u32, Vec<Link>)>,
    pub postings: Postings,
    /// The vector space of `sketch`, whose arrays are empty if no memory had a vector.
    pub space: Id,
    pub sketch: Sketch,
}

impl Partition {
    /// A segment's snapshot, and how many slots it covers.
    pub fn snapshot(&mut self, segment: usize, slots: u32, space: Id) -> (Vec<u8>, u32) {
        self.extend_to(slots);
        self.segments[segment].postings.freeze();
        let Segment { postings, vectors, .. } = &self.segments[segment];
        let first = segment as u32 * SEGMENT_SLOTS;
        let end = (first + SEGMENT_SLOTS).min(self.rows.len() as u32);
        let sketch =
            vectors.sketch.clone().or_else(|| vectors.full.as_ref().and_then(FullVectors::sketch)).unwrap_or_default();
        let mut bytes = VERSION.to_le_bytes().to_vec();
        write(&mut bytes, &self.rows[first as usize..end as usize]);
        write(&mut bytes, store::encode(&self.links.range(first..end).collect::<Vec<_>>()).as_bytes());
        write(&mut bytes, &postings.terms);
        write(&mut bytes, &postings.ends);
        write(&mut bytes, &postings.entries);
        write(&mut bytes, &[space.0]);
        write(&mut bytes, &sketch.axis);
        write(&mut bytes, &sketch.lengths);
        write(&mut bytes, &sketch.columns);
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        (bytes, end - first)
    }
}

impl Snapshot {
    pub fn decode(bytes: &[u8], segment: usize) -> Option<Self> {
        let (body, checksum) = bytes.split_last_chunk()?;
        let (version, mut rest) = body.split_first_chunk()?;
        let version = u32::from_le_bytes(*version);
        let rest = &mut rest;
        if version != VERSION || xxh3_64(body) != u64::from_le_bytes(*checksum) {
            return None;
        }
        let rows: Vec<Row> = read(rest)?;
        let links: Vec<(u32, Vec<Link>)> = serde_json::from_slice(&read::<u8>(rest)?).ok()?;
        let postings = Postings::from_parts(read(rest)?, read(rest)?, read(rest)?, rows.len())?;
        let space = Id(*read(rest)?.first()?);
        let sketch = Sketch { axis: read(rest)?, lengths: read(rest)?, columns: read(rest)? };
        let fits = (rows.len()..sketch.slots()).all(|slot| !sketch.has(slot)) && rows.len() <= SEGMENT_SLOTS as usize;
        let first = segment as u32 * SEGMENT_SLOTS;
        let is_sound = (first..).zip(&rows).all(|(slot, row)| row.is_sound_at(slot))
            && links.iter().all(|(slot, _)| (first..first + rows.len() as u32).contains(slot));
        (fits && is_sound).then_some(Self { rows, links, postings, space, sketch })
    }
}

fn write<T: Pod>(bytes: &mut Vec<u8>, items: &[T]) {
    bytes.extend((size_of_val(items) as u32).to_le_bytes());
    bytes.extend_from_slice(bytemuck::cast_slice(items));
}

fn read<T: Pod>(rest: &mut &[u8]) -> Option<Vec<T>> {
    let (length, after) = rest.split_first_chunk()?;
    let (items, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *rest = after;
    items.len().is_multiple_of(size_of::<T>()).then(|| bytemuck::pod_collect_to_vec(items))
}
