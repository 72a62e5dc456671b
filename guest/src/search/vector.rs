//! Scores memories by the cosine of their vector with the query's.
//!
//! Each score is a z-score against a sample of the store, so that no weight depends on the embedder's scale. Most also
//! use mean-centred vectors, since many embedders put all texts in a narrow cone.

use super::bounded::Bounded;
use super::pool::{Candidate, POOL_CAPACITY, Support};
use super::weights::Signal;
use crate::api::Result;
use crate::index::{BorrowedVector, ByDoc, Corpus, Doc, QueryVector, Ranking, Vector, best, by_doc, float_dot};
use crate::model::Id;
use std::rc::Rc;

/// How many memories stand for the store.
const SAMPLE: usize = 128;
const NEAREST: usize = 50;
/// A centroid is shrunk as if this many more vectors lay at the origin, because that of a few says little.
const SHRINKAGE: f32 = 1.0;
/// Fewer vectors than this have no spread to speak of.
pub const MIN_VECTORS: usize = 8;
const MAX_BEYOND: f32 = 6.0;
/// A memory is firmly tied to a query by this share of the best lift.
const FIRM_SHARE: f32 = 0.7;

/// A sample of the store's vectors, and of the calibration texts in a small one. It lasts until the sample changes.
pub struct Background {
    /// The space, how many calibration vectors there are, and the ids of the sampled memories.
    identity: (Id, usize, Vec<u64>),
    vectors: Vec<(Vector, Offset)>,
    centroid: Centroid,
}

impl Background {
    pub fn of(corpus: &Corpus, space: Id, calibration_vectors: &[Vector], last: Option<Rc<Self>>) -> Result<Rc<Self>> {
        let docs: Vec<Doc> = sample(corpus).into_iter().filter(|doc| corpus.has_vector(*doc)).collect();
        let identity = (space, calibration_vectors.len(), docs.iter().map(|doc| corpus.row(*doc).id).collect());
        if let Some(last) = last.filter(|last| last.identity == identity) {
            return Ok(last);
        }
        let vectors: Vec<Vector> =
            corpus.vectors(&docs)?.into_iter().flatten().chain(calibration_vectors.to_vec()).collect();
        let centroid = Centroid::of(&vectors.iter().collect::<Vec<_>>());
        let offsets: Vec<Offset> = vectors.iter().map(|vector| centroid.offset(vector)).collect();
        Ok(Rc::new(Self { identity, vectors: vectors.into_iter().zip(offsets).collect(), centroid }))
    }
}

/// A point, such as the mean of some vectors.
#[derive(Clone)]
struct Centroid {
    direction: Option<Vector>,
    query_vector: Option<QueryVector>,
    length: f32,
}

/// A vector's place relative to a centroid: its projection on it, and its distance from it.
#[derive(Clone, Copy)]
struct Offset {
    along: f32,
    distance: f32,
}

impl Centroid {
    fn of(vectors: &[&Vector<impl AsRef<[i8]>>]) -> Self {
        let share = 1.0 / (vectors.len() as f32 + SHRINKAGE);
        Self::at(&Vector::total(vectors.iter().map(|vector| (*vector, share))))
    }

    fn at(point: &[f32]) -> Self {
        let direction = Vector::quantize(point);
        Self {
            length: float_dot(point, point).sqrt(),
            query_vector: direction.as_ref().map(Vector::query_vector),
            direction,
        }
    }

    fn along(&self, vector: &Vector<impl AsRef<[i8]>>) -> f32 {
        self.query_vector.as_ref().map_or(0.0, |query_vector| query_vector.cosine_with(vector) * self.length)
    }

    fn offset(&self, vector: &Vector<impl AsRef<[i8]>>) -> Offset {
        let along = self.along(vector);
        Offset { along, distance: (1.0 - 2.0 * along + self.length * self.length).at_least(1e-4).sqrt() }
    }

    /// The memories nearest to a query, once that has been turned away from this point.
    fn nearest(&self, corpus: &Corpus, query: &Vector, admit: impl Fn(Doc) -> bool) -> Result<Vec<Doc>> {
        let away = self.direction.iter().map(|direction| (direction, -0.7 * self.length));
        let aimed = Vector::sum(away.chain([(query, 1.0)]));
        Ok(corpus.nearest(aimed.as_ref().unwrap_or(query), NEAREST, admit)?.into_iter().map(|(doc, _)| doc).collect())
    }

    /// The cosine of two vectors as seen from here, given their plain one.
    fn cosine(&self, plain: f32, left: Offset, right: Offset) -> f32 {
        (plain - left.along - right.along + self.length * self.length) / (left.distance * right.distance)
    }
}

struct Distribution {
    mean: f32,
    deviation: f32,
}

impl Distribution {
    fn of(values: &[f32]) -> Self {
        let count = values.len() as f32 + SHRINKAGE;
        let mean = values.iter().sum::<f32>() / count;
        let squares = values.iter().map(|value| (value - mean).powi(2)).sum::<f32>();
        Self { mean, deviation: (squares / count).sqrt().at_least(1e-3) }
    }

    /// The z-score, over 4.
    fn z_score(&self, value: f32) -> f32 {
        (value - self.mean) / self.deviation / 4.0
    }

    /// The same, clamped to between 0 and 2.
    fn clamped_z_score(&self, value: f32) -> f32 {
        self.z_score(value).clamp(0.0, 2.0)
    }
}

struct Scored<'a> {
    vector: BorrowedVector<'a>,
    plain: f32,
    offset: Offset,
    centred: f32,
}

pub struct VectorScores<'a> {
    query: QueryVector,
    centroid: Centroid,
    local: Centroid,
    /// The query's offsets from those two.
    offsets: [Offset; 2],
    plain: Distribution,
    centred: Distribution,
    /// The cosine of a text that has nothing to do with the query, if that is known.
    floor: Option<f32>,
    seen: ByDoc<Scored<'a>>,
    /// Best first, with centred cosines.
    pub nearest: Ranking,
    /// The best plain cosine.
    pub top: f32,
}

impl<'a> VectorScores<'a> {
    /// None if no admitted memory has a vector.
    pub fn search(
        corpus: &Corpus<'a>,
        query: &Vector,
        background: &Background,
        admit: impl Fn(Doc) -> bool,
    ) -> Result<Option<Self>> {
        let centroid = background.centroid.clone();
        let offset = centroid.offset(query);
        let query_vector = query.query_vector();
        let mut plain: Vec<f32> =
            background.vectors.iter().map(|(vector, _)| query_vector.cosine_with(vector)).collect();
        let centred =
            background.vectors.iter().zip(&plain).map(|((_, own), plain)| centroid.cosine(*plain, offset, *own));
        let centred: Vec<f32> = centred.collect();
        let docs = centroid.nearest(corpus, query, admit)?;
        let quarter = plain.len() / 4;
        let floor = (plain.len() >= MIN_VECTORS).then(|| *plain.select_nth_unstable_by(quarter, f32::total_cmp).1);
        let mut vector_scores = Self {
            query: query_vector,
            centroid,
            local: Centroid::at(&[]),
            offsets: [offset; 2],
            plain: Distribution::of(&plain),
            centred: Distribution::of(&centred),
            floor,
            seen: by_doc(POOL_CAPACITY),
            nearest: Vec::new(),
            top: 0.0,
        };
        vector_scores.read(corpus, &docs)?;
        vector_scores.nearest =
            best(vector_scores.seen.iter().map(|(doc, seen)| (*doc, seen.centred)).collect(), NEAREST);
        vector_scores.top = vector_scores.seen.values().map(|seen| seen.plain).fold(-1.0, f32::max);
        vector_scores.local = Centroid::of(&vector_scores.seen.values().map(|seen| &seen.vector).collect::<Vec<_>>());
        vector_scores.offsets[1] = vector_scores.local.offset(query);
        Ok((!vector_scores.nearest.is_empty()).then_some(vector_scores))
    }

    /// Another search, among fewer memories. Best first, with centred cosines.
    pub fn nearest_among(
        &mut self,
        corpus: &Corpus<'a>,
        query: &Vector,
        admit: impl Fn(Doc) -> bool,
    ) -> Result<Ranking> {
        let docs = self.centroid.nearest(corpus, query, admit)?;
        self.read(corpus, &docs)?;
        Ok(best(docs.iter().filter_map(|doc| Some((*doc, self.seen.get(doc)?.centred))).collect(), NEAREST))
    }

    /// Reads the vectors of more memories.
    pub fn read(&mut self, corpus: &Corpus<'a>, docs: &[Doc]) -> Result<()> {
        let new: Vec<Doc> = docs.iter().copied().filter(|doc| !self.seen.contains_key(doc)).collect();
        for (doc, vector) in new.iter().zip(corpus.borrowed_vectors(&new)?) {
            let Some(vector) = vector else { continue };
            let plain = self.query.cosine_with(&vector);
            let offset = self.centroid.offset(&vector);
            let centred = self.centroid.cosine(plain, self.offsets[0], offset);
            self.seen.insert(*doc, Scored { vector, plain, offset, centred });
        }
        Ok(())
    }

    /// How far a cosine is on the way from an unrelated text's to an identical one's.
    /// Unlike the cosine itself, this is much the same for every embedder.
    pub fn lift(&self, cosine: f32) -> Option<f32> {
        self.floor.map(|floor| ((cosine - floor) / (1.0 - floor).at_least(0.02)).at_least(0.0))
    }

    pub fn cosine(&self, doc: Doc) -> Option<f32> {
        self.seen.get(&doc).map(|seen| seen.plain)
    }

    /// From 0 to 1, for the nearest memory.
    pub fn closeness(&self, doc: Doc) -> f32 {
        let top = self.nearest.first().map_or(0.0, |(_, centred)| self.centred.clamped_z_score(*centred)).at_least(0.1);
        self.seen.get(&doc).map_or(0.0, |seen| (self.centred.clamped_z_score(seen.centred) / top).at_most(1.0))
    }

    /// Gives a memory's weighted sum of centred cosines with some others. It takes one product, with their sum.
    pub fn to_all<'b>(&'b self, others: &'b Ranking) -> impl Fn(Doc) -> f32 + 'b {
        let known = others
            .iter()
            .filter_map(|(doc, weight)| self.seen.get(doc).map(|seen| (seen, weight / seen.offset.distance)));
        let sum = Centroid::at(&Vector::total(known.clone().map(|(seen, weight)| (&seen.vector, weight))));
        let total: f32 = known.clone().map(|(_, weight)| weight).sum();
        let constant: f32 =
            known.map(|(seen, weight)| weight * (self.centroid.length.powi(2) - seen.offset.along)).sum();
        move |doc| {
            let own: f32 = others.iter().filter(|(other, _)| *other == doc).map(|(_, weight)| weight).sum();
            let cosines =
                |seen: &Scored| (sum.along(&seen.vector) + constant - total * seen.offset.along) / seen.offset.distance;
            self.seen.get(&doc).map_or(0.0, |seen| cosines(seen) - own)
        }
    }

    /// Needs the keyword signals, which stand in for a memory that still waits for its vector.
    pub fn describe(&self, doc: Doc, candidate: &mut Candidate) {
        let Some(seen) = self.seen.get(&doc) else {
            for signal in [Signal::Centred, Signal::Nearest, Signal::Plain] {
                candidate[signal] = candidate[Signal::Coverage] * 0.7;
            }
            return;
        };

        candidate[Signal::Centred] = self.centred.clamped_z_score(seen.centred);
        candidate[Signal::Nearest] = self.closeness(doc).powi(2);
        candidate[Signal::Plain] = self.plain.clamped_z_score(seen.plain);
        candidate[Signal::Beyond] = (self.plain.z_score(seen.plain) - candidate[Signal::Plain]).clamp(0.0, MAX_BEYOND);
        let local = self.local.cosine(seen.plain, self.offsets[1], self.local.offset(&seen.vector));
        candidate[Signal::Local] = (2.0 * local).clamp(-0.3, 1.0);
        let is_close = seen.plain > 0.1 && (seen.plain >= self.top || seen.plain > self.plain.mean);
        candidate.support_if(is_close, Support::Loose);
        let lifts = self.lift(seen.plain).zip(self.lift(self.top));
        candidate.support_if(is_close && lifts.is_some_and(|(own, top)| own >= FIRM_SHARE * top), Support::Firm);
    }
}

/// Slots spread evenly over the corpus.
fn sample(corpus: &Corpus) -> Vec<Doc> {
    let slots: usize = corpus.partitions.iter().map(|partition| partition.rows().len()).sum();
    // An odd stride does not fall in step with two speakers who take turns.
    let stride = slots.div_ceil(SAMPLE) | 1;
    let sampled = (0..).zip(&corpus.partitions).flat_map(|(partition, index)| {
        (0..index.rows().len() as u32).step_by(stride).map(move |slot| Doc { partition, slot })
    });
    sampled.collect()
}
