//! A randomised Hadamard transform: a fixed rotation that keeps all angles, and spreads a vector evenly over its
//! dimensions. After it, the sign of any one dimension says about as much as that of any other.

use super::kernels::float_dot;
use super::vector::Vector;
use std::f32::consts::FRAC_1_SQRT_2;

/// Shorter vectors are spread over this many dimensions, since more bits give a closer estimate.
pub const MIN_DIMENSIONS: usize = 512;

type Lanes = [f32; 4];

pub struct RotatedVector(pub Vec<f32>);

impl RotatedVector {
    pub fn new(vector: &Vector) -> Self {
        let mut values = vec![0.0; vector.values.len().max(MIN_DIMENSIONS)];
        vector.add_to(&mut values, 1.0);
        let mut spare = values.clone();
        // Each round is a butterfly of the fast Walsh-Hadamard transform with random signs, then a perfect shuffle.
        for round in 0..=(values.len() / 4).ilog2() as usize {
            let (low, high) = bytemuck::cast_slice::<_, [Lanes; 4]>(&values).split_at(values.len() / 32);
            let mixed = bytemuck::cast_slice_mut::<_, [[Lanes; 2]; 4]>(&mut spare);
            for (index, ((low, high), mixed)) in low.iter().zip(high).zip(mixed).enumerate() {
                let signs = &SIGNS[(index + 7 * round) % SIGNS.len()];
                *mixed = std::array::from_fn(|part| {
                    let both = |turn: f32| {
                        std::array::from_fn(|lane| (low[part][lane] + turn * high[part][lane]) * signs[part][lane])
                    };
                    [both(1.0), both(-1.0)]
                });
            }
            std::mem::swap(&mut values, &mut spare);
        }
        Self(values)
    }

    /// The lengths of its parts along an axis and across it.
    pub fn split(&self, axis: &[f32]) -> (f32, f32) {
        let along = float_dot(&self.0, axis);
        (along, (1.0 - along * along).max(0.0).sqrt())
    }

    /// Its values and an axis's, 64 at a time.
    pub fn beside<'a>(&'a self, axis: &'a [f32]) -> impl Iterator<Item = (&'a [f32; 64], &'a [f32; 64])> {
        self.0.as_chunks().0.iter().zip(axis.as_chunks().0)
    }
}

/// Random signs, scaled to keep the length, from a linear congruential generator. They are part of the snapshot format.
static SIGNS: [[Lanes; 4]; 64] = {
    let mut signs = [[[0.0; 4]; 4]; 64];
    let mut state = 1u64;
    let mut index = 0;
    while index < 64 * 16 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        signs[index / 16][index / 4 % 4][index % 4] = if state >> 63 == 0 { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 };
        index += 1;
    }
    signs
};
