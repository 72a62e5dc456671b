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

/// `mymem setup` with a scratch `HOME`, and the machine's own cache of models.
fn setup(home: &Home, more: &[&str], variables: &[(&str, &str)]) -> Value {
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cache"), Into::into);
    let mut command = home.command();
    command.env("HOME", home.beside("")).env("XDG_CACHE_HOME", cache).envs(variables.iter().copied());
    let output = command.args(["setup", "--target", "openclaw", "--json"]).args(more).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    report["checks"].as_array().unwrap().iter().find(|check| check["name"] == "embedder").cloned().unwrap_or_default()
}

fn embedder(home: &Home) -> Value {
    home.json(&["models"])["models"][0]["name"].clone()
}

#[test]
fn setup_turns_on_the_local_embedder_which_gives_way_to_one_in_the_plugins_config() {
    let home = Home::new();
    assert_eq!((setup(&home, &["--no-models"], &[]), embedder(&home)), (Value::Null, Value::Null));
    let check = setup(&home, &[], &[]);
    if check["status"] != "ok" && std::env::var_os("CI").is_none() {
        return write!(std::io::stderr(), "SKIPPED the test of setup's download: {check}").unwrap();
    }
    assert!(embedder(&home).as_str().unwrap().starts_with("local:"), "{check}");
    let hosted = json!({"embedding": {"baseURL": "http://127.0.0.1:9/v1", "model": "mine"}}).to_string();
    let listed = home.command().env("MYMEM_PLUGIN_CONFIG", hosted).arg("models").output().unwrap().stdout;
    assert!(String::from_utf8(listed).unwrap().starts_with("embedder  mine\n"));
}

#[test]
fn setup_leaves_a_configured_embedder_alone() {
    let section = json!({"embedding": {"baseURL": "http://127.0.0.1:9/v1", "model": "mine"}});
    let home = Home::with_config(&section);
    assert_eq!((setup(&home, &[], &[])["status"].clone(), embedder(&home)), (json!("ok"), json!("mine")));

    let home = Home::new();
    std::fs::create_dir(home.beside("openclaw")).unwrap();
    home.file("openclaw/openclaw.json", json!({"plugins": {"entries": {"mymem": {"config": section}}}}).to_string());
    assert_eq!((setup(&home, &[], &[])["status"].clone(), embedder(&home)), (json!("ok"), Value::Null));
}

#[test]
fn a_failed_download_is_named_and_everything_else_works() {
    let home = Home::new();
    let empty = home.beside("no-models");
    let check = setup(&home, &[], &[("HF_HUB_CACHE", empty.to_str().unwrap()), ("HF_HUB_OFFLINE", "1")]);
    assert!(check["status"] == "warn" && check["message"].as_str().unwrap().contains("HF_HUB_OFFLINE"), "{check}");
    home.store("The ferry leaves at noon");
    assert_eq!((home.recall("ferry").len(), embedder(&home)), (1, Value::Null));
}
