//! Rerank services, which differ only in field names.

use std::time::Instant;

use serde_json::{Value, json};

use super::service::Service;
use crate::text::truncate;
use crate::{ModelError, Reranker};

const MAX_QUERY_CHARACTERS: usize = 400;
const MAX_TEXT_CHARACTERS: usize = 2_000;
/// DashScope allows 30,000 tokens, counting the query once per text. A character is at most about one token.
const MAX_REQUEST_CHARACTERS: usize = 28_000;

#[derive(Clone, Copy)]
pub enum Dialect {
    /// Jina, Cohere, SiliconFlow and DashScope's compatible route.
    Flat,
    DashScopeNative,
    Voyage,
    Pinecone,
    /// Hugging Face's Text Embeddings Inference.
    Tei,
}

pub struct HostedReranker {
    service: Service,
    model: String,
    dialect: Dialect,
}

impl Reranker for HostedReranker {
    fn rerank(&self, query: &str, texts: &[String], deadline: Instant) -> Result<Vec<f32>, ModelError> {
        let query = truncate(query, MAX_QUERY_CHARACTERS);
        // Services refuse an empty document.
        let texts: Vec<_> = texts
            .iter()
            .map(|text| truncate(text.trim(), MAX_TEXT_CHARACTERS))
            .map(|text| if text.is_empty() { "-" } else { text })
            .collect();
        let max_texts = if matches!(self.dialect, Dialect::Tei) { 32 } else { 100 };
        let mut scores = Vec::new();
        while scores.len() < texts.len() {
            let mut characters = 0;
            let fits = |text: &&str| {
                characters += query.chars().count() + text.chars().count();
                characters <= MAX_REQUEST_CHARACTERS
            };
            let batch: Vec<_> = texts[scores.len()..].iter().copied().take(max_texts).take_while(fits).collect();
            let reply = self.service.post_json(&self.body(query, &batch), deadline)?;
            scores.extend(
                read_scores(&reply, batch.len())
                    .ok_or_else(|| self.service.unusable("the reply does not score every text"))?,
            );
        }
        Ok(scores)
    }
}

impl HostedReranker {
    pub fn new(service: Service, model: String, dialect: Dialect) -> Self {
        Self { service, model, dialect }
    }

    fn body(&self, query: &str, texts: &[&str]) -> Value {
        let model = &self.model;
        let count = texts.len();
        match self.dialect {
            Dialect::Flat => json!({"model": model, "query": query, "documents": texts, "top_n": count}),
            Dialect::Voyage => json!({"model": model, "query": query, "documents": texts, "top_k": count}),
            Dialect::DashScopeNative => json!({
                "model": model,
                "input": {"query": query, "documents": texts},
                "parameters": {"top_n": count, "return_documents": false},
            }),
            Dialect::Pinecone => {
                let documents: Vec<_> = texts.iter().map(|text| json!({"text": text})).collect();
                let mut body = json!({"model": model, "query": query, "documents": documents, "top_n": count});
                // Otherwise one long text fails the request. Cohere's model splits such a text, and has no such option.
                if !model.starts_with("cohere") {
                    body["parameters"] = json!({"truncate": "END"});
                }
                body
            }
            Dialect::Tei => json!({"query": query, "texts": texts, "truncate": true}),
        }
    }
}

fn read_scores(reply: &Value, count: usize) -> Option<Vec<f32>> {
    let rows = [&reply["results"], &reply["output"]["results"], &reply["data"], reply]
        .into_iter()
        .find_map(Value::as_array)?;
    let mut scores = vec![None; count];
    for row in rows {
        let score = row["relevance_score"].as_f64().or(row["score"].as_f64())? as f32;
        *scores.get_mut(row["index"].as_u64()? as usize)? = Some(score).filter(|score| score.is_finite());
    }
    scores.into_iter().collect()
}
