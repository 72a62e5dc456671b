//! The index of one namespace.

use super::frequencies::Frequencies;
use super::postings::{List, Postings};
use super::record_cache::RecordCache;
use super::row::{Row, RowSummary, ThreadLinks};
use super::segment_filter::SegmentFilter;
use super::terms::{Marker, analyze};
use super::vector::{Vector, padded};
use super::vector_block::{FullVectors, VectorBlock};
use super::zone_map::ZoneMap;
use crate::model::{Id, Link, Memory, Namespace, NamespaceKey, Passage};
use crate::store::SEGMENT_SLOTS;
use crate::text::Term;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A partition whose full vectors take no more than this is searched exactly, without sketches.
const EXACT_BYTES: usize = if cfg!(any(test, fuzzing)) { 8 << 10 } else { 2 << 20 };
/// A block is sketched once it has enough vectors for a steady axis.
const SKETCH_AFTER: usize = SEGMENT_SLOTS as usize / 8;
/// How many segments back a conversation is continued.
const CONVERSATION_REACH: usize = 8;
/// See [`Partition::rough_frequency`].
const SAMPLED_SEGMENTS: usize = if cfg!(test) { 16 } else { 50 };

#[derive(Debug, Default)]
pub struct Segment {
    pub postings: Postings,
    pub vectors: VectorBlock,
    pub times: ZoneMap,
}

#[derive(Debug)]
pub struct Partition {
    pub namespace: Namespace,
    pub key: NamespaceKey,
    pub(super) rows: Vec<Row>,
    pub(super) summaries: Vec<RowSummary>,
    thread_links: Vec<ThreadLinks>,
    pub(super) segments: Vec<Segment>,
    pub(super) segment_filter: SegmentFilter,
    pub(super) frequencies: Frequencies,
    pub(super) links: BTreeMap<u32, Vec<Link>>,
    /// Slots that are not erased, and the sum of their lengths.
    pub(super) live: u32,
    pub(super) total_length: u64,
    /// Whether any memory has had a speaker.
    pub has_speakers: bool,
    /// Whether every slot has been read. Until then, changes to later slots wait for their turn.
    pub(super) complete: bool,
    /// Segments whose snapshot could not be used, and should be saved again.
    pub stale: BTreeSet<usize>,
    /// How many of the oldest segments have lost most of their index to the budget. They must not be saved.
    pub shed: usize,
    /// The number of the last call that loaded it.
    pub(super) used: u64,
    /// Whether it has been searched by vector, and so caches full vectors beside their sketches.
    pub(super) is_searched: Cell<bool>,
    /// Whether it has been recalled from, after which the background fills its caches.
    pub(super) is_recalled: Cell<bool>,
    pub(super) records: RecordCache,
}

impl Partition {
    pub(super) fn new(namespace: Namespace) -> Self {
        Self {
            key: namespace.key(),
            namespace,
            rows: Vec::new(),
            summaries: Vec::new(),
            thread_links: Vec::new(),
            segments: Vec::new(),
            segment_filter: SegmentFilter::default(),
            frequencies: Frequencies::default(),
            links: BTreeMap::new(),
            live: 0,
            total_length: 0,
            has_speakers: false,
            complete: false,
            stale: BTreeSet::new(),
            shed: 0,
            used: 0,
            is_searched: Cell::new(false),
            is_recalled: Cell::new(false),
            records: RecordCache::default(),
        }
    }

    /// By slot.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Where a time lies between its earliest memory, at 0, and its latest, at 1.
    pub fn age_rank(&self, at: i64) -> f32 {
        let spans = || self.segments.iter().map(|segment| segment.times.span());
        let earliest = spans().map(|span| *span.start()).min().unwrap_or(at);
        let latest = spans().map(|span| *span.end()).max().unwrap_or(at);
        at.saturating_sub(earliest) as f32 / latest.saturating_sub(earliest).max(1) as f32
    }

    /// By slot.
    pub fn thread_links(&self) -> &[ThreadLinks] {
        &self.thread_links
    }

    /// A term's postings in those of some segments that may hold it, each with the segment's first slot.
    pub(super) fn lists(&self, term: Term, segments: Range<usize>) -> impl DoubleEndedIterator<Item = (u32, List<'_>)> {
        let mut found = self.segment_filter.find(term, segments.end);
        found.drain(..found.partition_point(|index| *index < segments.start));
        std::hint::black_box(found.iter().fold(0, |read, index| read ^ self.segments[*index].postings.prefetch(term)));
        found.into_iter().map(move |index| (index as u32 * SEGMENT_SLOTS, self.segments[index].postings.get(term)))
    }

    /// How many slots hold a term.
    pub fn frequency(&self, term: Term) -> usize {
        let full = self.segments.len().saturating_sub(1);
        let count = |from| self.lists(term, from..full).map(|(_, list)| list.len()).sum();
        self.frequencies.get(term, full, count) + self.segments.last().map_or(0, |last| last.postings.get(term).len())
    }

    /// The same, scaled up from a sample if the term is in many segments. It is 0 only if no slot holds the term.
    pub fn rough_frequency(&self, term: Term) -> usize {
        if self.segments.len() <= SAMPLED_SEGMENTS {
            return self.frequency(term);
        }
        let found = self.segment_filter.find(term, self.segments.len());
        let sample = found.iter().step_by(found.len().div_ceil(SAMPLED_SEGMENTS).max(1));
        let sample = sample.map(|index| &self.segments[*index].postings);
        std::hint::black_box(sample.clone().fold(0, |read, postings| read ^ postings.prefetch(term)));
        match sample.clone().map(|postings| postings.get(term).len()).sum::<usize>() {
            0 if sample.len() < found.len() => self.frequency(term),
            count => count * found.len() / sample.len().max(1),
        }
    }

    /// The slots that hold a term, newest first.
    pub fn latest(&self, term: Term) -> impl Iterator<Item = u32> {
        self.latest_in(term, self.segment_filter.find(term, self.segments.len()).into_iter())
    }

    fn latest_in(&self, term: Term, segments: impl DoubleEndedIterator<Item = usize>) -> impl Iterator<Item = u32> {
        segments.rev().flat_map(move |index| {
            self.segments[index]
                .postings
                .get(term)
                .iter()
                .rev()
                .map(move |(slot, _)| index as u32 * SEGMENT_SLOTS + slot)
        })
    }

    pub fn slot_of(&self, id: Id) -> Option<u32> {
        let lists = self.lists(Marker::Id(id).term(), 0..self.segments.len());
        let indexed = lists.flat_map(|(first, list)| list.iter().map(move |(slot, _)| first + slot));
        indexed
            .chain(0..self.shed as u32 * SEGMENT_SLOTS)
            .find(|slot| self.rows[*slot as usize].id == id.0 && id.0 != 0)
    }

    /// Takes in a committed memory record, or its deletion. Applying one twice changes nothing.
    pub(super) fn apply(&mut self, slot: u32, memory: Option<&Memory>) {
        let is_new = slot as usize >= self.rows.len();
        self.extend_to(slot + 1);
        self.records.forget(slot);
        match memory {
            Some(memory) if is_new => self.append(slot, memory),
            Some(memory) if self.rows[slot as usize].state().is_some() => {
                if memory.passage.as_ref().is_some_and(|passage| passage.redacted) {
                    self.drop_erased_terms(slot, memory);
                }
                self.rows[slot as usize].refresh(memory);
                self.summarize(slot);
            }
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
        self.summaries.resize(self.rows.len(), RowSummary::default());
        self.thread_links.resize(self.rows.len(), ThreadLinks::default());
        while self.segments.len() < slots.div_ceil(SEGMENT_SLOTS) as usize {
            self.push_segment(Segment::default());
        }
    }

    /// Starts the next segment, after which the one before gains no postings.
    pub(super) fn push_segment(&mut self, segment: Segment) {
        if let Some(full) = self.segments.last_mut() {
            full.postings.freeze();
        }
        self.segment_filter.cover(&self.segments);
        self.segments.push(segment);
    }

    fn append(&mut self, slot: u32, memory: &Memory) {
        let (mut row, terms) = analyze(memory);
        row.previous = self.previous_in(&row, slot);
        self.segments[(slot / SEGMENT_SLOTS) as usize].postings.add(slot % SEGMENT_SLOTS, terms);
        self.rows[slot as usize] = row;
        self.count_and_link(slot);
    }

    /// The slot before a row in its conversation. Among passages, a reset or a long silence begins a new one.
    fn previous_in(&self, row: &Row, slot: u32) -> u32 {
        let recent = self.segments.len().saturating_sub(CONVERSATION_REACH)..self.segments.len();
        let mut earlier = self.latest_in(Marker::Conversation(row.conversation).term(), recent);
        let is_continued = |earlier: &u32| {
            let silence = (row.at - self.rows[*earlier as usize].at).abs();
            !row.has(Row::PASSAGE) || (!row.has(Row::OPENS) && silence <= Passage::MAX_SILENCE)
        };
        earlier.find(|earlier| *earlier < slot).filter(is_continued).unwrap_or(Row::NO_SLOT)
    }

    /// Follows a hard delete that took sentences out of a passage: drops the terms that it has lost, and its vector.
    fn drop_erased_terms(&mut self, slot: u32, rest: &Memory) {
        let (analyzed, terms) = analyze(rest);
        let row = &mut self.rows[slot as usize];
        if analyzed.length == row.length {
            return;
        }
        self.total_length = self.total_length - u64::from(row.length) + u64::from(analyzed.length);
        row.length = analyzed.length;
        row.manner = analyzed.manner;
        let segment = &mut self.segments[(slot / SEGMENT_SLOTS) as usize];
        segment.postings.retain_entries(|term, other| other != slot % SEGMENT_SLOTS || terms.contains(&term));
        segment.vectors.clear((slot % SEGMENT_SLOTS) as usize);
        self.frequencies = Frequencies::default();
    }

    /// Counts a row that has just been placed, and joins it to the one before it.
    pub(super) fn count_and_link(&mut self, slot: u32) {
        let mut row = self.rows[slot as usize];
        row.next = Row::NO_SLOT;
        if row.state().is_none() {
            return;
        }
        // A snapshot may point at a row of an earlier segment that has been erased since.
        if self.rows.get(row.previous as usize).is_some_and(|before| before.state().is_none()) {
            row.previous = self.previous_in(&row, slot);
        }
        if let Some(before) = self.rows.get_mut(row.previous as usize) {
            before.next = slot;
        }
        self.rows[slot as usize] = row;
        self.relink([row.previous, slot]);
        self.live += 1;
        self.has_speakers |= row.speaker != 0;
        self.total_length += u64::from(row.length);
        self.summarize(slot);
    }

    fn relink<const COUNT: usize>(&mut self, slots: [u32; COUNT]) {
        for slot in slots.into_iter().filter(|slot| (*slot as usize) < self.rows.len()) {
            self.thread_links[slot as usize] = ThreadLinks::of(&self.rows[slot as usize], slot);
        }
    }

    /// Brings what is derived from a row up to date.
    fn summarize(&mut self, slot: u32) {
        let row = &self.rows[slot as usize];
        self.summaries[slot as usize] = RowSummary::of(row);
        self.segments[(slot / SEGMENT_SLOTS) as usize].times.include(slot % SEGMENT_SLOTS, row.at);
    }

    /// Drops the postings of slots that are about to be erased, with one pass over each segment. They are sorted.
    pub(super) fn drop_postings(&mut self, slots: &[u32]) {
        for run in slots.chunk_by(|left, right| left / SEGMENT_SLOTS == right / SEGMENT_SLOTS) {
            let first = run[0] - run[0] % SEGMENT_SLOTS;
            if let Some(segment) = self.segments.get_mut((first / SEGMENT_SLOTS) as usize) {
                segment.postings.retain(|slot| run.binary_search(&(first + slot)).is_err());
            }
        }
    }

    fn erase(&mut self, slot: u32) {
        let row = std::mem::replace(&mut self.rows[slot as usize], Row::erased());
        if row.state().is_none() {
            return;
        }
        self.summaries[slot as usize] = RowSummary::default();
        self.live -= 1;
        self.total_length -= u64::from(row.length);
        if let Some(before) = self.rows.get_mut(row.previous as usize) {
            before.next = row.next;
        }
        if let Some(after) = self.rows.get_mut(row.next as usize) {
            after.previous = row.previous;
        }
        self.relink([row.previous, slot, row.next]);
        self.links.remove(&slot);
        self.frequencies = Frequencies::default();
        let segment = &mut self.segments[(slot / SEGMENT_SLOTS) as usize];
        if segment.postings.get(Marker::Id(Id(row.id)).term()).count(slot % SEGMENT_SLOTS).is_some() {
            segment.postings.retain(|other| other != slot % SEGMENT_SLOTS);
        }
        segment.vectors.clear((slot % SEGMENT_SLOTS) as usize);
    }

    /// Takes in a committed vector record.
    pub(super) fn apply_vector(&mut self, slot: u32, vector: &Vector) {
        let segment = (slot / SEGMENT_SLOTS) as usize;
        if segment >= self.shed && self.rows.get(slot as usize).is_some_and(|row| row.state().is_some()) {
            self.segments[segment].vectors.set((slot % SEGMENT_SLOTS) as usize, vector);
        }
    }

    /// In a large partition, sketches the blocks that have only full vectors.
    pub(super) fn compact_vectors(&mut self, slots: u32, dimensions: usize) {
        if is_searched_exactly(slots, dimensions) {
            return;
        }
        for block in self.segments.iter_mut().map(|segment| &mut segment.vectors) {
            if block.sketch.is_none() && block.count() >= SKETCH_AFTER {
                block.sketch = block.full.as_ref().and_then(FullVectors::sketch);
                block.full.take_if(|_| !self.is_searched.get());
            }
        }
    }
}

pub fn is_searched_exactly(slots: u32, dimensions: usize) -> bool {
    (slots as usize).saturating_mul(padded(dimensions)) <= EXACT_BYTES
}
