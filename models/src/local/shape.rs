//! The sizes of a BERT or XLM-RoBERTa network.

use std::path::Path;

use serde::Deserialize;

use super::files::read_json;

const MIN_TOKENS: usize = 8;
/// Attention costs the square of the length, which a CPU cannot afford beyond this.
const MAX_TOKENS: usize = 512;

/// What `config.json` says about the network.
#[derive(Deserialize)]
pub struct Shape {
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    model_type: String,
    pad_token_id: usize,
    pub type_vocab_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f32,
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
        let counts = [shape.type_vocab_size, shape.intermediate_size, shape.num_hidden_layers];
        if !has_heads || counts.contains(&0) || shape.max_tokens() < MIN_TOKENS {
            return Err("the sizes in its config.json do not fit together".into());
        }
        Ok(shape)
    }

    /// The longest sequence that the model takes.
    pub fn max_tokens(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position()).min(MAX_TOKENS)
    }

    /// RoBERTa numbers positions from after its padding token.
    pub fn first_position(&self) -> usize {
        if self.model_type == "bert" { 0 } else { self.pad_token_id + 1 }
    }
}
