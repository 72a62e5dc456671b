//! Hosted models through the whole host: working, down, hanging and changed.

use crate::harness::{Home, eventually, summaries};
use crate::server::{Mood, Server};
use serde_json::json;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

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
    // With no episodes, the queued job holds the only copy of the turn.
    let home = Home::with_config(&json!({"llm": server.model("chat"), "episodes": {"enabled": false}}));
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

/// A SOCKS5 server (RFC 1928) that knows one name, `models.invalid`, and leads it to a port on loopback.
fn socks_proxy(port: u16) -> String {
    fn relay(mut client: TcpStream, port: u16) -> std::io::Result<()> {
        let mut greeting = [0; 3];
        client.read_exact(&mut greeting)?;
        client.write_all(&[5, 0])?;
        let expected = [&[5, 1, 0, 3, 14][..], b"models.invalid", &[0, 80]].concat();
        let mut request = vec![0; expected.len()];
        client.read_exact(&mut request)?;
        assert_eq!(request, expected);
        let mut server = TcpStream::connect(("127.0.0.1", port))?;
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        let mut from_client = client.try_clone()?;
        let mut to_server = server.try_clone()?;
        std::thread::spawn(move || std::io::copy(&mut from_client, &mut to_server));
        std::io::copy(&mut server, &mut client)?;
        client.shutdown(Shutdown::Both)
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("socks5h://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|client| drop(std::thread::spawn(move || relay(client, port))));
    });
    url
}

#[test]
fn a_model_is_reached_through_a_socks_proxy_and_a_dead_one_is_named() {
    let server = Server::start();
    let home = Home::with_config(&json!({"embedding": {"baseURL": "http://models.invalid/v1", "model": "first"}}));
    let check = |proxy: &str| {
        let mut command = home.command();
        for name in ["HTTP_PROXY", "ALL_PROXY", "NO_PROXY"] {
            command.env_remove(name).env_remove(name.to_lowercase());
        }
        let output = command.env("ALL_PROXY", proxy).args(["doctor", "--json"]).output().unwrap();
        let diagnosis: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        diagnosis["checks"].as_array().unwrap().iter().find(|check| check["name"] == "embedding").unwrap().clone()
    };
    let port = server.url.trim_end_matches("/v1").rsplit(':').next().unwrap().parse().unwrap();
    assert_eq!(check(&socks_proxy(port))["status"], "ok");
    let closed = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("socks5h://{}", closed.local_addr().unwrap());
    std::thread::spawn(move || closed.incoming().for_each(drop));
    assert!(check(&url)["message"].as_str().unwrap().contains("through the proxy"));
}
