//! A wrong config, an unusable home, a damaged or newer store, and processes that race or die.

use crate::harness::{Home, Rpc};
use serde_json::json;
use std::fs;

#[test]
fn a_wrong_config_is_named_and_creates_no_store() {
    for (config, cause) in [
        ("{\"autoRecall\": tru}", "not valid JSON: Unexpected token on line 1"),
        ("[]", "must hold one JSON object"),
        (r#"{"autoRecall": "yes"}"#, "autoRecall must be true or false"),
        (r#"{"embedding": {"baseURL": 7, "model": "m"}}"#, "embedding.baseURL"),
        (r#"{"enableManagementTools": 1}"#, "enableManagementTools"),
    ] {
        let home = Home::new();
        home.run(&["store", "tea", "--config", &home.file("config.json", config)]).assert_fails(1, cause);
        assert!(!home.path().exists(), "{config}");
    }
    Home::new().run(&["stats", "--config", "no-such.json"]).assert_fails(1, "no-such.json does not exist");
}

#[test]
fn an_unknown_key_is_only_a_warning() {
    let home = Home::new();
    let config = home.file("config.json", "\u{feff}{\r\n\"tuningPreset\": \"balanced\",\r\n\"decay\": {}\r\n}\r\n");
    let ran = home.run(&["store", "tea", "--config", &config]);
    assert!(ran.status == 0 && ran.stderr.contains("ignored: tuningPreset, decay"), "{ran:?}");
}

#[test]
fn a_sidecar_reports_a_wrong_config_and_recovers_when_it_is_mended() {
    let home = Home::with_config(&json!({"autoCapture": 3}));
    let mut rpc = home.rpc();
    let refused = rpc.request("mymem_store", json!({"text": "tea"}));
    assert!(refused["error"]["message"].as_str().unwrap().contains("autoCapture"));
    assert_eq!(rpc.call("mymem_doctor", json!({}))["checks"][0]["status"], "fail");
    home.configure(&json!({"autoCapture": true}));
    assert_eq!(rpc.call("mymem_store", json!({"text": "tea"}))["action"], "created");
    home.configure(&json!({"autoCapture": "broken again"}));
    assert_eq!(rpc.recall("tea"), ["tea"]);
    assert_eq!(rpc.call("mymem_doctor", json!({}))["status"], "fail");
}

#[test]
fn a_home_that_cannot_be_used_is_named() {
    let home = Home::new();
    let file = home.file("plain-file", "keep me");
    for unusable in [file.clone(), format!("{file}/inside")] {
        home.run(&["store", "tea", "--home", &unusable])
            .assert_fails(1, &format!("cannot use the home folder {unusable}"));
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), "keep me");
}

#[cfg(unix)]
#[test]
fn a_home_without_permission_is_named() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let home = Home::new();
    home.store("tea");
    let mut command = home.command();
    if home.path().metadata().unwrap().uid() == 0 {
        // Permissions do not bind root, so a copy of the binary runs as nobody.
        let copy = home.file("mymem", "");
        assert!(
            std::process::Command::new("cp")
                .args(["-p", env!("CARGO_BIN_EXE_mymem"), &copy])
                .status()
                .unwrap()
                .success()
        );
        fs::set_permissions(home.path().parent().unwrap(), fs::Permissions::from_mode(0o755)).unwrap();
        command = std::process::Command::new(copy);
        command.uid(65534).env("MYMEM_HOME", home.path());
    }
    fs::set_permissions(home.path(), fs::Permissions::from_mode(0o000)).unwrap();
    let output = command.args(["recall", "tea"]).output().unwrap();
    fs::set_permissions(home.path(), fs::Permissions::from_mode(0o700)).unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(
        complaint.contains("Permission denied") && complaint.contains(home.path().to_str().unwrap()),
        "{complaint}"
    );
    assert_eq!((output.status.code(), home.recall("tea")), (Some(1), vec!["tea".to_owned()]));
}

#[test]
fn a_store_from_a_newer_version_is_refused_untouched() {
    for newer in ["PRAGMA user_version = 2", r#"UPDATE records SET value = '{"version":4}' WHERE key = 'format'"#] {
        let home = Home::new();
        home.store("tea");
        let path = home.path().join("memory.db");
        rusqlite::Connection::open(&path).unwrap().execute_batch(newer).unwrap();
        let before = fs::read(&path).unwrap();
        for command in [&["store", "coffee"][..], &["recall", "tea"], &["maintain"], &["export"]] {
            home.run(command).assert_fails(1, "written by a newer MyMem");
        }
        assert_eq!(home.check("store")["status"], "fail");
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn a_store_that_was_cut_short_is_reported_and_kept() {
    for length in [0, 50, 9000] {
        let home = Home::new();
        home.import((0..200).map(|number| json!({"text": format!("Note {number}")})));
        let path = home.path().join("memory.db");
        let cut = fs::read(&path).unwrap()[..length].to_vec();
        fs::write(&path, &cut).unwrap();
        home.run(&["store", "tea"]).assert_fails(1, "is damaged");
        assert_eq!(fs::read(&path).unwrap(), cut);
    }
}

#[test]
fn racing_processes_lose_and_repeat_nothing() {
    let home = Home::new();
    std::thread::scope(|scope| {
        for writer in ["alder", "birch", "cedar"] {
            let mut rpc = home.rpc();
            scope.spawn(move || {
                for number in 0..50 {
                    rpc.call("mymem_store", json!({"text": format!("{writer} {number}"), "category": "events"}));
                    rpc.call("mymem_store", json!({"text": format!("shared {number}"), "category": "events"}));
                }
            });
        }
        scope.spawn(|| (0..5).for_each(|_| drop(home.json(&["maintain"]))));
    });
    assert_eq!(home.json(&["stats"])["total"], 200);
}

#[test]
fn what_was_acknowledged_survives_a_kill() {
    let home = Home::new();
    for round in 0..8 {
        let mut rpc = home.rpc();
        for number in 0..20 {
            rpc.post("mymem_store", json!({"text": format!("kiln {round}-{number}")}));
        }
        let acknowledged: Vec<_> = (0..=2 * round).map(|_| rpc.receive()["result"]["id"].take()).collect();
        drop::<Rpc>(rpc);
        let exported = home.run(&["export"]).stdout;
        assert!(acknowledged.iter().all(|id| exported.contains(id.as_str().unwrap())));
    }
    assert_eq!(home.check("database")["status"], "ok");
}
