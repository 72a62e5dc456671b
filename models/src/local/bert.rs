//! The encoder of BERT and XLM-RoBERTa, on rten's SIMD kernels. Sequences are packed end to end, so none is padded.

use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;

use super::layer::{Layer, LayerNorm, Wanted};
use super::passes::Priority;
use super::shape::Shape;
use super::tokenizer::Sequence;
use super::weights::{Table, Weights};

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
            norm: LayerNorm::load(&weights, "embeddings", &shape)?,
            layers: (0..shape.num_hidden_layers)
                .into_par_iter()
                .map(|index| Layer::load(&weights, index, &shape))
                .collect::<Result<_, _>>()?,
            shape,
            weights,
        })
    }

    /// Encodes each sequence, and gives `pool` its final states, one row for each wanted token.
    pub fn encode<T: Send>(
        &self,
        sequences: &[Sequence],
        wanted: Wanted,
        priority: Priority,
        deadline: Instant,
        pool: impl Fn(&[f32]) -> Result<T, String> + Sync,
    ) -> Result<Vec<T>, String> {
        priority.run(sequences, |pass| {
            let lengths: Vec<_> = pass.iter().map(|sequence| sequence.tokens.len()).collect();
            let mut states = self.embed_tokens(pass)?;
            for (index, layer) in self.layers.iter().enumerate() {
                priority.give_way();
                if Instant::now() >= deadline {
                    return Err("no answer in time".into());
                }
                let is_last = index + 1 == self.layers.len();
                states = layer.apply(&states, &lengths, if is_last { wanted } else { Wanted::AllTokens })?;
            }
            let mut rest = &states[..];
            let mut take = |length| rest.split_off(..wanted.of(length) * self.shape.hidden_size).unwrap_or_default();
            lengths.into_iter().map(|length| pool(take(length))).collect()
        })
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
}
