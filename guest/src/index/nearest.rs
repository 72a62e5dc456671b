//! Finds the vectors most like a query.
//!
//! Sketches give estimates, and whole vectors then settle the order. How far each step looks follows from the
//! estimates' error, so a query whose neighbours stand out is quick, and one in a crowd is still answered well.

use super::best::{Best, Ranking};
use super::sketch::{Grade, Probe, Turned, grade};
use super::vector_block::Whole;
use super::{Corpus, Doc, Lent, Vector};
use crate::api::Result;
use crate::store::{SEGMENT_SLOTS, keys};
use std::cell::LazyCell;
use std::ops::RangeInclusive;

/// This many of the nearest are sought with care. Those after them are as near as the estimates say.
const LEADERS: usize = 10;
/// In standard errors: how far a leader's estimate may fall short, from the head of its code and from all of it,
/// and how far the head may for the others.
const HEAD_SLACK: f32 = 2.0;
const SLACK: f32 = 3.0;
const OTHERS_HEAD_SLACK: f32 = 0.7;
/// The same, measured from a leader's true cosine, which unlike the best estimates is not too high.
const RESCORE_SLACK: f32 = 2.2;
const RESCORED_AT_ONCE: usize = 32;
/// How many times more of the best heads are estimated first, to learn how good the others must be.
const SEEDS: usize = 4;

/// The best estimates so far.
struct Shortlist {
    leaders: Best,
    /// Those that are rescored whatever their estimate.
    least: Best,
    /// Those that may be.
    most: Best,
    error: f32,
}

impl Shortlist {
    fn floor(&self) -> f32 {
        self.least.floor.min(self.leaders.floor - SLACK * self.error).max(self.most.floor)
    }

    /// Takes in the admitted memories whose heads have a grade within some.
    fn add(&mut self, (first, probe): &(Doc, Probe), grades: RangeInclusive<Grade>, admit: impl Fn(Doc) -> bool) {
        let slots = probe.sift(grades);
        let floor = self.floor();
        for (slot, estimate) in probe.estimates(&slots).filter(|(_, estimate)| *estimate >= floor) {
            let doc = first.plus(slot);
            if admit(doc) {
                self.leaders.push(doc, estimate);
                self.least.push(doc, estimate);
                self.most.push(doc, estimate);
            }
        }
    }
}

impl<'a> Corpus<'a> {
    /// The admitted memories most like a vector, best first, with their cosines.
    pub fn nearest(&self, query: &Vector, count: usize, admit: impl Fn(Doc) -> bool) -> Result<Ranking> {
        self.partitions.iter().for_each(|partition| partition.is_searched.set(true));
        let (mut exact, mut leaders) = (Best::new(count), Best::new(count.min(LEADERS)));
        for (first, segment) in self.segments().filter(|(_, segment)| segment.vectors.sketch.is_none()) {
            for (slot, cosine) in segment.vectors.whole.iter().flat_map(|whole| whole.cosines(query)) {
                if cosine >= exact.floor && admit(first.plus(slot)) {
                    exact.push(first.plus(slot), cosine);
                    leaders.push(first.plus(slot), cosine);
                }
            }
        }
        let least = count + count / 2 + LEADERS;
        let (estimates, error) = self.shortlist(query, count.min(LEADERS), least, &admit);
        for (done, batch) in (0..).step_by(RESCORED_AT_ONCE).zip(estimates.chunks(RESCORED_AT_ONCE)) {
            if done >= least && batch[0].1 + RESCORE_SLACK * error < leaders.raise_floor() {
                break;
            }
            let docs: Vec<Doc> = batch.iter().map(|(doc, _)| *doc).collect();
            for (doc, cosine) in docs.iter().zip(self.cosines(&docs, query)?).filter_map(|(doc, at)| Some((*doc, at?)))
            {
                exact.push(doc, cosine);
                leaders.push(doc, cosine);
            }
        }
        Ok(exact.finish())
    }

    /// The sketched memories that are worth rescoring, best first, and the standard error of their estimates.
    fn shortlist(&self, query: &Vector, leading: usize, least: usize, admit: &impl Fn(Doc) -> bool) -> (Ranking, f32) {
        let turned = LazyCell::new(|| Turned::new(query));

        let sketches = self.segments().filter_map(|(first, segment)| Some((first, segment.vectors.sketch.as_ref()?)));
        let probes: Vec<(Doc, Probe)> = sketches.map(|(first, sketch)| (first, sketch.probe(&turned))).collect();
        let mut counts = [0; 256];
        probes.iter().for_each(|(_, probe)| probe.tally(&mut counts));
        let mut better = 0;
        let is_enough = |grade: &Grade| {
            better += counts[usize::from(*grade)] as usize;
            better >= SEEDS * least
        };
        let seeded = (1..=Grade::MAX).rev().find(is_enough).unwrap_or(1);
        // 500 among ten thousand, and twice as many for each tenfold.
        let most = Best::new((31.0 * (self.len() as f32).powf(0.3)) as usize + least);
        let error = probes.iter().map(|(_, probe)| probe.error).fold(0.0, f32::max);
        let mut list = Shortlist { leaders: Best::new(leading), least: Best::new(least), most, error };
        probes.iter().for_each(|probe| list.add(probe, seeded..=Grade::MAX, admit));
        for probe in &probes {
            let for_others = list.least.raise_floor() - OTHERS_HEAD_SLACK * probe.1.head_error;
            let for_leaders = list.leaders.raise_floor() - HEAD_SLACK * probe.1.head_error;
            list.add(probe, grade(for_others.min(for_leaders))..=seeded - 1, admit);
        }
        let (floor, mut estimates) = (list.floor(), list.most.finish());
        estimates.retain(|(_, estimate)| *estimate >= floor);
        (estimates, error)
    }

    /// Whole vectors, in order, read from the store where only a sketch is resident.
    pub fn vectors(&self, docs: &[Doc]) -> Result<Vec<Option<Vector>>> {
        self.with_vectors(docs, |whole, slot| whole.get(slot), |vector| vector)
    }

    /// As [`Corpus::vectors`], without copying those that are resident.
    pub fn lend_vectors(&self, docs: &[Doc]) -> Result<Vec<Option<Lent<'a>>>> {
        self.with_vectors(docs, Whole::lend, |Vector { scale, values }| Vector { scale, values: values.into() })
    }

    fn cosines(&self, docs: &[Doc], query: &Vector) -> Result<Vec<Option<f32>>> {
        self.with_vectors(docs, |whole, slot| whole.cosine(slot, query), |vector| vector.cosine(query))
    }

    fn with_vectors<T>(
        &self,
        docs: &[Doc],
        resident: impl Fn(&'a Whole, usize) -> Option<T>,
        stored: impl Fn(Vector) -> T,
    ) -> Result<Vec<Option<T>>> {
        let (mut results, mut missing, mut keys) = (Vec::with_capacity(docs.len()), Vec::new(), Vec::new());
        let touch =
            |doc: &Doc| Some(self.segment(*doc).vectors.whole.as_ref()?.touch((doc.slot % SEGMENT_SLOTS) as usize));
        std::hint::black_box(docs.iter().filter_map(touch).fold(0, |read, byte| read ^ byte));
        for doc in docs {
            let (block, slot) = (&self.segment(*doc).vectors, (doc.slot % SEGMENT_SLOTS) as usize);
            if block.whole.is_none() && block.has(slot) {
                missing.push(results.len());
                keys.push(keys::vector(self.partition(*doc).key, doc.slot));
            }
            results.push(block.whole.as_ref().and_then(|whole| resident(whole, slot)));
        }
        if let Some(space) = self.space.filter(|_| !keys.is_empty()) {
            for (index, entry) in missing.into_iter().zip(self.host.get(&keys)?) {
                results[index] = entry.and_then(|entry| space.decode(&entry)).map(&stored);
            }
        }
        Ok(results)
    }
}
