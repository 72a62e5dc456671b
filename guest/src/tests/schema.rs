//! The config that the guest reads is the one that `config.schema.json` describes.

use crate::config::{Config, keys};
use serde_json::{Value, json};

#[test]
fn every_key_is_in_the_schema_with_its_default() {
    let root: Value = serde_json::from_str(include_str!("../../../config.schema.json")).unwrap();
    for key in keys() {
        let schema = key.split('.').fold(&root, |section, name| &section["properties"][name]);
        assert!(schema.is_object(), "add {key} to config.schema.json");
        let stated = key.rsplit('.').fold(schema["default"].clone(), |value, name| json!({name: value}));
        let stated = Config::parse(&stated.to_string()).unwrap();
        assert_eq!(format!("{stated:?}"), format!("{:?}", Config::default()), "the default of {key}");
    }
}
