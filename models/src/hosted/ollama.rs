//! Ollama's own chat route. Its OpenAI-compatible one cuts a prompt to the context window silently, and has no
//! way to ask for a larger window.

use std::time::Instant;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::context_window;
use super::failure::{Failure, Kind, Response};
use super::messages::{REASONING_TOKENS, messages};
use super::service::Service;
use crate::{ChatReply, ChatRequest};

/// The `system_fingerprint` of each reply on the compatible route.
pub const FINGERPRINT: &str = "fp_ollama";
const MIN_WINDOW: u32 = 8_192;
const PADDING: &str = " one two three four";

pub struct Ollama {
    service: Service,
    model: String,
    settings: Mutex<Settings>,
}

/// What earlier requests have shown to be needed. It only grows, since each new window reloads the model.
#[derive(Clone, Copy, Default, PartialEq)]
struct Settings {
    /// None leaves the server's own.
    window: Option<u32>,
    disables_thinking: bool,
}

impl Ollama {
    pub fn new(service: Service, model: String) -> Self {
        Self { service, model, settings: Mutex::default() }
    }

    /// None if the route is not served, as behind a proxy that passes only the compatible one.
    pub fn chat(&self, request: &ChatRequest, deadline: Instant) -> Result<Option<ChatReply>, Failure> {
        loop {
            let used = *self.settings.lock();
            let (problem, disables_thinking) = match self.service.post_json(&self.body(request, used), deadline) {
                Err(failure) if failure.mentions(&["context length", "context size"]) => {
                    (context_window::PROMPT_TRUNCATED, false)
                }
                Err(failure) if is_route_missing(&failure) => return Ok(None),
                Err(failure) => return Err(failure),
                Ok(body) if !body["message"].is_object() => return Ok(None),
                Ok(body) if body["done_reason"] == "length" => ("the reply was cut off at the token limit", true),
                Ok(body) => match read(&body) {
                    reply if self.was_cut(request, &reply, used, deadline)? => {
                        (context_window::PROMPT_TRUNCATED, false)
                    }
                    reply if reply.text.trim().is_empty() => return Err(self.service.unusable("the reply is empty")),
                    reply => return Ok(Some(reply)),
                },
            };
            let mut settings = self.settings.lock();
            settings.disables_thinking |= disables_thinking;
            settings.window = settings.window.max(Some(window_for(request, *settings)));
            if *settings == used {
                return Err(self.service.unusable(problem));
            }
        }
    }

    /// Releases before 0.12.6 ignore `truncate`. A prompt that just fills a window was cut if padding adds no token.
    fn was_cut(
        &self,
        request: &ChatRequest,
        reply: &ChatReply,
        settings: Settings,
        deadline: Instant,
    ) -> Result<bool, Failure> {
        if !context_window::fills_a_window(reply) {
            return Ok(context_window::is_too_short(request, reply));
        }
        let padded = ChatRequest { prompt: format!("{}{PADDING}", request.prompt), ..request.clone() };
        let mut probe = self.body(&padded, settings);
        probe["options"]["num_predict"] = json!(1);
        match self.service.post_json(&probe, deadline) {
            Ok(body) => Ok(read(&body).input_tokens <= reply.input_tokens),
            Err(failure) if failure.kind == Kind::Refused => Ok(true),
            Err(failure) => Err(failure),
        }
    }

    fn body(&self, request: &ChatRequest, settings: Settings) -> Value {
        let mut body = json!({
            "model": self.model,
            "messages": messages(request),
            "stream": false,
            // Fail, rather than drop the start of the prompt before or while answering.
            "truncate": false,
            "shift": false,
            "options": {"temperature": 0, "num_predict": reply_tokens(request, settings)},
        });
        if request.json {
            body["format"] = json!("json");
        }
        if let Some(window) = settings.window {
            body["options"]["num_ctx"] = json!(window);
        }
        if settings.disables_thinking {
            body["think"] = json!(false);
        }
        body
    }
}

fn is_route_missing(failure: &Failure) -> bool {
    match failure.response {
        _ if failure.kind == Kind::Key => true,
        Response::NotJson => true,
        // Ollama itself answers 404 for a model that it lacks.
        Response::Error { status: 404 | 405, .. } => !failure.mentions(&["model"]),
        Response::Error { .. } | Response::None => false,
    }
}

/// Some models think even when told not to.
fn reply_tokens(request: &ChatRequest, settings: Settings) -> u32 {
    request.max_tokens.saturating_add(if settings.disables_thinking { REASONING_TOKENS / 2 } else { 0 })
}

fn window_for(request: &ChatRequest, settings: Settings) -> u32 {
    let tokens = context_window::max_prompt_tokens(request).saturating_add(reply_tokens(request, settings));
    tokens.checked_next_power_of_two().unwrap_or(tokens).max(MIN_WINDOW)
}

fn read(body: &Value) -> ChatReply {
    let tokens = |field: &str| body[field].as_u64().and_then(|count| u32::try_from(count).ok()).unwrap_or(0);
    ChatReply {
        text: body["message"]["content"].as_str().unwrap_or_default().to_owned(),
        input_tokens: tokens("prompt_eval_count"),
        output_tokens: tokens("eval_count"),
    }
}
