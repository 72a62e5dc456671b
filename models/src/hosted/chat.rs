//! OpenAI-compatible chat completions.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::context_window;
use super::failure::{Failure, Kind};
use super::messages::{REASONING_TOKENS, messages};
use super::ollama::{self, Ollama};
use super::service::Service;
use crate::{Chat, ChatReply, ChatRequest, ModelError};

pub struct HostedChat {
    service: Service,
    model: String,
    quirks: Mutex<Vec<Quirk>>,
    /// The route to change to, should the server turn out to be Ollama.
    ollama: Option<Ollama>,
    uses_ollama: AtomicBool,
}

/// A way in which the model wants its requests changed, learnt from a refusal or from a reply that was cut off.
#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    NoTemperature,
    RenamedLimit,
    NoLimit,
    ThinkingOff,
    NoJsonMode,
    StreamOnly,
    RaisedLimit,
    LowEffort,
    NoEffort,
}

/// A reply, and what the service says of it.
struct Completion {
    reply: ChatReply,
    /// Whether it ended at the token limit.
    is_cut_off: bool,
    is_from_ollama: bool,
}

/// What is tried, in this order, after a reply was cut off at the token limit.
const REMEDIES: [Quirk; 2] = [Quirk::RaisedLimit, Quirk::LowEffort];

/// The words in a refusal that call for each quirk, tried in this order.
const QUIRKS: [(Quirk, &[&str]); 7] = [
    (Quirk::NoEffort, &["reasoning_effort", "reasoning effort"]),
    (Quirk::NoTemperature, &["temperature"]),
    (Quirk::RenamedLimit, &["max_tokens"]),
    (Quirk::NoLimit, &["max_tokens", "max_completion_tokens"]),
    (Quirk::ThinkingOff, &["enable_thinking"]),
    (Quirk::NoJsonMode, &["response_format", "json_object", "json mode"]),
    (Quirk::StreamOnly, &["stream mode", "stream parameter", "stream must"]),
];

impl Chat for HostedChat {
    fn chat(&self, request: &ChatRequest, deadline: Instant) -> Result<ChatReply, ModelError> {
        if self.uses_ollama.load(Ordering::Relaxed)
            && let Some(reply) = self.ask_ollama(request, deadline)?
        {
            return Ok(reply);
        }
        let mut quirks = self.quirks.lock().clone();
        // The bodies whose replies were cut off. Sent again, each would be cut off again.
        let mut cut_off_bodies = Vec::new();
        loop {
            let body = self.body(request, &quirks);
            if cut_off_bodies.contains(&body) {
                let remedy = REMEDIES.into_iter().find(|remedy| !quirks.contains(remedy));
                quirks.extend(remedy);
                // Kept at once, so that a call that runs out of time does not start over.
                self.quirks.lock().clone_from(&quirks);
                remedy.ok_or_else(|| self.service.unusable("the reply was cut off at the token limit"))?;
                continue;
            }
            let completion = match self.service.post(&body, deadline) {
                Ok(reply) => self.read(&reply)?,
                Err(failure) => {
                    quirks.push(quirk_for(failure, &quirks)?);
                    continue;
                }
            };
            self.quirks.lock().clone_from(&quirks);
            if completion.is_from_ollama && !self.uses_ollama.swap(true, Ordering::Relaxed) {
                let is_sound = !completion.is_cut_off && context_window::fits_any_window(&completion.reply);
                if !is_sound && let Some(reply) = self.ask_ollama(request, deadline)? {
                    return Ok(reply);
                }
            }
            let fills_window = completion.is_from_ollama && context_window::fills_a_window(&completion.reply);
            if fills_window || context_window::is_too_short(request, &completion.reply) {
                return Err(self.service.unusable(context_window::PROMPT_TRUNCATED).into());
            }
            if !completion.is_cut_off {
                return Ok(completion.reply);
            }
            cut_off_bodies.push(body);
        }
    }
}

/// The quirk that a refusal calls for, or else the error to give.
fn quirk_for(failure: Failure, known: &[Quirk]) -> Result<Quirk, ModelError> {
    match QUIRKS.iter().find(|(quirk, words)| !known.contains(quirk) && failure.mentions(words)) {
        Some((quirk, _)) if failure.kind == Kind::Refused => Ok(*quirk),
        // A wrong model name is the config's fault: the same request passes once that is fixed.
        _ if failure.mentions(&["model_not_found", "invalid model", "model not exist", "does not exist"]) => {
            Err(ModelError::Unavailable(failure.message))
        }
        // Some services name no field when they refuse one.
        _ if failure.kind == Kind::Refused && known.last() == Some(&Quirk::LowEffort) => Ok(Quirk::NoEffort),
        _ => Err(failure.into()),
    }
}

impl HostedChat {
    pub fn new(service: Service, model: String, ollama: Option<Ollama>) -> Self {
        Self { service, model, quirks: Mutex::default(), ollama, uses_ollama: AtomicBool::new(false) }
    }

    /// None if Ollama's own route cannot be reached.
    fn ask_ollama(&self, request: &ChatRequest, deadline: Instant) -> Result<Option<ChatReply>, Failure> {
        self.ollama.as_ref().map_or(Ok(None), |ollama| ollama.chat(request, deadline))
    }

    fn body(&self, request: &ChatRequest, quirks: &[Quirk]) -> Value {
        let has = |quirk| quirks.contains(&quirk);
        let mut body = json!({"model": self.model, "messages": messages(request)});
        let reasoning_tokens = match (has(Quirk::RaisedLimit), has(Quirk::RenamedLimit)) {
            (true, _) => REASONING_TOKENS,
            // The services that renamed the limit did so for models that reason.
            (false, true) => REASONING_TOKENS / 2,
            (false, false) => 0,
        };
        let max_tokens = request.max_tokens.saturating_add(reasoning_tokens);
        let limit = !has(Quirk::NoLimit);
        for (wanted, field, value) in [
            (!has(Quirk::NoTemperature), "temperature", json!(0)),
            (limit && !has(Quirk::RenamedLimit), "max_tokens", json!(max_tokens)),
            (limit && has(Quirk::RenamedLimit), "max_completion_tokens", json!(max_tokens)),
            (has(Quirk::LowEffort) && !has(Quirk::NoEffort), "reasoning_effort", json!("low")),
            (request.json && !has(Quirk::NoJsonMode), "response_format", json!({"type": "json_object"})),
            (has(Quirk::ThinkingOff), "enable_thinking", json!(false)),
            (has(Quirk::StreamOnly), "stream", json!(true)),
        ] {
            if wanted {
                body[field] = value;
            }
        }
        body
    }

    /// Reads one completion, or the events of a streamed one.
    fn read(&self, body: &str) -> Result<Completion, Failure> {
        let events: Vec<_> = body.lines().filter_map(|line| line.strip_prefix("data:")).map(str::trim).collect();
        let streamed = !events.is_empty();
        let mut reply = ChatReply { text: String::new(), input_tokens: 0, output_tokens: 0 };
        let mut finished = !streamed;
        let mut is_cut_off = false;
        let mut is_from_ollama = false;
        for part in if streamed { events } else { vec![body] } {
            if part == "[DONE]" {
                finished = true;
                break;
            }
            let part = self.service.parse(part)?;
            let choice = &part["choices"][0];
            is_from_ollama |= part["system_fingerprint"] == ollama::FINGERPRINT;
            match choice["finish_reason"].as_str() {
                Some("length") => is_cut_off = true,
                Some("content_filter") => {
                    return Err(self.service.unusable("the reply was withheld by a content filter"));
                }
                reason => finished |= reason.is_some(),
            }
            match &choice[if streamed { "delta" } else { "message" }]["content"] {
                Value::Array(pieces) => reply.text.extend(pieces.iter().filter_map(|piece| piece["text"].as_str())),
                content => reply.text.extend(content.as_str()),
            }
            let tokens = |field: &str| part["usage"][field].as_u64().and_then(|count| u32::try_from(count).ok());
            reply.input_tokens = tokens("prompt_tokens").unwrap_or(reply.input_tokens);
            reply.output_tokens = tokens("completion_tokens").unwrap_or(reply.output_tokens);
        }
        match (finished, reply.text.trim().is_empty()) {
            (false, _) if !is_cut_off => Err(self.service.unusable("the reply was cut off")),
            (_, true) if !is_cut_off => Err(self.service.unusable("the reply is empty")),
            _ => Ok(Completion { reply, is_cut_off, is_from_ollama }),
        }
    }
}
