//! The vectors of one segment: whole while the partition is small, and one bit a dimension once it is large.

use super::vector::{Vector, dot};

#[derive(Debug, Default)]
pub struct VectorBlock {
    /// Padded dimensions, or 0 before the first vector.
    pub(super) width: usize,
    /// Per slot. 0 marks a slot with no vector.
    pub(super) scales: Vec<f32>,
    pub(super) form: Form,
}

#[derive(Debug)]
pub enum Form {
    Whole(Vec<i8>),
    Sketch(Sketch),
}

impl Default for Form {
    fn default() -> Self {
        Self::Whole(Vec::new())
    }
}

/// Which side of the block's centre each dimension falls on.
/// Many embedders put all texts in a narrow cone, where plain signs would say little.
#[derive(Debug, Clone, Default)]
pub struct Sketch {
    pub centre: Vec<f32>,
    pub codes: Vec<u64>,
}

impl Sketch {
    fn code(&self, values: &[i8], scale: f32) -> impl Iterator<Item = u64> {
        values.chunks(64).zip(self.centre.chunks(64)).map(move |(values, centre)| {
            let sides = values.iter().zip(centre).map(|(value, centre)| f32::from(*value) * scale > *centre);
            sides.fold(0, |word, side| (word << 1) | u64::from(side))
        })
    }
}

impl VectorBlock {
    pub fn set(&mut self, slot: usize, vector: &Vector) {
        self.width = vector.values.len();
        let slots = self.scales.len().max(slot + 1);
        self.scales.resize(slots, 0.0);
        self.scales[slot] = vector.scale;
        match &mut self.form {
            Form::Whole(values) => {
                values.resize(slots * self.width, 0);
                values[slot * self.width..][..self.width].copy_from_slice(&vector.values);
            }
            Form::Sketch(sketch) => {
                let code: Vec<u64> = sketch.code(&vector.values, vector.scale).collect();
                sketch.codes.resize(slots * code.len(), 0);
                sketch.codes[slot * code.len()..][..code.len()].copy_from_slice(&code);
            }
        }
    }

    pub fn clear(&mut self, slot: usize) {
        if !self.has(slot) {
            return;
        }
        self.scales[slot] = 0.0;
        match &mut self.form {
            Form::Whole(values) => values[slot * self.width..][..self.width].fill(0),
            Form::Sketch(sketch) => sketch.codes[slot * self.width / 64..][..self.width / 64].fill(0),
        }
    }

    pub fn has(&self, slot: usize) -> bool {
        self.scales.get(slot).is_some_and(|scale| *scale != 0.0)
    }

    pub fn count(&self) -> usize {
        self.scales.iter().filter(|scale| **scale != 0.0).count()
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.form, Form::Whole(_))
    }

    /// None when the slot has no vector, or only a sketch of it.
    pub fn whole(&self, slot: usize) -> Option<Vector> {
        let Form::Whole(values) = &self.form else { return None };
        self.has(slot)
            .then(|| Vector { scale: self.scales[slot], values: values[slot * self.width..][..self.width].into() })
    }

    pub fn sketch(&self) -> Sketch {
        let values = match &self.form {
            Form::Sketch(sketch) => return sketch.clone(),
            Form::Whole(values) => values,
        };
        let rows = || values.chunks(self.width.max(1)).zip(&self.scales);
        let mut sketch = Sketch { centre: vec![0.0; self.width], codes: Vec::new() };
        let share = 1.0 / self.count().max(1) as f32;
        for (row, scale) in rows() {
            sketch.centre.iter_mut().zip(row).for_each(|(sum, value)| *sum += f32::from(*value) * scale * share);
        }
        sketch.codes = rows().flat_map(|(row, scale)| sketch.code(row, *scale)).collect();
        sketch
    }

    /// Gives each slot's likeness to a query: the cosine for a whole block, and for a sketch only an order.
    pub fn scan(&self, query: &Vector, mut visit: impl FnMut(usize, f32)) {
        if self.width != query.values.len() {
            return;
        }
        let present = |(slot, _): &(usize, _)| self.scales[*slot] != 0.0;
        match &self.form {
            Form::Whole(values) => {
                for (slot, row) in values.chunks_exact(self.width).enumerate().filter(present) {
                    visit(slot, dot(row, &query.values) as f32 * self.scales[slot] * query.scale);
                }
            }
            Form::Sketch(sketch) => {
                let code: Vec<u64> = sketch.code(&query.values, query.scale).collect();
                for (slot, row) in sketch.codes.chunks_exact(code.len()).enumerate() {
                    if self.scales[slot] != 0.0 {
                        visit(slot, -(differing_bits(row, &code) as f32));
                    }
                }
            }
        }
    }
}

fn differing_bits(left: &[u64], right: &[u64]) -> u32 {
    let count = |left: &[u64], right: &[u64]| left.iter().zip(right).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>();
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    left.iter().zip(right).map(|(left, right)| count(left, right)).sum::<u32>() + count(left_rest, right_rest)
}
