//! The encoder of BERT and XLM-RoBERTa, on rten's SIMD kernels. Sequences are packed end to end, so none is padded.

use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use super::files::read_json;
use super::tokenizer::Sequence;
use super::weights::{Table, Weights};

/// Enough rows for matrix products to run at full speed, and few enough that a query soon gets its turn.
const TOKENS_PER_PASS: usize = 256;
const MIN_TOKENS: usize = 8;
/// Attention costs the square of the length, which a CPU cannot afford beyond this.
const MAX_TOKENS: usize = 512;

/// What `config.json` says about the network.
#[derive(Deserialize)]
pub struct Shape {
    pub hidden_size: usize,
    max_position_embeddings: usize,
    model_type: String,
    pad_token_id: usize,
    type_vocab_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
}

pub struct Bert {
    pub shape: Shape,
    pub weights: Weights,
    /// Four fifths of a multilingual model. Rows are read as they are needed.
    words: Table,
    positions: Vec<f32>,
    segments: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

pub struct Linear {
    weight: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Shape {
    pub fn read(path: &Path) -> Result<Self, String> {
        let config = read_json(path)?;
        let supported: [(_, &[_]); 3] = [
            ("model_type", &["bert", "xlm-roberta"]),
            ("hidden_act", &["gelu"]),
            ("position_embedding_type", &["absolute"]),
        ];
        for (key, values) in supported {
            if let Some(found) = config[key].as_str().filter(|found| !values.contains(found)) {
                return Err(format!("its {key} is {found}, and only {} runs locally", values.join(" or ")));
            }
        }
        let shape =
            Self::deserialize(config).map_err(|error| format!("its config.json is not a BERT model's: {error}"))?;
        let has_heads = shape.hidden_size > 0 && shape.hidden_size.is_multiple_of(shape.num_attention_heads);
        if !has_heads || shape.type_vocab_size == 0 || shape.max_tokens() < MIN_TOKENS {
            return Err("the sizes in its config.json do not fit together".into());
        }
        Ok(shape)
    }

    /// The longest sequence that the model takes.
    pub fn max_tokens(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position()).min(MAX_TOKENS)
    }

    /// RoBERTa numbers positions from after its padding token.
    fn first_position(&self) -> usize {
        if self.model_type == "bert" { 0 } else { self.pad_token_id + 1 }
    }
}

impl Bert {
    pub fn load(folder: &Path) -> Result<Self, String> {
        let shape = Shape::read(&folder.join("config.json"))?;
        let weights = Weights::open(&folder.join("model.safetensors"))?;
        let width = shape.hidden_size;
        Ok(Self {
            words: weights.table("embeddings.word_embeddings.weight", width)?,
            positions: weights
                .tensor("embeddings.position_embeddings.weight", &[shape.max_position_embeddings, width])?,
            segments: weights.tensor("embeddings.token_type_embeddings.weight", &[shape.type_vocab_size, width])?,
            norm: LayerNorm::load(&weights, "embeddings.LayerNorm", &shape)?,
            layers: (0..shape.num_hidden_layers)
                .map(|index| Layer::load(&weights, index, &shape))
                .collect::<Result<_, _>>()?,
            shape,
            weights,
        })
    }

    /// Encodes each sequence, and gives `pool` its final states, one row per token.
    pub fn encode<T: Send>(
        &self,
        sequences: &[Sequence],
        deadline: Instant,
        pool: impl Fn(&[f32]) -> Result<T, String> + Sync,
    ) -> Result<Vec<T>, String> {
        let threads = rayon::current_num_threads();
        let passes = split_into_passes(sequences, threads);
        let mut pooled = Vec::new();
        for wave in passes.chunks(threads) {
            let states: Vec<_> = wave.par_iter().map(|pass| self.forward(pass, deadline)).collect::<Result<_, _>>()?;
            for (pass, states) in wave.iter().zip(states) {
                for span in self.spans(pass) {
                    pooled.push(pool(&states[span])?);
                }
            }
        }
        Ok(pooled)
    }

    fn forward(&self, sequences: &[Sequence], deadline: Instant) -> Result<Vec<f32>, String> {
        let mut states = self.embed_tokens(sequences)?;
        for layer in &self.layers {
            if Instant::now() >= deadline {
                return Err("no answer in time".into());
            }
            let query = layer.query.apply(&states)?;
            let key = layer.key.apply(&states)?;
            let value = layer.value.apply(&states)?;
            let mut context = vec![0.0; states.len()];
            for span in self.spans(sequences) {
                self.attend(&query[span.clone()], &key[span.clone()], &value[span.clone()], &mut context[span])?;
            }
            layer.attention_norm.add_and_apply(&mut states, &layer.attention_output.apply(&context)?);
            let mut hidden = layer.intermediate.apply(&states)?;
            Gelu {}.map_mut(&mut hidden);
            layer.output_norm.add_and_apply(&mut states, &layer.output.apply(&hidden)?);
        }
        Ok(states)
    }

    /// The input of the first layer: the sum of each token's word, position and segment embeddings, normalised.
    fn embed_tokens(&self, sequences: &[Sequence]) -> Result<Vec<f32>, String> {
        let width = self.shape.hidden_size;
        let mut states = Vec::new();
        let mut offsets = Vec::new();
        for sequence in sequences {
            for (position, &token) in sequence.tokens.iter().enumerate() {
                states.extend(self.weights.row(&self.words, token as usize)?);
                let is_second = position >= sequence.second_from && self.shape.type_vocab_size > 1;
                let segment = &self.segments[usize::from(is_second) * width..][..width];
                let position = &self.positions[(self.shape.first_position() + position) * width..][..width];
                offsets.extend(position.iter().zip(segment).map(|(a, b)| a + b));
            }
        }
        self.norm.add_and_apply(&mut states, &offsets);
        Ok(states)
    }

    /// Multi-head scaled dot-product attention within one sequence.
    fn attend(&self, query: &[f32], key: &[f32], value: &[f32], context: &mut [f32]) -> Result<(), String> {
        let width = self.shape.hidden_size;
        let tokens = query.len() / width;
        let head_width = width / self.shape.num_attention_heads;
        let mut scores = vec![0.0; tokens * tokens];
        let mut head_output = vec![0.0; tokens * head_width];
        for head in (0..width).step_by(head_width) {
            let queries = matrix(&query[head..], [tokens, head_width], [width, 1])?;
            let keys = matrix(&key[head..], [head_width, tokens], [1, width])?;
            let scaled = GemmOptions { alpha: (head_width as f32).sqrt().recip(), ..Default::default() };
            multiply(&mut scores, queries, GemmInputB::Unpacked(keys), scaled)?;
            for row in scores.chunks_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            let values = matrix(&value[head..], [tokens, head_width], [width, 1])?;
            let attention = matrix(&scores, [tokens, tokens], [tokens, 1])?;
            multiply(&mut head_output, attention, GemmInputB::Unpacked(values), GemmOptions::default())?;
            for (row, part) in context.chunks_mut(width).zip(head_output.chunks(head_width)) {
                row[head..][..head_width].copy_from_slice(part);
            }
        }
        Ok(())
    }

    /// Where each sequence's states lie.
    fn spans(&self, sequences: &[Sequence]) -> impl Iterator<Item = std::ops::Range<usize>> {
        sequences.iter().scan(0, |end, sequence| {
            let start = *end;
            *end += sequence.tokens.len() * self.shape.hidden_size;
            Some(start..*end)
        })
    }
}

impl Layer {
    fn load(weights: &Weights, index: usize, shape: &Shape) -> Result<Self, String> {
        let width = shape.hidden_size;
        let inner = shape.intermediate_size;
        let linear =
            |name, inputs, outputs| Linear::load(weights, &format!("encoder.layer.{index}.{name}"), inputs, outputs);
        let norm = |name| LayerNorm::load(weights, &format!("encoder.layer.{index}.{name}.LayerNorm"), shape);
        Ok(Self {
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            attention_output: linear("attention.output.dense", width, width)?,
            attention_norm: norm("attention.output")?,
            intermediate: linear("intermediate.dense", width, inner)?,
            output: linear("output.dense", inner, width)?,
            output_norm: norm("output")?,
        })
    }
}

impl Linear {
    pub fn load(weights: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self, String> {
        let weight = weights.tensor(&format!("{name}.weight"), &[outputs, inputs])?;
        let weight = GemmExecutor::<f32>::new().prepack_b(matrix(&weight, [inputs, outputs], [1, inputs])?);
        Ok(Self { weight, bias: weights.tensor(&format!("{name}.bias"), &[outputs])?, inputs })
    }

    pub fn apply(&self, input: &[f32]) -> Result<Vec<f32>, String> {
        let rows = input.len() / self.inputs;
        let mut output = vec![0.0; rows * self.bias.len()];
        let biased = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..Default::default() };
        multiply(
            &mut output,
            matrix(input, [rows, self.inputs], [self.inputs, 1])?,
            GemmInputB::Packed(&self.weight),
            biased,
        )?;
        Ok(output)
    }
}

impl LayerNorm {
    fn load(weights: &Weights, name: &str, shape: &Shape) -> Result<Self, String> {
        let part = |part| weights.tensor(&format!("{name}.{part}"), &[shape.hidden_size]);
        Ok(Self { scale: part("weight")?, bias: part("bias")?, epsilon: shape.layer_norm_eps })
    }

    /// Adds a residual to the states, then normalizes each row.
    fn add_and_apply(&self, states: &mut [f32], residual: &[f32]) {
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

/// Groups sequences into forward passes of about equal size. A small job is still spread over all threads.
fn split_into_passes(sequences: &[Sequence], threads: usize) -> Vec<&[Sequence]> {
    let total: usize = sequences.iter().map(|sequence| sequence.tokens.len()).sum();
    let pass_tokens = total.div_ceil(total.div_ceil(TOKENS_PER_PASS * threads).max(1) * threads);
    let mut passes = Vec::new();
    let mut start = 0;
    let mut tokens = 0;
    for (index, sequence) in sequences.iter().enumerate() {
        tokens += sequence.tokens.len();
        if tokens >= pass_tokens || index + 1 == sequences.len() {
            passes.push(&sequences[start..=index]);
            start = index + 1;
            tokens = 0;
        }
    }
    passes
}

fn matrix(data: &[f32], shape: [usize; 2], strides: [usize; 2]) -> Result<Matrix<'_>, String> {
    Matrix::from_slice_with_strides(shape, data, strides).map_err(|error| error.to_string())
}

fn multiply(
    output: &mut [f32],
    left: Matrix,
    right: GemmInputB<f32>,
    options: GemmOptions<f32, f32, f32>,
) -> Result<(), String> {
    GemmExecutor::<f32>::new()
        .gemm(output, GemmInputA::Unpacked(left), right, options)
        .map_err(|error| error.to_string())
}
