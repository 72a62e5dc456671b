//! The traits through which a program lends the component a store, models and an archive.
//!
//! The library itself provides the other three capabilities of `wit/capabilities.wit`: `clock`, `random` and `log`.

use crate::bindings::faults::Fault;
use crate::bindings::models::{ChatReply, ChatRequest, ModelSet, Purpose};
use crate::bindings::store::Host as RecordStore;
use std::time::{Duration, Instant};

/// Connects to one record store. A closure that returns a [`RecordStore`] is a connector too.
pub trait StoreConnector: Send + 'static {
    /// One connection. Its methods run inside the instance, so every other call waits for them.
    type Store: RecordStore + Send + 'static;

    /// Called for each new instance: before the first call, and after a trap.
    fn connect(&self) -> Self::Store;
}

impl<S: RecordStore + Send + 'static, F: Fn() -> S + Send + 'static> StoreConnector for F {
    type Store = S;

    fn connect(&self) -> S {
        self()
    }
}

/// What a model is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelRole {
    /// It turns texts into vectors.
    Embedder,
    /// It scores how well texts answer a query.
    Reranker,
    /// It answers a prompt.
    Chat,
}

/// The `models` capability. Implement the requests of the models that [`Models::describe`] names.
///
/// Each request runs on a thread of its own, outside the instance, and should give up at its deadline. It fails with
/// [`Fault::Unavailable`] if it may succeed later, and with [`Fault::Rejected`] if this input never will.
pub trait Models: Send + Sync {
    /// Says which models there are. It runs inside the instance, so it must make no request.
    fn describe(&self) -> ModelSet;

    /// How long a request may take when the call has no deadline.
    fn timeout(&self, _role: ModelRole) -> Duration {
        Duration::from_secs(30)
    }

    /// One vector per text, in order. An empty vector marks a text that the model refuses for good.
    fn embed(&self, _texts: &[String], _purpose: Purpose, _deadline: Instant) -> Result<Vec<Vec<f32>>, Fault> {
        Err(no_such_model())
    }

    /// One score per text, in order, on the model's own scale. Higher is better.
    fn rerank(&self, _query: &str, _texts: &[String], _deadline: Instant) -> Result<Vec<f32>, Fault> {
        Err(no_such_model())
    }

    /// Asks the chat model. It is never called on the way to a recall.
    fn chat(&self, _request: &ChatRequest, _deadline: Instant) -> Result<ChatReply, Fault> {
        Err(no_such_model())
    }
}

fn no_such_model() -> Fault {
    Fault::Unavailable("no such model is configured".into())
}

/// With no models, search is by keyword and capture is by rule.
pub(crate) struct NoModels;

impl Models for NoModels {
    fn describe(&self) -> ModelSet {
        ModelSet { embedder: None, reranker: None, chat: None }
    }
}

/// The `archive` capability: named objects outside the store, for the texts of the oldest memories.
///
/// Requests run as those of [`Models`] do. The library has checked each name with [`is_object_name`].
pub trait Archive: Send + Sync {
    /// Says where the archive is, in words. It runs inside the instance, so it must make no request.
    fn location(&self) -> String;

    /// How long a request may take when the call has no deadline.
    fn timeout(&self) -> Duration;

    /// Reads an object. None means that the archive answered, and has no such object.
    fn fetch(&self, name: &str, deadline: Instant) -> Result<Option<Vec<u8>>, Fault>;

    /// Creates or replaces an object, whole and durably.
    fn put(&self, name: &str, content: &[u8], deadline: Instant) -> Result<(), Fault>;

    /// Deletes an object, if it exists.
    fn discard(&self, name: &str, deadline: Instant) -> Result<(), Fault>;

    /// The full names of the objects in a folder, whose name ends in a slash.
    fn names(&self, folder: &str, deadline: Instant) -> Result<Vec<String>, Fault>;
}

/// The size limit of an object in the archive.
pub const MAX_OBJECT_BYTES: usize = 1 << 20;

/// Whether the component may use a name in the archive. This is what prevents path traversal.
pub fn is_object_name(name: &str) -> bool {
    const MAX_NAME_BYTES: usize = 200;
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|character| character.is_ascii_alphanumeric() || character == '.')
    };
    name.len() <= MAX_NAME_BYTES && name.split('/').all(is_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_archive() {
        assert!(is_object_name("0a1b/2c3d.jsonl.zst"));
        for name in ["", "/etc", "../a", "a/../b", "a//b", "a/", "a\\b", "C:a", ".tmp", "a?b", "a%2e"] {
            assert!(!is_object_name(name), "{name}");
        }
    }
}
