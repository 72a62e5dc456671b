//! `POST /api/<method>`: a call to the service, as the agent and the audience that the owner chose to look at.

use super::Site;
use super::guard::error;
use crate::failure::{Kind, Result};
use crate::service::Request;
use axum::Json;
use axum::extract::rejection::StringRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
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
    match tokio::task::spawn_blocking(move || answer(&site, &method, &body)).await {
        Ok(Ok(result)) => Json(result).into_response(),
        Ok(Err(failure)) => error(status(failure.kind), failure),
        Err(failure) => error(StatusCode::INTERNAL_SERVER_ERROR, failure),
    }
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
    let mut caller = audience.as_deref().map_or_else(|| Ok(site.caller.clone()), member_of)?;
    caller["agent"] = agent.map_or_else(|| site.caller["agent"].clone(), Value::String);
    caller["zone"] = zone.into();
    let request = Request::from_params(method, json!({"caller": caller}))?;
    let mut result = site.service.call(Request { args, is_from_person: true, ..request })?;
    if method == "directory" {
        result["start"] = json!({"agent": site.caller["agent"], "audience": audience_of(&site.caller)});
    }
    Ok(result)
}

/// The part of a caller that puts it in an audience, as `directory` names them.
fn member_of(audience: &str) -> Result<Value> {
    let unescaped = |channel: &str| channel.replace("%3A", ":").replace("%25", "%");
    Ok(match audience.splitn(3, ':').collect::<Vec<_>>()[..] {
        ["owner"] => json!({"owner": true}),
        ["sender", channel, id] => json!({"owner": false, "channel": unescaped(channel), "sender": id}),
        ["chat", channel, id] => json!({"owner": false, "channel": unescaped(channel), "chat": "group", "chatId": id}),
        _ => return Err(Kind::Invalid.because("audience must be owner, sender:CHANNEL:ID or chat:CHANNEL:ID")),
    })
}

fn audience_of(caller: &Value) -> String {
    let channel = caller["channel"].as_str().unwrap_or_default().replace('%', "%25").replace(':', "%3A");
    match (caller["chatId"].as_str(), caller["sender"].as_str()) {
        (Some(id), _) => format!("chat:{channel}:{id}"),
        (None, Some(id)) => format!("sender:{channel}:{id}"),
        (None, None) => "owner".into(),
    }
}

fn status(kind: Kind) -> StatusCode {
    match kind {
        Kind::Invalid => StatusCode::BAD_REQUEST,
        Kind::UnknownMethod => StatusCode::NOT_FOUND,
        Kind::Failed => StatusCode::UNPROCESSABLE_ENTITY,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    }
}
