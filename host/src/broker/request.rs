//! The requests that the component can make of a model or the archive, and their responses.

use crate::bindings::models::{ChatReply, ChatRequest, Purpose};
use crate::capabilities::{MAX_OBJECT_BYTES, is_object_name};
use std::hash::{Hash, Hasher};

#[derive(Hash)]
pub enum Request {
    Model(ModelRequest),
    Archive(ArchiveRequest),
}

pub enum ModelRequest {
    Embed(Vec<String>, Purpose),
    Rerank(String, Vec<String>),
    Chat(ChatRequest),
}

#[derive(Hash)]
pub enum ArchiveRequest {
    Fetch(String),
    Put(String, Vec<u8>),
    Discard(String),
    Names(String),
}

#[derive(Clone)]
pub enum Response {
    Vectors(Vec<Vec<f32>>),
    Scores(Vec<f32>),
    Chat(ChatReply),
    Object(Option<Vec<u8>>),
    Names(Vec<String>),
}

/// A 128-bit hash. Caches hold this in place of a user's text.
pub type Key = u128;

pub fn key(request: &impl Hash) -> Key {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    request.hash(&mut hasher);
    hasher.digest128()
}

/// The generated types do not derive `Hash`.
impl Hash for ModelRequest {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::mem::discriminant(self).hash(hasher);
        match self {
            Self::Embed(texts, purpose) => (texts, *purpose as u8).hash(hasher),
            Self::Rerank(query, texts) => (query, texts).hash(hasher),
            Self::Chat(ChatRequest { agent, system, prompt, json, max_tokens }) => {
                (agent, system, prompt, json, max_tokens).hash(hasher);
            }
        }
    }
}

impl ArchiveRequest {
    /// Whether its name and size are within what the WIT allows.
    pub fn is_allowed(&self) -> bool {
        match self {
            Self::Fetch(name) | Self::Discard(name) => is_object_name(name),
            Self::Put(name, content) => is_object_name(name) && content.len() <= MAX_OBJECT_BYTES,
            Self::Names(folder) => folder.strip_suffix('/').is_some_and(is_object_name),
        }
    }
}
