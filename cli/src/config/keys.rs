//! Which config keys are known, and which hold secrets.

use super::schema;
use serde_json::{Value, json};

/// A key that ends like this holds a secret, even if this version does not know it.
const SECRET_ENDINGS: &[&str] = &["key", "keys", "token", "secret", "password", "headers"];

/// A warning for each key that nothing reads. It is never an error, since that would stop OpenClaw.
pub fn unknown_keys(document: &Value, component_keys: &[String]) -> Vec<String> {
    // Another build of the component may read keys of its own.
    let known: Vec<&str> = schema::KEYS.keys().chain(component_keys).map(String::as_str).chain(["$schema"]).collect();
    let mut warnings = Vec::new();
    collect(document, "", &known, &mut warnings);
    warnings
}

fn collect(section: &Value, prefix: &str, known: &[&str], warnings: &mut Vec<String>) {
    for (name, value) in section.as_object().into_iter().flatten() {
        let key = format!("{prefix}{name}");
        let inner = format!("{key}.");
        if known.iter().any(|known| known.starts_with(&inner)) {
            collect(value, &inner, known, warnings);
        } else if !known.contains(&key.as_str()) {
            let is_close = |known: &&&str| strsim::osa_distance(&known.to_lowercase(), &key.to_lowercase()) <= 2;
            warnings.push(
                known.iter().find(is_close).map_or(key.clone(), |meant| format!("{key} (did you mean {meant}?)")),
            );
        }
    }
}

/// The document with `{"withheld": true}` in place of each secret, and of each URL that carries one.
pub fn without_secrets(document: &Value) -> Value {
    withhold("", document)
}

fn withhold(prefix: &str, section: &Value) -> Value {
    let is_secret = |key: &str, value: &Value| {
        let carries_one = |text: &str| text.contains("://") && text.contains(['@', '?']);
        let is_named_so = schema::is_secret(&format!("{prefix}{key}"))
            || SECRET_ENDINGS.iter().any(|ending| key.to_lowercase().ends_with(ending));
        let is_blank = value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        (is_named_so && !is_blank) || value.as_str().is_some_and(carries_one)
    };
    let Value::Object(section) = section else { return section.clone() };
    let entry = |(key, value): (&String, &Value)| match key.as_str() {
        // Its keys are agent ids and scope names, which may end in anything.
        "scopes" => (key.clone(), value.clone()),
        _ if is_secret(key, value) => (key.clone(), json!({"withheld": true})),
        _ => (key.clone(), withhold(&format!("{prefix}{key}."), value)),
    };
    Value::Object(section.iter().map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_keys_are_named_with_what_was_meant() {
        let document = json!({"autorecall": true, "scopes": {"default": "global", "colour": 1}, "decay": {"a": 1}});
        let warnings = unknown_keys(&document, &["autoRecall".into(), "scopes.default".into()]);
        assert_eq!(warnings, ["autorecall (did you mean autoRecall?)", "scopes.colour", "decay"]);
    }

    #[test]
    fn every_secret_is_withheld() {
        for key in ["llm.apiKey", "retrieval.rerankApiKey", "storage.url", "serve.tokens.ana.sha256", "later.token"] {
            let document = key.rsplit('.').fold(json!("s3cret"), |value, name| json!({name: value}));
            assert!(!without_secrets(&document).to_string().contains("s3cret"), "{key}");
        }
        let public = without_secrets(&json!({"llm": {"baseURL": "https://ana:s3cret@example.com", "model": "m"}}));
        assert_eq!(public, json!({"llm": {"baseURL": {"withheld": true}, "model": "m"}}));
    }
}
