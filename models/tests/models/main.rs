//! The model clients from outside: hosted ones against scripted loopback servers, local ones with real weights.

#![allow(clippy::unwrap_used)]

mod chat;
mod download;
mod embedding;
mod local;
mod rerank;
mod server;
mod service;

use std::time::{Duration, Instant};

/// The deadline of a background call, far enough off that no test depends on it.
fn later() -> Instant {
    Instant::now() + Duration::from_secs(600)
}

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}
