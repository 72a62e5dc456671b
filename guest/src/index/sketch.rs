//! One bit a dimension for each vector of a segment, from which its cosine with a query can be estimated.
//!
//! Many embedders put all texts in a narrow cone, where plain signs would say little. So a vector is split in two: its
//! part along the segment's axis is kept as a number, and of its part across the axis only the signs are kept.
//!
//! The signs lie by dimension, and a search reads only the dimensions in which its query is largest. An eighth of them
//! say nearly as much as all would if each counted the same.

use super::grades::Grade;
use super::kernels::{graded, sides};
use super::probe::Probe;
use super::tally::{self, LINE_SLOTS, Line, PLANE_SLOTS, Tally};
use super::turned::{FEWEST_DIMENSIONS, Turned};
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
    /// The direction of the vectors' mean, turned.
    pub(super) axis: Vec<f32>,
    pub(super) lengths: Vec<Lengths>,
    /// For each dimension in turn, a bit for each slot.
    pub(super) columns: Vec<Line>,
}

impl Sketch {
    /// An empty sketch for vectors whose mean is given.
    pub fn around(mean: &Vector) -> Self {
        Self { axis: Turned::new(mean).0, ..Self::default() }
    }

    pub fn slots(&self) -> usize {
        self.lengths.len() * PLANE_SLOTS
    }

    /// Whether its arrays fit each other, and vectors of a width.
    pub fn is_sound(&self, width: usize) -> bool {
        self.axis.len() == width.max(FEWEST_DIMENSIONS)
            && self.slots().is_multiple_of(LINE_SLOTS)
            && Some(self.columns.len()) == self.axis.len().checked_mul(self.slots() / LINE_SLOTS)
    }

    pub fn set(&mut self, slot: usize, vector: &Vector) {
        let vector = Turned::new(vector);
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
        let (lengths, lane) = (&mut self.lengths[slot / PLANE_SLOTS], slot % PLANE_SLOTS);
        (lengths.along[lane], lengths.across[lane]) = (along, across);
        let ((byte, bit), column_bytes) = (tally::place(slot), self.slots() / 8);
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
    pub fn estimate(&self, probe: &mut Probe, grades: &mut Vec<[Grade; 64]>) -> f32 {
        let ((curve, error), [negative, positive]) = (probe.aim(&self.axis), &probe.chosen);
        let tally = Tally::difference(&self.columns, self.slots() / LINE_SLOTS, positive, negative);
        let first = grades.len();
        grades.resize(first + self.slots() / 64, [0; 64]);
        let planes = bytemuck::cast_slice_mut::<_, [Grade; PLANE_SLOTS]>(&mut grades[first..]);
        for ((counts, lengths), grades) in tally.counts().zip(&self.lengths).zip(planes) {
            graded(&curve, counts, &lengths.along, &lengths.across, grades);
        }
        let longest = self.lengths.first().map_or(0, |first| first.across.iter().fold(0, |most, it| most.max(*it)));
        if longest == 0 { error } else { error * f32::from(longest) / UNIT }
    }
}

#[cfg(test)]
mod tests {
    use super::super::grades;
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
            let turned: f32 = Turned::new(left).0.iter().zip(Turned::new(right).0).map(|(a, b)| a * b).sum();
            assert!((turned - left.cosine(right)).abs() < 1e-4, "{width}");
        }
    }

    fn estimates(sketch: &Sketch, query: &Vector) -> (Vec<Grade>, f32) {
        let mut grades = Vec::new();
        let error = sketch.estimate(&mut Probe::new(query), &mut grades);
        (grades.into_flattened(), error)
    }

    fn cosine(grade: Grade) -> f32 {
        (f32::from(grade) - f32::from(grades::OF_ZERO)) / grades::SCALE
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
            let (grades, stated) = estimates(&sketch, &vectors[0]);
            let graded: Vec<usize> = (0..grades.len()).filter(|slot| grades[*slot] > 0).collect();
            assert_eq!(graded, (0..100).filter(|index| *index != 1).map(|index| 13 * index).collect::<Vec<_>>());
            let misses = (2..100).map(|index| cosine(grades[13 * index]) - vectors[index].cosine(&vectors[0]));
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
        let (grades, error) = estimates(&sketch, &vectors[0]);
        for (step, grade) in grades.iter().enumerate().take(60) {
            assert!(cosine(*grade) + 3.5 * error > blend(step).cosine(&vectors[0]), "{step}");
        }
    }

    #[test]
    fn a_query_on_the_axis_is_graded_by_that_alone() {
        let vectors = vectors(384);
        let mut sketch = Sketch::around(&vectors[0]);
        vectors.iter().enumerate().for_each(|(slot, vector)| sketch.set(slot, vector));
        for (vector, grade) in vectors.iter().zip(estimates(&sketch, &vectors[0]).0) {
            assert!((cosine(grade) - vector.cosine(&vectors[0])).abs() < 0.02);
        }
    }
}
