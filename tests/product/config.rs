//! Every key of `config.schema.json` is read, within the bounds that it states.

use crate::harness::{Home, Ran};
use serde_json::{Value, json};

#[test]
fn every_key_of_the_schema_is_checked_as_it_says() {
    let schema: Value = serde_json::from_str(include_str!("../../config.schema.json")).unwrap();
    check_section(&[], &schema, &json!({}));
}

/// A section's first example is the config around each of its keys, since some are read only beside others.
fn check_section(path: &[&str], section: &Value, around: &Value) {
    let around = section["examples"].get(0).map_or(around.clone(), |example| with(around, path, example));
    for (name, schema) in section["properties"].as_object().unwrap() {
        let path = [path, &[name.as_str()]].concat();
        match schema.get("properties") {
            // Only a server reads these, and dashboard/address.rs tests them.
            _ if path == ["dashboard"] => {}
            Some(_) => check_section(&path, schema, &around),
            None if schema["deprecated"] == true => {}
            None => check_key(&path.join("."), schema, |value| {
                Home::with_config(&with(&around, &path, value)).run(&["list"])
            }),
        }
    }
}

fn check_key(key: &str, schema: &Value, run: impl Fn(&Value) -> Ran) {
    assert!(schema["description"].is_string(), "{key} has no description");
    let beyond = |bound: &str, step: i64| schema[bound].as_i64().map(|bound| json!(bound + step));
    let wrong_type = if schema["type"] == "boolean" { json!(7) } else { json!(true) };
    let unlisted = schema.get("enum").map(|_| json!("no such case"));
    for wrong in [Some(wrong_type), unlisted, beyond("minimum", -1), beyond("maximum", 1)].iter().flatten() {
        run(wrong).assert_fails(1, key);
    }
    let cases = schema["enum"].as_array().into_iter().flatten();
    for right in ["default", "minimum", "maximum"].iter().filter_map(|word| schema.get(word)).chain(cases) {
        let Ran { stderr, .. } = run(right);
        assert!(!stderr.contains(&format!("{key} must")) && !stderr.contains("unknown"), "{key}: {right}: {stderr}");
    }
}

fn with(config: &Value, path: &[&str], value: &Value) -> Value {
    let mut config = config.clone();
    *path.iter().fold(&mut config, |section, name| &mut section[*name]) = value.clone();
    config
}
