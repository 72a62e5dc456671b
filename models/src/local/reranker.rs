//! Relevance scores from a local BERT cross-encoder.

use std::path::Path;
use std::time::Instant;

use super::bert::Bert;
use super::layer::Wanted;
use super::lazy::Lazy;
use super::linear::Linear;
use super::network;
use super::passes::Priority;
use super::tokenizer::Tokenizer;
use crate::{ModelError, Reranker};

/// Memories are short, and the cost of a pair grows faster than its length.
const MAX_TOKENS: usize = 256;

/// A cross-encoder with one output, loaded on first use. Its scores are raw logits.
pub struct LocalReranker(Lazy<Model>);

struct Model {
    bert: Bert,
    tokenizer: Tokenizer,
    pooler: Linear,
    classifier: Linear,
}

impl LocalReranker {
    /// `model` is a repository in the Hugging Face cache, or a folder.
    pub fn new(model: &str) -> Self {
        Self(Lazy::new(model, |_, folder| Model::load(folder)))
    }
}

impl Reranker for LocalReranker {
    fn rerank(&self, query: &str, texts: &[String], deadline: Instant) -> Result<Vec<f32>, ModelError> {
        self.0.get(deadline)?.score(query, texts, deadline).map_err(|cause| self.0.unavailable(&cause))
    }
}

impl Model {
    fn load(folder: &Path) -> Result<Self, String> {
        let (bert, tokenizer) = network::load(folder)?;
        let width = bert.shape.hidden_size;
        let head = |name: &str, outputs| {
            Linear::load(&bert.weights, &[name.into()], width, outputs)
                .map_err(|cause| format!("it is not a cross-encoder: {cause}"))
        };
        Ok(Self { pooler: head("pooler.dense", width)?, classifier: head("classifier", 1)?, bert, tokenizer })
    }

    fn score(&self, query: &str, texts: &[String], deadline: Instant) -> Result<Vec<f32>, String> {
        let max_tokens = MAX_TOKENS.min(self.bert.shape.max_tokens());
        let pairs: Vec<_> =
            texts.iter().map(|text| self.tokenizer.pair(query, text, max_tokens)).collect::<Result<_, _>>()?;
        self.bert.encode(&pairs, Wanted::FirstToken, Priority::Urgent, deadline, |states| {
            let pooled: Vec<_> = self.pooler.apply(states)?.into_iter().map(f32::tanh).collect();
            Ok(self.classifier.apply(&pooled)?[0])
        })
    }
}
