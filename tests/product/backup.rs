//! `mymem backup` and `mymem restore` on SQLite. `teams.rs` moves a store to PostgreSQL and back.

use crate::harness::Home;
use serde_json::json;
use std::fs;

const FIXTURE: &[u8] = include_bytes!("../fixtures/v1/backup.mymem");

#[test]
fn a_restore_reaches_a_running_process_and_can_be_taken_back() {
    let home = Home::new();
    let mut rpc = home.rpc();
    rpc.call("mymem_store", json!({"text": "The canoe is green"}));
    let file = home.file("saved.mymem", "");
    home.json(&["backup", &file]);
    rpc.call("mymem_store", json!({"text": "The oboe needs a reed"}));
    assert_eq!(rpc.recall("oboe").len(), 1);

    let restored = home.json(&["restore", &file]);
    assert_eq!((rpc.recall("oboe").len(), rpc.recall("canoe").len()), (0, 1));
    rpc.call("mymem_store", json!({"text": "The kiln is cold"}));
    assert_eq!(home.json(&["stats"])["total"], 2);

    home.json(&["restore", restored["replaced"].as_str().unwrap()]);
    assert_eq!((rpc.recall("oboe").len(), rpc.recall("kiln").len()), (1, 0));
}

#[test]
fn a_backup_of_version_1_is_restored_from_a_pipe() {
    let home = Home::new();
    let input = fs::File::open(home.file("v1.mymem", FIXTURE)).unwrap();
    assert!(home.command().args(["restore", "-"]).stdin(input).output().unwrap().status.success());
    assert_eq!(home.recall("番茄"), ["周末在阳台种了番茄"]);
    let piped = home.command().args(["backup", "-"]).output().unwrap().stdout;
    assert!(home.json(&["restore", "--dry-run", &home.file("piped.mymem", piped)])["records"].as_u64() > Some(3));
}

#[test]
fn a_wrong_file_changes_nothing() {
    let home = Home::new();
    home.store("tea");
    let store = fs::read(home.path().join("memory.db")).unwrap();
    let export = home.run(&["export"]).stdout;
    let replaced = |old: &str, new: &str| {
        let start = FIXTURE.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
        [&FIXTURE[..start], new.as_bytes(), &FIXTURE[start + old.len()..]].concat()
    };
    for (content, cause) in [
        (FIXTURE[..FIXTURE.len() - 1].to_vec(), "it was cut short"),
        (replaced("canoe", "kayak"), "its checksum does not match"),
        (replaced("\n", "\r\n"), "copy it as a binary file"),
        (replaced("BACKUP 1", "BACKUP 2"), "a newer MyMem"),
        (replaced(r#"By":""#, r#"By":"99"#), "a newer MyMem"),
        (export.into_bytes(), "`mymem import` reads an export"),
        (store.clone(), "is a SQLite file"),
        (Vec::new(), "is not a MyMem backup"),
    ] {
        home.run(&["restore", &home.file("wrong.mymem", content)]).assert_fails(1, cause);
    }
    assert!(fs::read(home.path().join("memory.db")).unwrap() == store && !home.path().join("backups").exists());
}

#[test]
fn a_backup_replaces_only_a_backup_and_never_with_an_empty_one() {
    let home = Home::new();
    let earlier = home.file("earlier.mymem", FIXTURE);
    home.run(&["backup", &earlier]).assert_fails(1, "is empty");
    assert_eq!(fs::read(&earlier).unwrap(), FIXTURE);
    home.store("tea");
    for other in [home.path().join("memory.db"), home.path()] {
        home.run(&["backup", other.to_str().unwrap()]).assert_fails(1, "exists and is not a MyMem backup");
    }
    home.json(&["backup", &earlier]);
    assert!(fs::read(&earlier).unwrap() != FIXTURE && home.recall("tea") == ["tea"]);
}
