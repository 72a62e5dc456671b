//! Multi-head scaled dot-product attention within one sequence, in 32-bit floats.
//!
//! A head's matrices are so small that a general matrix product would spend most of its time arranging them. Here each
//! SIMD lane works for one query, so keys and values are read where they lie, and the softmax needs no sum across lanes.

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp, SimdUnaryOp};
use rten_vecmath::Exp;

/// This many independent sums keep the processor's multipliers busy.
const UNROLL: usize = 8;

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
                let values = &projected[2 * width..];
                let (unrolled_end, end) = (head + head_width / UNROLL * UNROLL, head + head_width);
                for first in (head..unrolled_end).step_by(UNROLL) {
                    weigh::<I, UNROLL>(isa, &scores, share, &values[first..], &mut context[first..], width);
                }
                for first in unrolled_end..end {
                    weigh::<I, 1>(isa, &scores, share, &values[first..], &mut context[first..], width);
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

/// Writes the weighted sums of the values' first `COUNT` dimensions to the context, a row for each lane.
#[inline(always)]
fn weigh<I: Isa, const COUNT: usize>(
    isa: I,
    weights: &[I::F32],
    share: I::F32,
    values: &[f32],
    context: &mut [f32],
    width: usize,
) {
    let ops = isa.f32();
    let mut sums = [ops.zero(); COUNT];
    for (token, weight) in weights.iter().enumerate() {
        let row = &values[token * 3 * width..][..COUNT];
        for index in 0..COUNT {
            sums[index] = ops.mul_add(*weight, ops.splat(row[index]), sums[index]);
        }
    }
    let mut columns = [ops.zero().to_array(); COUNT];
    for index in 0..COUNT {
        columns[index] = ops.mul(sums[index], share).to_array();
    }
    for (lane, row) in context.chunks_mut(width).enumerate() {
        for (value, column) in row[..COUNT].iter_mut().zip(&columns) {
            *value = column[lane];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The textbook formula, for one token and one dimension.
    fn expected(projected: &[f32], width: usize, head_width: usize, token: usize, dimension: usize) -> f32 {
        let rows: Vec<&[f32]> = projected.chunks(3 * width).collect();
        let head = dimension / head_width * head_width;
        let dot = |row: &[f32]| (head..head + head_width).map(|at| rows[token][at] * row[width + at]).sum::<f32>();
        let odds: Vec<f32> = rows.iter().map(|row| (dot(row) / (head_width as f32).sqrt()).exp()).collect();
        let weighted: f32 = rows.iter().zip(&odds).map(|(row, odds)| odds * row[2 * width + dimension]).sum();
        weighted / odds.iter().sum::<f32>()
    }

    #[test]
    fn it_matches_the_formula_at_sizes_that_fill_no_vector() {
        for (tokens, wanted, heads, head_width) in [(1, 1, 1, 1), (19, 19, 3, 26), (40, 1, 2, 32), (33, 33, 2, 4)] {
            let width = heads * head_width;
            let projected: Vec<f32> = (0..tokens * 3 * width).map(|at| (at as f32 * 0.37).sin()).collect();
            let mut context = vec![0.0; wanted * width];
            Attention { width, heads, projected: &projected, context: &mut context }.dispatch();
            for (at, found) in context.into_iter().enumerate() {
                let expected = expected(&projected, width, head_width, at / width, at % width);
                assert!((found - expected).abs() < 1e-4, "{found} is not {expected} at {at} of {tokens} tokens");
            }
        }
    }
}
