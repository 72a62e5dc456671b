//! Multi-head scaled dot-product attention within one sequence, in 32-bit floats.
//!
//! A head's matrices are so small that a general matrix product would spend most of its time arranging them. Here each
//! SIMD lane works for one query, so keys and values are read where they lie, and the softmax needs no sum across lanes.

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp, SimdUnaryOp};
use rten_vecmath::Exp;

/// This many independent sums keep the processor's multipliers busy. A head's width is a multiple of it.
pub const UNROLL: usize = 8;

pub struct Attention<'a> {
    pub width: usize,
    pub heads: usize,
    /// A row for each token, with its query, key and value side by side.
    pub projected: &'a [f32],
    /// It gets a row for as many of the first tokens as it has room for.
    pub context: &'a mut [f32],
}

impl SimdOp for Attention<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { width, heads, projected, context } = self;
        let ops = isa.f32();
        let (lanes, stride, head_width) = (ops.len(), 3 * width, width / heads);
        let scale = (head_width as f32).sqrt().recip();
        let mut queries = vec![0.0; head_width * lanes];
        let mut scores = vec![ops.zero(); projected.len() / stride];
        for head in (0..width).step_by(head_width) {
            for (rows, context) in projected.chunks(lanes * stride).zip(context.chunks_mut(lanes * width)) {
                for (lane, row) in rows.chunks(stride).enumerate() {
                    for (column, query) in queries.chunks_exact_mut(lanes).zip(&row[head..]) {
                        column[lane] = query * scale;
                    }
                }
                score(isa, &queries, &projected[width + head..], stride, &mut scores);
                let share = softmax(isa, &mut scores);
                for first in (head..head + head_width).step_by(UNROLL) {
                    let sums = weigh(isa, &scores, &projected[2 * width + first..], stride);
                    for (offset, sum) in sums.into_iter().enumerate() {
                        let column = ops.mul(sum, share).to_array();
                        for (row, value) in context.chunks_exact_mut(width).zip(column.as_ref()) {
                            row[first + offset] = *value;
                        }
                    }
                }
            }
        }
    }
}

/// The dot product of each key with the queries. Those are transposed: each of their dimensions fills one vector.
#[inline(always)]
fn score<I: Isa>(isa: I, queries: &[f32], keys: &[f32], stride: usize, scores: &mut [I::F32]) {
    let ops = isa.f32();
    let (head_width, last) = (queries.len() / ops.len(), scores.len() - 1);
    for (group, scores) in scores.chunks_mut(UNROLL).enumerate() {
        // The last key stands in for those that the last group lacks.
        let mut rows = [&keys[..head_width]; UNROLL];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = &keys[(group * UNROLL + index).min(last) * stride..][..head_width];
        }
        let mut sums = [ops.zero(); UNROLL];
        for (dimension, query) in (0..head_width).zip(queries.chunks_exact(ops.len())) {
            let query = ops.load(query);
            for index in 0..UNROLL {
                sums[index] = ops.mul_add(query, ops.splat(rows[index][dimension]), sums[index]);
            }
        }
        scores.copy_from_slice(&sums[..scores.len()]);
    }
}

/// Exponentiates the scores, and gives what they must be multiplied by to sum to 1.
#[inline(always)]
fn softmax<I: Isa>(isa: I, scores: &mut [I::F32]) -> I::F32 {
    let ops = isa.f32();
    let mut highest = scores[0];
    for score in &*scores {
        highest = ops.max(highest, *score);
    }
    let mut total = ops.zero();
    for score in scores {
        *score = Exp::apply(isa, ops.sub(*score, highest));
        total = ops.add(total, *score);
    }
    ops.reciprocal(total)
}

/// The weighted sums of the values' first [`UNROLL`] dimensions.
#[inline(always)]
fn weigh<I: Isa>(isa: I, weights: &[I::F32], values: &[f32], stride: usize) -> [I::F32; UNROLL] {
    let ops = isa.f32();
    let mut sums = [ops.zero(); UNROLL];
    for (token, weight) in weights.iter().enumerate() {
        let row = &values[token * stride..][..UNROLL];
        for index in 0..UNROLL {
            sums[index] = ops.mul_add(*weight, ops.splat(row[index]), sums[index]);
        }
    }
    sums
}
