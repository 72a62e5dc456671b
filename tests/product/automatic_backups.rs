//! The backups that MyMem makes by itself, and what a hard delete leaves of a memory in them.

use crate::harness::{Home, eventually};
use serde_json::{Value, json};
use std::fs;

/// 360 ms.
const OFTEN: f64 = 0.0001;

/// The names of the copies in the home, without starting a process that could make one.
fn copies(home: &Home) -> Vec<String> {
    let files = fs::read_dir(home.path().join("backups")).into_iter().flatten();
    let mut names: Vec<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name.ends_with(".mymem"));
    names.sort();
    names
}

#[test]
fn a_server_backs_up_what_has_changed_and_keeps_the_newest() {
    let home = Home::with_config(&json!({"backup": {"everyHours": OFTEN, "keep": 2}}));
    let mut rpc = home.rpc();
    let mut seen = Vec::new();
    for text in ["The canoe is green", "The oboe needs a reed", "The kiln is cold"] {
        rpc.call("mymem_store", json!({"text": text}));
        let holds = |name: &String| {
            fs::read(home.path().join("backups").join(name))
                .is_ok_and(|file| String::from_utf8_lossy(&file).contains(text))
        };
        eventually("a backup", || copies(&home).last().is_some_and(holds));
        seen.extend(copies(&home).pop());
    }
    rpc.close();
    home.json(&["backup", "--due"]);
    let kept = copies(&home);
    assert!(kept.len() == 2 && !kept.contains(&seen[0]), "{kept:?}");
    std::thread::sleep(std::time::Duration::from_millis(400));
    assert!(home.json(&["backup", "--due"])["file"].is_null() && copies(&home) == kept);
}

#[test]
fn commands_and_maintain_back_up_when_it_is_due() {
    let home = Home::new();
    home.import([json!({"text": "The canoe is green"})]);
    assert!(copies(&home).is_empty());
    home.json(&["maintain"]);
    home.store("The oboe needs a reed");
    home.json(&["maintain"]);
    assert_eq!((copies(&home).len(), home.check("backups")["status"].take()), (1, json!("ok")));

    home.configure(&json!({"backup": {"everyHours": OFTEN}}));
    eventually("a command to leave a backup", || home.recall("oboe").len() == 1 && copies(&home).len() > 1);

    let without = Home::with_config(&json!({"backup": {"keep": 0}}));
    without.store("tea");
    without.json(&["maintain"]);
    assert!(copies(&without).is_empty());
}

#[test]
fn a_store_of_an_earlier_release_is_backed_up_before_the_first_write() {
    let home = Home::with_config(&json!({}));
    fs::write(home.path().join("memory.db"), include_bytes!("../fixtures/v1/memory.db")).unwrap();
    let store = rusqlite::Connection::open(home.path().join("memory.db")).unwrap();
    store.execute(r#"REPLACE INTO records VALUES ('host/release', '{"version":"0.9.0"}', 1)"#, []).unwrap();
    let before = home.run(&["export"]).stdout;
    fs::write(home.path().join("backups"), "in the way").unwrap();
    home.run(&["store", "The marimba needs tuning"]).assert_fails(1, "cannot write");
    fs::remove_file(home.path().join("backups")).unwrap();
    home.store("The marimba needs tuning");
    home.store("The kiln is cold");
    let [backup] = &copies(&home)[..] else { panic!("{:?}", copies(&home)) };
    assert!(backup.starts_with("before-upgrade-"));
    home.json(&["restore", home.path().join("backups").join(backup).to_str().unwrap()]);
    assert_eq!(home.run(&["export"]).stdout, before);
}

#[test]
fn a_hard_delete_keeps_every_copy_and_leaves_no_trace() {
    let home = Home::new();
    let mut rpc = home.rpc();
    home.store("The canoe is green");
    let id = home.store("The quokka is called Fern");
    let first = home.json(&["backup"])["file"].as_str().unwrap().to_owned();
    home.json(&["restore", &first]);
    fs::copy(&first, home.path().join("backups/.tmp-of-a-killed-process")).unwrap();
    fs::write(home.path().join("backups/mine.txt"), "keep me").unwrap();

    let forgotten = rpc.call("mymem_forget", json!({"memoryId": id, "hard": true}));
    assert_eq!(forgotten["unreached"].as_array().unwrap().len(), 1, "{forgotten}");
    assert!(!home.holds("quokka") && home.holds("keep me") && copies(&home).len() == 2);
    assert_eq!(home.json(&["restore", &first])["erased"], 0);
    assert_eq!(home.texts(), ["The canoe is green"]);
}

#[test]
fn backups_from_a_clock_that_was_ahead_take_their_turn_in_the_rotation() {
    let home = Home::with_config(&json!({"backup": {"keep": 3}}));
    home.store("The canoe is green");
    let real = home.back_up();
    // These two were made next, a century ahead.
    let folder = home.path().join("backups");
    let ahead = ["auto-21310304T090000.000Z.mymem", "auto-21310305T090000.000Z.mymem"];
    for name in ahead {
        fs::copy(&real, folder.join(name)).unwrap();
    }
    let mut catalog: Value = serde_json::from_slice(&fs::read(folder.join("catalog.json")).unwrap()).unwrap();
    catalog["arrivals"].as_array_mut().unwrap().extend(ahead.map(Value::from));
    fs::write(folder.join("catalog.json"), catalog.to_string()).unwrap();

    let first = home.back_up();
    assert!(home.backups()[0].ends_with(ahead[0]) && home.backups()[2] == first);
    let later = [first, home.back_up(), home.back_up()];
    assert_eq!(home.backups(), later);

    // With no catalog to go by, those from the future go first.
    fs::remove_file(folder.join("catalog.json")).unwrap();
    fs::rename(&later[0], folder.join(ahead[0])).unwrap();
    let newest = home.back_up();
    assert_eq!(home.backups(), [&*later[1], &later[2], &newest]);
}

#[test]
fn a_hard_delete_waits_for_a_backup_in_progress_and_is_finished_after_a_kill() {
    let home = Home::new();
    let ids =
        ["The quokka is called Fern", "The marimba needs tuning", "The canoe is green"].map(|text| home.store(text));
    let saved = fs::read(home.json(&["backup"])["file"].as_str().unwrap()).unwrap();
    for (id, word, is_killed) in [(&ids[0], "quokka", false), (&ids[1], "marimba", true)] {
        // As a process does that has read the store, and has yet to name its file.
        let lock = fs::File::open(home.path().join("backups/.lock")).unwrap();
        lock.lock().unwrap();
        let mut rpc = home.rpc();
        rpc.post("mymem_forget", json!({"memoryId": id, "hard": true}));
        assert!(rpc.recall(word).is_empty(), "a recall passes the delete that waits");
        fs::write(home.path().join("backups/auto-20310304T090000.000Z.mymem"), &saved).unwrap();
        if is_killed {
            drop(rpc);
            drop(lock);
            home.recall("canoe");
            eventually("the next command to finish the erase", || !home.holds(word));
        } else {
            drop(lock);
            assert!(rpc.receive()["result"]["forgotten"][0] == **id && !home.holds(word));
        }
    }
}
