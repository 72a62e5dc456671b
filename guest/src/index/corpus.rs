//! The partitions that one call may read, seen as a single collection.

use super::{Marker, Partition, Row, Space, Vector};
use crate::Host;
use crate::api::{Fault, Result};
use crate::model::{Id, Link, Memory};
use crate::store::{self, SEGMENT_SLOTS, keys};
use crate::text::{self, Term};

/// Sketches only order roughly, so this many times more of them are checked against whole vectors.
const RESCORE_FACTOR: usize = 4;
const RESCORE_AT_LEAST: usize = 200;
const SHORTEST_PREFIX: usize = 4;

/// One memory of a [`Corpus`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Doc {
    /// An index into [`Corpus::partitions`].
    pub partition: u32,
    pub slot: u32,
}

pub struct Corpus<'a> {
    pub(super) host: &'a dyn Host,
    pub(super) space: Option<&'a Space>,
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

    pub fn mean_length(&self) -> f32 {
        self.partitions.iter().map(|partition| partition.total_length).sum::<u64>() as f32 / self.len().max(1) as f32
    }

    pub fn partition(&self, doc: Doc) -> &'a Partition {
        self.partitions[doc.partition as usize]
    }

    pub fn row(&self, doc: Doc) -> &'a Row {
        &self.partition(doc).rows[doc.slot as usize]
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

    /// The last slots of each partition, newest first. Some may be erased.
    pub fn newest(&self, count: usize) -> impl Iterator<Item = Doc> {
        self.numbered().flat_map(move |(partition, index)| {
            (0..index.rows.len() as u32).rev().take(count).map(move |slot| Doc { partition, slot })
        })
    }

    /// Visits each memory that holds a term, with how often it does.
    pub fn postings(&self, term: Term, mut visit: impl FnMut(Doc, u32)) {
        for (partition, index) in self.numbered() {
            index.postings(term, |slot, count| visit(Doc { partition, slot }, count));
        }
    }

    /// How many memories hold a term.
    pub fn frequency(&self, term: Term) -> usize {
        self.partitions.iter().map(|partition| partition.frequency(term)).sum()
    }

    /// The memories with a marker, newest first within each partition.
    pub fn marked(&self, marker: Marker) -> impl Iterator<Item = Doc> {
        let term = marker.term();
        self.numbered().flat_map(move |(partition, index)| index.latest(term).map(move |slot| Doc { partition, slot }))
    }

    pub fn find(&self, id: Id) -> Option<Doc> {
        self.numbered().find_map(|(partition, index)| Some(Doc { partition, slot: index.slot_of(id)? }))
    }

    /// Finds a memory by its id as a user or a model gives it: whole or a unique prefix, in any case.
    pub fn resolve(&self, given: &str) -> Result<Doc> {
        let prefix = given.trim_matches(|character: char| !character.is_alphanumeric()).to_ascii_lowercase();
        let shown = text::one_line(given, 40);
        let missing = || Fault::NotFound(format!("no memory has the id {shown:?}; recall and list print ids"));
        if let Ok(id) = prefix.parse() {
            return self.find(id).ok_or_else(missing);
        }
        if prefix.len() < SHORTEST_PREFIX {
            return Err(Fault::Invalid(format!(
                "{shown:?} is too short for an id; give {SHORTEST_PREFIX} characters or more"
            )));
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

    /// Reads records, in order. One that was erased since this call began makes the call start over.
    pub fn memories(&self, docs: &[Doc]) -> Result<Vec<Memory>> {
        let keys: Vec<_> = docs.iter().map(|doc| keys::memory(self.partition(*doc).key, doc.slot)).collect();
        self.host.get(&keys)?.iter().map(|entry| store::decode(entry.as_ref().ok_or(Fault::Conflict)?)).collect()
    }

    pub fn memory(&self, doc: Doc) -> Result<Memory> {
        self.memories(&[doc])?.pop().ok_or(Fault::Conflict)
    }

    /// How many memories have a vector in the active space.
    pub fn embedded(&self) -> usize {
        self.partitions.iter().flat_map(|partition| &partition.segments).map(|segment| segment.vectors.count()).sum()
    }

    /// Whole vectors, in order, read from the store where only a sketch is resident.
    pub fn vectors(&self, docs: &[Doc]) -> Result<Vec<Option<Vector>>> {
        let (mut vectors, mut missing, mut keys) = (Vec::with_capacity(docs.len()), Vec::new(), Vec::new());
        for doc in docs {
            let (block, slot) = self.partition(*doc).vector_block(doc.slot);
            if block.has(slot) && !block.is_whole() {
                missing.push(vectors.len());
                keys.push(keys::vector(self.partition(*doc).key, doc.slot));
            }
            vectors.push(block.whole(slot));
        }
        if let Some(space) = self.space.filter(|_| !keys.is_empty()) {
            for (index, entry) in missing.into_iter().zip(self.host.get(&keys)?) {
                vectors[index] = entry.and_then(|entry| space.decode(&entry));
            }
        }
        Ok(vectors)
    }

    /// The admitted memories most like a vector, best first, with their cosines.
    pub fn nearest(&self, query: &Vector, count: usize, admit: impl Fn(Doc) -> bool) -> Result<Vec<(Doc, f32)>> {
        let mut exact = Best::new(count);
        let mut rough = Best::new((count * RESCORE_FACTOR).max(RESCORE_AT_LEAST));
        for (partition, index) in self.numbered() {
            for (first, segment) in (0..).step_by(SEGMENT_SLOTS as usize).zip(&index.segments) {
                let best = if segment.vectors.is_whole() { &mut exact } else { &mut rough };
                segment.vectors.scan(query, |slot, score| {
                    let doc = Doc { partition, slot: first + slot as u32 };
                    if score > best.floor && admit(doc) {
                        best.push(doc, score);
                    }
                });
            }
        }
        let docs: Vec<Doc> = rough.finish().into_iter().map(|(doc, _)| doc).collect();
        for (doc, vector) in docs.iter().zip(self.vectors(&docs)?) {
            exact.push(*doc, vector.map_or(f32::NEG_INFINITY, |vector| vector.cosine(query)));
        }
        Ok(exact.finish())
    }
}

/// Keeps the highest scores of a stream.
struct Best {
    count: usize,
    /// A score at or below this cannot make the cut.
    floor: f32,
    kept: Vec<(Doc, f32)>,
}

impl Best {
    fn new(count: usize) -> Self {
        Self { count, floor: f32::NEG_INFINITY, kept: Vec::new() }
    }

    fn push(&mut self, doc: Doc, score: f32) {
        if score > self.floor {
            self.kept.push((doc, score));
        }
        if self.kept.len() > 2 * self.count {
            self.cut();
            self.floor = self.kept.last().map_or(self.floor, |last| last.1);
        }
    }

    fn cut(&mut self) {
        self.kept.sort_by(|left, right| right.1.total_cmp(&left.1).then(left.0.cmp(&right.0)));
        self.kept.truncate(self.count);
    }

    fn finish(mut self) -> Vec<(Doc, f32)> {
        self.cut();
        self.kept
    }
}
