//! Damage to records and to the SQLite file: what still works, what the doctor says, and what a repair keeps.

use crate::encryption::{KEY, with_key};
use crate::harness::Home;
use serde_json::{Value, json};
use std::fs;

fn sql(home: &Home, statement: &str) -> usize {
    rusqlite::Connection::open(home.path().join("memory.db")).unwrap().execute(statement, []).unwrap()
}

/// Enough for a snapshot, which goes on naming a memory whose record is damaged.
fn filled(config: &Value) -> Home {
    let home = Home::with_config(config);
    let notes = (0..2000).map(|number| json!({"text": format!("Note {number} on the quokka")}));
    home.import([json!({"text": "The quokka has the code word zanzibar"})].into_iter().chain(notes));
    home
}

const FIRST: &str = "key LIKE 'memory/%/00000000'";

#[test]
fn a_damaged_memory_is_passed_over_found_set_aside_and_erased() {
    let home = filled(&json!({}));
    let id = home.json(&["recall", "zanzibar"])["memories"][0]["id"].as_str().unwrap().to_owned();
    sql(&home, &format!("UPDATE records SET value = substr(value, 1, 90) WHERE {FIRST}"));
    assert_eq!(home.recall("quokka zanzibar").len(), 5);
    let check = home.check("records");
    assert!(check["status"] == "fail" && check["message"].as_str().unwrap().contains("/00000000"), "{check}");
    let refused = home.rpc().request("mymem_doctor", json!({"repair": true}));
    assert!(refused["error"]["message"].as_str().unwrap().contains("no argument"));

    let repaired = home.json(&["doctor", "--repair"])["repaired"].take();
    assert_eq!(home.json(&["restore", "--dry-run", repaired["backup"].as_str().unwrap()])["encrypted"], false);
    assert!(home.check("records")["message"].as_str().unwrap().contains(&id) && home.holds("zanzibar"));
    assert_eq!((home.json(&["stats"])["total"].take(), home.run(&["export"]).status), (json!(2000), 0));
    home.json(&["forget", &id, "--hard"]);
    assert!(!home.holds("zanzibar") && home.check("records")["status"] == "ok");
}

#[test]
fn a_value_that_was_changed_moved_or_planted_in_an_encrypted_store_is_damage() {
    let home = filled(&with_key(KEY));
    let slot = |number: u32| format!("key LIKE 'memory/%/{number:08x}'");
    let plain = Home::new();
    plain.store("The quokka was planted");
    let planted = plain.run(&["export"]).stdout;
    sql(&home, &format!("UPDATE records SET value = substr(value, 1, 99) WHERE {}", slot(1)));
    sql(&home, &format!("UPDATE records SET value = (SELECT value FROM records WHERE {FIRST}) WHERE {}", slot(2)));
    sql(&home, &format!("UPDATE records SET value = '{planted}' WHERE {}", slot(3)));
    let flaws = home.json(&["doctor", "--repair"])["repaired"]["flaws"].take();
    assert_eq!((flaws.as_array().unwrap().len(), home.json(&["stats"])["total"].take()), (3, json!(1998)));
    assert!(home.recall("planted").is_empty() && home.recall("zanzibar").len() == 1);
    let id = home.store("tea");
    assert!(home.json(&["forget", &id, "--hard"])["unreached"].to_string().contains("cannot be searched"));
}

#[test]
fn a_damaged_file_is_salvaged_or_restored_over_and_kept_until_a_hard_delete() {
    let home = filled(&json!({}));
    let path = home.path().join("memory.db");
    let backup = home.json(&["backup"])["file"].take();
    let mut bytes = fs::read(&path).unwrap();
    let start = bytes.windows(9).rposition(|window| window == b"Note 700 ").unwrap() / 4096 * 4096;
    bytes[start..start + 4096].fill(0xa5);
    fs::write(&path, &bytes).unwrap();
    assert!(home.run(&["doctor"]).stdout.contains("is damaged"));
    home.run(&["backup"]).assert_fails(1, "mymem doctor --repair");

    let bytes = fs::read(&path).unwrap();
    let salvaged = home.json(&["doctor", "--repair"])["repaired"]["salvaged"].take();
    assert!(salvaged["hasGaps"] == true && fs::read(salvaged["file"].as_str().unwrap()).unwrap() == bytes);
    assert!((1980..2001).contains(&home.json(&["stats"])["total"].as_u64().unwrap()));

    fs::write(&path, "cut").unwrap();
    home.run(&["doctor", "--repair"]).assert_fails(1, "nothing in");
    let mut rpc = home.rpc();
    assert!(rpc.request("mymem_recall", json!({"query": "zanzibar"}))["error"].is_object());
    let restored = home.json(&["restore", backup.as_str().unwrap()]);
    assert_eq!(fs::read(restored["replaced"].as_str().unwrap()).unwrap(), b"cut");
    let id = rpc.call("mymem_recall", json!({"query": "zanzibar"}))["memories"][0]["id"].take();
    rpc.call("mymem_forget", json!({"memoryId": id, "hard": true}));
    assert!(!home.holds("zanzibar") && home.json(&["stats"])["total"] == 2000);
}
