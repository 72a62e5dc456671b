use serde_json::json;

use ureq::http::Uri;

use super::url::with_route;
use super::*;

fn read(config: Value) -> Result<Models, String> {
    let environment = |name: &str| match name {
        "KEY" => Some("secret\n".into()),
        "URL" => Some("https://llm.example/v1".into()),
        "MODEL" => Some("chatty".into()),
        _ => None,
    };
    models(&config, &environment).map_err(|error| error.to_string())
}

fn embedder_problem(key: Value) -> Option<String> {
    let config = json!({"embedding": {"baseURL": "${URL}", "model": "m", "apiKey": key}});
    read(config).unwrap().embedder.unwrap().client.err()
}

#[test]
fn an_empty_config_names_no_model() {
    for config in [json!({}), json!(null), json!({"embedding": {}, "llm": {"apiKey": "k"}, "retrieval": {}})] {
        let models = read(config).unwrap();
        assert!(models.embedder.is_none() && models.chat.is_none() && models.reranker.is_none());
    }
}

#[test]
fn the_dashscope_config_gives_three_clients() {
    let models = read(json!({
        "embedding": {"baseURL": "https://dashscope.aliyuncs.com/compatible-mode/v1", "apiKey": "${KEY}", "model": "text-embedding-v4"},
        "llm": {"baseURL": "${URL}", "apiKey": "${KEY}", "model": "${MODEL}"},
        "retrieval": {"rerankEndpoint": "https://dashscope.aliyuncs.com/compatible-api/v1/reranks", "rerankApiKey": "${KEY}"},
    }))
    .unwrap();
    let (embedder, chat, reranker) = (models.embedder.unwrap(), models.chat.unwrap(), models.reranker.unwrap());
    assert_eq!([&embedder.name, &chat.name, &reranker.name], ["text-embedding-v4", "chatty", "qwen3-rerank"]);
    assert!(embedder.client.is_ok() && chat.client.is_ok() && reranker.client.is_ok());
}

#[test]
fn a_key_that_this_process_lacks_is_not_a_config_error() {
    assert!(embedder_problem(json!("${UNSET}")).unwrap().contains("environment variable UNSET"));
    assert!(embedder_problem(json!({"withheld": true})).unwrap().contains("openclaw mymem"));
    assert!(embedder_problem(json!({"source": "file", "id": "KEY"})).unwrap().contains("SecretRef"));
    assert_eq!(embedder_problem(json!({"source": "env", "id": "KEY"})), None);
    assert_eq!(embedder_problem(json!(["${UNSET}", "${KEY}"])), None);
}

#[test]
fn a_url_that_the_gateway_withheld_is_not_a_config_error() {
    let models = read(json!({"embedding": {"baseURL": {"withheld": true}, "model": "m"}})).unwrap();
    assert!(models.embedder.unwrap().client.err().unwrap().starts_with("embedding.baseURL is held only by OpenClaw"));
}

#[test]
fn a_wrong_value_is_an_error_that_names_its_key() {
    for (config, key) in [
        (json!({"embedding": "yes"}), "embedding "),
        (json!({"embedding": {"model": 3}}), "embedding.model"),
        (json!({"embedding": {"baseURL": "${URL}"}}), "embedding.model"),
        (json!({"embedding": {"model": "m", "baseURL": "localhost:11434"}}), "embedding.baseURL"),
        (json!({"embedding": {"model": "m", "dimensions": 0}}), "embedding.dimensions"),
        (json!({"embedding": {"model": "m", "apiKey": "two\nlines"}}), "embedding.apiKey"),
        (json!({"llm": {"model": "m", "apiKey": 7}}), "llm.apiKey"),
        (json!({"llm": {"timeoutMs": "soon"}}), "llm.timeoutMs"),
        (json!({"retrieval": {"rerankProvider": "acme"}}), "retrieval.rerankProvider"),
    ] {
        let error = read(config).err().unwrap();
        assert!(error.starts_with(key), "{error}");
    }
}

#[test]
fn the_embedder_name_changes_with_what_makes_vectors_differ() {
    let name = |embedding| read(json!({"embedding": embedding})).unwrap().embedder.unwrap().name;
    assert_eq!(name(json!({"model": "m", "apiKey": {"withheld": true}})), name(json!({"model": "m", "apiKey": "k"})));
    for dimensions in [json!(8), json!(8.0), json!("8")] {
        assert_eq!(name(json!({"model": "m", "dimensions": dimensions})), "m@8");
    }
    assert_eq!(name(json!({"model": "m", "dimensions": 8, "omitDimensions": true})), "m");
    assert_eq!(name(json!({"provider": "local", "model": "a/m"})), "local:a/m");
    assert_eq!(name(json!({"provider": "local", "model": "a/m", "revision": "c0ffee"})), "local:a/m@c0ffee");
}

#[test]
fn reranking_can_be_switched_off_with_its_key_in_place() {
    assert!(read(json!({"retrieval": {"rerank": "none", "rerankApiKey": "k"}})).unwrap().reranker.is_none());
}

#[test]
fn a_route_is_added_once() {
    for base in ["http://h/v1", "http://h/v1/", "http://h/v1/embeddings"] {
        assert_eq!(with_route(&Uri::from_static(base), "/embeddings", None).unwrap(), "http://h/v1/embeddings");
    }
}
