//! Import, export, and the stored formats of each version.

use crate::harness::{Home, summaries};
use serde_json::json;

#[test]
fn an_export_comes_back_whole_in_every_scope_and_audience() {
    let home = Home::new();
    let scopes = ["global", "agent:main", "project:kiln"];
    home.import((0..1030).map(|number| json!({"text": format!("Note {number}"), "scope": scopes[number % 3]})));
    let cause = home.store("The pump stalled");
    let effect = home.store("The beds dried out");
    home.json(&["link", &cause, &effect, "--kind", "causal"]);
    home.json(&["update", &cause, "--text", "The pump stalled twice"]);
    home.json(&["forget", &home.store("An old plan")]);
    home.json(&["store", "Gus plays the oboe", "--audience", "sender:telegram:1002"]);
    let exported = home.run(&["export"]).stdout;
    assert_eq!(exported.lines().count(), 1035);

    let copy = Home::new();
    assert_eq!(copy.json(&["import", &copy.file("all.jsonl", &exported)])["imported"], 1035);
    assert_eq!(copy.run(&["export"]).stdout, exported);
    assert_eq!(copy.recall("oboe"), [""; 0]);
    assert_eq!(copy.json(&["import", &copy.file("all.jsonl", &exported)])["existing"], 1035);
}

#[test]
fn plain_lines_stay_unmerged_and_import_once() {
    let home = Home::new();
    let lines = [
        json!({"type": "memory", "id": "D1:3", "text": "Ana grows figs", "at": "2023-05-08T13:57:00Z", "category": "events"}),
        json!({"text": "Good morning"}),
        json!({"text": "Good morning"}),
        json!({"type": "query", "text": "Who grows figs?"}),
    ];
    assert_eq!(home.import(lines.clone()), json!({"imported": 3, "existing": 0, "ignored": 1}));
    assert_eq!(home.import(lines), json!({"imported": 0, "existing": 3, "ignored": 1}));
    let hit = &home.json(&["recall", "figs"])["memories"][0];
    assert_eq!([&hit["externalId"], &hit["at"], &hit["category"]], ["D1:3", "2023-05-08T13:57:00Z", "events"]);
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let untidy = "\u{feff}\r\n{\"Text\": \" 阳台种了番茄 \", \"ID\": 7, \"Category\": \"Preference\"}  \r\n\r\n";
    let utf16: Vec<u8> = untidy.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let home = Home::new();
    home.import([json!({"text": "阳台种了番茄", "id": "7", "category": "preferences"})]);
    for content in [untidy.as_bytes(), &utf16] {
        assert_eq!(home.json(&["import", &home.file("saved.jsonl", content)])["existing"], 1);
    }
}

#[test]
fn one_wrong_line_is_skipped_and_named_but_a_newer_format_stops_the_import() {
    let good: String = (0..700).map(|number| format!("{}\n", json!({"text": format!("Note {number}")}))).collect();
    for (wrong, cause) in [
        ("{\"text\": \"cut of", "line 701: not JSON"),
        (r#"{"id": "x"}"#, "line 701: text is missing"),
        (r#"{"text": "x", "at": "03/04/2031"}"#, "line 701: at must be a time"),
        (r#"{"text": "x", "category": "gossip"}"#, "line 701: category \"gossip\""),
    ] {
        let home = Home::new();
        let result = home.json(&["import", &home.file("wrong.jsonl", format!("{good}{wrong}"))]);
        assert!(result["imported"] == 700 && result["skipped"]["wrong lines"] == 1, "{result}");
        assert!(result["notices"][0].as_str().unwrap().starts_with(cause), "{result}");
    }
    let home = Home::new();
    let newer = home.file("newer.jsonl", format!(r#"{good}{{"type": "memory", "format": 99}}"#));
    home.run(&["import", &newer]).assert_fails(1, "from a newer MyMem");
    assert_eq!(summaries(&home.json(&["list"])), [""; 0]);
}

fn fixture(name: &str) -> String {
    format!("{}/../tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn a_store_of_format_1_opens_whole_and_finishes_its_waiting_job() {
    let home = Home::with_config(&json!({}));
    std::fs::copy(fixture("v1/memory.db"), home.path().join("memory.db")).unwrap();
    assert_eq!(home.run(&["export"]).stdout, std::fs::read_to_string(fixture("v1/export.jsonl")).unwrap());
    let stats = home.json(&["stats"]);
    assert_eq!([&stats["total"], &stats["activity"]["vectors"], &stats["activity"]["waiting jobs"]], [137, 139, 1]);
    assert_eq!(home.recall("Where do I live?")[0], "I moved to Porto");
    assert_eq!(home.recall("番茄"), ["周末在阳台种了番茄"]);
    assert_eq!(home.json(&["scenes"])["scenes"][0]["subject"], "pumps");
    assert_eq!(home.json(&["audit"])["changes"][0]["action"], "derived");
    home.json(&["maintain"]);
    assert_eq!(home.recall("bees"), ["I keep bees"]);
}

#[test]
fn a_store_of_format_1_stays_whole_when_it_gains_episodes() {
    let home = Home::with_config(&json!({}));
    std::fs::copy(fixture("v1/memory.db"), home.path().join("memory.db")).unwrap();
    home.rpc().say("Which ferry goes to Vlieland?");
    let exported = home.run(&["export"]).stdout;
    let before = std::fs::read_to_string(fixture("v1/export.jsonl")).unwrap();
    assert!(before.lines().all(|line| exported.contains(line)));
    assert_eq!(home.recall("Vlieland"), ["The user said: Which ferry goes to Vlieland?"]);
}

/// The store has an erased fact, a soft-deleted one and a pause. `before.mymem` is from before the deletions.
#[test]
fn a_store_an_export_and_a_tombstone_of_format_2_are_read_whole() {
    let home = Home::with_config(&json!({}));
    std::fs::copy(fixture("v3/memory.db"), home.path().join("memory.db")).unwrap();
    let exported = std::fs::read_to_string(fixture("v3/export.jsonl")).unwrap();
    assert_eq!(home.run(&["export"]).stdout, exported);
    let copy = Home::new();
    copy.json(&["import", &fixture("v3/export.jsonl")]);
    assert_eq!(copy.run(&["export"]).stdout, exported);

    assert!(!home.run(&["history", "canal"]).stdout.contains("Leeds"));
    home.json(&["undo"]);
    assert!(home.run(&["history", "canal"]).stdout.contains("I live in Leeds. The canal"));
    assert_eq!(home.json(&["restore", &fixture("v3/before.mymem")])["erased"], 1);
    assert!(!home.holds("kumquat") && home.holds("bakery"));
}

/// The chat model gave a fact its time and another its situations, and condensed the allergies.
#[test]
fn times_situations_and_condensed_wordings_of_version_1_are_read() {
    let home = Home::with_config(&json!({}));
    std::fs::copy(fixture("v4/memory.db"), home.path().join("memory.db")).unwrap();
    let exported = std::fs::read_to_string(fixture("v4/export.jsonl")).unwrap();
    assert_eq!(home.run(&["export"]).stdout, exported);
    assert!(home.json(&["profile"])["lines"][0]["text"].as_str().unwrap().starts_with("Allergic to mustard, celery"));

    let copy = Home::new();
    copy.json(&["import", &fixture("v4/export.jsonl")]);
    assert_eq!(copy.run(&["export"]).stdout, exported);
    assert_eq!(copy.json(&["agenda"])["items"][0]["time"], "18:30");
    assert_eq!(copy.recall("sofa")[0], "User's building has a 70 cm door");
}

/// The store has a forgotten note, an intent, an edit, a bulk delete, an import, and an import that was undone.
#[test]
fn notes_intents_and_changes_of_format_3_are_read() {
    let home = Home::with_config(&json!({}));
    std::fs::copy(fixture("v5/memory.db"), home.path().join("memory.db")).unwrap();
    let exported = std::fs::read_to_string(fixture("v5/export.jsonl")).unwrap();
    assert_eq!(home.run(&["export"]).stdout, exported);
    let copy = Home::new();
    copy.json(&["import", &fixture("v5/export.jsonl")]);
    assert_eq!(copy.run(&["export"]).stdout, exported);
    assert_eq!(copy.json(&["intents"])["intents"][0]["description"], "Ask about the deposit");

    let notes = |state: &str| home.json(&["find", "--kind", "notes", "--state", state])["total"].take();
    assert_eq!([notes("current"), notes("forgotten")], [1, 1]);
    let left = [(); 4].map(|()| home.json(&["undo"])["summary"].take());
    assert_eq!([&left[0], &left[2], &left[3]], ["garden: The gate sticks", "The desk is by the window", "3 memories"]);
    assert_eq!(left[1].as_str().unwrap().split("; ").count(), 2);

    std::fs::copy(fixture("v5/notes.json"), home.path().join("notes.json")).unwrap();
    assert!(home.check("notes")["message"].as_str().unwrap().contains("openclaw.json"));
}

#[test]
fn an_export_and_a_handoff_of_format_1_are_read_whole() {
    let home = Home::new();
    home.json(&["import", &fixture("v1/export.jsonl")]);
    assert_eq!(home.run(&["export"]).stdout, std::fs::read_to_string(fixture("v1/export.jsonl")).unwrap());
    let handoff = home.json(&["mmr", "read", &fixture("v1/handoff.mmr")]);
    assert_eq!((&handoff["integrity"], &handoff["hash"]), (&json!("verified"), &home.json(&["mmr", "write"])["hash"]));
}

/// The home started afresh once, erased one decision, and soft-deleted another. `before.mymem` has both.
#[test]
fn a_registry_a_catalog_a_tombstone_and_withheld_lines_of_version_1_are_read() {
    let home = Home::from_fixture("v2/home");
    home.configure(&json!({"backup": {"keep": 1}}));
    let pinned = home.backups().remove(0);
    let newest = home.back_up();
    assert_eq!(home.backups(), [pinned, newest]);

    assert!(!home.json(&["mmr", "write"])["text"].as_str().unwrap().contains("驯鹰师"));
    home.json(&["undo"]);
    assert!(home.json(&["mmr", "write"])["text"].as_str().unwrap().contains("驯鹰师"));
    assert_eq!(home.json(&["restore", &fixture("v2/before.mymem")])["erased"], 1);
    assert!(!home.holds("bullion"));

    let lost = Home::with_config(&json!({}));
    std::fs::copy(fixture("v2/home/store.json"), lost.path().join("store.json")).unwrap();
    lost.run(&["stats"]).assert_fails(1, "is missing");
}
