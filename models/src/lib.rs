//! MyMem's model clients. They carry texts to a model and replies back, and hold no memory policy.

mod config;
mod hosted;
pub mod http;
pub mod local;
mod text;

use std::time::Instant;

/// Why a model call gave no usable answer. The text names the host and the cause, never a key.
#[derive(Debug, Clone, PartialEq)]
pub enum ModelError {
    /// The service is down, slow, throttled or misconfigured. The same request may succeed later.
    Unavailable(String),
    /// The service answered, but refused this input or gave an unusable reply.
    Rejected(String),
}

impl std::fmt::Display for ModelError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::Unavailable(cause) | Self::Rejected(cause)) = self;
        formatter.write_str(cause)
    }
}

impl std::error::Error for ModelError {}

/// What a text is embedded for. Some models treat the two differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// A question to search with.
    Query,
    /// A text to be found.
    Passage,
}

/// Turns texts into vectors.
pub trait Embedder: Send + Sync {
    /// One entry per text, in order. `None` marks a text that the model refuses for good.
    fn embed(&self, texts: &[String], purpose: Purpose, deadline: Instant)
    -> Result<Vec<Option<Vec<f32>>>, ModelError>;
}

/// Scores how well texts answer a query.
pub trait Reranker: Send + Sync {
    /// One score per text, in order, on the model's own scale. Higher is better.
    fn rerank(&self, query: &str, texts: &[String], deadline: Instant) -> Result<Vec<f32>, ModelError>;
}

/// One question for a chat model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ChatRequest {
    /// The agent on whose behalf it is asked.
    pub agent: String,
    /// The instructions.
    pub system: String,
    /// The material to work on.
    pub prompt: String,
    /// Whether the reply should be one JSON object.
    pub json: bool,
    /// The most tokens that the reply may take.
    pub max_tokens: u32,
}

/// A chat model's answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChatReply {
    /// The text, as the model wrote it.
    pub text: String,
    /// Tokens read, or 0 when the service does not say.
    pub input_tokens: u32,
    /// Tokens written, or 0 when the service does not say.
    pub output_tokens: u32,
}

/// Answers one question at a time.
pub trait Chat: Send + Sync {
    /// A reply that is empty, was cut off or answers a cut prompt is [`ModelError::Rejected`]. The client has then
    /// tried what might help, so the same request is not worth sending again.
    fn chat(&self, request: &ChatRequest, deadline: Instant) -> Result<ChatReply, ModelError>;
}

/// A model that the config names.
pub struct Configured<T: ?Sized> {
    /// Identifies the model. For an embedder it is equal exactly when the vectors are comparable.
    pub name: String,
    /// The client, or why this process cannot have one, such as a key that it does not hold.
    pub client: Result<std::sync::Arc<T>, String>,
    /// How long a background call may take.
    pub timeout: std::time::Duration,
}

/// The models of one configuration. Each is optional.
#[derive(Default)]
pub struct Models {
    /// From `embedding`.
    pub embedder: Option<Configured<dyn Embedder>>,
    /// From `retrieval.rerank*`.
    pub reranker: Option<Configured<dyn Reranker>>,
    /// From `llm`.
    pub chat: Option<Configured<dyn Chat>>,
}
