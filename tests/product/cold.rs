//! Cold storage, with the archive in a folder and on a real S3 server.

use crate::bucket::{Bucket, SECRET};
use crate::harness::Home;
use serde_json::{Value, json};
use std::io::Read;
use std::path::Path;

/// Too long to be its own summary.
fn story(number: usize) -> String {
    let middle = "They rowed to the island and back.\r\n".repeat(8);
    format!("Ines and Bruno took boat {number}.  {middle}湖上起了雾 🌫. It is kept in shed{number}x")
}

/// 150 memories that are due for the archive, and a new one.
fn with_old_memories(config: &Value) -> (Home, String) {
    let home = Home::with_config(config);
    home.import((0..150).map(|number| json!({"text": story(number), "at": "2004-06-01"})));
    home.store("The lake is frozen");
    let exported = home.run(&["export"]).stdout;
    (home, exported)
}

fn find(home: &Home, number: usize) -> Value {
    home.json(&["recall", &format!("shed{number}x"), "--include-full-text", "--limit", "1"])
}

fn erase(home: &Home, number: usize) -> Value {
    home.json(&["forget", find(home, number)["memories"][0]["id"].as_str().unwrap(), "--hard"])
}

fn files(folder: &Path) -> Vec<Vec<u8>> {
    match std::fs::read_dir(folder) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read(folder).unwrap()],
    }
}

fn unpacked(objects: Vec<Vec<u8>>) -> String {
    let mut text = String::new();
    for object in objects.iter().filter(|object| !object.starts_with(b"MyMem")) {
        ruzstd::decoding::StreamingDecoder::new(&object[..]).unwrap().read_to_string(&mut text).unwrap();
    }
    text
}

#[test]
fn with_no_archive_everything_stays_in_the_store_and_in_its_backups() {
    let (home, exported) = with_old_memories(&json!({}));
    assert_eq!(home.json(&["stats"])["temperatures"]["hot"], 151, "an import moves nothing");
    home.json(&["maintain"]);
    let stats = home.json(&["stats"]);
    assert_eq!(stats["temperatures"], json!({"hot": 1, "warm": 0, "cold": 0, "archive": 150}));
    let bytes = |name: &str| stats["storage"][name].as_f64().unwrap();
    assert!(bytes("stored bytes") < bytes("original bytes") / 2.0 && bytes("bytes saved") > 0.0, "{stats}");
    assert!(home.run(&["batches"]).stdout.contains("128 memories"));

    let copy = Home::new();
    let backup = home.file("all.mymem", "");
    home.json(&["backup", &backup]);
    copy.json(&["restore", &backup]);
    assert_eq!(copy.run(&["export"]).stdout, exported);
}

#[test]
fn a_folder_keeps_the_originals_and_may_be_away() {
    let (home, exported) = with_old_memories(&json!({"archive": {"folder": "old"}}));
    let folder = home.path().join("old");
    let elsewhere = home.path().join("unplugged");
    home.json(&["maintain"]);
    assert_eq!((home.run(&["export"]).stdout, &home.check("archive")["status"]), (exported, &json!("ok")));
    assert_eq!(find(&home, 7)["memories"][0]["content"], story(7));

    // The objects alone bring the memories back.
    let rescued = Home::new();
    rescued.json(&["import", &rescued.file("objects.jsonl", unpacked(files(&folder)))]);
    assert_eq!(find(&rescued, 140)["memories"][0]["content"], story(140));

    std::fs::rename(&folder, &elsewhere).unwrap();
    let found = find(&home, 7);
    assert!(found["memories"][0]["content"].as_str().unwrap().len() < story(7).len());
    assert!(found["notes"][0].as_str().unwrap().contains("there is no such folder"), "{found}");
    home.run(&["export"]).assert_fails(1, "--allow-summaries");
    assert_eq!(home.run(&["export", "--allow-summaries"]).stdout.lines().count(), 151);
    assert!(erase(&home, 7)["unreached"].to_string().contains("the archive"));

    std::fs::rename(&elsewhere, &folder).unwrap();
    assert_eq!(home.check("archive")["status"], "warn");
    home.json(&["maintain"]);
    erase(&home, 8);
    let archived = unpacked(files(&folder));
    assert!(["shed7x", "shed8x"].iter().all(|words| !archived.contains(words) && !home.holds(words)));
    assert_eq!(find(&home, 9)["memories"][0]["content"], story(9));
}

#[test]
fn a_backup_from_before_a_hard_delete_still_finds_the_other_originals() {
    let (home, _) = with_old_memories(&json!({"archive": {"folder": "old"}}));
    let backup = home.file("all.mymem", "");
    home.json(&["maintain"]);
    home.json(&["backup", &backup]);
    erase(&home, 3);
    home.json(&["maintain"]);
    assert_eq!(home.json(&["restore", &backup])["erased"], 1);
    assert_eq!(find(&home, 4)["memories"][0]["content"], story(4));
    assert!(!home.texts().contains(&story(3)) && home.check("archive")["status"] == "ok");
}

#[test]
fn a_hard_delete_reaches_objects_that_were_written_after_the_restored_backup() {
    let (home, _) = with_old_memories(&json!({"coldStorage": {"enabled": false}}));
    let backup = home.file("all.mymem", "");
    home.json(&["backup", &backup]);
    home.configure(&json!({"archive": {"folder": "old"}}));
    home.json(&["maintain"]);
    home.json(&["restore", &backup]);
    erase(&home, 7);
    let archived = unpacked(files(&home.path().join("old")));
    assert!(!archived.contains("shed7x") && archived.contains("shed8x"));
}

#[test]
fn a_bucket_keeps_the_originals_and_may_hang_or_refuse() {
    let Some(bucket) = Bucket::start() else { return };
    let with = |key: &str, value: &str| {
        let mut section = bucket.section();
        section[key] = value.into();
        json!({"archive": {"s3": section}})
    };
    let (home, exported) = with_old_memories(&json!({}));
    for (key, value, cause) in
        [("secretAccessKey", "wrong", "SignatureDoesNotMatch"), ("accessKeyId", "${NO_SUCH_KEY}", "NO_SUCH_KEY")]
    {
        home.configure(&with(key, value));
        let ran = home.run(&["maintain"]);
        assert!(ran.status == 0 && ran.stderr.contains(cause) && !ran.stderr.contains(SECRET), "{ran:?}");
        assert_eq!(home.json(&["stats"])["storage"]["archived bytes"], 0);
    }
    home.configure(&with("region", "us-east-1"));
    assert_eq!(home.json(&["maintain"]), json!({}));
    assert_eq!(unpacked(bucket.objects()).lines().count(), 150);
    assert_eq!((home.run(&["export"]).stdout, &home.check("archive")["status"]), (exported, &json!("ok")));

    bucket.signal("STOP");
    let found = find(&home, 7);
    bucket.signal("CONT");
    assert!(
        found["memories"][0]["summary"].is_string() && found["notes"][0].as_str().unwrap().contains("in time"),
        "{found}"
    );

    assert!(!erase(&home, 7)["unreached"].to_string().contains("archive"));
    let archived = unpacked(bucket.objects());
    assert!(!archived.contains("shed7x") && archived.contains("shed8x"));
}

#[test]
fn batches_and_an_archive_of_format_1_are_read_whole() {
    let home = Home::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/v1/cold");
    home.configure(&json!({"archive": {"folder": fixture.join("archive")}}));
    std::fs::copy(fixture.join("memory.db"), home.path().join("memory.db")).unwrap();
    assert_eq!(home.run(&["export"]).stdout, std::fs::read_to_string(fixture.join("export.jsonl")).unwrap());
    assert_eq!(home.json(&["stats"])["temperatures"], json!({"hot": 0, "warm": 4, "cold": 4, "archive": 4}));
    assert_eq!(home.json(&["batches", "boat island shed"])["total"], 2);
    assert_eq!(find(&home, 2)["memories"][0]["content"], story(2));
}
