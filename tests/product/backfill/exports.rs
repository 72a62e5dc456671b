//! The data exports of ChatGPT and Claude.

use super::{CHATGPT, conversations, counts, said, skipped, text, write};
use crate::harness::Home;
use serde_json::{Value, json};
use std::io::{Cursor, Write};

const CLAUDE: &str = include_str!("../../fixtures/conversations/claude.json");
const SHOWN_BY_CHATGPT: [&str; 4] = [
    "Find me a quiet hotel in Porto near this bridge",
    "Stay at Casa Lume in Miragaia.",
    "我的自行车锁在北门的车棚里",
    "北门的车棚晚上十点关门。",
];

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn listed() -> Vec<Value> {
    serde_json::from_str(CHATGPT).unwrap()
}

#[test]
fn chatgpt_gives_what_its_user_saw_however_it_is_packed() {
    let (first, second) = (json!(listed()[..1]).to_string(), json!(listed()[1..]).to_string());
    let sharded = zip(&[
        ("export/conversations-000.json", first.as_bytes()),
        ("export/conversations-001.json", second.as_bytes()),
        ("export/shared_conversations.json", b"[1]"),
        ("__MACOSX/export/._conversations-000.json", b"\0\x05"),
    ]);
    let files = Home::new();
    write(&files, "unpacked/conversations-000.json", &first);
    write(&files, "unpacked/conversations-001.json", &second);
    write(&files, "unpacked/user.json", "{}");
    files.file("renamed.txt", format!("\u{feff}{CHATGPT}"));
    files.file("export.zip", &sharded);
    files.file("portal.zip", zip(&[("User Online Activity/Conversations_7-chatgpt-0001.zip", &sharded)]));
    for name in ["renamed.txt", "unpacked", "export.zip", "portal.zip"] {
        let home = Home::new();
        let result = home.json(&["import", text(&files.beside(name))]);
        assert_eq!((counts(&result), skipped(&result, "not to remember")), ([4, 0], 1), "{name}");
        assert_eq!(said(&home, &[]), SHOWN_BY_CHATGPT);
        assert_eq!(counts(&home.json(&["import", text(&files.beside("export.zip"))])), [0, 4]);
    }
}

#[test]
fn an_imported_conversation_has_its_title_and_time_and_is_recalled() {
    let home = Home::new();
    let ran = home.run(&["import", &home.file("conversations.json", CHATGPT)]);
    assert!(ran.stdout.starts_with("Imported 4 messages of 2 conversations; 0 already there.\n"), "{ran:?}");
    let oldest = home.json(&["history"])["conversations"][1].take();
    assert_eq!(oldest["topics"][0], "Where to stay in Porto");
    assert!(oldest["began"].as_str().unwrap().starts_with("2025-03-10T10:00:02"), "{oldest}");
    assert!(home.run(&["recall", "Which hotel in Porto did you recommend?"]).stdout.contains("Casa Lume"));
}

#[test]
fn claude_gives_the_last_branch_and_an_attachment_is_not_the_users_words() {
    let home = Home::new();
    let result = home.json(&["import", &home.file("data.zip", zip(&[("conversations.json", CLAUDE.as_bytes())]))]);
    assert_eq!((counts(&result), skipped(&result, "no text")), ([2, 0], 1));
    let (brought_in, own): (Vec<Value>, Vec<Value>) =
        conversations(&home, &[]).into_iter().flatten().partition(|message| message["broughtIn"] == true);
    let own: Vec<_> = own.iter().map(|message| &message["text"]).collect();
    assert_eq!(own, ["When does this lease let me give notice?", "Clause twelve allows notice after ninety days."]);
    assert!(brought_in[0]["text"].as_str().unwrap().contains("nine flats in Bergen"));
}

#[test]
fn an_export_goes_to_the_agent_and_audience_that_are_named() {
    let home = Home::new();
    let options = ["--agent", "travel", "--audience", "sender:telegram:1002"];
    home.json(&[&["import", &home.file("conversations.json", CHATGPT)], &options[..]].concat());
    assert_eq!(said(&home, &options), SHOWN_BY_CHATGPT);
    assert_eq!(said(&home, &options[..2]), [""; 0]);
}

#[test]
fn a_bad_conversation_is_named_and_a_file_that_breaks_off_fails() {
    let home = Home::new();
    let [voice, _, porto] = &listed()[..] else { panic!("the fixture has three conversations") };
    let damaged = format!("[7, {porto}, {{\"mapping\": 1}}, {voice}, {{\"title\": \"Cut o");
    let ran = home.run(&["import", &home.file("conversations.json", damaged), "--json"]);
    let result: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, skipped(&result, "conversations that cannot be read")), (1, 2));
    for (notice, place) in
        (0..).zip(["conversation 1: it has neither", "conversation 3: it has neither", "at conversation 5"])
    {
        assert!(result["notices"][notice].as_str().unwrap().contains(place), "{result}");
    }
    assert_eq!(said(&home, &[]), SHOWN_BY_CHATGPT);
}

#[test]
fn a_zip_that_is_no_export_is_cut_short_or_is_a_bomb_fails() {
    let home = Home::new();
    let good = zip(&[("conversations.json", CHATGPT.as_bytes())]);
    for (content, cause) in [
        (zip(&[("photo.jpg", b"x")]), "holds no conversations.json"),
        (good[..good.len() / 2].to_vec(), "Download it again"),
        (zip(&[("conversations.json", &vec![b' '; 80 << 20])]), "over 200 times its size"),
    ] {
        home.run(&["import", &home.file("export.zip", content)]).assert_fails(1, cause);
    }
}
