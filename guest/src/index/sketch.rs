//! Binary quantisation: one bit a dimension for each vector of a segment, from which a cosine can be estimated.
//!
//! Many embedders put all texts in a narrow cone, where plain signs would say little. So a vector is split in two. Its
//! projection on the segment's mean direction, the axis, is kept as a number. Of the residual, only the signs are kept.
//!
//! The signs are stored by column, and a search reads only the dimensions in which its query is largest. An eighth of
//! the dimensions say nearly as much as all would if each counted the same.

use super::bit_sliced::{self, BitSlicedCounter, LINE_SLOTS, Line, PLANE_SLOTS};
use super::kernels::{estimate_scores, sides};
use super::probe::Probe;
use super::quantized::QuantizedScore;
use super::rotation::{MIN_DIMENSIONS, RotatedVector};
use super::vector::Vector;
use bytemuck::{Pod, Zeroable};

/// A length of 1, as a byte.
pub const UNIT: f32 = 127.0;

/// The lengths of some vectors' two parts. Only a slot with no vector has none across the axis.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Lengths {
    along: [i8; PLANE_SLOTS],
    across: [u8; PLANE_SLOTS],
}

#[derive(Debug, Clone, Default)]
pub struct Sketch {
    /// The direction of the vectors' mean, rotated.
    pub(super) axis: Vec<f32>,
    pub(super) lengths: Vec<Lengths>,
    /// For each dimension in turn, a bit for each slot.
    pub(super) columns: Vec<Line>,
}

impl Sketch {
    /// An empty sketch for vectors whose mean is given.
    pub fn around(mean: &Vector) -> Self {
        Self { axis: RotatedVector::new(mean).0, ..Self::default() }
    }

    pub fn slots(&self) -> usize {
        self.lengths.len() * PLANE_SLOTS
    }

    /// Whether its arrays fit each other, and vectors of a width.
    pub fn is_sound(&self, width: usize) -> bool {
        self.axis.len() == width.max(MIN_DIMENSIONS)
            && self.slots().is_multiple_of(LINE_SLOTS)
            && Some(self.columns.len()) == self.axis.len().checked_mul(self.slots() / LINE_SLOTS)
    }

    pub fn set(&mut self, slot: usize, vector: &Vector) {
        let vector = RotatedVector::new(vector);
        let (along, across) = vector.split(&self.axis);
        let signs: Vec<u64> = vector.beside(&self.axis).map(|(values, axis)| sides(values, axis, along)).collect();
        self.put(slot, (along * UNIT).round() as i8, ((across * UNIT).round() as u8).max(1), &signs);
    }

    pub fn clear(&mut self, slot: usize) {
        self.put(slot, 0, 0, &vec![0; self.axis.len() / 64]);
    }

    fn put(&mut self, slot: usize, along: i8, across: u8, signs: &[u64]) {
        if slot >= self.slots() {
            self.lengthen(slot / LINE_SLOTS + 1);
        }
        let lengths = &mut self.lengths[slot / PLANE_SLOTS];
        let lane = slot % PLANE_SLOTS;
        lengths.along[lane] = along;
        lengths.across[lane] = across;
        let (byte, bit) = bit_sliced::position(slot);
        let column_bytes = self.slots() / 8;
        let columns = bytemuck::cast_slice_mut::<_, u8>(&mut self.columns).chunks_exact_mut(column_bytes);
        for (dimension, column) in columns.enumerate() {
            let sign = (signs[dimension / 64] >> (dimension % 64) & 1) as u8;
            column[byte] = column[byte] & !bit | (bit * sign);
        }
    }

    fn lengthen(&mut self, lines: usize) {
        let (had, mut columns) = (self.slots() / LINE_SLOTS, vec![Line::zeroed(); self.axis.len() * lines]);
        for (old, new) in self.columns.chunks_exact(had.max(1)).zip(columns.chunks_exact_mut(lines)) {
            new[..had].copy_from_slice(old);
        }
        self.columns = columns;
        self.lengths.resize(lines * LINE_SLOTS / PLANE_SLOTS, Lengths::zeroed());
    }

    pub fn has(&self, slot: usize) -> bool {
        self.lengths.get(slot / PLANE_SLOTS).is_some_and(|lengths| lengths.across[slot % PLANE_SLOTS] != 0)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lengths) + size_of_val(&*self.columns) + size_of_val(&*self.axis)
    }

    /// Appends each slot's estimated cosine with a query, and gives the standard error of those.
    #[inline(never)]
    pub fn estimate(&self, probe: &mut Probe, scores: &mut Vec<[QuantizedScore; 64]>) -> f32 {
        let (curve, error) = probe.aim(&self.axis);
        let [negative, positive] = &probe.chosen;
        let counter = BitSlicedCounter::difference(&self.columns, self.slots() / LINE_SLOTS, positive, negative);
        let first = scores.len();
        scores.resize(first + self.slots() / 64, [0; 64]);
        let planes = bytemuck::cast_slice_mut::<_, [QuantizedScore; PLANE_SLOTS]>(&mut scores[first..]);
        for ((counts, lengths), scores) in counter.counts().zip(&self.lengths).zip(planes) {
            estimate_scores(&curve, counts, &lengths.along, &lengths.across, scores);
        }
        let longest = self.lengths.first().map_or(0, |first| first.across.iter().fold(0, |most, it| most.max(*it)));
        if longest == 0 { error } else { error * f32::from(longest) / UNIT }
    }
}

#[cfg(test)]
mod tests {
    use super::super::quantized;
    use super::*;

    /// In a narrow cone, with most of the variance in the first few dimensions.
    fn vectors(width: usize) -> Vec<Vector> {
        let mut random = fastrand::Rng::with_seed(width as u64);
        let mut value = |index: usize| (1.0 + 3.0 * (random.f32() - 0.5)) / (index as f32 + 20.0).sqrt();
        (0..100).map(|_| Vector::quantize(&(0..width).map(&mut value).collect::<Vec<_>>()).unwrap()).collect()
    }

    #[test]
    fn turning_keeps_cosines() {
        for width in [64, 384, 1536] {
            let [left, right, ..] = &vectors(width)[..] else { panic!() };
            let turned: f32 =
                RotatedVector::new(left).0.iter().zip(RotatedVector::new(right).0).map(|(a, b)| a * b).sum();
            assert!((turned - left.cosine(right)).abs() < 1e-4, "{width}");
        }
    }

    fn estimates(sketch: &Sketch, query: &Vector) -> (Vec<QuantizedScore>, f32) {
        let mut scores = Vec::new();
        let error = sketch.estimate(&mut Probe::new(query), &mut scores);
        (scores.into_flattened(), error)
    }

    fn cosine(score: QuantizedScore) -> f32 {
        (f32::from(score) - f32::from(quantized::OF_ZERO)) / quantized::SCALE
    }

    #[test]
    fn estimates_are_as_close_as_their_stated_error() {
        for width in [64, 384, 1024, 1536] {
            let vectors = vectors(width);
            let mut sketch = Sketch::around(&Vector::sum(vectors.iter().map(|vector| (vector, 1.0))).unwrap());
            // Spread out, so that the columns are lengthened on the way.
            vectors.iter().enumerate().for_each(|(index, vector)| sketch.set(13 * index, vector));
            sketch.clear(13);
            assert!(sketch.is_sound(width));
            let (scores, stated) = estimates(&sketch, &vectors[0]);
            let scored: Vec<usize> = (0..scores.len()).filter(|slot| scores[*slot] > 0).collect();
            assert_eq!(scored, (0..100).filter(|index| *index != 1).map(|index| 13 * index).collect::<Vec<_>>());
            let misses = (2..100).map(|index| cosine(scores[13 * index]) - vectors[index].cosine(&vectors[0]));
            let error = (misses.map(|miss| miss * miss).sum::<f32>() / 98.0).sqrt();
            assert!(error < 1.4 * stated, "{width}: {error} against {stated}");
        }
    }

    #[test]
    fn a_close_vector_is_not_underrated() {
        let vectors = vectors(1024);
        let mut sketch = Sketch::around(&Vector::sum(vectors.iter().map(|vector| (vector, 1.0))).unwrap());
        let blend = |step: usize| Vector::sum([(&vectors[0], 1.0), (&vectors[step + 1], step as f32 / 30.0)]).unwrap();
        (0..60).for_each(|step| sketch.set(step, &blend(step)));
        let (scores, error) = estimates(&sketch, &vectors[0]);
        for (step, score) in scores.iter().enumerate().take(60) {
            assert!(cosine(*score) + 3.5 * error > blend(step).cosine(&vectors[0]), "{step}");
        }
    }

    #[test]
    fn a_query_on_the_axis_is_graded_by_that_alone() {
        let vectors = vectors(384);
        let mut sketch = Sketch::around(&vectors[0]);
        vectors.iter().enumerate().for_each(|(slot, vector)| sketch.set(slot, vector));
        for (vector, score) in vectors.iter().zip(estimates(&sketch, &vectors[0]).0) {
            assert!((cosine(score) - vector.cosine(&vectors[0])).abs() < 0.02);
        }
    }
}
