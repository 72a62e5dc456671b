//! The keys that choose the embedder, the chat model and the reranker.

use crate::number::{optional_positive, positive};
use crate::{Error, Secret};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// The model clients' view of the document. Read it with [`ModelsConfig::read`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct ModelsConfig {
    /// The model for recall by meaning.
    pub embedding: Embedding,
    /// The chat model.
    pub llm: Llm,
    /// The reranker.
    pub retrieval: Rerank,
}

/// The `embedding` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Embedding {
    /// Which API it speaks.
    pub provider: EmbeddingProvider,
    /// Where the service is. A URL is read as a secret, since it may carry a password.
    #[serde(rename = "baseURL")]
    pub base_url: Option<Secret>,
    /// One key or several.
    #[serde(deserialize_with = "api_keys")]
    pub api_key: Option<Vec<Secret>>,
    /// For Azure. Embedding and chat have different defaults.
    pub api_version: Option<String>,
    /// It may hold `${VAR}`.
    pub model: Option<String>,
    /// The commit of a local model's repository.
    pub revision: Option<String>,
    /// Whether the whole section gives way to an embedder in the plugin's config.
    pub fallback: bool,
    /// The length of vector to ask for.
    #[serde(deserialize_with = "optional_positive")]
    pub dimensions: Option<u32>,
    /// Whether to leave `dimensions` out of requests.
    pub omit_dimensions: bool,
    /// Sent as `task` with a query.
    pub task_query: Option<String>,
    /// Sent as `task` with a memory.
    pub task_passage: Option<String>,
    /// The most texts in one request.
    #[serde(deserialize_with = "optional_positive")]
    pub batch_size: Option<u32>,
    /// For a background call.
    #[serde(deserialize_with = "positive")]
    pub timeout_ms: u32,
}

impl Default for Embedding {
    fn default() -> Self {
        Self {
            provider: EmbeddingProvider::default(),
            base_url: None,
            api_key: None,
            api_version: None,
            model: None,
            revision: None,
            fallback: false,
            dimensions: None,
            omit_dimensions: false,
            task_query: None,
            task_passage: None,
            batch_size: None,
            timeout_ms: 60_000,
        }
    }
}

/// The `llm` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Llm {
    /// How it signs in.
    pub auth: LlmAuth,
    /// Where the service is, if not where the embedder is.
    #[serde(rename = "baseURL")]
    pub base_url: Option<Secret>,
    /// One key or several.
    #[serde(deserialize_with = "api_keys")]
    pub api_key: Option<Vec<Secret>>,
    /// Naming one turns chat on. It may hold `${VAR}`.
    pub model: Option<String>,
    /// For one call.
    #[serde(deserialize_with = "positive")]
    pub timeout_ms: u32,
}

impl Default for Llm {
    fn default() -> Self {
        Self { auth: LlmAuth::default(), base_url: None, api_key: None, model: None, timeout_ms: 90_000 }
    }
}

/// The keys of the `retrieval` section that are about the reranker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Rerank {
    /// Whether to rerank.
    #[serde(rename = "rerank")]
    pub mode: RerankMode,
    /// If it is absent, the endpoint's host names it.
    #[serde(rename = "rerankProvider")]
    pub provider: Option<RerankProvider>,
    /// The whole URL.
    #[serde(rename = "rerankEndpoint")]
    pub endpoint: Option<Secret>,
    /// One key or several.
    #[serde(rename = "rerankApiKey", deserialize_with = "api_keys")]
    pub api_key: Option<Vec<Secret>>,
    /// It may hold `${VAR}`.
    #[serde(rename = "rerankModel")]
    pub model: Option<String>,
    /// For one call.
    #[serde(rename = "rerankTimeoutMs", deserialize_with = "positive")]
    pub timeout_ms: u32,
}

impl Default for Rerank {
    fn default() -> Self {
        Self {
            mode: RerankMode::default(),
            provider: None,
            endpoint: None,
            api_key: None,
            model: None,
            timeout_ms: 5_000,
        }
    }
}

/// The values of `embedding.provider`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EmbeddingProvider {
    /// Any service with OpenAI's embeddings API.
    #[default]
    OpenaiCompatible,
    /// The same as `OpenaiCompatible`.
    Openai,
    /// Azure's variant of that API.
    AzureOpenai,
    /// A model that runs in this process.
    Local,
}

/// The values of `llm.auth`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LlmAuth {
    /// With `llm.apiKey`.
    #[default]
    ApiKey,
    /// OpenClaw holds the sign-in and renews it, so its model is borrowed.
    Oauth,
}

/// The values of `retrieval.rerank`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RerankMode {
    /// Use the reranker, if one is configured.
    #[default]
    CrossEncoder,
    /// A value of the TypeScript MyMem, which means the same as `None`.
    Lightweight,
    /// Use no reranker.
    None,
}

/// The values of `retrieval.rerankProvider`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RerankProvider {
    /// Jina AI.
    Jina,
    /// Cohere.
    Cohere,
    /// SiliconFlow.
    SiliconFlow,
    /// Voyage AI.
    Voyage,
    /// Alibaba Cloud's DashScope.
    DashScope,
    /// Pinecone.
    Pinecone,
    /// Hugging Face's Text Embeddings Inference, which is self-hosted.
    Tei,
    /// A model that runs in this process.
    Local,
}

impl ModelsConfig {
    /// Like [`crate::read`], but text is trimmed, and a key whose text is blank is absent. A form or a template
    /// leaves such keys behind.
    ///
    /// # Errors
    /// Names the first key whose value is wrong.
    pub fn read(document: &Value) -> Result<Self, Error> {
        let mut document = document.clone();
        let sections = document.as_object_mut().into_iter().flat_map(|sections| sections.values_mut());
        for value in sections.filter_map(Value::as_object_mut).flat_map(|section| section.values_mut()) {
            if let Some(text) = value.as_str().map(str::trim) {
                *value = if text.is_empty() { Value::Null } else { text.into() };
            }
        }
        crate::read(&document)
    }
}

/// One secret, or a list of them.
fn api_keys<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Secret>>, D::Error> {
    let entries = match Value::deserialize(deserializer)? {
        Value::Array(entries) => entries,
        entry => vec![entry],
    };
    let secrets: Option<Vec<Secret>> = entries.iter().map(Secret::from_json).collect();
    secrets.map(Some).ok_or_else(|| serde::de::Error::custom("a string, a list of strings or a SecretRef"))
}
