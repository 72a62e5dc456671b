//! The index of one place.

use super::postings::Postings;
use super::row::{self, Marker, Row};
use super::vector::{Vector, padded};
use super::vector_block::{Form, VectorBlock};
use crate::model::{Id, Link, Memory, Place, PlaceKey};
use crate::store::SEGMENT_SLOTS;
use crate::text::Term;
use std::collections::{BTreeMap, BTreeSet};

/// A partition whose whole vectors would take more than this keeps sketches.
const WHOLE_VECTOR_BYTES: usize = if cfg!(test) { 8 << 10 } else { 16 << 20 };
/// A block is sketched once it has enough vectors for a steady centre.
const SKETCH_AFTER: usize = SEGMENT_SLOTS as usize / 8;
/// How many segments back a conversation is continued.
const CONVERSATION_REACH: usize = 8;

#[derive(Debug, Default)]
pub struct Segment {
    pub postings: Postings,
    pub vectors: VectorBlock,
}

#[derive(Debug)]
pub struct Partition {
    pub place: Place,
    pub key: PlaceKey,
    pub(super) rows: Vec<Row>,
    pub(super) segments: Vec<Segment>,
    pub(super) links: BTreeMap<u32, Vec<Link>>,
    /// Slots that are not erased, and the sum of their lengths.
    pub(super) live: u32,
    pub(super) total_length: u64,
    /// Whether every slot has been read. Until then, changes to later slots wait for their turn.
    pub(super) complete: bool,
    /// Segments whose snapshot could not be used, and should be saved again.
    pub stale: BTreeSet<usize>,
}

impl Partition {
    pub(super) fn new(place: Place) -> Self {
        Self {
            key: place.key(),
            place,
            rows: Vec::new(),
            segments: Vec::new(),
            links: BTreeMap::new(),
            live: 0,
            total_length: 0,
            complete: false,
            stale: BTreeSet::new(),
        }
    }

    /// By slot.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Visits each slot that holds a term, in rising order, with how often it does.
    pub fn postings(&self, term: Term, mut visit: impl FnMut(u32, u32)) {
        for (first, segment) in (0..).step_by(SEGMENT_SLOTS as usize).zip(&self.segments) {
            segment.postings.get(term).for_each(|(slot, count)| visit(first + slot, count));
        }
    }

    /// How many slots hold a term.
    pub fn frequency(&self, term: Term) -> usize {
        self.segments.iter().map(|segment| segment.postings.count(term)).sum()
    }

    /// The slots that hold a term, newest first.
    pub fn latest(&self, term: Term) -> impl Iterator<Item = u32> {
        self.latest_within(term, usize::MAX)
    }

    fn latest_within(&self, term: Term, segments: usize) -> impl Iterator<Item = u32> {
        self.segments.iter().enumerate().rev().take(segments).flat_map(move |(index, segment)| {
            segment.postings.get(term).rev().map(move |(slot, _)| index as u32 * SEGMENT_SLOTS + slot)
        })
    }

    pub fn slot_of(&self, id: Id) -> Option<u32> {
        self.latest(Marker::Id(id).term()).find(|slot| self.rows[*slot as usize].id == id.0)
    }

    /// Takes in a committed memory record, or its deletion. Applying one twice changes nothing.
    pub(super) fn apply(&mut self, slot: u32, memory: Option<&Memory>) {
        let is_new = slot as usize >= self.rows.len();
        self.extend_to(slot + 1);
        match memory {
            Some(memory) if is_new => self.append(slot, memory),
            Some(memory) if self.rows[slot as usize].state().is_some() => self.rows[slot as usize].refresh(memory),
            _ => return self.erase(slot),
        }
        match memory.map(|memory| &memory.links).filter(|links| !links.is_empty()) {
            Some(links) => self.links.insert(slot, links.clone()),
            None => self.links.remove(&slot),
        };
    }

    /// Fills with erased slots.
    pub(super) fn extend_to(&mut self, slots: u32) {
        if slots as usize > self.rows.len() {
            self.rows.resize(slots as usize, Row::erased());
        }
        while self.segments.len() < slots.div_ceil(SEGMENT_SLOTS) as usize {
            if let Some(full) = self.segments.last_mut() {
                full.postings.freeze();
            }
            self.segments.push(Segment::default());
        }
    }

    fn append(&mut self, slot: u32, memory: &Memory) {
        let (mut row, terms) = row::analyze(memory);
        row.previous = self.previous_in(row.conversation, slot);
        self.segments[(slot / SEGMENT_SLOTS) as usize].postings.add(slot % SEGMENT_SLOTS, terms);
        self.rows[slot as usize] = row;
        self.enlist(slot);
    }

    fn previous_in(&self, conversation: u32, slot: u32) -> u32 {
        let mut earlier = self.latest_within(Marker::Conversation(conversation).term(), CONVERSATION_REACH);
        earlier.find(|earlier| *earlier < slot).unwrap_or(Row::NO_SLOT)
    }

    /// Counts a row that has just been placed, and joins it to the one before it.
    pub(super) fn enlist(&mut self, slot: u32) {
        let mut row = self.rows[slot as usize];
        row.next = Row::NO_SLOT;
        if row.state().is_none() {
            return;
        }
        // A snapshot may point at a row of an earlier segment that has been erased since.
        if self.rows.get(row.previous as usize).is_some_and(|before| before.state().is_none()) {
            row.previous = self.previous_in(row.conversation, slot);
        }
        if let Some(before) = self.rows.get_mut(row.previous as usize) {
            before.next = slot;
        }
        self.rows[slot as usize] = row;
        self.live += 1;
        self.total_length += u64::from(row.length);
    }

    fn erase(&mut self, slot: u32) {
        let row = std::mem::replace(&mut self.rows[slot as usize], Row::erased());
        if row.state().is_none() {
            return;
        }
        self.live -= 1;
        self.total_length -= u64::from(row.length);
        if let Some(before) = self.rows.get_mut(row.previous as usize) {
            before.next = row.next;
        }
        if let Some(after) = self.rows.get_mut(row.next as usize) {
            after.previous = row.previous;
        }
        self.links.remove(&slot);
        let segment = &mut self.segments[(slot / SEGMENT_SLOTS) as usize];
        segment.postings.remove(slot % SEGMENT_SLOTS);
        segment.vectors.clear((slot % SEGMENT_SLOTS) as usize);
    }

    /// Takes in a committed vector record.
    pub(super) fn apply_vector(&mut self, slot: u32, vector: &Vector) {
        if self.rows.get(slot as usize).is_some_and(|row| row.state().is_some()) {
            self.segments[(slot / SEGMENT_SLOTS) as usize].vectors.set((slot % SEGMENT_SLOTS) as usize, vector);
        }
    }

    /// Keeps memory bounded: in a large partition, replaces whole vectors with sketches.
    pub(super) fn compact_vectors(&mut self, slots: u32, dimensions: usize) {
        if keeps_whole_vectors(slots, dimensions) {
            return;
        }
        for block in self.segments.iter_mut().map(|segment| &mut segment.vectors) {
            if block.is_whole() && block.count() >= SKETCH_AFTER {
                block.form = Form::Sketch(block.sketch());
            }
        }
    }

    pub(super) fn vector_block(&self, slot: u32) -> (&VectorBlock, usize) {
        (&self.segments[(slot / SEGMENT_SLOTS) as usize].vectors, (slot % SEGMENT_SLOTS) as usize)
    }
}

pub fn keeps_whole_vectors(slots: u32, dimensions: usize) -> bool {
    (slots as usize).saturating_mul(padded(dimensions)) <= WHOLE_VECTOR_BYTES
}
