//! Hosted models through the whole host: working, down, hanging and changed.

use crate::harness::{Home, eventually, summaries};
use crate::server::{Mood, Server};
use serde_json::json;

fn with_embedder() -> (Server, Home) {
    let server = Server::start();
    // The deadline is generous, so that a busy machine does not turn a test of vectors into one of keywords.
    let home = Home::with_config(&json!({"embedding": server.model("first"), "retrieval": {"deadlineMs": 14000}}));
    home.import((0..70).map(|number| json!({"text": format!("filler{number} note{number}")})));
    home.store("green canoe");
    (server, home)
}

fn vectors(home: &Home) -> u64 {
    home.json(&["stats"])["activity"]["vectors"].as_u64().unwrap()
}

#[test]
fn vectors_find_what_keywords_cannot() {
    let (_server, home) = with_embedder();
    assert_eq!((home.recall("zorble")[0].as_str(), vectors(&home)), ("green canoe", 71));
    assert_eq!(home.check("embedding")["status"], "ok");
}

#[test]
fn with_the_embedder_down_writes_and_keywords_work_and_vectors_follow() {
    let (server, home) = with_embedder();
    server.set_mood(Mood::Down);
    home.store("red kayak");
    let found = home.json(&["recall", "kayak"]);
    assert!(summaries(&found) == ["red kayak"] && found["notes"].to_string().contains("503"), "{found}");
    assert_eq!(home.check("embedding")["status"], "fail");
    assert_eq!(home.run(&["export"]).stdout.lines().count(), 72);
    server.set_mood(Mood::Working);
    assert_eq!((home.json(&["maintain"]), vectors(&home)), (json!({}), 72));
}

#[test]
fn a_hanging_embedder_holds_up_neither_its_recall_nor_other_calls() {
    let (server, home) = with_embedder();
    server.set_mood(Mood::Hanging);
    home.configure(&json!({"embedding": server.model("first"), "retrieval": {"deadlineMs": 3000}}));
    let mut rpc = home.rpc();
    let waiting = rpc.post("mymem_recall", json!({"query": "canoe"}));
    rpc.call("hook.reset", json!({"reason": "new"}));
    let response = rpc.receive();
    assert_eq!((&response["id"], summaries(&response["result"])), (&json!(waiting), vec!["green canoe".to_owned()]));
}

#[test]
fn a_new_model_or_dimension_is_reindexed_and_never_compared_with_the_old() {
    let (server, home) = with_embedder();
    home.configure(&json!({"embedding": server.model("second"), "retrieval": {"deadlineMs": 14000}}));
    for dimensions in [96, 160] {
        server.set_dimensions(dimensions);
        assert_eq!((home.recall("zorble"), vectors(&home)), (vec![], 0));
        assert_eq!(home.recall("canoe"), ["green canoe"]);
        home.json(&["maintain"]);
        assert_eq!((home.recall("zorble")[0].as_str(), vectors(&home)), ("green canoe", 71));
    }
}

#[test]
fn the_message_hook_readies_the_prompts_embedding() {
    let (server, home) = with_embedder();
    let mut rpc = home.rpc();
    rpc.call("hook.message", json!({"text": "where is the green zorble"}));
    eventually("the early request", || !server.requests_with("zorble").is_empty());
    rpc.call("hook.prompt-build", json!({"prompt": "where is the green zorble"}));
    assert_eq!(server.requests_with("zorble").len(), 1);
}

#[test]
fn a_turn_survives_a_hanging_chat_model_and_a_killed_sidecar() {
    let server = Server::start();
    server.set_mood(Mood::Hanging);
    server.set_chat_reply(&json!({"memories": [{"summary": "User plays the oboe", "quote": "I play the oboe"}]}));
    let home = Home::with_config(&json!({"llm": server.model("chat")}));
    let mut rpc = home.rpc();
    rpc.say("I play the oboe, and the weather is lovely");
    eventually("the extraction call", || !server.requests_with("oboe").is_empty());
    assert_eq!(rpc.recall("oboe"), [""; 0]);
    drop(rpc);
    server.set_mood(Mood::Working);
    let mut rpc = home.rpc();
    eventually("the capture", || rpc.recall("oboe") == ["User plays the oboe"]);
    assert_eq!(home.json(&["stats"])["activity"]["chat calls"], 1);
    rpc.close();
    assert!(!home.holds("the weather is lovely"));
}
