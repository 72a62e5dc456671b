use crate::memory::MemoryConfig;
use crate::models::ModelsConfig;
use crate::notes::NotesConfig;
use crate::server::{DashboardConfig, ServerConfig};
use crate::storage::{ArchiveConfig, BackupConfig, StoreConfig};
use crate::{Secret, defaults, read};
use serde_json::{Value, json};

fn schema_keys(prefix: &str, section: &Value) -> Vec<(String, Value)> {
    let within = |(name, schema): (&String, &Value)| match schema.get("properties") {
        Some(_) => schema_keys(&format!("{prefix}{name}."), schema),
        None => vec![(format!("{prefix}{name}"), schema.clone())],
    };
    section["properties"].as_object().unwrap().iter().flat_map(within).collect()
}

#[test]
fn the_views_and_the_schema_have_the_same_keys_and_defaults() {
    let schema = schema_keys("", &serde_json::from_str(include_str!("../../config.schema.json")).unwrap());
    let views = [
        defaults::<MemoryConfig>(),
        defaults::<ModelsConfig>(),
        defaults::<NotesConfig>(),
        defaults::<StoreConfig>(),
        defaults::<ArchiveConfig>(),
        defaults::<BackupConfig>(),
        defaults::<ServerConfig>(),
        defaults::<DashboardConfig>(),
    ]
    .concat();
    for (key, default) in &views {
        let (_, stated) = schema.iter().find(|(name, _)| name == key).unwrap_or_else(|| panic!("{key} has no schema"));
        let stated = &stated["default"];
        match default {
            // The code that uses such a key chooses its default, which may depend on other keys.
            Value::Null => {}
            Value::Object(map) => assert!(map.is_empty() && stated.is_null(), "the default of {key}"),
            Value::Number(number) => assert_eq!(number.as_f64(), stated.as_f64(), "the default of {key}"),
            _ => assert_eq!(default, stated, "the default of {key}"),
        }
    }
    for (key, _) in schema.iter().filter(|(_, stated)| stated["deprecated"] != true) {
        assert!(views.iter().any(|(name, _)| name == key), "nothing reads {key}");
    }
}

#[test]
fn a_wrong_value_is_reported_with_its_path() {
    for (document, message) in [
        (json!({"autoRecall": 1}), "autoRecall must be true or false, not 1"),
        (json!({"retrieval": []}), "retrieval must be an object, not []"),
        (json!({"index": {"cacheMb": -1}}), "index.cacheMb must be a whole number from 0 to 1536, not -1"),
        (json!({"index": {"cacheMb": 1.5}}), "index.cacheMb must be a whole number from 0 to 1536, not 1.5"),
        (json!({"autoRecallCronJobs": ["a", 7]}), "autoRecallCronJobs[1] must be a string, not 7"),
        (json!({"scopes": {"agentAccess": {"a.b/c": null}}}), "scopes.agentAccess.a.b/c must be a list, not null"),
        (
            json!({"coldStorage": {"summary": "all"}}),
            r#"coldStorage.summary must be one of auto, textrank, cluster, triples, not "all""#,
        ),
    ] {
        assert_eq!(read::<MemoryConfig>(&document).unwrap_err().quoting(&document).to_string(), message);
    }
}

#[test]
fn null_and_unknown_keys_leave_the_defaults() {
    let document = json!({"autoRecall": null, "index": null, "decay": [1], "scopes": {"definitions": {"a": {}}}});
    assert_eq!(read(&document), Ok(MemoryConfig::default()));
}

#[test]
fn a_number_may_be_text() {
    let config = read::<BackupConfig>(&json!({"backup": {"keep": " 3 ", "everyHours": "0.5"}})).unwrap();
    assert_eq!((config.backup.keep, config.backup.every_hours), (3, 0.5));
}

#[test]
fn blank_text_is_absent() {
    let models = json!({"embedding": {"provider": "", "model": " ", "apiKey": "", "timeoutMs": ""}});
    assert_eq!(ModelsConfig::read(&models), Ok(ModelsConfig::default()));
    let storage = json!({"storage": {"url": " "}, "archive": {"folder": "", "s3": {"bucket": null}}});
    assert_eq!(StoreConfig::read(&storage), Ok(StoreConfig::default()));
    assert_eq!(ArchiveConfig::read(&storage), Ok(ArchiveConfig::default()));
}

#[test]
fn a_section_that_names_no_place_is_refused() {
    assert_eq!(StoreConfig::read(&json!({"storage": {"withheld": true}})).unwrap_err().key, "storage");
    let typo = json!({"archive": {"s3": {"buckt": "memories"}}});
    assert_eq!(ArchiveConfig::read(&typo).unwrap_err().key, "archive.s3.bucket");
}

#[test]
fn a_token_with_a_mistake_is_refused() {
    let entries = |tokens: Value| {
        let config: ServerConfig = read(&json!({"serve": {"tokens": tokens}})).unwrap();
        config.serve.token_entries().map(|entries| entries.len()).map_err(|error| error.to_string())
    };
    assert_eq!(entries(json!({"withheld": true, "ana": {"agent": "ana"}})), Ok(1));
    assert_eq!(
        entries(json!({"ana": {"readOnly": 1}})).unwrap_err(),
        "serve.tokens.ana.readOnly must be true or false"
    );
    assert!(entries(json!({"ana": {"readonly": true}})).unwrap_err().contains("has no field readonly"));
    assert!(entries(json!({"ana": null})).unwrap_err().starts_with("serve.tokens must be an object"));
}

#[test]
fn no_error_or_debug_text_shows_a_secret() {
    let misplaced = StoreConfig::read(&json!({"storage": "postgres://ana:s3cret@db"})).unwrap_err();
    let config = StoreConfig::read(&json!({"encryption": {"key": "s3cret"}})).unwrap();
    assert!(!format!("{misplaced} {misplaced:?} {config:?} {}", json!(config)).contains("s3cret"));
}

#[test]
fn a_secret_resolves_or_says_why_not() {
    let environment = |name: &str| (name == "KEY").then(|| "s3cret\n".to_owned());
    let resolve = |value: Value| Secret::from_json(&value).unwrap().resolve("a.key", &environment);
    assert_eq!(resolve(json!("x-${KEY}")).unwrap(), "x-s3cret");
    assert_eq!(resolve(json!({"source": "env", "id": "KEY"})).unwrap(), "s3cret");
    assert!(resolve(json!("${UNSET}")).unwrap_err().starts_with("a.key needs the environment variable UNSET"));
    assert!(resolve(json!({"withheld": true})).unwrap_err().starts_with("a.key is held only by OpenClaw"));
}
