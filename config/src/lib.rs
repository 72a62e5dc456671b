//! MyMem's config, as typed sections with their defaults.
//!
//! The config is one JSON document, which `config.schema.json` describes. Each part of MyMem [`read`]s its own view
//! of that document and ignores the other keys. So a wrong value stops only the part that uses it, and the guest
//! never needs a type that holds a secret.
//!
//! This crate does no I/O, and builds for WASM.

mod deserializer;
mod error;
pub mod memory;
pub mod models;
pub mod notes;
mod number;
mod secret;
pub mod server;
pub mod stages;
pub mod storage;
#[cfg(test)]
mod tests;
mod text;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use error::Error;
pub use secret::{Environment, Resolved, Secret, expand, process_environment};

/// Reads one view of a config document. A key that is absent or `null` takes its default.
///
/// # Errors
/// Names the first key whose value is wrong, and says what it must be.
pub fn read<View: DeserializeOwned + Default>(document: &Value) -> Result<View, Error> {
    if document.is_null() {
        return Ok(View::default());
    }
    serde_path_to_error::deserialize(deserializer::Node(document)).map_err(Error::from)
}

/// The dotted name of each key that a view reads.
pub fn keys<View: Serialize + Default>() -> Vec<String> {
    defaults::<View>().into_iter().map(|(key, _)| key).collect()
}

/// Each key of a view with its default, which is `null` if it has none.
fn defaults<View: Serialize + Default>() -> Vec<(String, Value)> {
    let view = serde_json::to_value(View::default()).expect("a view has only string keys");
    let mut leaves = Vec::new();
    flatten("", view, &mut leaves);
    leaves
}

fn flatten(key: &str, value: Value, leaves: &mut Vec<(String, Value)>) {
    match value {
        // An empty object is a map whose keys the user chooses, and not a section.
        Value::Object(section) if !section.is_empty() => {
            let separator = if key.is_empty() { "" } else { "." };
            for (name, value) in section {
                flatten(&format!("{key}{separator}{name}"), value, leaves);
            }
        }
        value => leaves.push((key.to_owned(), value)),
    }
}
