//! OpenClaw's stores and session notes, and whose they are.

use super::{conversations, counts, said, skipped, text, write};
use crate::harness::Home;
use rusqlite::{Connection, params};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use std::path::PathBuf;

const SCHEMA: &str = include_str!("../../fixtures/conversations/openclaw.sql");
const GUEST: [&str; 2] = ["--audience", "sender:telegram:1002"];
const FAMILY: [&str; 2] = ["--audience", "chat:telegram:-500"];
const OWNERS_PROMPTS: [&str; 5] = [
    "My old bicycle is in the cellar",
    "The canoe needs new varnish",
    "The spare key is under the blue pot",
    "My dentist is Dr Okafor",
    "The ferry leaves at nine",
];

/// The events of a session that begins on some day of March 2026. Each prompt gets a reply, and null is a reset.
fn events(day: u32, prompts: &[Value]) -> Vec<Value> {
    let reply = |prompt: &Value| {
        let content = json!([{"type": "text", "text": format!("Here is my advice on that: {}", last_line(prompt))}]);
        json!({"type": "message", "message": {"role": "assistant", "content": content, "stopReason": "stop"}})
    };
    let turn = |prompt: &Value| match prompt {
        Value::Null => vec![json!({"type": "reset", "reason": "new"})],
        _ => vec![json!({"type": "message", "message": prompt}), reply(prompt)],
    };
    let mut events = vec![json!({"type": "session", "version": 4})];
    events.extend(prompts.iter().flat_map(turn));
    for (number, event) in (1..).zip(&mut events) {
        event["id"] = format!("e{number}").into();
        event["parentId"] = format!("e{}", number - 1).into();
        event["timestamp"] = format!("2026-03-{day:02}T10:00:{number:02}.000Z").into();
    }
    events
}

fn last_line(prompt: &Value) -> &str {
    prompt["content"].as_str().unwrap().lines().last().unwrap()
}

fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

fn packed(text: &str) -> Vec<u8> {
    compress_to_vec(text.as_bytes(), CompressionLevel::Fastest)
}

fn unlabelled(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn in_web_chat(text: &str) -> Value {
    json!({"role": "user", "content": text, "__openclaw": {"senderIsOwner": true}})
}

fn on_telegram(sender: &str, chat: &str, text: &str) -> Value {
    let transport = json!({"channel": "telegram", "conversationRef": chat});
    let label = json!({"senderIsOwner": sender == "1001", "senderId": sender, "transport": transport});
    json!({"role": "user", "content": text, "__openclaw": label})
}

fn configure(home: &Home, allowed: &[&str]) {
    let telegram = json!({"dmPolicy": "allowlist", "allowFrom": allowed});
    let config = json!({"commands": {"ownerAllowFrom": ["telegram:1001"]}, "channels": {"telegram": telegram}});
    write(home, "openclaw/openclaw.json", config.to_string());
}

fn store(home: &Home, agent: &str) -> Connection {
    let path = write(home, &format!("openclaw/agents/{agent}/agent/openclaw-agent.sqlite"), "");
    let database = Connection::open(path).unwrap();
    database.execute_batch(SCHEMA).unwrap();
    database.execute("INSERT INTO schema_meta VALUES ('primary', ?)", [agent]).unwrap();
    database
}

/// Every other event is compressed, as OpenClaw does with large ones.
fn add_session(database: &Connection, id: &str, key: &str, events: &[Value]) {
    database.execute("INSERT INTO session_nodes VALUES (?, ?, '{}')", [key, id]).unwrap();
    database.execute("INSERT INTO session_windows VALUES (?, ?, 0, NULL)", [id, key]).unwrap();
    for (seq, json) in (0..).zip(events.iter().map(Value::to_string)) {
        let (plain, compressed) = if seq % 2 == 0 { (Some(json), None) } else { (None, Some(packed(&json))) };
        database
            .execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", params![id, seq, plain, compressed])
            .unwrap();
    }
}

/// A state folder with a session of every kind.
pub fn state(home: &Home) -> PathBuf {
    configure(home, &["1001", "1002"]);
    let database = store(home, "main");
    let mut report = unlabelled("The subagent has finished its survey");
    report["provenance"] = json!({"kind": "inter_session"});
    let shared = [
        in_web_chat(OWNERS_PROMPTS[2]),
        on_telegram("1002", "conv_guest", "I am allergic to walnuts"),
        on_telegram("1001", "conv_owner", OWNERS_PROMPTS[3]),
        on_telegram("1001", "conv_choir_again", "The choir rehearses in the crypt"),
        unlabelled("Somebody left a trombone here"),
        unlabelled("[OpenClaw heartbeat poll]"),
        report,
        Value::Null,
        in_web_chat(OWNERS_PROMPTS[4]),
    ];
    add_session(&database, "shared", "agent:main:main", &events(9, &shared));
    let family = [
        on_telegram("1002", "conv_family", "The picnic is on Saturday"),
        on_telegram("1001", "conv_family", "I will bring the lemonade"),
    ];
    add_session(&database, "family", "agent:main:telegram:group:-500:topic:7", &events(9, &family));
    for name in ["cron:tides", "subagent:1", "dashboard:incognito-1", "main:heartbeat"] {
        add_session(&database, name, &format!("agent:main:{name}"), &events(9, &[in_web_chat("Count the trombones")]));
    }
    for (reason, prompt) in [("reset", OWNERS_PROMPTS[0]), ("deleted", "I regret buying a trombone")] {
        let (name, blob) =
            (format!("{reason}.jsonl.{reason}.1.zst"), packed(&lines(&events(1, &[in_web_chat(prompt)]))));
        let insert = "INSERT INTO session_transcript_archives VALUES (?1, 'agent:main:main', ?1, ?2, ?3, 0)";
        database.execute(insert, params![reason, blob, name]).unwrap();
        write(home, &format!("openclaw/agents/main/sessions/{name}"), blob);
    }
    add_session(&database, "idle", "agent:main:dashboard:idle", &[]);
    let row = |event: &Value| json!({"kind": "event", "row": {"event_json": event.to_string()}});
    let rows: Vec<Value> = events(5, &[in_web_chat(OWNERS_PROMPTS[1])]).iter().map(row).collect();
    write(home, "openclaw/agents/main/sessions/cold/ab.jsonl.zst", packed(&lines(&rows)));
    database.execute("INSERT INTO session_transcript_cold_archives VALUES ('idle', 'ab.jsonl.zst', NULL)", []).unwrap();
    let shop = events(9, &[in_web_chat("The till is short of coins")]);
    add_session(&store(home, "shop"), "till", "agent:shop:main", &shop);
    home.beside("openclaw")
}

fn note(key: &str, id: &str, prompts: &[&str]) -> String {
    let turn = |prompt: &&str| format!("user: {prompt:?}\nassistant: \"Here is my advice on that: {prompt}\"\n");
    let header = format!("- **Session Key**: agent:main:{key}\n- **Session ID**: {id}\n- **Source**: telegram");
    let turns: String = prompts.iter().map(turn).collect();
    format!("# Session: 2026-03-20 14:30:00 Europe/Oslo\n\n{header}\n\n## Conversation Summary\n\n{turns}")
}

/// What users said, after checking that each reply is with its prompt.
#[track_caller]
fn prompts(home: &Home, options: &[&str]) -> Vec<String> {
    let texts = said(home, options);
    assert!(texts.chunks(2).all(|turn| turn[1].ends_with(&turn[0])), "{texts:?}");
    texts.into_iter().step_by(2).collect()
}

#[test]
fn each_turn_of_a_store_goes_to_its_own_agent_and_audience() {
    let home = Home::new();
    let state = state(&home);
    let result = home.json(&["import", text(&state)]);
    assert_eq!(counts(&result), [20, 0]);
    let reasons = ["unknown audience", "no person sent", "incognito", "deleted"];
    assert_eq!(reasons.map(|words| skipped(&result, words)), [2, 4, 4, 1]);
    assert_eq!(prompts(&home, &[]), OWNERS_PROMPTS);
    assert_eq!(conversations(&home, &[]).len(), 4);
    assert_eq!(prompts(&home, &GUEST), ["I am allergic to walnuts"]);
    assert_eq!(prompts(&home, &["--audience", "chat:telegram:-600"]), ["The choir rehearses in the crypt"]);
    assert_eq!(prompts(&home, &["--agent", "shop"]), ["The till is short of coins"]);
    let family = conversations(&home, &FAMILY).concat();
    assert_eq!([&family[0]["speaker"], &family[2]["speaker"]], ["1002", "1001"]);
    assert!(!home.holds("trombone"));

    for (part, existing) in
        [("", 20), ("agents", 20), ("agents/main", 18), ("agents/shop/agent/openclaw-agent.sqlite", 2)]
    {
        assert_eq!(counts(&home.json(&["import", text(&state.join(part))])), [0, existing], "{part}");
    }
    let deleted = state.join("agents/main/sessions/deleted.jsonl.deleted.1.zst");
    assert_eq!(counts(&home.json(&["import", text(&deleted)])), [2, 0]);
}

#[test]
fn a_missing_cold_archive_is_named() {
    let home = Home::new();
    let state = state(&home);
    std::fs::remove_dir_all(state.join("agents/main/sessions/cold")).unwrap();
    home.run(&["import", text(&state)]).assert_fails(1, "cold archive ab.jsonl.zst");
    assert_eq!(prompts(&home, &[]).len(), OWNERS_PROMPTS.len() - 1);
}

#[test]
fn older_session_files_are_attributed_by_their_index_and_their_envelopes() {
    let home = Home::new();
    configure(&home, &["1001", "1002"]);
    let enveloped = |info: Value, text: &str| {
        unlabelled(&format!("Conversation info (untrusted metadata):\n```json\n{info:#}\n```\n\n{text}"))
    };
    let (owner, guest) = (json!({"sender_id": "1001"}), json!({"sender_id": "1002"}));
    let in_group = json!({"sender_id": "1001", "is_group_chat": true});
    let main = vec![
        enveloped(owner.clone(), OWNERS_PROMPTS[1]),
        enveloped(guest.clone(), "My trombone is dented"),
        unlabelled(OWNERS_PROMPTS[2]),
        unlabelled("Read HEARTBEAT.md if it exists. Mind the trombone."),
    ];
    for (name, day, prompts) in [
        ("a.jsonl", 5, main),
        ("b-topic-7.jsonl", 5, vec![enveloped(in_group.clone(), "The picnic is on Saturday")]),
        ("c.jsonl", 5, vec![enveloped(guest, "I am allergic to walnuts")]),
        ("d.jsonl.reset.2026-03-02", 1, vec![enveloped(owner.clone(), OWNERS_PROMPTS[0])]),
        ("e.jsonl.reset.2026-03-02", 1, vec![enveloped(in_group, "Who has the trombone now?")]),
        ("f.jsonl.deleted.2026-03-02", 1, vec![enveloped(owner, "I regret buying a trombone")]),
    ] {
        write(&home, &format!("openclaw/agents/main/sessions/{name}"), lines(&events(day, &prompts)));
    }
    let index = json!({
        "agent:main:main": {"sessionId": "a"},
        "agent:main:telegram:group:-500:topic:7": {"sessionId": "b", "sessionFile": "/elsewhere/b-topic-7.jsonl"},
        "agent:main:telegram:direct:1002": {"sessionId": "c"},
    });
    let result =
        home.json(&["import", &write(&home, "openclaw/agents/main/sessions/sessions.json", index.to_string())]);
    assert_eq!((skipped(&result, "unknown audience"), skipped(&result, "deleted")), (6, 1));
    assert_eq!(prompts(&home, &[]), OWNERS_PROMPTS[..2]);
    assert_eq!(prompts(&home, &GUEST), ["I am allergic to walnuts"]);
    assert_eq!(prompts(&home, &FAMILY), ["The picnic is on Saturday"]);
    assert!(!home.holds("trombone"));
}

#[test]
fn a_workspaces_session_notes_are_conversations_of_their_own_audience() {
    let home = Home::new();
    configure(&home, &["1001", "1002"]);
    for (name, content) in [
        ("MEMORY.md", "- Ana grows figs".into()),
        ("memory/2026-03-20-a.md", note("telegram:group:-500", "a", &["The picnic is on Saturday"])),
        ("memory/2026-03-20-b.md", note("telegram:direct:1002", "b", &["I am allergic to walnuts"])),
        ("memory/2026-03-20-c.md", note("main", "c", &[OWNERS_PROMPTS[0]])),
    ] {
        write(&home, &format!("openclaw/workspace/{name}"), content);
    }
    let workspace = home.beside("openclaw/workspace");
    let ran = home.run(&["import", text(&workspace)]);
    assert!(ran.stdout.contains("unknown audience: 2") && ran.stdout.contains("--only-me"), "{ran:?}");
    assert_eq!(crate::harness::summaries(&home.json(&["list"])), ["Ana grows figs"]);
    assert_eq!(prompts(&home, &[]), [""; 0]);
    assert_eq!(prompts(&home, &GUEST), ["I am allergic to walnuts"]);
    assert!(conversations(&home, &FAMILY)[0][0]["at"].as_str().unwrap().starts_with("2026-03-20T13:29:59"));

    let main = workspace.join("memory/2026-03-20-c.md");
    assert_eq!(counts(&home.json(&["import", text(&main), "--only-me", "--dry-run"])), [2, 0]);
    configure(&home, &["1001"]);
    assert_eq!(counts(&home.json(&["import", text(&home.beside("openclaw"))])), [2, 4]);
    assert_eq!(prompts(&home, &[]), OWNERS_PROMPTS[..1]);
}

#[test]
fn a_note_of_a_stored_session_gets_its_senders_and_times_from_the_store() {
    let home = Home::new();
    let state = state(&home);
    let mixed = note("main", "shared", &["I am allergic to walnuts", OWNERS_PROMPTS[3]]);
    home.json(&["import", &write(&home, "openclaw/workspace/memory/2026-03-20-1430.md", mixed)]);
    assert_eq!(prompts(&home, &[]), [OWNERS_PROMPTS[3]]);
    assert_eq!(prompts(&home, &GUEST), ["I am allergic to walnuts"]);
    assert_eq!(counts(&home.json(&["import", text(&state)])), [16, 4]);
}
