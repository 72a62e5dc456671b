//! Approximate nearest-neighbour search in two stages: a scan of binary sketches, then rescoring with full vectors.
//!
//! How many are rescored follows from the standard error of the estimates. So a query whose neighbours stand out is
//! quick, and one in a crowd is still answered well.

use super::bit_sliced::PLANE_SLOTS;
use super::kernels::highest;
use super::partition::Segment;
use super::probe::Probe;
use super::quantized::{QuantizedScore, each_within, quantize_score, reached_by};
use super::top_k::{Ranking, TopK, best};
use super::vector_block::FullVectors;
use super::{BorrowedVector, Corpus, Doc, QueryVector, Vector};
use crate::api::Result;
use crate::store::{SEGMENT_SLOTS, keys};

/// This many of the nearest are sought with care. Those after them are as near as the estimates say.
const LEADERS: usize = 10;
/// In standard errors, how far a leader's estimate may fall short of its cosine.
const SLACK: f32 = 2.2;
const RESCORED_AT_ONCE: usize = 32;
/// About 100,000 memories. At 1,536 dimensions, the default cache just holds their vectors.
const RECENT_SEGMENTS: u32 = if cfg!(test) { 16 } else { 50 };

/// Where [`Corpus::nearest_of_recent`] starts, if a slot is the next to be written.
pub fn first_recent_slot(next: u32) -> u32 {
    next.div_ceil(SEGMENT_SLOTS).saturating_sub(RECENT_SEGMENTS) * SEGMENT_SLOTS
}

/// What the sketches say of every memory that is in one.
#[derive(Default)]
struct Estimates {
    scores: Vec<[QuantizedScore; 64]>,
    /// The highest of every eight, from which it is quick to tell about how many reach a score.
    peaks: Vec<[QuantizedScore; 64]>,
    /// The first memory of each [`PLANE_SLOTS`] of them.
    firsts: Vec<Doc>,
    error: f32,
}

impl Estimates {
    fn of(segments: &[(Doc, &Segment)], query: &Vector) -> Self {
        let mut probe = None;
        let mut all = Self::default();
        let sketches = || segments.iter().filter_map(|(first, it)| Some((first, it.vectors.sketch.as_ref()?)));
        all.scores.reserve_exact(sketches().map(|(_, sketch)| sketch.slots() / 64).sum());
        for (first, sketch) in sketches() {
            let error = sketch.estimate(probe.get_or_insert_with(|| Probe::new(query)), &mut all.scores);
            all.error = all.error.max(error);
            all.firsts.extend((0..sketch.slots()).step_by(PLANE_SLOTS).map(|slot| first.plus(slot)));
        }
        all.peaks = all.scores.as_chunks().0.iter().map(highest).collect();
        all
    }

    /// The best of the admitted memories whose scores lie between two, best first.
    fn between(
        &self,
        least: QuantizedScore,
        most: QuantizedScore,
        count: usize,
        admit: impl Fn(Doc) -> bool,
    ) -> Ranking {
        let mut found = Ranking::new();
        each_within(&self.scores, least, most, |index| {
            let doc = self.firsts[index / PLANE_SLOTS].plus(index % PLANE_SLOTS);
            found.push((doc, self.scores.as_flattened()[index].into()));
        });
        found.retain(|(doc, _)| admit(*doc));
        best(found, count)
    }
}

impl<'a> Corpus<'a> {
    /// The admitted memories most like a vector, best first, with their cosines.
    pub fn nearest(&self, query: &Vector, count: usize, admit: impl Fn(Doc) -> bool) -> Result<Ranking> {
        self.nearest_in(&self.segments().collect::<Vec<_>>(), query, count, admit)
    }

    /// The same among the latest memories of each partition, which costs no more as one grows.
    pub fn nearest_of_recent(&self, query: &Vector, count: usize, admit: impl Fn(Doc) -> bool) -> Result<Ranking> {
        let is_recent = |first: Doc| first.slot >= first_recent_slot(self.partition(first).rows.len() as u32);
        self.nearest_in(
            &self.segments().filter(|(first, _)| is_recent(*first)).collect::<Vec<_>>(),
            query,
            count,
            admit,
        )
    }

    fn nearest_in(
        &self,
        segments: &[(Doc, &Segment)],
        query: &Vector,
        count: usize,
        admit: impl Fn(Doc) -> bool,
    ) -> Result<Ranking> {
        self.partitions.iter().for_each(|partition| partition.is_searched.set(true));
        let query_vector = query.query_vector();
        let mut exact = TopK::new(count);
        let mut leaders = TopK::new(count.min(LEADERS));
        for (first, segment) in segments.iter().filter(|(_, segment)| segment.vectors.sketch.is_none()) {
            for (slot, cosine) in segment.vectors.full.iter().flat_map(|full| full.cosines(&query_vector)) {
                if cosine >= exact.floor && admit(first.plus(slot)) {
                    exact.push(first.plus(slot), cosine);
                    leaders.push(first.plus(slot), cosine);
                }
            }
        }
        let estimates = Estimates::of(segments, query);
        let least = count + count / 2 + LEADERS;
        // 1,500 more among ten thousand, and twice as many for each tenfold.
        let most = least + (95.0 * (self.len().min(segments.len() * SEGMENT_SLOTS as usize) as f32).powf(0.3)) as usize;
        let worth_it = |leaders: &mut TopK, done: usize| {
            if done < least { 1 } else { quantize_score(leaders.raise_floor() - SLACK * estimates.error) }
        };
        // The scores are taken in ever wider bands, since the caller may admit few of the best.
        let mut done = 0;
        let mut ceiling = QuantizedScore::MAX;
        let mut reach = least;
        while done < most && ceiling >= worth_it(&mut leaders, done) {
            let floor = reached_by(&estimates.peaks, reach).max(worth_it(&mut leaders, done)).min(ceiling);
            for batch in estimates.between(floor, ceiling, most - done, &admit).chunks(RESCORED_AT_ONCE) {
                if batch[0].1 < worth_it(&mut leaders, done).into() {
                    break;
                }
                let docs: Vec<Doc> = batch.iter().map(|(doc, _)| *doc).collect();
                for (doc, cosine) in docs.iter().zip(self.cosines(&docs, &query_vector)?) {
                    let Some(cosine) = cosine else { continue };
                    exact.push(*doc, cosine);
                    leaders.push(*doc, cosine);
                }
                done += batch.len();
            }
            ceiling = floor - 1;
            reach = reach.saturating_mul(4);
        }
        Ok(exact.finish())
    }

    /// Whole vectors, in order, read from the store where only a sketch is resident.
    pub fn vectors(&self, docs: &[Doc]) -> Result<Vec<Option<Vector>>> {
        self.with_vectors(docs, |full, slot| full.get(slot), |vector| vector)
    }

    /// As [`Corpus::vectors`], without copying those that are resident.
    pub fn borrowed_vectors(&self, docs: &[Doc]) -> Result<Vec<Option<BorrowedVector<'a>>>> {
        self.with_vectors(docs, FullVectors::borrow_vector, |Vector { scale, values }| Vector {
            scale,
            values: values.into(),
        })
    }

    fn cosines(&self, docs: &[Doc], query: &QueryVector) -> Result<Vec<Option<f32>>> {
        self.with_vectors(docs, |full, slot| full.cosine(slot, query), |vector| query.cosine_with(&vector))
    }

    fn with_vectors<T>(
        &self,
        docs: &[Doc],
        resident: impl Fn(&'a FullVectors, usize) -> Option<T>,
        stored: impl Fn(Vector) -> T,
    ) -> Result<Vec<Option<T>>> {
        let mut results = Vec::with_capacity(docs.len());
        let mut missing = Vec::new();
        let mut keys = Vec::new();
        let prefetch =
            |doc: &Doc| Some(self.segment(*doc).vectors.full.as_ref()?.prefetch((doc.slot % SEGMENT_SLOTS) as usize));
        std::hint::black_box(docs.iter().filter_map(prefetch).fold(0, |read, byte| read ^ byte));
        for doc in docs {
            let block = &self.segment(*doc).vectors;
            let slot = (doc.slot % SEGMENT_SLOTS) as usize;
            if block.full.is_none() && block.has(slot) {
                missing.push(results.len());
                keys.push(keys::vector(self.partition(*doc).key, doc.slot));
            }
            results.push(block.full.as_ref().and_then(|full| resident(full, slot)));
        }
        if let Some(space) = self.space.filter(|_| !keys.is_empty()) {
            for (index, entry) in missing.into_iter().zip(self.host.get(&keys)?) {
                results[index] = entry.and_then(|entry| space.decode(&entry)).map(&stored);
            }
        }
        Ok(results)
    }
}
