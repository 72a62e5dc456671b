use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mymem_models::local::{Cache, Hub};
use serde_json::json;

use crate::server::{Reply, Request, Server};

const WEIGHTS: &str = "0123456789";
const WEIGHTS_SHA256: &str = "84d89877f0d4041efb6bf91a16f0248f2fd573e6af05c19f96bedb9f882f7882";

fn hub(server: &Server, cache: &Path) -> Hub {
    Hub {
        endpoint: server.url.clone(),
        token: None,
        offline: false,
        timeout: Duration::from_secs(600),
        cache: Cache(cache.into()),
    }
}

fn repository(request: &Request, model_type: &str, weights: &str) -> Reply {
    let config = json!({
        "model_type": model_type, "hidden_size": 4, "max_position_embeddings": 8, "intermediate_size": 4,
        "num_attention_heads": 2, "num_hidden_layers": 1, "pad_token_id": 0, "type_vocab_size": 2, "layer_norm_eps": 1e-12,
    });
    let (etag, body) = match request.path.strip_prefix("/owner/tiny/resolve/main/") {
        Some("config.json") => ("aa", config.to_string()),
        Some("tokenizer.json") => ("bb", "{}".into()),
        Some("1_Pooling/config.json") => ("cc", "{ }".into()),
        Some("model.safetensors") => (WEIGHTS_SHA256, weights.into()),
        _ => return Reply::new(404, ""),
    };
    let from = request.headers.get("range").map(|range| range[6..].trim_end_matches('-').parse().unwrap());
    let reply = from.map_or_else(|| Reply::new(200, &*body), |from: usize| Reply::new(206, &body[from..]));
    reply.header("etag", format!("\"{etag}\"")).header("x-repo-commit", "c0ffee")
}

#[test]
fn a_broken_download_resumes_into_the_standard_layout_and_is_not_repeated() {
    let broken = AtomicBool::new(false);
    let server = Server::start(move |request, _| {
        if request.method == "GET" && request.path.ends_with("safetensors") && !broken.swap(true, Ordering::Relaxed) {
            return Reply::new(200, &WEIGHTS[..4]).header("content-length", WEIGHTS.len());
        }
        repository(request, "bert", WEIGHTS)
    });
    let cache = tempfile::tempdir().unwrap();
    let mut seen = Vec::new();
    let folder = hub(&server, cache.path()).pull("owner/tiny", &mut |step| seen.push((step.done, step.total))).unwrap();
    assert_eq!(folder, cache.path().join("models--owner--tiny/snapshots/c0ffee"));
    assert_eq!(std::fs::read_to_string(folder.join("model.safetensors")).unwrap(), WEIGHTS);
    assert_eq!(std::fs::read_to_string(folder.join("1_Pooling/config.json")).unwrap(), "{ }");
    assert!(seen.contains(&(4, 10)) && seen.contains(&(10, 10)));
    let requests = server.requests();
    assert!(requests.iter().any(|request| request.headers.get("range").is_some_and(|range| range == "bytes=4-")));
    assert_eq!(hub(&server, cache.path()).pull("owner/tiny", &mut |_| {}), Ok(folder));
    assert_eq!(server.requests().len(), requests.len());
}

#[test]
fn a_failed_download_names_its_cause_and_leaves_no_usable_model() {
    for (model, model_type, weights, cause) in [
        ("owner/tiny", "bert", "9876543210", "checksum"),
        ("owner/tiny", "mpnet", WEIGHTS, "model_type is mpnet"),
        ("owner/other", "bert", WEIGHTS, "no such repository"),
        ("../outside", "bert", WEIGHTS, "neither a repository"),
    ] {
        let server = Server::start(move |request, _| repository(request, model_type, weights));
        let cache = tempfile::tempdir().unwrap();
        let hub = hub(&server, cache.path());
        let error = hub.pull(model, &mut |_| {}).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert!(hub.cache.locate(model).is_err());
    }
}

#[test]
fn offline_mode_makes_no_request() {
    let server = Server::start(|request, _| repository(request, "bert", WEIGHTS));
    let cache = tempfile::tempdir().unwrap();
    let error = Hub { offline: true, ..hub(&server, cache.path()) }.pull("owner/tiny", &mut |_| {}).unwrap_err();
    assert!(error.contains("HF_HUB_OFFLINE") && server.requests().is_empty());
}

/// A repository whose `main` has moved from `c0ffee` to `decaf`.
fn moved_repository() -> Server {
    Server::start(|request, _| {
        let at_main = Request { path: request.path.replace("/c0ffee/", "/main/"), ..request.clone() };
        let mut reply = repository(&at_main, "bert", WEIGHTS);
        if request.path == at_main.path {
            reply.headers.retain(|(name, _)| *name != "x-repo-commit");
            reply = reply.header("x-repo-commit", "decaf");
        }
        reply
    })
}

/// Leaves a snapshot as another tool, or MyMem 1.0, would: with `refs/main` pointing at it.
fn download_elsewhere(cache: &Path, commit: &str, files: &[&str]) {
    let root = cache.join("models--owner--tiny");
    for folder in [root.join("refs"), root.join("snapshots").join(commit)] {
        std::fs::create_dir_all(folder).unwrap();
    }
    files.iter().for_each(|file| std::fs::write(root.join("snapshots").join(commit).join(file), commit).unwrap());
    std::fs::write(root.join("refs/main"), commit).unwrap();
}

const WHOLE: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

#[test]
fn a_model_stays_at_its_commit_when_another_tool_moves_main() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache(folder.path().into());
    download_elsewhere(folder.path(), "c0ffee", &WHOLE);
    download_elsewhere(folder.path(), "bad", &["config.json"]);
    assert!(cache.locate("owner/tiny").unwrap().ends_with("c0ffee"));
    download_elsewhere(folder.path(), "decaf", &WHOLE);
    assert!(cache.locate("owner/tiny").unwrap().ends_with("c0ffee"));
    assert!(cache.locate("owner/tiny@decaf").unwrap().ends_with("decaf"));
    std::fs::remove_dir_all(folder.path().join("models--owner--tiny/snapshots/c0ffee")).unwrap();
    assert!(cache.locate("owner/tiny").unwrap_err().contains("mymem models pull"));
    assert!(hub(&moved_repository(), folder.path()).pull("owner/tiny", &mut |_| {}).unwrap().ends_with("c0ffee"));
    assert_eq!(std::fs::read_to_string(folder.path().join("models--owner--tiny/refs/main")).unwrap(), "decaf");
}

#[test]
fn an_empty_cache_gets_the_commit_that_is_named_and_otherwise_main() {
    for (model, commit) in [("owner/tiny@c0ffee", "c0ffee"), ("owner/tiny", "decaf")] {
        let cache = tempfile::tempdir().unwrap();
        assert!(hub(&moved_repository(), cache.path()).pull(model, &mut |_| {}).unwrap().ends_with(commit));
    }
}
