//! Sentence embeddings from a local BERT model.

use std::path::Path;
use std::time::Instant;

use super::bert::Bert;
use super::files::read_json;
use super::layer::Wanted;
use super::lazy::Lazy;
use super::network;
use super::passes::Priority;
use super::tokenizer::Tokenizer;
use crate::text::truncate;
use crate::{Embedder, ModelError, Purpose};

/// More than any model's token limit lets through.
const MAX_CHARACTERS: usize = 1 << 14;

/// An embedder in the sentence-transformers format, loaded on first use. Its vectors have unit length.
pub struct LocalEmbedder(Lazy<Model>);

struct Model {
    bert: Bert,
    tokenizer: Tokenizer,
    max_tokens: usize,
    pooled: Wanted,
    query_prefix: String,
    passage_prefix: String,
}

impl LocalEmbedder {
    /// `model` is a repository in the Hugging Face cache, or a folder.
    pub fn new(model: &str) -> Self {
        Self(Lazy::new(model, Model::load))
    }
}

impl Embedder for LocalEmbedder {
    fn embed(
        &self,
        texts: &[String],
        purpose: Purpose,
        deadline: Instant,
    ) -> Result<Vec<Option<Vec<f32>>>, ModelError> {
        let model = self.0.get(deadline)?;
        let (prefix, priority) = match purpose {
            Purpose::Query => (&model.query_prefix, Priority::Urgent),
            // One passage is a memory that someone is storing.
            Purpose::Passage if texts.len() == 1 => (&model.passage_prefix, Priority::Urgent),
            Purpose::Passage => (&model.passage_prefix, Priority::Background),
        };
        let tokenize = |text: &String| {
            let text = Some(truncate(text.trim(), MAX_CHARACTERS)).filter(|text| !text.is_empty())?;
            model.tokenizer.single(&format!("{prefix}{text}"), model.max_tokens).ok()
        };
        let (positions, sequences): (Vec<_>, Vec<_>) =
            texts.iter().enumerate().filter_map(|(position, text)| Some((position, tokenize(text)?))).unzip();
        let found = model
            .bert
            .encode(&sequences, model.pooled, priority, deadline, |states| Ok(model.pool(states)))
            .map_err(|cause| self.0.unavailable(&cause))?;
        let mut vectors = vec![None; texts.len()];
        for (position, vector) in positions.into_iter().zip(found) {
            vectors[position] = vector;
        }
        Ok(vectors)
    }
}

impl Model {
    fn load(name: &str, folder: &Path) -> Result<Self, String> {
        let modules = read_json(&folder.join("modules.json"))?;
        let is_known = |kind: &&str| ["Transformer", "Pooling", "Normalize"].iter().any(|known| kind.ends_with(known));
        if let Some(kind) = modules
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|module| module["type"].as_str())
            .find(|kind| !is_known(kind))
        {
            return Err(format!("it needs the module {kind}, which does not run locally"));
        }
        let pooling = read_json(&folder.join("1_Pooling/config.json"))?;
        let pools_by = |mode: &str, flag: &str| pooling["pooling_mode"] == mode || pooling[flag] == true;
        let pools_first_token = pools_by("cls", "pooling_mode_cls_token");
        if !(pooling.is_null() || pools_first_token || pools_by("mean", "pooling_mode_mean_tokens")) {
            return Err("only mean and CLS pooling run locally".into());
        }
        let prompts = &read_json(&folder.join("config_sentence_transformers.json"))?["prompts"];
        // The E5 family needs its prefixes, but states them only in prose.
        let is_e5 =
            name.trim_end_matches('/').rsplit('/').next().is_some_and(|name| name.split('-').any(|part| part == "e5"));
        let prefix = |keys: &[&str], e5: &str| {
            let stated = keys.iter().filter_map(|key| prompts[key].as_str()).find(|prompt| !prompt.is_empty());
            stated.unwrap_or(if is_e5 { e5 } else { "" }).to_owned()
        };
        let (bert, tokenizer) = network::load(folder)?;
        let stated_limit = read_json(&folder.join("sentence_bert_config.json"))?["max_seq_length"].as_u64();
        Ok(Self {
            max_tokens: bert.shape.max_tokens().min(stated_limit.map_or(usize::MAX, |limit| limit as usize)),
            bert,
            tokenizer,
            pooled: if pools_first_token { Wanted::FirstToken } else { Wanted::AllTokens },
            query_prefix: prefix(&["query"], "query: "),
            passage_prefix: prefix(&["passage", "document"], "passage: "),
        })
    }

    /// CLS or mean pooling, then L2 normalisation. `None` if the result has no direction.
    fn pool(&self, states: &[f32]) -> Option<Vec<f32>> {
        let width = self.bert.shape.hidden_size;
        let mut vector = vec![0.0; width];
        for row in states.chunks(width) {
            vector.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        length.is_normal().then(|| vector.iter().map(|value| value / length).collect())
    }
}
