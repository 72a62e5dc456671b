//! A segment's index as bytes, so that a start need not read its memories again.
//!
//! The layout is a version, then length-prefixed arrays, then a CRC32, all little-endian.
//! A snapshot is derived: one that is damaged or of another version is ignored and rebuilt.

use super::partition::{Partition, Segment};
use super::postings::Postings;
use super::row::Row;
use super::vector_block::{Form, Sketch, VectorBlock};
use crate::model::{Id, Link};
use crate::store::{self, SEGMENT_SLOTS};
use bytemuck::Pod;

/// Raise it whenever this layout, [`Row`], or the way that text becomes terms changes.
const VERSION: u32 = 1;

pub struct Snapshot {
    pub rows: Vec<Row>,
    pub links: Vec<(u32, Vec<Link>)>,
    pub postings: Postings,
    /// The vector space of `vectors`.
    pub space: Id,
    pub vectors: VectorBlock,
}

impl Partition {
    /// A segment's snapshot, and how many slots it covers.
    pub fn snapshot(&mut self, segment: usize, slots: u32, space: Id) -> (Vec<u8>, u32) {
        self.extend_to(slots);
        self.segments[segment].postings.freeze();
        let Segment { postings, vectors } = &self.segments[segment];
        let first = segment as u32 * SEGMENT_SLOTS;
        let end = (first + SEGMENT_SLOTS).min(self.rows.len() as u32);
        let sketch = vectors.sketch();
        let mut bytes = VERSION.to_le_bytes().to_vec();
        write(&mut bytes, &self.rows[first as usize..end as usize]);
        write(&mut bytes, store::encode(&self.links.range(first..end).collect::<Vec<_>>()).as_bytes());
        write(&mut bytes, &postings.terms);
        write(&mut bytes, &postings.ends);
        write(&mut bytes, &postings.entries);
        write(&mut bytes, &[space.0]);
        write(&mut bytes, &vectors.scales);
        write(&mut bytes, &sketch.centre);
        write(&mut bytes, &sketch.codes);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        (bytes, end - first)
    }
}

impl Snapshot {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (body, checksum) = bytes.split_last_chunk()?;
        let rest = &mut body.strip_prefix(&VERSION.to_le_bytes())?;
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let rows = read(rest)?;
        let links = serde_json::from_slice(&read::<u8>(rest)?).ok()?;
        let postings = Postings { terms: read(rest)?, ends: read(rest)?, entries: read(rest)?, ..Postings::default() };
        let space = Id(*read(rest)?.first()?);
        let scales = read(rest)?;
        let sketch = Sketch { centre: read(rest)?, codes: read(rest)? };
        let vectors = VectorBlock { width: sketch.centre.len(), scales, form: Form::Sketch(sketch) };
        Some(Self { rows, links, postings, space, vectors })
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
