//! One layer of a transformer encoder: attention, then a feed-forward network, each with a residual and a layer norm.

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::attention::Attention;
use super::linear::Linear;
use super::shape::Shape;
use super::weights::Weights;

/// The feed-forward network takes this many tokens at a time, so that its wide middle stays in the cache.
const BLOCK_TOKENS: usize = 64;

/// Whose states are needed after a layer.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// The CLS token's. Leaving out the others saves most of the last layer's work.
    FirstToken,
    AllTokens,
}

impl Wanted {
    /// How many of a sequence's tokens that is.
    pub fn of(self, tokens: usize) -> usize {
        if self == Self::FirstToken { 1 } else { tokens }
    }
}

pub struct Layer {
    /// The query, the key and the value.
    projections: Linear,
    width: usize,
    heads: usize,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

pub struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Layer {
    pub fn load(weights: &Weights, index: usize, shape: &Shape) -> Result<Self, String> {
        let (width, inner) = (shape.hidden_size, shape.intermediate_size);
        let linear = |names: &[&str], inputs, outputs| {
            let names: Vec<_> = names.iter().map(|name| format!("encoder.layer.{index}.{name}")).collect();
            Linear::load(weights, &names, inputs, outputs)
        };
        let norm = |name| LayerNorm::load(weights, &format!("encoder.layer.{index}.{name}"), shape);
        let projections = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Ok(Self {
            projections: linear(&projections, width, width)?,
            width,
            heads: shape.num_attention_heads,
            attention_output: linear(&["attention.output.dense"], width, width)?,
            intermediate: linear(&["intermediate.dense"], width, inner)?,
            output: linear(&["output.dense"], inner, width)?,
            output_norm: norm("output")?,
            attention_norm: norm("attention.output")?,
        })
    }

    /// `states` has a row for each token of sequences that have these lengths.
    pub fn apply(&self, states: &[f32], lengths: &[usize], wanted: Wanted) -> Result<Vec<f32>, String> {
        let Self { width, heads, .. } = *self;
        let projected = self.projections.apply(states)?;
        let mut next = Vec::with_capacity(states.len());
        let mut context = Vec::with_capacity(states.len());
        let mut start = 0;
        for &length in lengths {
            let filled = next.len();
            next.extend_from_slice(&states[start * width..][..wanted.of(length) * width]);
            context.resize(next.len(), 0.0);
            let projected = &projected[3 * start * width..][..3 * length * width];
            Attention { width, heads, projected, context: &mut context[filled..] }.dispatch();
            start += length;
        }
        for (states, context) in next.chunks_mut(BLOCK_TOKENS * width).zip(context.chunks(BLOCK_TOKENS * width)) {
            self.attention_norm.add_and_apply(states, &self.attention_output.apply(context)?);
            let mut hidden = self.intermediate.apply(states)?;
            Gelu {}.map_mut(&mut hidden);
            self.output_norm.add_and_apply(states, &self.output.apply(&hidden)?);
        }
        Ok(next)
    }
}

impl LayerNorm {
    /// The one that ends the named part of the network.
    pub fn load(weights: &Weights, name: &str, shape: &Shape) -> Result<Self, String> {
        let part = |part| weights.tensor(&format!("{name}.LayerNorm.{part}"), &[shape.hidden_size]);
        Ok(Self { scale: part("weight")?, bias: part("bias")?, epsilon: shape.layer_norm_eps })
    }

    /// Adds a residual to the states, then normalizes each row.
    pub fn add_and_apply(&self, states: &mut [f32], residual: &[f32]) {
        states.iter_mut().zip(residual).for_each(|(state, addend)| *state += addend);
        for row in states.chunks_mut(self.scale.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
