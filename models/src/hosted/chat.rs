//! OpenAI-compatible chat completions.

use std::time::Instant;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::failure::{Failure, Kind};
use super::service::Service;
use crate::{Chat, ChatReply, ChatRequest, ModelError};

/// `max_completion_tokens` also counts hidden reasoning, which would leave no room for the answer.
const REASONING_TOKENS: u32 = 8_192;

pub struct HostedChat {
    service: Service,
    model: String,
    quirks: Mutex<Vec<Quirk>>,
}

/// A way in which the model wants its requests changed, learnt from a refusal.
#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    NoTemperature,
    RenamedLimit,
    NoLimit,
    ThinkingOff,
    NoJsonMode,
    StreamOnly,
}

/// The words in a refusal that call for each quirk, tried in this order.
const QUIRKS: [(Quirk, &[&str]); 6] = [
    (Quirk::NoTemperature, &["temperature"]),
    (Quirk::RenamedLimit, &["max_tokens"]),
    (Quirk::NoLimit, &["max_tokens", "max_completion_tokens"]),
    (Quirk::ThinkingOff, &["enable_thinking"]),
    (Quirk::NoJsonMode, &["response_format", "json_object", "json mode"]),
    (Quirk::StreamOnly, &["stream mode", "stream parameter", "stream must"]),
];

impl Chat for HostedChat {
    fn chat(&self, request: &ChatRequest, deadline: Instant) -> Result<ChatReply, ModelError> {
        let mut quirks = self.quirks.lock().clone();
        loop {
            let failure = match self.service.post(&self.body(request, &quirks), deadline) {
                Ok(reply) => {
                    *self.quirks.lock() = quirks;
                    return Ok(self.reply(&reply)?);
                }
                Err(failure) => failure,
            };
            match QUIRKS.iter().find(|(quirk, words)| !quirks.contains(quirk) && failure.mentions(words)) {
                Some((quirk, _)) if failure.kind == Kind::Refused => quirks.push(*quirk),
                // A wrong model name is the config's fault: the same request passes once that is fixed.
                _ if failure.mentions(&["model_not_found", "invalid model", "model not exist", "does not exist"]) => {
                    return Err(ModelError::Unavailable(failure.message));
                }
                _ => return Err(failure.into()),
            }
        }
    }
}

impl HostedChat {
    pub fn new(service: Service, model: String) -> Self {
        Self { service, model, quirks: Mutex::default() }
    }

    fn body(&self, request: &ChatRequest, quirks: &[Quirk]) -> Value {
        let has = |quirk| quirks.contains(&quirk);
        let mut system = request.system.clone();
        // Services refuse JSON mode unless a message asks for JSON.
        if request.json && !system.to_lowercase().contains("json") {
            system.push_str("\nAnswer with one JSON object.");
        }
        let mut body = json!({
            "model": self.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": request.prompt}],
        });
        let limit = !has(Quirk::NoLimit);
        for (wanted, field, value) in [
            (!has(Quirk::NoTemperature), "temperature", json!(0)),
            (limit && !has(Quirk::RenamedLimit), "max_tokens", json!(request.max_tokens)),
            (
                limit && has(Quirk::RenamedLimit),
                "max_completion_tokens",
                json!(request.max_tokens.saturating_add(REASONING_TOKENS)),
            ),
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
    fn reply(&self, body: &str) -> Result<ChatReply, Failure> {
        let events: Vec<_> = body.lines().filter_map(|line| line.strip_prefix("data:")).map(str::trim).collect();
        let streamed = !events.is_empty();
        let mut reply = ChatReply { text: String::new(), input_tokens: 0, output_tokens: 0 };
        let mut finished = !streamed;
        for part in if streamed { events } else { vec![body] } {
            if part == "[DONE]" {
                finished = true;
                break;
            }
            let part = self.service.parse(part)?;
            let choice = &part["choices"][0];
            match choice["finish_reason"].as_str() {
                Some("length") => return Err(self.service.unusable("the reply was cut off at the token limit")),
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
            (false, _) => Err(self.service.unusable("the reply was cut off")),
            (_, true) => Err(self.service.unusable("the reply is empty")),
            _ => Ok(reply),
        }
    }
}
