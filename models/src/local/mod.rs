//! Models that run inside this process, and their download from the Hugging Face Hub.

mod attention;
mod bert;
mod cache;
mod download;
mod embedder;
mod files;
mod layer;
mod lazy;
mod linear;
mod network;
mod passes;
mod reranker;
mod shape;
mod tokenizer;
mod unigram;
mod vocabulary;
mod weights;

pub use cache::{Cache, split_revision};
pub use download::{Hub, Progress};
pub use embedder::LocalEmbedder;
pub use reranker::LocalReranker;

/// The embedder that `mymem models pull` turns on. It serves English, Chinese and other languages.
pub const DEFAULT_EMBEDDER: &str = "ibm-granite/granite-embedding-107m-multilingual";

/// The cross-encoder that is used when `rerankProvider` is `local` and no model is named.
pub const DEFAULT_RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
