//! What an error response means.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::HeaderMap;

use crate::ModelError;
use crate::text::truncate;

/// However long a service asks for, its key is tried again within minutes.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);

/// One request that failed.
#[derive(Debug)]
pub struct Failure {
    pub kind: Kind,
    /// Names the host and the cause. Holds no key.
    pub message: String,
    pub response: Response,
}

/// What the service sent. Decisions read this, and never the message.
#[derive(Debug)]
pub enum Response {
    /// Nothing, or nothing that tells more than the kind does.
    None,
    /// A success status, with a body that is not JSON.
    NotJson,
    /// An error status, with the service's own explanation in lower case.
    Error { status: u16, explanation: String },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// The service objects to this request; a different one may pass.
    Refused,
    /// The key is wrong or its account is unpaid.
    Key,
    /// Too many requests, with the wait that the service asks for.
    Throttled(Option<Duration>),
    /// A server or connection fault that may be gone in a moment.
    Transient,
    /// Trying again right away is of no use.
    Permanent,
}

impl Failure {
    pub fn new(kind: Kind, message: String) -> Self {
        Self { kind, message, response: Response::None }
    }

    pub fn from_response(host: &str, status: u16, headers: &HeaderMap, body: &str) -> Self {
        let explanation = explanation(body);
        let mut failure = Self {
            kind: Kind::Permanent,
            message: format!("{host} answered HTTP {status}: {explanation}"),
            response: Response::Error { status, explanation: explanation.to_lowercase() },
        };
        failure.kind = match status {
            401..=403 => Kind::Key,
            400 if failure.mentions(&["arrearage", "invalid_api_key", "api key not valid"]) => Kind::Key,
            400 | 413 | 422 => Kind::Refused,
            // DashScope calls its token throttle `insufficient_quota`, so no 429 is final.
            429 => Kind::Throttled(retry_after(headers)),
            // Ollama and llama.cpp report an oversized input as their own fault.
            500 if failure.mentions(&["context length", "too large", "too long"]) => Kind::Refused,
            408 | 500.. => retry_after(headers).map_or(Kind::Transient, |wait| Kind::Throttled(Some(wait))),
            _ => Kind::Permanent,
        };
        failure
    }

    /// Whether the service's explanation holds one of these lower-case phrases. Services share no error codes, so
    /// their wording is all there is to go by.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        let Response::Error { explanation, .. } = &self.response else { return false };
        phrases.iter().any(|phrase| explanation.contains(phrase))
    }

    pub fn is_about_length(&self) -> bool {
        matches!(self.response, Response::Error { status: 413, .. })
            || self.mentions(&["length", "too long", "too large", "token", "exceed"])
    }
}

impl From<Failure> for ModelError {
    fn from(failure: Failure) -> Self {
        match failure.kind {
            Kind::Refused => Self::Rejected(failure.message),
            _ => Self::Unavailable(failure.message),
        }
    }
}

/// The informative fields of an error body, or its start, on one line.
fn explanation(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let error = if json["error"].is_object() { &json["error"] } else { &json };
    let fields: Vec<_> =
        ["code", "param", "message", "error", "detail"].iter().filter_map(|key| error[key].as_str()).collect();
    let text = if fields.is_empty() { body.to_owned() } else { fields.join(": ") };
    truncate(&text, 400).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str, scale: f64| Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * scale).ok();
    let wait = header("retry-after-ms").and_then(|text| seconds(text, 0.001)).or_else(|| {
        let text = header("retry-after")?;
        seconds(text, 1.0).or_else(|| httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok())
    })?;
    Some(wait.min(MAX_RETRY_AFTER))
}
