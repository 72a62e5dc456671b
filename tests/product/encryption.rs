//! Encryption at rest: turning it on and off, keys that are wrong or missing, and what is left on the disk.

use crate::claude_code;
use crate::database::Database;
use crate::harness::{Home, Rpc, eventually};
use serde_json::{Value, json};
use std::fs;

pub const KEY: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
const OTHER_KEY: &str = "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff";

pub fn with_key(key: &str) -> Value {
    json!({"encryption": {"key": key}})
}

#[test]
fn a_store_in_use_is_encrypted_and_decrypted_with_its_backups() {
    let home = Home::new();
    // The sidecar starts before there is a key, and no config tells it of one.
    let command = || {
        let mut command = home.command();
        let cache = std::env::home_dir().unwrap().join(".cache");
        command.env("XDG_CACHE_HOME", std::env::var_os("XDG_CACHE_HOME").unwrap_or(cache.into()));
        command.env("HOME", home.path().with_file_name("user"));
        command
    };
    let run = |args: &[&str]| {
        let output = command().args(args).arg("--json").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let mut rpc = Rpc::start(command().arg("rpc"));
    home.import((0..300).map(|number| json!({"text": format!("Zanzibar note {number}")})));
    let earlier = home.json(&["backup"])["file"].as_str().unwrap().to_owned();
    home.json(&["restore", &earlier]);
    rpc.call("mymem_store", json!({"text": "The quokka is called Fern"}));

    let first = run(&["encrypt"]);
    let key = fs::read_to_string(first["keyIn"].as_str().unwrap()).unwrap();
    rpc.call("mymem_store", json!({"text": "The marimba needs tuning"}));
    assert_eq!((rpc.recall("quokka").len(), run(&["stats"])["total"].take()), (1, json!(302)));
    for words in ["Zanzibar", "quokka", "marimba", "agent:main", key.trim()] {
        assert!(!home.holds(words), "{words}");
    }
    home.run(&["recall", "quokka"]).assert_fails(1, first["keyId"].as_str().unwrap());

    assert_eq!(run(&["encrypt"])["keyId"], first["keyId"]);
    assert_ne!(run(&["encrypt", "--new-key"])["keyId"], first["keyId"]);
    fs::remove_file(first["keyIn"].as_str().unwrap()).unwrap();
    assert_eq!(
        (rpc.recall("marimba").len(), run(&["restore", "--dry-run", &earlier])["encrypted"].take()),
        (1, json!(true))
    );

    run(&["decrypt"]);
    rpc.call("mymem_store", json!({"text": "The kiln is cold"}));
    assert_eq!(
        (home.json(&["stats"])["total"].take(), home.check("encryption")["status"].take()),
        (json!(303), json!("ok"))
    );
    assert_eq!(home.json(&["restore", &earlier])["encrypted"], false);
}

#[test]
fn a_wrong_or_missing_key_is_named_and_changes_nothing() {
    let home = Home::with_config(&with_key(KEY));
    home.store("The quokka is called Fern");
    let saved = home.file("saved.mymem", "");
    let store = home.path().join("memory.db");
    home.json(&["backup", &saved]);
    let before = fs::read(&store).unwrap();
    for (config, cause) in [
        (with_key(OTHER_KEY), "encryption.key holds the wrong key"),
        (with_key("hunter2"), "64 hex digits"),
        (with_key("${MYMEM_TEST_UNSET}"), "needs the environment variable MYMEM_TEST_UNSET"),
        (json!({"encryption": {"keyFile": "gone.key"}}), "gone.key cannot be read"),
        (json!({}), "is encrypted with the key"),
    ] {
        home.configure(&config);
        for command in [&["store", "tea"][..], &["recall", "quokka"], &["encrypt"], &["decrypt"], &["restore", &saved]]
        {
            let ran = home.run(command);
            ran.assert_fails(1, cause);
            assert!(!ran.stderr.contains(OTHER_KEY) && !ran.stderr.contains("hunter2"));
        }
        assert!(fs::read(&store).unwrap() == before && home.check("store")["status"] == "fail");
    }
    let as_notepad_saves_it = format!("\u{feff}{}\r\n\r\n", KEY.to_uppercase());
    home.configure(&json!({"encryption": {"keyFile": home.file("my.key", as_notepad_saves_it)}}));
    assert_eq!(home.recall("quokka").len(), 1);
}

#[test]
fn the_gateways_key_reaches_no_file_and_no_diagnosis() {
    let home = Home::new();
    let mut config = with_key(KEY);
    config["dashboard"] = json!({"enabled": false});
    let mut rpc = Rpc::start(home.command().args(["rpc", "--gateway"]).env("MYMEM_PLUGIN_CONFIG", config.to_string()));
    rpc.call("mymem_store", json!({"text": "The quokka is called Fern"}));
    let diagnosis = rpc.call("mymem_doctor", json!({})).to_string();
    assert!(diagnosis.contains("on, with the key") && !diagnosis.contains(&KEY[..32]));
    assert!(!home.holds(KEY) && !home.holds("quokka"));
    home.run(&["recall", "quokka"]).assert_fails(1, "encryption.key is held only by OpenClaw");
}

#[test]
fn a_restore_never_turns_encryption_off() {
    let plain = Home::new();
    let sealed = Home::with_config(&with_key(KEY));
    plain.store("The quokka is called Fern");
    sealed.store("The marimba needs tuning");
    let from_plain = plain.file("plain.mymem", "");
    let from_sealed = sealed.file("sealed.mymem", "");
    plain.json(&["backup", &from_plain]);
    sealed.json(&["backup", &from_sealed]);
    assert_eq!(sealed.json(&["restore", &from_plain])["encrypted"], true);
    assert!(sealed.recall("quokka").len() == 1 && !sealed.holds("quokka"));

    plain.json(&["backup"]);
    plain.run(&["restore", &from_sealed]).assert_fails(1, "sealed.mymem is encrypted with the key");
    plain.configure(&with_key(KEY));
    assert_eq!(plain.check("encryption")["status"], "warn");
    plain.json(&["restore", &from_sealed]);
    assert!(plain.recall("marimba").len() == 1 && !plain.holds("marimba") && !plain.holds("quokka"));
}

#[test]
fn a_lost_mark_stops_all_writes_until_it_is_written_again() {
    let home = Home::with_config(&with_key(KEY));
    home.store("The quokka is called Fern");
    for damage in ["DELETE FROM records", "UPDATE records SET value = 'x'"] {
        let store = rusqlite::Connection::open(home.path().join("memory.db")).unwrap();
        store.execute(&format!("{damage} WHERE key = 'host/encryption'"), []).unwrap();
        home.run(&["store", "The marimba needs tuning"]).assert_fails(1, "`mymem encrypt` writes it again");
        home.json(&["encrypt"]);
        assert!(home.recall("quokka").len() == 1 && !home.holds("marimba"));
    }
}

#[test]
fn an_encrypted_backup_of_version_1_is_restored() {
    let home = Home::with_config(&with_key(KEY));
    home.json(&["restore", &home.file("v1.mymem", include_bytes!("../fixtures/v1/encrypted.mymem"))]);
    assert_eq!(home.recall("番茄"), ["周末在阳台种了番茄"]);
}

#[test]
fn postgres_is_encrypted_under_a_running_process_and_each_home_follows() {
    let Some(server) = Database::start() else { return };
    let mut config = json!({"storage": {"url": server.create("team")}});
    let home = Home::with_config(&config);
    let other = Home::with_config(&config);
    let mut rpc = other.rpc();
    let id = rpc.call("mymem_store", json!({"text": "The quokka is called Fern"}))["id"].take();
    other.json(&["backup"]);
    config["encryption"] = json!({"key": KEY});
    home.configure(&config);
    assert!(home.json(&["encrypt"])["unreached"].to_string().contains("write-ahead log"));

    let refused = rpc.request("mymem_store", json!({"text": "The marimba needs tuning"}));
    assert!(refused["error"]["message"].as_str().unwrap().contains("is encrypted with the key"));
    other.configure(&config);
    rpc.call("mymem_store", json!({"text": "The marimba needs tuning"}));
    assert_eq!((rpc.recall("quokka").len(), home.recall("marimba").len()), (1, 1));
    let table = server.sql("team", "CHECKPOINT; SELECT pg_relation_filepath('mymem_records')");
    let table = String::from_utf8_lossy(&fs::read(server.path("data").join(table)).unwrap()).into_owned();
    assert!(table.contains("memory/") && !table.contains("quokka") && !table.contains("marimba"));

    let backups = || other.json(&["backup", "--list"])["files"].take();
    let before = backups();
    other.json(&["maintain"]);
    assert!(!other.holds("quokka") && backups() == before);
    home.json(&["forget", id.as_str().unwrap(), "--hard"]);
    other.json(&["maintain"]);
    assert_eq!(backups(), before);
    assert_eq!(other.json(&["restore", before[0].as_str().unwrap()])["erased"], 0);
    assert!(rpc.recall("quokka").is_empty());
}

#[test]
fn the_archive_follows_the_key_and_another_stores_objects_are_left_alone() {
    let home = Home::new();
    let neighbour = Home::new();
    let folder = home.path().with_file_name("archive");
    let mut config = json!({"archive": {"folder": folder}});
    let text = |name: &str| format!("The {name} orchard. {}", "The pears ripened late that year. ".repeat(20).trim());
    let archive = |home: &Home, name: &str| {
        home.import([json!({"text": text(name), "at": "2015-03-04T09:00:00Z"})]);
        home.json(&["maintain"]);
    };
    let sealed = || {
        let objects = fs::read_dir(&folder).unwrap().flat_map(|inner| fs::read_dir(inner.unwrap().path()).unwrap());
        let contents: Vec<_> = objects
            .map(|object| object.unwrap().path())
            .filter(|path| !path.ends_with("mark.txt"))
            .flat_map(fs::read)
            .collect();
        (contents.iter().filter(|content| content.starts_with(b"MYMEM")).count(), contents.len())
    };
    for home in [&home, &neighbour] {
        home.configure(&config);
        archive(home, "north");
    }
    config["encryption"] = json!({"key": KEY});
    home.configure(&config);
    let away = folder.with_file_name("away");
    fs::rename(&folder, &away).unwrap();
    home.run(&["encrypt"]).assert_fails(1, "there is no such folder");
    fs::rename(&away, &folder).unwrap();
    home.json(&["maintain"]);
    assert_eq!(sealed(), (1, 2));
    archive(&home, "south");
    assert_eq!(sealed(), (2, 3));
    assert!(home.run(&["export"]).stdout.contains(&text("north")));
    home.json(&["decrypt"]);
    assert!(sealed() == (0, 3) && home.run(&["export"]).stdout.contains(&text("south")));
}

#[test]
fn a_waiting_prompt_is_sealed_and_follows_the_key() {
    for (prompt, word) in [("Remember that the quokka is called Fern", "quokka"), ("请记住我对花生过敏", "花生")]
    {
        let home = Home::new();
        home.store("The kiln is cold");
        claude_code::send(&home, "UserPromptSubmit", "a", json!({"prompt": prompt}));
        assert!(home.holds(word));
        home.configure(&with_key(KEY));
        home.json(&["encrypt"]);
        claude_code::send(&home, "UserPromptSubmit", "b", json!({"prompt": prompt}));
        assert!(!home.holds(word));
        home.json(&["decrypt"]);
        home.configure(&json!({}));
        assert!(home.holds(word) && !home.path().join("public-key.json").exists());
        claude_code::send(&home, "Stop", "b", json!({"last_assistant_message": "Noted."}));
        eventually("the capture", || !claude_code::recall(&home, word).is_empty());
    }
}

#[test]
fn a_prompt_is_sealed_by_a_process_that_lacks_the_key() {
    let home = Home::with_config(&with_key(KEY));
    home.store("The kiln is cold");
    home.configure(&json!({}));
    let event = json!({"session_id": "a", "cwd": home.beside(""), "prompt": "Remember that the quokka is called Fern"})
        .to_string();
    home.run_with_input(&["hook", "UserPromptSubmit", "--from", "claude-code"], &event).assert_fails(0, "key");
    assert!(!home.holds("quokka"));
    home.configure(&with_key(KEY));
    claude_code::send(&home, "Stop", "a", json!({"last_assistant_message": "Noted."}));
    eventually("the capture", || !claude_code::recall(&home, "quokka").is_empty());
}

#[test]
fn an_envelope_of_version_2_opens_only_unchanged() {
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v2/spool-envelope.json");
    let envelope: Value = serde_json::from_slice(&fs::read(fixture).unwrap()).unwrap();
    let home = Home::with_config(&with_key(KEY));
    let mut rpc = home.rpc();
    for (field, value, cause) in
        [("ciphertext", json!("A".repeat(40)), "damaged"), ("version", json!(3), "newer MyMem")]
    {
        let mut changed = envelope.clone();
        changed[field] = value;
        assert!(rpc.request("host.deliver", changed)["error"]["message"].as_str().unwrap().contains(cause));
    }
    rpc.call("host.deliver", envelope);
    eventually("the capture", || !rpc.recall("quokka").is_empty());
}
