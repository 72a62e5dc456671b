//! A linear layer in 8-bit integers, by dynamic quantisation.
//!
//! The weights get one scale for each output when they are loaded. The input gets one scale for each row as it comes.
//! So a token's result does not depend on what else is in its batch.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp};
use rten_tensor::Matrix;

use super::weights::Weights;

/// Adding 1.5 × 2²³ rounds a small float, and leaves the integer in its low bits. Unlike `as`, this vectorises.
const ROUNDING_OFFSET: f32 = 12_582_912.0;

thread_local! {
    /// Making one asks the processor for its features, which is slow in a virtual machine.
    static MULTIPLIER: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

pub struct Linear {
    weight: PackedBMatrix<i8>,
    inputs: usize,
    /// For each output, the value of one step of its quantised weights.
    steps: Vec<f32>,
    /// For each output, the sum of its quantised weights.
    sums: Vec<f32>,
    bias: Vec<f32>,
}

/// How one row of the input was quantised: a value is `(quantised - zero_point) * step`.
struct RowScale {
    step: f32,
    zero_point: f32,
}

impl Linear {
    /// The outputs of the named layers, side by side. They read the same input, which is then quantised once.
    pub fn load(weights: &Weights, names: &[String], inputs: usize, outputs: usize) -> Result<Self, String> {
        // Without VNNI, x86 adds pairs of products in 16 bits. Weights of 7 bits cannot overflow those.
        let limit = if MULTIPLIER.with(GemmExecutor::may_saturate) { 64.0 } else { 127.0 };
        let mut quantized = vec![0; names.len() * outputs * inputs];
        let mut rows = quantized.chunks_mut(inputs);
        let (mut steps, mut sums, mut bias) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            weights.each_row(&format!("{name}.weight"), [outputs, inputs], |row| {
                let quantized = rows.next().unwrap_or_default();
                let (step, sum) = QuantizeWeights { row, limit, quantized }.dispatch();
                steps.push(step);
                sums.push(sum as f32);
            })?;
            bias.extend(weights.tensor(&format!("{name}.bias"), &[outputs])?);
        }
        let transposed = Matrix::from_data([bias.len(), inputs], &quantized[..]).transposed();
        let weight = MULTIPLIER.with(|multiplier| multiplier.prepack_b(transposed));
        Ok(Self { weight, inputs, steps, sums, bias })
    }

    /// One row of outputs for each row of inputs.
    pub fn apply(&self, input: &[f32]) -> Result<Vec<f32>, String> {
        let inputs = self.inputs;
        let rows = input.len() / inputs;
        let mut quantized = vec![0; input.len()];
        let scales = QuantizeInput { input, width: inputs, quantized: &mut quantized }.dispatch();
        let mut products = vec![0; rows * self.bias.len()];
        let multiplied = MULTIPLIER.with(|multiplier| {
            let packed = multiplier.prepack_a(Matrix::from_data([rows, inputs], &quantized[..]));
            let weight = GemmInputB::Packed(&self.weight);
            multiplier.gemm(&mut products, GemmInputA::Packed(&packed), weight, GemmOptions::default())
        });
        multiplied.map_err(|error| error.to_string())?;
        Ok(Dequantize { layer: self, scales: &scales, products }.dispatch())
    }
}

// Each kernel below is a plain loop. As a `SimdOp`, it is compiled for every instruction set, and the best one runs.

/// Symmetric quantisation of one output's weights. Gives the step, and the sum of the quantised weights.
struct QuantizeWeights<'a> {
    row: &'a [f32],
    limit: f32,
    quantized: &'a mut [i8],
}

impl SimdOp for QuantizeWeights<'_> {
    type Output = (f32, i32);

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Self::Output {
        let (low, high) = range_with_zero(isa, self.row);
        let step = (high.max(-low) / self.limit).max(f32::MIN_POSITIVE);
        let per_step = step.recip();
        let mut sum = 0;
        for (quantized, weight) in self.quantized.iter_mut().zip(self.row) {
            *quantized = (weight * per_step + ROUNDING_OFFSET).to_bits() as i8;
            sum += i32::from(*quantized);
        }
        (step, sum)
    }
}

/// Asymmetric quantisation of each row. Zero stays exact, since most outputs of a GELU are near it.
struct QuantizeInput<'a> {
    input: &'a [f32],
    width: usize,
    quantized: &'a mut [u8],
}

impl SimdOp for QuantizeInput<'_> {
    type Output = Vec<RowScale>;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Self::Output {
        let width = self.width;
        let mut scales = Vec::with_capacity(self.input.len() / width);
        for (row, quantized) in self.input.chunks(width).zip(self.quantized.chunks_mut(width)) {
            let (low, high) = range_with_zero(isa, row);
            // One of the 255 steps is kept spare, since the zero point is rounded up.
            let step = ((high - low) / 254.0).max(f32::MIN_POSITIVE);
            let zero_point = (-low / step).ceil();
            let (per_step, offset) = (step.recip(), zero_point + ROUNDING_OFFSET);
            for (quantized, value) in quantized.iter_mut().zip(row) {
                *quantized = (value * per_step + offset).to_bits() as u8;
            }
            scales.push(RowScale { step, zero_point });
        }
        scales
    }
}

/// Turns the integer products back into floats, and adds the bias.
struct Dequantize<'a> {
    layer: &'a Linear,
    scales: &'a [RowScale],
    products: Vec<i32>,
}

impl SimdOp for Dequantize<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Self::Output {
        let Self { layer: Linear { steps, sums, bias, .. }, scales, mut products } = self;
        for (row, scale) in products.chunks_mut(bias.len()).zip(scales) {
            for (((product, step), sum), bias) in row.iter_mut().zip(steps).zip(sums).zip(bias) {
                let value = (*product as f32 - scale.zero_point * sum) * (scale.step * step) + bias;
                *product = bytemuck::cast(value);
            }
        }
        bytemuck::cast_vec(products)
    }
}

/// The least and the greatest of some values and zero.
#[inline(always)]
fn range_with_zero<I: Isa>(isa: I, values: &[f32]) -> (f32, f32) {
    let ops = isa.f32();
    let (mut lows, mut highs) = (ops.zero(), ops.zero());
    let vectors = values.chunks_exact(ops.len());
    let rest = vectors.remainder();
    for vector in vectors {
        let vector = ops.load(vector);
        (lows, highs) = (ops.min(lows, vector), ops.max(highs, vector));
    }
    let low = lows.to_array().as_ref().iter().chain(rest).copied().fold(0.0, f32::min);
    let high = highs.to_array().as_ref().iter().chain(rest).copied().fold(0.0, f32::max);
    (low, high)
}
