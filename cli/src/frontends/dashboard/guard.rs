//! Who gets an answer: the checks on every request, unlocking and locking.

use super::{Site, files};
use crate::frontends::http;
use axum::Json;
use axum::extract::{Query, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::json;
use std::collections::HashMap;
use std::sync::Arc;

const COOKIE_SECONDS: u32 = 30 * 24 * 60 * 60;

/// For every response that does not set its own.
const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // With `no-referrer`, browsers would also send `Origin: null` on the page's own calls.
    ("referrer-policy", "strict-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub async fn check(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = match site.refusal(request.headers(), request.uri().path()) {
        Some((status, cause)) => error(status, cause),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub fn error(status: StatusCode, cause: impl std::fmt::Display) -> Response {
    (status, Json(json!({"error": cause.to_string()}))).into_response()
}

/// The page holds no data, and shows how to unlock it. `?token=` does that.
pub async fn front_page(State(site): State<Arc<Site>>, Query(query): Query<HashMap<String, String>>) -> Response {
    match query.get("token") {
        None => files::page(),
        Some(given) if http::is_same_token(given.trim(), &site.token) => {
            (site.cookie(&site.token, COOKIE_SECONDS), Redirect::to("/")).into_response()
        }
        Some(_) => (StatusCode::UNAUTHORIZED, files::page()).into_response(),
    }
}

/// Lets the page learn that it is locked without a failed request.
pub async fn session(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    Json(json!({"unlocked": site.is_unlocked(&headers)})).into_response()
}

pub async fn lock(State(site): State<Arc<Site>>) -> Response {
    (site.cookie("", 0), Json(json!({"unlocked": false}))).into_response()
}

impl Site {
    fn refusal(&self, headers: &HeaderMap, path: &str) -> Option<(StatusCode, &'static str)> {
        let host = text(headers, header::HOST).unwrap_or_default();
        let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, name)| name.eq_ignore_ascii_case(host));
        if !self.address.answers_to(host, self.bound.ip().is_loopback()) {
            Some((StatusCode::FORBIDDEN, "this host name is not the dashboard's; dashboard.allowedHosts adds one"))
        } else if !text(headers, header::ORIGIN).is_none_or(is_own) {
            Some((StatusCode::FORBIDDEN, "a page of another site may not use the dashboard"))
        } else if path.split('/').nth(1) == Some("api") && !self.is_unlocked(headers) {
            Some((StatusCode::UNAUTHORIZED, "the token is missing or wrong; it is in .dashboard-token in MyMem's home"))
        } else {
            None
        }
    }

    fn is_unlocked(&self, headers: &HeaderMap) -> bool {
        let name = self.cookie_name();
        // Another program's cookie on the same host may hold any bytes.
        let cookies = headers.get_all(header::COOKIE).iter().flat_map(|all| all.as_bytes().split(|byte| *byte == b';'));
        let cookies = cookies.filter_map(|cookie| str::from_utf8(cookie).ok());
        let own = cookies.filter_map(|cookie| cookie.trim().strip_prefix(&name)?.strip_prefix('='));
        let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        own.chain(bearer).any(|given| http::is_same_token(given, &self.token))
    }

    /// Browsers share a host's cookies among its ports, and two homes may be open at once.
    fn cookie_name(&self) -> String {
        format!("mymem-{}", self.bound.port())
    }

    fn cookie(&self, value: &str, seconds: u32) -> [(HeaderName, String); 1] {
        let name = self.cookie_name();
        [(header::SET_COOKIE, format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict"))]
    }
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
