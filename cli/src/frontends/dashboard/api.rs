//! `POST /api/<method>`: a call to the service, as the agent and the audience that the owner chose to look at.

use super::Site;
use super::guard::error;
use crate::failure::{Kind, Result};
use crate::frontends::audience;
use crate::service::Request;
use axum::Json;
use axum::extract::rejection::StringRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use mymem_messages as messages;
use mymem_messages::Message;
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

/// All that the page needs. Hooks, import and export are not among them.
const METHODS: &[&str] = &[
    "directory",
    "overview",
    "browse",
    "show",
    "graph",
    "prompts",
    "rate",
    "resolve",
    "journal",
    "undo",
    "changes",
    "find",
    "bulk",
    "revise",
    "revive",
    "review",
    "settle",
    "preview",
    "profile",
    "agenda",
    "intent",
    "mymem_history",
    "mmr.verify",
    "mymem_stats",
    "mymem_doctor",
    "mymem_explain",
    "mymem_store",
    "mymem_update",
    "mymem_forget",
    "mymem_promote",
    "mymem_archive",
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Body {
    agent: Option<String>,
    audience: Option<String>,
    zone: Option<String>,
    args: Value,
}

pub async fn call(
    State(site): State<Arc<Site>>,
    Path(method): Path<String>,
    body: std::result::Result<String, StringRejection>,
) -> Response {
    let body = match body {
        Ok(body) => body,
        Err(refused) => return error(refused.status(), refused.body_text()),
    };
    let answered = tokio::task::spawn_blocking(move || messages::collect(|| answer(&site, &method, &body))).await;
    match answered {
        Ok((Ok(result), coded)) => Json(with_codes(result, coded)).into_response(),
        Ok((Err(failure), coded)) => {
            (status(failure.kind), Json(with_codes(json!({"error": failure.message}), coded))).into_response()
        }
        Err(failure) => error(StatusCode::INTERNAL_SERVER_ERROR, failure),
    }
}

/// Adds the code and values of the reply's English texts, by which the page translates them.
fn with_codes(mut reply: Value, coded: Vec<Message>) -> Value {
    let to_json =
        |Message { text, code, values }| json!({"text": text, "code": code, "values": Value::from_iter(values)});
    if reply.is_object() && !coded.is_empty() {
        reply["codedMessages"] = coded.into_iter().map(to_json).collect();
    }
    reply
}

fn answer(site: &Site, method: &str, body: &str) -> Result<Value> {
    if !METHODS.contains(&method) {
        return Err(Kind::UnknownMethod.because(format!("there is no such method; there are {}", METHODS.join(", "))));
    }
    let body = crate::encoding::repair_surrogates(if body.trim().is_empty() { "{}" } else { body });
    let Body { agent, audience, zone, args } = serde_json::from_str(&body).map_err(|error| {
        Kind::Invalid.because(format!("the body must be JSON: {{agent, audience, zone, args}}: {error}"))
    })?;
    // Only the owner may see who else there is, whoever the page is looking at.
    let audience = if method == "directory" { Some("owner".into()) } else { audience };
    let mut caller = audience.as_deref().map_or_else(|| Ok(site.caller.clone()), audience::caller)?;
    caller["agent"] = agent.map_or_else(|| site.caller["agent"].clone(), Value::String);
    caller["zone"] = zone.into();
    let request = Request::from_params(method, json!({"caller": caller}))?;
    let mut result = crate::dispatch::call(&site.service, Request { args, is_from_person: true, ..request })?;
    if method == "directory" {
        result["start"] = json!({"agent": site.caller["agent"], "audience": audience::name(&site.caller)});
    }
    Ok(result)
}

fn status(kind: Kind) -> StatusCode {
    match kind {
        Kind::Invalid => StatusCode::BAD_REQUEST,
        Kind::UnknownMethod => StatusCode::NOT_FOUND,
        Kind::Failed | Kind::Trapped => StatusCode::UNPROCESSABLE_ENTITY,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    }
}
