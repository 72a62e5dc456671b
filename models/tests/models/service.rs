//! What all hosted clients share: keys, throttles, deadlines and the breaker.

use std::time::{Duration, Instant};

use mymem_models::{Embedder, ModelError, Purpose};
use serde_json::json;

use crate::embedding::{answer, embedder};
use crate::server::{Reply, Server};
use crate::{later, texts};

fn ask(embedder: &dyn Embedder, deadline: Instant) -> Result<(), ModelError> {
    embedder.embed(&texts(&["a"]), Purpose::Query, deadline).map(drop)
}

fn soon() -> Instant {
    Instant::now() + Duration::from_secs(3)
}

#[test]
fn an_error_names_the_host_and_the_cause_but_not_the_key() {
    let server = Server::start(|_, _| Reply::error(401, "Incorrect API key provided: sk-private"));
    let error = ask(&*embedder(&server, json!({"apiKey": "sk-private"})), later()).unwrap_err();
    let host = server.url.trim_start_matches("http://");
    assert_eq!(error, ModelError::Unavailable(format!("{host} answered HTTP 401: Incorrect API key provided: [key]")));
}

#[test]
fn a_throttled_key_gives_way_to_the_next_and_is_not_given_up() {
    let server = Server::start(|request, number| match number {
        0 | 3 => Reply::error(429, "insufficient_quota"),
        _ => answer(request),
    });
    let embedder = embedder(&server, json!({"apiKey": ["one", "two"]}));
    for _ in 0..3 {
        ask(&*embedder, later()).unwrap();
    }
    let keys: Vec<_> =
        server.requests().iter().map(|request| request.headers["authorization"][7..].to_owned()).collect();
    assert_eq!(keys, ["one", "two", "two", "two", "one"]);
}

#[test]
fn a_background_call_outlasts_a_throttle_and_a_server_fault() {
    let server = Server::start(|request, number| match number {
        0 => Reply::error(429, "slow down").header("retry-after-ms", 20),
        1 => Reply::error(503, "overloaded"),
        _ => answer(request),
    });
    assert_eq!(ask(&*embedder(&server, json!({})), later()), Ok(()));
}

#[test]
fn recall_neither_waits_for_a_throttle_nor_asks_again_during_it() {
    let server = Server::start(|_, _| Reply::error(429, "slow down").header("retry-after", 240));
    let embedder = embedder(&server, json!({}));
    for _ in 0..3 {
        assert!(matches!(ask(&*embedder, soon()), Err(ModelError::Unavailable(cause)) if cause.contains("slow down")));
    }
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn after_a_hang_recall_skips_the_service_until_a_probe_succeeds() {
    // The server takes no second request until the client has aborted the first.
    let server = Server::start(|request, number| if number == 0 { Reply::new(0, "") } else { answer(request) });
    let embedder = embedder(&server, json!({}));
    assert!(ask(&*embedder, soon()).unwrap_err().to_string().ends_with("no answer in time"));
    assert!(ask(&*embedder, soon()).unwrap_err().to_string().contains("skipped"));
    let give_up = later();
    while ask(&*embedder, soon()).is_err() {
        assert!(Instant::now() < give_up, "no probe closed the breaker");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn the_breaker_lets_background_calls_through() {
    let server = Server::start(|request, number| if number == 0 { Reply::new(0, "") } else { answer(request) });
    let embedder = embedder(&server, json!({}));
    assert!(ask(&*embedder, soon()).is_err());
    assert_eq!([ask(&*embedder, later()), ask(&*embedder, soon())], [Ok(()), Ok(())]);
}

#[test]
fn faults_of_the_account_or_the_address_are_not_blamed_on_the_text() {
    for (status, body) in [(400, r#"{"code":"Arrearage"}"#), (404, "not found"), (200, "<html>"), (302, "")] {
        let server = Server::start(move |_, _| Reply::new(status, body));
        assert!(matches!(ask(&*embedder(&server, json!({})), later()), Err(ModelError::Unavailable(_))), "{status}");
        assert_eq!(server.requests().len(), 1);
    }
}
