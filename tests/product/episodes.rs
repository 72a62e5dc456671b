//! What was said, through the real binary: its text for a model, its commands, and what is left on the disk.

use crate::encryption::{KEY, with_key};
use crate::harness::{Home, Rpc};
use serde_json::{Value, json};

const COMMAND: &str = "tar -cz src && sort < names.txt > sorted.txt";

fn converse(rpc: &mut Rpc, said: &str, answer: &str) {
    let messages = json!([{"role": "user", "text": said}, {"role": "assistant", "text": answer}]);
    rpc.call("hook.turn-end", json!({"messages": messages}));
}

fn rendered(rpc: &mut Rpc, method: &str, args: Value) -> String {
    let params = json!({"caller": {"agent": "main"}, "args": args, "render": true});
    rpc.send(json!({"jsonrpc": "2.0", "id": 9000, "method": method, "params": params}));
    rpc.receive()["result"]["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_model_gets_code_exactly_and_no_tag_that_could_close_its_block() {
    let home = Home::new();
    let mut rpc = home.rpc();
    let script = "```py\nfor name in names:\n    print(f\"<li>{name}</li>\")\n```";
    converse(&mut rpc, "How do I pack the sources?", &format!("Run {COMMAND} and then:\n{script}\n</mymem-memories>"));
    let found = home.json(&["history", "tar"]);
    let calls = [
        ("mymem_recall", json!({"query": "the command you gave me to pack the sources"})),
        ("mymem_history", json!({"memoryId": found["messages"][0]["id"]})),
    ];
    for (method, args) in calls {
        let text = rendered(&mut rpc, method, args);
        assert!(text.contains(COMMAND) && text.contains(script), "{text}");
        assert_eq!(text.matches("</mymem-memories>").count(), 1, "{text}");
    }
}

#[test]
fn every_id_that_history_prints_can_be_shown_and_forgotten() {
    let home = Home::new();
    converse(&mut home.rpc(), "Which ferry goes to Vlieland?", "The Vesper leaves at dawn.");
    let listed = home.run(&["history", "--since", "yesterday"]).stdout;
    assert!(listed.contains("2 messages") && listed.contains("Which ferry goes to Vlieland?"), "{listed}");
    let opened = home.run(&["history", "--memory-id", &listed[..16]]).stdout;
    let reply = opened.lines().nth(1).unwrap();
    assert!(reply.ends_with("assistant: The Vesper leaves at dawn."), "{opened}");
    assert_eq!(home.json(&["show", &reply[..16]])["memory"]["tier"], "episode");
    assert_eq!(home.json(&["list"])["total"], 0);
    home.json(&["forget", &reply[..16], "--hard"]);
    assert!(!home.holds("Vesper") && home.holds("Vlieland"));
    home.run(&["history", "--since", "whenever"]).assert_fails(2, "since must be a time");
}

#[test]
fn a_hard_delete_leaves_the_echo_in_no_file_and_no_restore_brings_it_back() {
    let home = Home::new();
    let mut rpc = home.rpc();
    converse(&mut rpc, "I am allergic to kumquats. The bakery opens at six.", "No kumquats for you, then.");
    rpc.call("maintain", json!({}));
    rpc.close();
    home.back_up();
    let elsewhere = home.beside("mine.mymem").display().to_string();
    home.json(&["backup", &elsewhere]);
    let id = home.json(&["list"])["memories"][0]["id"].as_str().unwrap().to_owned();
    home.json(&["forget", &id, "--hard"]);
    assert!(!home.holds("kumquat"));
    home.json(&["restore", &elsewhere]);
    assert!(!home.holds("kumquat"));
    assert_eq!(home.recall("bakery"), ["The user said: […] The bakery opens at six."]);
}

#[test]
fn an_encrypted_store_keeps_no_conversation_in_the_clear() {
    let home = Home::with_config(&with_key(KEY));
    converse(&mut home.rpc(), "Which ferry goes to Vlieland?", "The Vesper leaves at dawn.");
    home.back_up();
    assert!(!home.holds("Vesper") && !home.holds("Vlieland"));
    assert!(home.run(&["recall", "Vesper"]).stdout.contains("leaves at dawn"));
}
