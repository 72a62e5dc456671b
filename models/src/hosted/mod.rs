//! Clients of model services that are reached over HTTP.

mod breaker;
mod chat;
mod context_window;
mod embedder;
mod failure;
mod messages;
mod ollama;
mod reranker;
mod service;

pub use chat::HostedChat;
pub use embedder::{EmbeddingOptions, HostedEmbedder};
pub use ollama::Ollama;
pub use reranker::{Dialect, HostedReranker};
pub use service::{KeyHeader, Service};
