//! The RPC channel the other way: the chat model that the shim lends from OpenClaw.

use crate::home::Home;
use mymem_models::{Chat, ChatReply, ChatRequest, Configured, ModelError};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(90);
/// The error code by which the shim says that asking again will not help.
const REFUSED: i64 = -32001;

#[derive(Default)]
pub struct Peer {
    sent: AtomicU64,
    has_gone: AtomicBool,
    waiting: Mutex<HashMap<String, mpsc::Sender<Value>>>,
    /// Locked for as long as the model is lent.
    lending: Mutex<Option<std::fs::File>>,
}

impl Peer {
    pub fn as_model(self: &Arc<Self>) -> Configured<dyn Chat> {
        Configured { name: "OpenClaw's model".into(), client: Ok(Arc::clone(self) as Arc<dyn Chat>), timeout: TIMEOUT }
    }

    /// Lets the doctor of another process know whether this one has a lent model.
    pub fn show_lending(&self, home: &Home, is_lent: bool) {
        *self.lending.lock() = is_lent.then(|| home.show_lent_model()).flatten();
    }

    /// Hands a response to the call that waits for it. A late one is dropped.
    pub fn deliver(&self, response: Value) {
        if let Some(waiting) = response["id"].as_str().and_then(|id| self.waiting.lock().remove(id)) {
            let _ = waiting.send(response);
        }
    }

    /// Fails every call that waits, and every later one.
    pub fn hang_up(&self) {
        self.has_gone.store(true, Ordering::SeqCst);
        self.waiting.lock().clear();
    }
}

impl Chat for Peer {
    fn chat(&self, request: &ChatRequest, deadline: Instant) -> Result<ChatReply, ModelError> {
        let id = format!("h{}", self.sent.fetch_add(1, Ordering::Relaxed) + 1);
        let (sender, receiver) = mpsc::channel();
        self.waiting.lock().insert(id.clone(), sender);
        let mut response = None;
        if !self.has_gone.load(Ordering::SeqCst) {
            let ChatRequest { agent, system, prompt, max_tokens, .. } = request;
            let params = json!({"agent": agent, "system": system, "prompt": prompt, "maxTokens": max_tokens});
            super::rpc::send(&json!({"jsonrpc": "2.0", "id": id, "method": "host.chat", "params": params}));
            response = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        }
        self.waiting.lock().remove(&id);
        let response = response.ok_or(ModelError::Unavailable("OpenClaw's model did not answer in time".into()))?;
        let result = &response["result"];
        let error = &response["error"];
        let cause = format!("OpenClaw's model: {}", error["message"].as_str().unwrap_or("the reply was empty"));
        let tokens = |name: &str| result[name].as_u64().unwrap_or(0) as u32;
        match result["text"].as_str().filter(|text| !text.trim().is_empty()) {
            Some(text) => Ok(ChatReply {
                text: text.into(),
                input_tokens: tokens("inputTokens"),
                output_tokens: tokens("outputTokens"),
            }),
            None if error.is_null() || error["code"] == REFUSED => Err(ModelError::Rejected(cause)),
            None => Err(ModelError::Unavailable(cause)),
        }
    }
}
