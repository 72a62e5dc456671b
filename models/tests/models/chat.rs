use std::sync::Arc;

use mymem_models::{Chat, ChatReply, ChatRequest, ModelError, Models};
use serde_json::{Value, json};

use crate::later;
use crate::server::{Reply, Server};

fn client(config: Value) -> Arc<dyn Chat> {
    Models::from_config(&config).unwrap().chat.unwrap().client.unwrap()
}

fn plain(server: &Server) -> Arc<dyn Chat> {
    client(json!({"llm": {"baseURL": server.url, "model": "chat"}}))
}

fn ask(chat: &dyn Chat) -> Result<ChatReply, ModelError> {
    let request = ChatRequest {
        agent: "main".into(),
        system: "Extract.".into(),
        prompt: "I keep bees.".into(),
        json: true,
        max_tokens: 100,
    };
    chat.chat(&request, later())
}

fn completion(content: Value, reason: &str) -> Reply {
    Reply::json(json!({
        "choices": [{"message": {"content": content}, "finish_reason": reason}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 2},
    }))
}

#[test]
fn the_url_and_key_fall_back_to_the_embedders() {
    let server = Server::start(|_, _| completion(json!("{}"), "stop"));
    let chat = client(
        json!({"embedding": {"baseURL": server.url, "apiKey": "shared", "model": "e"}, "llm": {"model": "chat"}}),
    );
    assert_eq!(ask(&*chat), Ok(ChatReply { text: "{}".into(), input_tokens: 7, output_tokens: 2 }));
    let request = &server.requests()[0];
    assert_eq!([&request.path, &request.headers["authorization"]], ["/chat/completions", "Bearer shared"]);
    assert_eq!(request.body["response_format"]["type"], "json_object");
    assert!(request.body["messages"][0]["content"].as_str().unwrap().contains("JSON"));
}

#[test]
fn the_embedders_key_is_not_sent_to_another_host() {
    let server = Server::start(|_, _| completion(json!("{}"), "stop"));
    let embedding = json!({"baseURL": "https://embeddings.invalid", "apiKey": "private", "model": "e"});
    ask(&*client(json!({"embedding": embedding, "llm": {"baseURL": server.url, "model": "chat"}}))).unwrap();
    assert_eq!(server.requests()[0].headers.get("authorization"), None);
}

#[test]
fn refused_parameters_are_changed_and_remembered() {
    let server = Server::start(|request, _| {
        match ["temperature", "max_tokens", "response_format"].iter().find(|field| request.body.get(field).is_some()) {
            Some(field) => Reply::new(400, json!({"error": {"message": "Unsupported", "param": field}}).to_string()),
            None if request.body["enable_thinking"] != false => Reply::error(400, "enable_thinking must be false"),
            None => completion(json!("{}"), "stop"),
        }
    });
    let chat = plain(&server);
    assert!(ask(&*chat).is_ok() && ask(&*chat).is_ok());
    assert_eq!(server.requests().len(), 6);
    assert!(server.requests()[5].body["max_completion_tokens"].as_u64() > Some(100));
}

#[test]
fn a_model_that_only_streams_is_read_as_a_stream() {
    let server = Server::start(|request, _| {
        let event = |text| format!("data: {}\r\n\r\n", json!({"choices": [{"delta": {"content": text}}]}));
        match request.body.get("stream") {
            Some(_) => Reply::new(200, event("{\"a\"") + &event(":1}") + "data: [DONE]\n\n"),
            None => Reply::error(400, "This model only support stream mode"),
        }
    });
    assert_eq!(ask(&*plain(&server)).unwrap().text, r#"{"a":1}"#);
}

#[test]
fn an_empty_or_cut_reply_is_a_failure() {
    for (content, reason) in
        [(json!(null), "stop"), (json!("{\"facts\":[\"Grows fi"), "length"), (json!("{"), "content_filter")]
    {
        let server = Server::start(move |_, _| completion(content.clone(), reason));
        assert!(matches!(ask(&*plain(&server)), Err(ModelError::Rejected(_))), "{reason}");
    }
}
