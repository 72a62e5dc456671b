use std::sync::Arc;

use base64::prelude::*;
use mymem_models::{Embedder, ModelError, Models, Purpose};
use serde_json::{Value, json};

use crate::server::{Reply, Request, Server};
use crate::{later, texts};

pub fn embedder(server: &Server, mut config: Value) -> Arc<dyn Embedder> {
    config["baseURL"] = json!(format!("{}/v1", server.url));
    config["model"] = json!("embed");
    Models::from_config(&json!({"embedding": config})).unwrap().embedder.unwrap().client.unwrap()
}

fn inputs(request: &Request) -> Vec<&str> {
    request.body["input"].as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// Embeds each text as `[its length, 1]`, and lists the rows backwards.
pub fn answer(request: &Request) -> Reply {
    let row = |(index, text): (usize, &str)| json!({"index": index, "embedding": [text.chars().count(), 1]});
    Reply::json(json!({"data": inputs(request).into_iter().enumerate().rev().map(row).collect::<Vec<_>>()}))
}

/// The length that each text had when it was embedded.
fn lengths(embedder: &dyn Embedder, texts: &[String]) -> Vec<Option<usize>> {
    let vectors = embedder.embed(texts, Purpose::Passage, later()).unwrap();
    vectors.iter().map(|vector| Some(vector.as_ref()?[0] as usize)).collect()
}

fn ladder(count: usize) -> (Vec<String>, Vec<Option<usize>>) {
    (1..=count).map(|length| ("x".repeat(length), Some(length))).unzip()
}

fn batch_sizes(server: &Server) -> Vec<usize> {
    server.requests().iter().map(|request| inputs(request).len()).collect()
}

#[test]
fn texts_go_ten_at_a_time_and_come_back_by_index() {
    let server = Server::start(|request, _| answer(request));
    let (texts, expected) = ladder(23);
    assert_eq!(lengths(&*embedder(&server, json!({"apiKey": "sk-first"})), &texts), expected);
    assert_eq!(batch_sizes(&server), [10, 10, 3]);
    let request = &server.requests()[0];
    assert_eq!([&request.path, &request.headers["authorization"]], ["/v1/embeddings", "Bearer sk-first"]);
}

#[test]
fn a_refused_batch_is_halved_and_the_limit_remembered() {
    let server = Server::start(|request, _| match inputs(request).len() {
        ..=3 => answer(request),
        _ => Reply::error(400, "batch size is invalid, it should not be larger than 3"),
    });
    let embedder = embedder(&server, json!({}));
    let (texts, expected) = ladder(10);
    assert_eq!(lengths(&*embedder, &texts), expected);
    let before = server.requests().len();
    assert_eq!(lengths(&*embedder, &texts), expected);
    assert_eq!(batch_sizes(&server)[before..], [3, 3, 3, 1]);
}

#[test]
fn one_bad_text_neither_sinks_its_batch_nor_shrinks_the_next() {
    let server = Server::start(|request, _| match inputs(request).contains(&"bad") {
        true => Reply::error(400, "DataInspectionFailed"),
        false => answer(request),
    });
    let embedder = embedder(&server, json!({}));
    assert_eq!(lengths(&*embedder, &texts(&["a", "bad", " ", "four"])), [Some(1), None, None, Some(4)]);
    lengths(&*embedder, &ladder(10).0);
    assert_eq!(batch_sizes(&server).last(), Some(&10));
}

#[test]
fn a_service_that_refuses_everything_condemns_no_text() {
    let server = Server::start(|_, _| Reply::error(400, "no such model"));
    let outcome = embedder(&server, json!({})).embed(&texts(&["a", "b"]), Purpose::Passage, later());
    assert!(matches!(outcome, Err(ModelError::Unavailable(cause)) if cause.contains("no such model")));
}

#[test]
fn a_long_text_shrinks_until_it_fits() {
    let server = Server::start(|request, _| match inputs(request)[0].chars().count() {
        ..=2000 => answer(request),
        _ => Reply::error(500, "the input length exceeds the context length"),
    });
    assert_eq!(lengths(&*embedder(&server, json!({})), &["种🪴".repeat(4500)]), [Some(1500)]);
}

#[test]
fn a_refused_field_is_dropped_and_stays_dropped() {
    let server = Server::start(|request, _| match request.body.get("dimensions") {
        Some(_) => Reply::error(400, "This model does not support specifying dimensions."),
        None => answer(request),
    });
    let embedder = embedder(&server, json!({"dimensions": 2048}));
    for _ in 0..2 {
        assert_eq!(lengths(&*embedder, &texts(&["a"])), [Some(1)]);
    }
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn base64_is_decoded_though_floats_were_asked_for() {
    let encoded = BASE64_STANDARD.encode([0.5f32.to_le_bytes(), (-2f32).to_le_bytes()].concat());
    let server = Server::start(move |_, _| Reply::json(json!({"data": [{"index": 0, "embedding": encoded}]})));
    let vectors = embedder(&server, json!({})).embed(&texts(&["a"]), Purpose::Query, later());
    assert_eq!(vectors, Ok(vec![Some(vec![0.5, -2.0])]));
    assert_eq!(server.requests()[0].body["encoding_format"], "float");
}

#[test]
fn unusable_vectors_are_never_passed_on() {
    for (data, problem) in [
        (json!([]), "wrong number"),
        (json!([{"embedding": [0, 0]}, {"embedding": [0, 0]}]), "wrong number"),
        (json!([{"embedding": [0, 0]}]), "all zeros"),
        (json!([{"embedding": [1e99]}]), "not numbers"),
        (json!([{"index": 4, "embedding": [1]}]), "wrong index"),
    ] {
        let server = Server::start(move |_, _| Reply::json(json!({"data": data})));
        let error = embedder(&server, json!({})).embed(&texts(&["a"]), Purpose::Query, later()).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
    let server = Server::start(|_, _| Reply::json(json!({"data": [{"embedding": [1]}, {"embedding": [1, 2]}]})));
    let error = embedder(&server, json!({})).embed(&texts(&["a", "b"]), Purpose::Query, later()).unwrap_err();
    assert!(error.to_string().contains("differ in length"), "{error}");
}

#[test]
fn azure_gets_its_header_and_version_and_tasks_follow_the_purpose() {
    let server = Server::start(|request, _| answer(request));
    let config = json!({"provider": "azure-openai", "apiKey": "azure-key", "apiVersion": "v9", "taskQuery": "ask"});
    embedder(&server, config).embed(&texts(&["a"]), Purpose::Query, later()).unwrap();
    let request = &server.requests()[0];
    assert_eq!([&request.path, &request.headers["api-key"]], ["/v1/embeddings?api-version=v9", "azure-key"]);
    assert_eq!(request.body["task"], "ask");
}

#[test]
fn a_reply_of_another_width_than_was_asked_for_is_refused() {
    let with_widths = |width: fn(usize) -> usize| {
        Server::start(move |_, number| Reply::json(json!({"data": [{"embedding": vec![1; width(number)]}]})))
    };
    let widths = |server: &Server, config: Value| {
        let embedder = embedder(server, config);
        let embed =
            |_| Some(embedder.embed(&texts(&["蜂"]), Purpose::Passage, later()).ok()?[0].as_ref().unwrap().len());
        (0..24).map(embed).collect::<Vec<_>>()
    };
    assert_eq!(
        widths(&with_widths(|number| [32, 48][number % 2]), json!({"dimensions": 48})),
        [None, Some(48)].repeat(12)
    );
    assert_eq!(widths(&with_widths(|_| 32), json!({"dimensions": 48})), [None; 24]);
}
