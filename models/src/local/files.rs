//! The files that a model is made of.

use std::path::Path;

use serde_json::Value;

use crate::text;

/// The files without which no model runs.
pub const REQUIRED_FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The files in which sentence-transformers says how to use an embedder.
pub const OPTIONAL_FILES: [&str; 4] =
    ["modules.json", "1_Pooling/config.json", "sentence_bert_config.json", "config_sentence_transformers.json"];

pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

/// A JSON file of a model, or null when it has none.
pub fn read_json(path: &Path) -> Result<Value, String> {
    if !path.exists() {
        return Ok(Value::Null);
    }
    let bytes = read_file(path)?;
    serde_json::from_str(&text::decode(&bytes)).map_err(|error| format!("{} is not JSON: {error}", path.display()))
}

/// A file's digest, as it is written in a file name.
pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
