//! Each limit of `docs/storage.md` is refused by name, and changes nothing.

use crate::harness::{Home, Rpc};
use serde_json::json;
use std::fs::File;

const TOO_DEEP: &str = "deeper than the limit of 127";

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

/// It takes no room on the disk.
fn sparse(home: &Home, name: &str, start: &str, bytes: u64) -> String {
    let path = home.file(name, start);
    File::options().write(true).open(&path).unwrap().set_len(bytes).unwrap();
    path
}

#[test]
fn text_at_a_limit_is_taken_and_past_it_is_refused() {
    let home = Home::new();
    let mut rpc = home.rpc();
    let names = |count: usize| (0..count).map(|number| format!("n{number}")).collect::<Vec<_>>();
    for over in [0, 1] {
        for (method, args, limit) in [
            ("mymem_store", json!({"text": "茶".repeat(32_000 + over)}), "32000"),
            ("mymem_recall", json!({"query": "茶".repeat(8000 + over)}), "8000"),
            ("mymem_store", json!({"text": "fig", "tags": names(20 + over)}), "20"),
            ("mymem_store", json!({"text": "kiln", "entities": names(50 + over)}), "50"),
            ("mymem_store", json!({"text": "oboe", "tags": ["t".repeat(200 + over)]}), "200"),
        ] {
            let refusal = rpc.request(method, args)["error"]["message"].take();
            assert_eq!(refusal.as_str().map(|cause| cause.contains(limit)), (over == 1).then_some(true), "{refusal}");
        }
    }
    let refused = rpc.request("mymem_store", json!({"text": "a".repeat(8 << 20)}));
    assert!(refused["error"]["message"].as_str().unwrap().contains("limit of 8 MiB"));
    assert_eq!(home.json(&["stats"])["total"], 4);
}

#[test]
fn a_file_past_its_limit_is_refused() {
    let home = Home::new();
    for (name, start, bytes, limit) in [
        ("huge.jsonl", "{", (2 << 30) + 1, "limit of 2048 MiB"),
        ("huge.db", "SQLite format 3\0", (2 << 30) + 1, "limit of 2048 MiB"),
        ("huge.json", "[", (256 << 20) + 1, "limit of 256 MiB"),
        ("huge.md", "# Notes", (256 << 20) + 1, "limit of 256 MiB"),
        ("huge.mmr", "@SESSION a\n", (256 << 10) + 1, "limit of 256 KiB"),
    ] {
        home.run(&["import", &sparse(&home, name, start, bytes)]).assert_fails(1, limit);
    }
    home.run(&["stats", "--config", &sparse(&home, "config.json", "{", 1 << 40)]).assert_fails(1, "over 1 MiB");
    let record = b"MYMEM BACKUP 1\n{\"writtenBy\":\"1.0.0\",\"at\":0}\nT\xff\xff\xff\xff";
    home.run(&["restore", &home.file("huge.mymem", record)]).assert_fails(1, "limit of 64 MiB");
    assert_eq!(home.json(&["stats"])["total"], 0);
}

#[test]
fn nesting_past_the_limit_is_refused_at_every_front_end() {
    let home = Home::new();
    let deep = nested(100_000);
    let config = |depth| home.file("config.json", format!(r#"{{"remarks": {}}}"#, nested(depth)));
    home.json(&["stats", "--config", &config(126)]);
    home.run(&["stats", "--config", &config(127)]).assert_fails(1, TOO_DEEP);
    for (name, content) in [
        ("deep.json", deep.clone()),
        ("quotes.md", ">".repeat(100_000) + " tea"),
        ("lists.md", (0..128).map(|depth| format!("{}- tea\n", "  ".repeat(depth))).collect()),
    ] {
        home.run(&["import", &home.file(name, content)]).assert_fails(1, TOO_DEEP);
    }
    let lines = format!("{{\"text\": \"plum\"}}\n{{\"text\": \"fig\", \"notes\": {deep}}}");
    assert!(home.run(&["import", &home.file("deep.jsonl", lines)]).stdout.contains(TOO_DEEP));
    assert!(home.recall("fig").is_empty());
    home.run_with_input(&["hook", "turn-end"], &format!(r#"{{"args": {deep}}}"#)).assert_fails(2, TOO_DEEP);

    let mut rpc = home.rpc();
    rpc.send(format!(r#"{{"jsonrpc": "2.0", "id": 7, "method": "mymem_store", "params": {{"args": {deep}}}}}"#));
    let refused = rpc.receive();
    assert!(refused["id"] == 7 && refused["error"]["message"].as_str().unwrap().contains(TOO_DEEP), "{refused}");
    assert!(rpc.recall("tea").is_empty());

    let mut mcp = Rpc::start(home.command().arg("mcp"));
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    mcp.send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}));
    mcp.receive();
    mcp.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    mcp.send(format!(r#"{{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {{"arguments": {deep}}}}}"#));
    mcp.send(json!({"jsonrpc": "2.0", "id": 3, "method": "ping"}));
    assert_eq!(mcp.receive()["id"], 3);
}

#[test]
fn a_long_heading_is_kept_once_and_not_repeated_in_full() {
    let home = Home::new();
    let heading = "word ".repeat(4000);
    let notes = format!("## {heading}finis\n{}", "- fig\n".repeat(100));
    assert!(home.json(&["import", &home.file("notes.md", notes)])["imported"].as_u64() > Some(100));
    let exported = home.run(&["export"]).stdout;
    assert!(exported.matches("finis").count() == 1 && exported.len() < 200_000);
}
