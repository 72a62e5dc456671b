//! `mymem import` of past conversations. A model wrote their texts, in the formats that the real programs write.

mod exports;
mod openclaw;

use crate::harness::{Home, eventually, summaries};
use crate::server::{Mood, Server};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Stdio;

const CHATGPT: &str = include_str!("../fixtures/conversations/chatgpt.json");
const CLAUDE_CODE: &str = include_str!("../fixtures/conversations/claude-code.jsonl");
const ORCHARD: [&str; 4] = [
    "Which port does the harvest server use?",
    "The harvest server listens on port 8471.",
    "Rename the crates table to bushels",
    "The migration renames crates to bushels.",
];

/// The messages of each conversation that these options reach, oldest first.
fn conversations(home: &Home, options: &[&str]) -> Vec<Vec<Value>> {
    let history = |more: &[&str]| home.json(&[&["history", "--limit", "200"], more, options].concat());
    let open = |listed: &Value| {
        history(&["--memory-id", listed["id"].as_str().unwrap()])["messages"].as_array().unwrap().clone()
    };
    history(&[])["conversations"].as_array().unwrap().iter().rev().map(open).collect()
}

fn said(home: &Home, options: &[&str]) -> Vec<String> {
    conversations(home, options).iter().flatten().map(|message| message["text"].as_str().unwrap().to_owned()).collect()
}

fn counts(result: &Value) -> [u64; 2] {
    ["imported", "existing"].map(|name| result[name].as_u64().unwrap())
}

/// The count of the one reason that has these words.
#[track_caller]
fn skipped(result: &Value, words: &str) -> u64 {
    let mut reasons = result["skipped"].as_object().into_iter().flatten();
    reasons.find(|(reason, _)| reason.contains(words)).map_or(0, |(_, count)| count.as_u64().unwrap())
}

/// Writes a file beside the home, with its folders.
fn write(home: &Home, name: &str, content: impl AsRef<[u8]>) -> String {
    std::fs::create_dir_all(home.beside(name).parent().unwrap()).unwrap();
    home.file(name, content)
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// The transcript, as if it had been made in a folder beside the home.
fn transcript_in(home: &Home, folder: &str) -> (PathBuf, String) {
    let folder = home.beside(folder);
    std::fs::create_dir_all(folder.join("db")).unwrap();
    let transcript = CLAUDE_CODE.replace("/work/orchard", json!(folder).to_string().trim_matches('"'));
    (folder, transcript)
}

/// An export of Claude with two messages in each conversation.
fn long_export(count: u64) -> String {
    let conversation = |number: u64| {
        let message =
            |sender, text| json!({"sender": sender, "text": text, "created_at": 1_700_000_000 + number * 9000});
        let asked = message("human", format!("I planted leeks in bed {number} this morning"));
        let answered = message("assistant", format!("Water the leeks of bed {number} twice a week."));
        json!({"uuid": format!("c{number}"), "chat_messages": [asked, answered]})
    };
    (0..count).map(conversation).collect::<Value>().to_string()
}

#[test]
fn a_claude_code_transcript_goes_to_the_project_that_the_hooks_use() {
    for name in ["claude/projects/-orchard/s-orchard.jsonl", "claude/projects/-orchard", "claude/projects", "claude"] {
        let home = Home::new();
        let (folder, transcript) = transcript_in(&home, "orchard");
        write(&home, "claude/projects/-orchard/s-orchard.jsonl", transcript);
        write(&home, "claude/CLAUDE.md", "Answer in haiku");
        let path = home.beside(name);
        assert_eq!(counts(&home.json(&["import", text(&path), "--dry-run"])), [4, 0]);
        assert!(!home.holds("orchard"));
        assert_eq!(counts(&home.json(&["import", text(&path)])), [4, 0], "{name}");
        assert_eq!(said(&home, &["--project", text(&folder)]), ORCHARD);
        assert_eq!(said(&home, &[]), [""; 0]);
        assert!(!home.holds("haiku"));
    }
}

#[test]
fn a_turn_that_the_hooks_kept_is_not_imported_again() {
    let home = Home::new();
    let (folder, transcript) = transcript_in(&home, "orchard");
    let event =
        json!({"session_id": "s-orchard", "cwd": folder, "prompt": ORCHARD[0], "last_assistant_message": ORCHARD[1]});
    for name in ["UserPromptSubmit", "Stop"] {
        assert_eq!(home.run_with_input(&["hook", name, "--from", "claude-code"], &event.to_string()).stderr, "");
    }
    let a_minute_ago = format!("{:.0}", jiff::Timestamp::now() - jiff::SignedDuration::from_mins(1));
    let file = home.file("s.jsonl", transcript.replace("2026-02-03T10:00", &a_minute_ago[..16]));
    assert_eq!(counts(&home.json(&["import", &file])), [2, 2]);
}

#[test]
fn claude_code_transcripts_that_openclaw_ran_are_nobodys() {
    let home = Home::new();
    let (_, transcript) = transcript_in(&home, "desk");
    write(
        &home,
        "openclaw/openclaw.json",
        json!({"agents": {"defaults": {"workspace": home.beside("desk")}}}).to_string(),
    );
    let result = home.json(&["import", &home.file("s.jsonl", transcript.replace("\"cli\"", "\"sdk-cli\""))]);
    assert_eq!((counts(&result), skipped(&result, "that OpenClaw ran")), ([0, 0], 1));
}

#[test]
fn a_bad_line_is_named_and_the_rest_is_imported() {
    let home = Home::new();
    let (folder, transcript) = transcript_in(&home, "orchard");
    let damaged = format!("{{\"type\": \n{}{{\"type\": \"user\", \"mess", transcript.replace('\n', "\r\n"));
    let utf16: Vec<u8> = format!("\u{feff}{damaged}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ran = home.run(&["import", &home.file("s.jsonl", utf16)]);
    assert!(ran.status == 0 && ran.stdout.contains("Skipped lines that cannot be read: 2"), "{ran:?}");
    assert!(ran.stdout.contains("s.jsonl, line 14: not JSON"), "{ran:?}");
    assert_eq!(said(&home, &["--project", text(&folder)]), ORCHARD);
}

#[test]
fn an_interrupted_import_goes_on_and_adds_nothing_twice() {
    let home = Home::new();
    let file = home.file("conversations.json", long_export(600));
    let total = || home.json(&["history", "--limit", "1"])["total"].as_u64().unwrap();
    assert_eq!(total(), 0);
    let mut import = home.command().args(["import", &file]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the first conversation", || home.holds("bed 0 this"));
    import.kill().unwrap();
    import.wait().unwrap();
    let kept = total();
    assert_eq!(counts(&home.json(&["import", &file])), [2 * (600 - kept), 2 * kept]);
    assert_eq!(counts(&home.json(&["import", &file])), [0, 1200]);
    assert_eq!(total(), 600);
}

#[test]
fn a_large_import_leaves_its_vectors_to_the_background() {
    let server = Server::start();
    server.set_mood(Mood::Hanging);
    let mut model = server.model("first");
    model["timeoutMs"] = 2000.into();
    let home = Home::with_config(&json!({"embedding": model, "retrieval": {"deadlineMs": 200}}));
    let said = |number| json!({"sender": "human", "text": format!("Crate {number} holds pears")});
    let messages: Vec<_> = (0..1100).map(said).collect();
    let export = json!([{"uuid": "crates", "created_at": "2024-05-01T10:00:00Z", "chat_messages": messages}]);
    let ran = home.run(&["import", &write(&home, "conversations.json", export.to_string())]);
    // An import that had asked the embedder would have warned that it must wait.
    assert!(ran.stdout.contains("in the background") && !ran.stderr.contains("wait"), "{}", ran.stderr);
    assert!(home.recall("crate 1099").iter().any(|found| found.contains("Crate 1099")));
    eventually("another process asks for vectors", || !server.requests_with("dimension probe").is_empty());
    server.set_mood(Mood::Working);
    eventually("every message has its vector", || {
        home.json(&["maintain"]);
        home.json(&["stats"])["activity"]["vectors"] == 1100
    });
}

#[test]
fn a_long_conversation_stays_one() {
    let home = Home::new();
    let all: Vec<Value> = serde_json::from_str(&long_export(260)).unwrap();
    let mut messages: Vec<Value> = all.iter().flat_map(|it| it["chat_messages"].as_array().unwrap()).cloned().collect();
    (0..).zip(&mut messages).for_each(|(index, message)| message["created_at"] = (1_700_000_000 + index).into());
    let file = home.file("conversations.json", json!([{"uuid": "c", "chat_messages": messages}]).to_string());
    assert_eq!(counts(&home.json(&["import", &file])), [520, 0]);
    let history = home.json(&["history"]);
    assert_eq!((&history["total"], &history["conversations"][0]["messages"]), (&json!(1), &json!(520)));
}

#[test]
fn extracting_facts_needs_a_chat_model_and_consent_to_the_stated_calls() {
    let home = Home::new();
    let file = home.file("conversations.json", long_export(3));
    home.run(&["import", &file, "--extract", "--yes"]).assert_fails(1, "needs a chat model");

    let server = Server::start();
    let fact = json!({"summary": "User grows leeks in bed 1", "quote": "I planted leeks in bed 1 this morning"});
    server.set_chat_reply(&json!({"memories": [fact]}));
    home.configure(&json!({"llm": server.model("chat")}));
    let calls = home.json(&["import", &file, "--extract", "--dry-run"])["chatCalls"].as_u64().unwrap();
    let stated = format!("extracting facts takes: {calls}");
    home.run(&["import", &file, "--extract"]).assert_fails(1, &stated);
    assert!(calls > 0 && !home.holds("leeks") && server.requests_with("leeks").is_empty());

    let ran = home.run(&["import", &file, "--extract", "--yes"]);
    assert!(ran.status == 0 && ran.stderr.contains(&stated), "{ran:?}");
    assert_eq!(server.requests_with("leeks").len() as u64, calls);
    assert!(summaries(&home.json(&["list"])).contains(&"User grows leeks in bed 1".to_owned()));
}

#[test]
fn facts_are_extracted_only_with_the_flag_and_only_once() {
    let server = Server::start();
    let home = Home::with_config(&json!({"llm": server.model("chat")}));
    server.set_chat_reply(&json!({"memories": []}));
    let file = home.file("conversations.json", long_export(3));
    assert_eq!(counts(&home.json(&["import", &file])), [6, 0]);
    assert_eq!(server.requests_with("leeks").len(), 0);
    for calls in [3, 0] {
        assert_eq!(home.json(&["import", &file, "--extract", "--yes"])["chatCalls"], calls);
        assert_eq!(server.requests_with("leeks").len(), 3);
    }
}

#[test]
fn what_cannot_apply_is_refused() {
    let home = Home::new();
    let file = home.file("conversations.json", CHATGPT);
    home.run(&["import", &file, "--scope", "global"]).assert_fails(2, "--scope is for memories");
    home.run_with_input(&["import", "-"], CHATGPT).assert_fails(1, "cannot come through a pipe");
    let lines = [json!({"type": "header", "sessionId": "s"}), json!({"text": "Ana grows figs", "mapping": {}})];
    let lines = home.file("lines.jsonl", lines.map(|line| line.to_string()).join("\n"));
    home.run(&["import", &lines, "--extract"]).assert_fails(1, "are for conversations");
    assert_eq!(counts(&home.json(&["import", &lines])), [1, 0]);
    home.configure(&json!({"episodes": {"enabled": false}}));
    home.run(&["import", &file]).assert_fails(1, "episodes.enabled is false");
}

#[test]
fn setup_offers_conversations_and_imports_them_when_told_yes() {
    let home = Home::new();
    let (folder, transcript) = transcript_in(&home, "orchard");
    write(&home, ".claude/projects/-orchard/s-orchard.jsonl", transcript);
    let state = openclaw::state(&home);
    let setup = |more: &[&str]| -> Value {
        let mut command = home.command();
        command.env("HOME", home.beside("")).args(["setup", "--no-models", "--json"]).args(more);
        for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "MNEMON_DATA_DIR"] {
            command.env_remove(variable);
        }
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
    };
    let paths = |list: &Value| -> Vec<PathBuf> {
        list.as_array().unwrap().iter().map(|found| found["path"].as_str().unwrap().into()).collect()
    };
    let both = [state, home.beside(".claude/projects")];
    assert_eq!(paths(&setup(&[])["importable"]), both);

    home.configure(&json!({"episodes": {"enabled": false}}));
    let result = setup(&["--yes"]);
    assert_eq!((&result["importable"], &result["imported"]), (&json!([]), &json!([])));
    home.configure(&json!({}));
    assert_eq!(said(&home, &[]), [""; 0]);

    assert_eq!(paths(&setup(&["--yes", "--target", "claude-code"])["imported"]), both[1..]);
    assert_eq!(paths(&setup(&["--yes"])["imported"]), both);
    assert_eq!(said(&home, &["--project", text(&folder)]), ORCHARD);
    assert!(said(&home, &[]).iter().any(|text| text.contains("dentist")));
}
