//! The partitions that one call may read, seen as a single collection.

use super::partition::Segment;
use super::{Marker, Partition, Row, RowSummary, Space};
use crate::Host;
use crate::api::{Entry, Fault, Result};
use crate::model::{Id, Link, Memory, NamespaceKey};
use crate::store::{self, SEGMENT_SLOTS, keys, records};
use crate::text::{self, Term};
use mymem_messages as messages;
use std::cell::{Cell, RefCell};
use std::ops::{Range, RangeInclusive};

const MIN_PREFIX_CHARS: usize = 4;

/// One memory of a [`Corpus`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Doc {
    /// An index into [`Corpus::partitions`].
    pub partition: u32,
    pub slot: u32,
}

/// A value for each of a few memories, in the order that they were added.
pub type ByDoc<T> = indexmap::IndexMap<Doc, T, rustc_hash::FxBuildHasher>;

/// With room for so many.
pub fn by_doc<T>(room: usize) -> ByDoc<T> {
    ByDoc::with_capacity_and_hasher(room, Default::default())
}

impl Doc {
    pub(super) fn plus(self, slots: usize) -> Self {
        Self { slot: self.slot + slots as u32, ..self }
    }
}

pub struct Corpus<'a> {
    pub(super) host: &'a dyn Host,
    /// Where a record that cannot be read is noted, for [`super::IndexCache::drop_unreadable`].
    pub(super) unreadable: &'a Cell<Option<(NamespaceKey, u32)>>,
    pub(super) space: Option<&'a Space>,
    pub(super) unpacked: RefCell<records::Unpacked>,
    pub partitions: Vec<&'a Partition>,
}

impl<'a> Corpus<'a> {
    /// How many memories there are, in any state.
    pub fn len(&self) -> usize {
        self.partitions.iter().map(|partition| partition.live as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it holds passages. A corpus that is searched never mixes them with facts or notes.
    pub fn is_episodes(&self) -> bool {
        self.partitions.first().is_some_and(|partition| partition.namespace.is_episodes())
    }

    /// The memories whose terms the budget has taken out of the index.
    pub fn unindexed(&self) -> impl Iterator<Item = Doc> {
        self.numbered().flat_map(|(partition, index)| {
            let slots = 0..index.shed as u32 * SEGMENT_SLOTS;
            slots.filter(|slot| index.rows[*slot as usize].state().is_some()).map(move |slot| Doc { partition, slot })
        })
    }

    /// The memory before one in its conversation.
    pub fn previous(&self, doc: Doc) -> Option<Doc> {
        Some(Doc { slot: self.row(doc).previous, ..doc }).filter(|previous| previous.slot != Row::NO_SLOT)
    }

    pub fn next(&self, doc: Doc) -> Option<Doc> {
        Some(Doc { slot: self.row(doc).next, ..doc }).filter(|next| next.slot != Row::NO_SLOT)
    }

    pub fn mean_length(&self) -> f32 {
        self.partitions.iter().map(|partition| partition.total_length).sum::<u64>() as f32 / self.len().max(1) as f32
    }

    pub fn partition(&self, doc: Doc) -> &'a Partition {
        self.partitions[doc.partition as usize]
    }

    pub fn row(&self, doc: Doc) -> &'a Row {
        &self.partition(doc).rows[doc.slot as usize]
    }

    /// Has the processor fetch the rows of some memories, and the two before each, all at once.
    pub fn prefetch_rows(&self, docs: &[Doc]) {
        let prefetch = |doc: &Doc| {
            let rows = self.partition(*doc).rows();
            let slot = doc.slot as usize;
            rows[slot].length
                ^ rows[slot].at as u32
                ^ (rows[slot.saturating_sub(1)].at ^ rows[slot.saturating_sub(2)].at) as u32
        };
        std::hint::black_box(docs.iter().fold(0, |read, doc| read ^ prefetch(doc)));
    }

    #[inline]
    pub fn summary(&self, doc: Doc) -> RowSummary {
        self.partition(doc).summaries[doc.slot as usize]
    }

    pub(super) fn segment(&self, doc: Doc) -> &'a Segment {
        &self.partition(doc).segments[(doc.slot / SEGMENT_SLOTS) as usize]
    }

    /// Each segment, with its first slot.
    pub(super) fn segments(&self) -> impl Iterator<Item = (Doc, &'a Segment)> {
        self.numbered().flat_map(|(partition, index)| {
            (0..).step_by(SEGMENT_SLOTS as usize).map(move |slot| Doc { partition, slot }).zip(&index.segments)
        })
    }

    fn numbered(&self) -> impl Iterator<Item = (u32, &'a Partition)> {
        (0..).zip(self.partitions.iter().copied())
    }

    /// Every memory that is not erased.
    pub fn rows(&self) -> impl Iterator<Item = (Doc, &'a Row)> {
        self.numbered().flat_map(|(partition, index)| {
            let rows = (0..).zip(&index.rows).filter(|(_, row)| row.state().is_some());
            rows.map(move |(slot, row)| (Doc { partition, slot }, row))
        })
    }

    /// Whether a memory or one beside it is from a stretch of time, which can be told without reading its row.
    #[inline]
    pub fn may_be_within(&self, doc: Doc, times: &RangeInclusive<i64>) -> bool {
        self.segment(doc).times.may_be_within(doc.slot % SEGMENT_SLOTS, times)
    }

    /// Visits every memory from a stretch of time, but for those that `is_wanted` refuses before their row is read.
    #[inline]
    pub fn each_within(
        &self,
        times: RangeInclusive<i64>,
        is_wanted: impl Fn(RowSummary) -> bool,
        mut visit: impl FnMut(Doc, &'a Row),
    ) {
        for (first, segment) in self.segments() {
            let Partition { rows, summaries, .. } = self.partition(first);
            for near in segment.times.near(&times) {
                for slot in first.slot + near.start..(first.slot + near.end).min(rows.len() as u32) {
                    let row = &rows[slot as usize];
                    if is_wanted(summaries[slot as usize]) && times.contains(&row.at) && row.state().is_some() {
                        visit(Doc { slot, ..first }, row);
                    }
                }
            }
        }
    }

    /// Those of some slots that each partition has. Some may be erased.
    pub fn slots(&self, slots: Range<u32>) -> impl Iterator<Item = Doc> {
        self.numbered().flat_map(move |(partition, index)| {
            (slots.start..slots.end.min(index.rows.len() as u32)).map(move |slot| Doc { partition, slot })
        })
    }

    /// The last slots of each partition, newest first. Some may be erased.
    pub fn newest(&self, count: usize) -> impl Iterator<Item = Doc> {
        self.numbered().flat_map(move |(partition, index)| {
            (0..index.rows.len() as u32).rev().take(count).map(move |slot| Doc { partition, slot })
        })
    }

    /// Visits each memory that holds a term, in order, with how often it does.
    #[inline]
    pub fn postings(&self, term: Term, mut visit: impl FnMut(Doc, u32, RowSummary)) {
        for (partition, index) in self.numbered() {
            let lists: Vec<_> = index.lists(term, 0..index.segments.len()).collect();
            std::hint::black_box(lists.iter().fold(0, |read, (_, list)| read ^ list.prefetch()));
            let mut postings = Vec::with_capacity(lists.iter().map(|(_, list)| list.len()).sum());
            // In a loop that does nothing else, the processor fetches many summaries at once.
            for (first, list) in lists {
                let summaries = &index.summaries[first as usize..];
                for part in list.parts() {
                    postings.extend(part.map(|(slot, count)| (first + slot, count as u16, summaries[slot as usize])));
                }
            }
            for (slot, count, summary) in postings {
                visit(Doc { partition, slot }, count.into(), summary);
            }
        }
    }

    /// How often one memory holds a term.
    pub fn count(&self, doc: Doc, term: Term) -> Option<u32> {
        self.segment(doc).postings.get(term).count(doc.slot % SEGMENT_SLOTS)
    }

    /// How many memories hold a term.
    pub fn frequency(&self, term: Term) -> usize {
        self.partitions.iter().map(|partition| partition.frequency(term)).sum()
    }

    /// The same, or close to it in a very large store, where this is far quicker.
    pub fn rough_frequency(&self, term: Term) -> usize {
        self.partitions.iter().map(|partition| partition.rough_frequency(term)).sum()
    }

    /// A low guess at [`Corpus::frequency`], which is far quicker in a large store.
    pub fn min_frequency(&self, term: Term) -> usize {
        self.partitions.iter().map(|partition| partition.segment_filter.min_frequency(term)).sum()
    }

    /// Has the processor fetch the start of what counting some terms reads, all at once.
    pub fn prefetch_terms(&self, terms: &[Term]) {
        for partition in &self.partitions {
            let uncovered = partition.segments.get(partition.segment_filter.covered()..).unwrap_or_default();
            let prefetch = |term: &Term| {
                let known = partition.segment_filter.prefetch(*term) ^ partition.frequencies.prefetch(*term);
                uncovered.iter().fold(known, |read, segment| read ^ segment.postings.prefetch(*term))
            };
            std::hint::black_box(terms.iter().fold(0, |read, term| read ^ prefetch(term)));
        }
    }

    /// The memories with a marker, newest first within each partition.
    pub fn marked(&self, marker: Marker) -> impl Iterator<Item = Doc> {
        let term = marker.term();
        self.numbered().flat_map(move |(partition, index)| index.latest(term).map(move |slot| Doc { partition, slot }))
    }

    /// The memories that the user has pinned, in any state.
    pub fn pinned(&self) -> impl Iterator<Item = Doc> {
        self.numbered().flat_map(|(partition, index)| {
            let slots = (0..).zip(&index.summaries).filter(|(_, summary)| summary.is_pinned());
            slots.map(move |(slot, _)| Doc { partition, slot })
        })
    }

    pub fn find(&self, id: Id) -> Option<Doc> {
        self.numbered().find_map(|(partition, index)| Some(Doc { partition, slot: index.slot_of(id)? }))
    }

    /// Finds a memory by its id as a user or a model gives it: whole or a unique prefix, in any case.
    pub fn resolve(&self, given: &str) -> Result<Doc> {
        let prefix = given.trim_matches(|character: char| !character.is_alphanumeric()).to_ascii_lowercase();
        let shown = text::one_line(given, 40);
        let missing = || Fault::NotFound(messages::unknown_id(format_args!("{shown:?}")));
        if let Ok(id) = prefix.parse() {
            return self.find(id).ok_or_else(missing);
        }
        if prefix.len() < MIN_PREFIX_CHARS {
            return Err(Fault::Invalid(messages::id_too_short(format_args!("{shown:?}"), MIN_PREFIX_CHARS)));
        }
        let wanted = u64::from_str_radix(&prefix, 16).ok().filter(|_| prefix.len() < 16).ok_or_else(missing)?;
        let mut matches = self.rows().filter(|(_, row)| row.id >> (64 - 4 * prefix.len()) == wanted);
        match (matches.next(), matches.next()) {
            (None, _) => Err(missing()),
            (Some((doc, _)), None) => Ok(doc),
            (Some((_, first)), Some((_, second))) => Err(Fault::Invalid(format!(
                "{shown:?} begins more than one id, such as {} and {}; give more of it",
                Id(first.id),
                Id(second.id)
            ))),
        }
    }

    /// A memory's explicit links whose other end is in this corpus.
    pub fn links(&self, doc: Doc) -> impl Iterator<Item = (Doc, &'a Link)> {
        let id = Id(self.row(doc).id);
        let links = self.partition(doc).links.get(&doc.slot).into_iter().flatten();
        links.filter_map(move |link| Some((self.find(link.other(id))?, link)))
    }

    /// Reads records, in order. One that is gone or damaged makes the call start over without it.
    pub fn memories(&self, docs: &[Doc]) -> Result<Vec<Memory>> {
        std::hint::black_box(docs.iter().fold(0, |read, doc| read ^ self.partition(*doc).records.prefetch(doc.slot)));
        let cached =
            |doc: &Doc| serde_json::from_str(str::from_utf8(&self.partition(*doc).records.get(doc.slot)?).ok()?).ok();
        let cached: Vec<Option<Memory>> = docs.iter().map(cached).collect();
        let others = docs.iter().zip(&cached).filter(|(_, cached)| cached.is_none());
        let others: Vec<_> = others.map(|(doc, _)| (self.partition(*doc).key, doc.slot)).collect();
        let read = |(entry, (namespace, slot)): (Option<Entry>, &(_, u32))| {
            let memory = entry.and_then(|entry| store::parse(&entry.value).ok());
            memory.ok_or_else(|| {
                self.unreadable.set(Some((*namespace, *slot)));
                store::damaged(&keys::memory(*namespace, *slot), "it cannot be read")
            })
        };
        let records = records::read_with(self.host, &others, &mut self.unpacked.borrow_mut())?;
        let mut others = records.into_iter().zip(&others).map(read);
        cached.into_iter().filter_map(|cached| cached.map(Ok).or_else(|| others.next())).collect()
    }

    /// Has the background cache what recalls read.
    pub fn expect_recalls(&self) {
        self.partitions.iter().for_each(|partition| partition.is_recalled.set(true));
    }

    pub fn has_vector(&self, doc: Doc) -> bool {
        self.segment(doc).vectors.has((doc.slot % SEGMENT_SLOTS) as usize)
    }

    /// Whether a memory is there, and has no vector.
    pub fn lacks_vector(&self, doc: Doc) -> bool {
        self.row(doc).state().is_some() && !self.has_vector(doc)
    }

    pub fn memory(&self, doc: Doc) -> Result<Memory> {
        self.memories(&[doc])?.pop().ok_or(Fault::Conflict)
    }

    /// How many memories have a vector in the active space.
    pub fn embedded(&self) -> usize {
        self.partitions.iter().flat_map(|partition| &partition.segments).map(|segment| segment.vectors.count()).sum()
    }

    /// Why a search misses some of the memories, for each partition in which it does.
    pub fn overflows(&self) -> impl Iterator<Item = String> {
        self.partitions.iter().filter_map(|partition| partition.overflow())
    }
}
