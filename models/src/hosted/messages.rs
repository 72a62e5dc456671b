//! What the OpenAI-compatible chat request and Ollama's have in common.

use serde_json::{Value, json};

use crate::ChatRequest;

/// Room for hidden reasoning, which counts against the limit and would leave none for the answer.
pub const REASONING_TOKENS: u32 = 16_384;

/// The `messages` field of a request.
pub fn messages(request: &ChatRequest) -> Value {
    let mut system = request.system.clone();
    // Services refuse JSON mode unless a message asks for JSON.
    if request.json && !system.to_lowercase().contains("json") {
        system.push_str("\nAnswer with one JSON object.");
    }
    json!([{"role": "system", "content": system}, {"role": "user", "content": request.prompt}])
}
