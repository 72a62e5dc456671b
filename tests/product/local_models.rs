//! `mymem models`, with the real default embedder.

use crate::harness::Home;
use serde_json::{Value, json};
use std::io::Write;

#[test]
fn a_pulled_embedder_recalls_older_memories_across_languages() {
    let home = Home::with_config(&json!({"enableManagementTools": true}));
    let bees = "I keep bees in the garden";
    let tomatoes = "周末在阳台种了番茄";
    for text in [bees, tomatoes, "The ferry leaves at noon"] {
        home.store(text);
    }
    let pulled = home.run(&["models", "pull"]);
    if pulled.stderr.contains("download") && pulled.status != 0 && std::env::var_os("CI").is_none() {
        // Written past the test harness, which hides `eprintln!`.
        return write!(std::io::stderr(), "SKIPPED the test of `mymem models pull`: {}", pulled.stderr).unwrap();
    }
    assert_eq!(pulled.status, 0, "{pulled:?}");
    let mut config: Value = serde_json::from_slice(&std::fs::read(home.path().join("config.json")).unwrap()).unwrap();
    assert_eq!((&config["enableManagementTools"], &config["embedding"]["provider"]), (&json!(true), &json!("local")));
    assert_eq!(home.json(&["models"])["models"][0]["problem"], Value::Null);
    let commit = config["embedding"].as_object_mut().unwrap().remove("revision").unwrap();
    assert_eq!(commit.as_str().unwrap().len(), 40);
    // A config with no revision keeps its model's name, and so its vectors.
    home.configure(&config);
    assert_eq!(
        home.json(&["models", "pull"])["models"][0]["name"],
        format!("local:{}", config["embedding"]["model"].as_str().unwrap())
    );
    config["embedding"]["revision"] = commit;

    // However slow the machine, the model must have time to load.
    config["retrieval"] = json!({"deadlineMs": 14_000});
    home.configure(&config);
    home.json(&["maintain"]);
    assert_eq!(home.recall("我养蜜蜂吗？")[0], bees);
    assert_eq!(home.recall("Where did I plant tomatoes?")[0], tomatoes);
}

#[test]
fn a_model_that_cannot_be_had_is_named_and_changes_nothing() {
    let config = json!({"embedding": {"provider": "local", "model": "nobody/never-pulled"}});
    let home = Home::with_config(&config);
    assert!(home.json(&["models", "list"])["models"][0]["problem"].as_str().unwrap().contains("mymem models pull"));
    home.run(&["models", "pull", "--embedding", "./no-such-folder"]).assert_fails(1, "./no-such-folder");
    assert_eq!(std::fs::read_to_string(home.path().join("config.json")).unwrap(), config.to_string());
    home.store("The ferry leaves at noon");
    assert_eq!(home.recall("ferry"), ["The ferry leaves at noon"]);
}
