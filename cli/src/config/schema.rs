//! `config.schema.json`: the one list of config keys.

use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The schema of each key, by its dotted name. Sections are not among them.
pub static KEYS: LazyLock<BTreeMap<String, Value>> = LazyLock::new(|| {
    let schema = serde_json::from_str(include_str!("../../../config.schema.json"));
    keys("", &schema.expect("the embedded schema is tested")).into_iter().collect()
});

fn keys(prefix: &str, section: &Value) -> Vec<(String, Value)> {
    let within = |(name, schema): (&String, &Value)| match schema.get("properties") {
        Some(_) => keys(&format!("{prefix}{name}."), schema),
        None => vec![(format!("{prefix}{name}"), schema.clone())],
    };
    section["properties"].as_object().into_iter().flatten().flat_map(within).collect()
}

pub fn is_secret(key: &str) -> bool {
    KEYS.get(key).is_some_and(|schema| schema["writeOnly"] == true)
}
