//! From a config document to clients.

mod azure;
mod chat;
mod embedder;
mod reranker;
mod resolve;
#[cfg(test)]
mod tests;
mod url;

use mymem_config::models::ModelsConfig;
use mymem_config::{Environment, Error, process_environment};
use serde_json::Value;

use crate::Models;

impl Models {
    /// Builds the clients that a config document names, without touching the network or a model file.
    ///
    /// # Errors
    /// Names the key whose value is wrong.
    pub fn from_config(document: &Value) -> Result<Self, Error> {
        models(document, &process_environment)
    }
}

fn models(document: &Value, environment: Environment) -> Result<Models, Error> {
    let config = ModelsConfig::read(document)?;
    Ok(Models {
        embedder: embedder::configure(&config.embedding, environment)?,
        reranker: reranker::configure(&config.retrieval, environment)?,
        chat: chat::configure(&config.llm, &config.embedding, environment)?,
    })
}
