//! Prepares a query for a sketch: chooses the dimensions to read, and maps their count of agreeing signs to a cosine.

use super::bit_sliced::AT_ONCE;
use super::kernels::{Curve, across_in_bytes, float_dot};
use super::quantized::{each_within, reached_by};
use super::rotation::RotatedVector;
use super::sketch::UNIT;
use super::vector::Vector;

/// A search reads this many dimensions in which its query is most positive, and as many in which it is most negative.
pub const SIDE: usize = 4 * AT_ONCE;
/// The size of a typical dimension, in a byte.
const TYPICAL: f32 = 32.0;
/// The dimensions chosen for one axis serve for the next, while they keep this share of their size.
const STILL_GOOD: f32 = 0.96;
/// The signs that agree outnumber the others by this share, times the cosine, times the size of their dimensions.
const AGREEMENT: f32 = 0.76;
/// As nearly all come to agree, the cosine rises this many times faster than that share. Both lines err on the high side.
const STEEPNESS: f32 = 2.9;
/// The error of an estimate, as a share of what it would be if each sign were the toss of a coin.
const NEAR_ERROR: f32 = 0.8;

pub struct Probe {
    query: RotatedVector,
    /// The dimensions in which its part across an axis is most negative, and most positive.
    pub chosen: [[usize; SIDE]; 2],
    /// -1 and 1 in those, and 0 in the others.
    signs: Vec<f32>,
    /// The product of `signs` with the query.
    signed_sum: f32,
    /// Their mean size when they were chosen, where that of a typical dimension is 1.
    size: f32,
}

impl Probe {
    pub fn new(query: &Vector) -> Self {
        let query = RotatedVector::new(query);
        Self { chosen: [[0; SIDE]; 2], signs: vec![0.0; query.0.len()], signed_sum: 0.0, size: f32::INFINITY, query }
    }

    /// Readies it for a sketch. Gives the curve from counts to scores, and the standard error of those.
    pub fn aim(&mut self, axis: &[f32]) -> (Curve, f32) {
        let (along, across) = self.query.split(axis);
        let scale = (axis.len() as f32).sqrt() / across.max(1e-3);
        let size =
            |probe: &Self| (probe.signed_sum - along * float_dot(&probe.signs, axis)) * scale / (2 * SIDE) as f32;
        let mut own = size(self);
        if own < STILL_GOOD * self.size {
            self.choose(axis, along, scale);
            own = size(self);
            self.size = own;
        }
        // The cosine of the parts across the axis is the higher of two lines.
        let slope = (1.0 / (AGREEMENT * own.max(0.1))).min(2.0);
        let whole = 32.0 * UNIT * across;
        let per_count = |slope: f32| (whole * slope / SIDE as f32 + 0.5) as i16;
        let steep_slope = per_count(STEEPNESS);
        let steep_base = whole as i16 - steep_slope * SIDE as i16;
        let curve = Curve { along: (along * UNIT).round() as i16, slope: per_count(slope), steep_slope, steep_base };
        (curve, NEAR_ERROR * across * slope / ((2 * SIDE) as f32).sqrt())
    }

    fn choose(&mut self, axis: &[f32], along: f32, scale: f32) {
        let in_bytes = |(values, axis)| across_in_bytes(values, axis, along, TYPICAL * scale);
        let mut values: Vec<[u8; 64]> = self.query.beside(axis).map(in_bytes).collect();
        self.signs.fill(0.0);
        for (chosen, sign) in self.chosen.iter_mut().zip([-1.0, 1.0]) {
            values.iter_mut().for_each(|word| *word = word.map(|value| !value));
            let least = reached_by(&values, SIDE);
            let mut count = 0;
            let mut choose = |dimension: usize| {
                if count < SIDE {
                    chosen[count] = dimension;
                    count += 1;
                    self.signs[dimension] += sign;
                }
            };
            if least < u8::MAX {
                each_within(&values, least + 1, u8::MAX, &mut choose);
            }
            each_within(&values, least, least, &mut choose);
        }
        self.signed_sum = float_dot(&self.signs, &self.query.0);
    }
}
