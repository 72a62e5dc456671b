//! The `models` import.

use super::Fault;
use super::broker::{Exchange, Question, Reply, mismatch};
use super::wit::models as wit;
use mymem_models::{ChatReply, ChatRequest, Configured, Models, Purpose};

impl wit::Host for Exchange {
    fn describe(&mut self) -> wit::ModelSet {
        fn model<T: ?Sized>(model: Option<&Configured<T>>) -> Option<wit::Model> {
            model.map(|model| wit::Model { name: model.name.clone(), problem: model.client.as_ref().err().cloned() })
        }
        let Models { embedder, reranker, .. } = &self.broker.models;
        wit::ModelSet {
            embedder: model(embedder.as_ref()),
            reranker: model(reranker.as_ref()),
            chat: self.broker.with_chat(model),
        }
    }

    fn embed(&mut self, texts: Vec<String>, purpose: wit::Purpose) -> Result<Vec<Vec<f32>>, Fault> {
        let purpose = if purpose == wit::Purpose::Query { Purpose::Query } else { Purpose::Passage };
        let Reply::Vectors(vectors) = self.answer(Question::Embed(texts, purpose))? else { return Err(mismatch()) };
        Ok(vectors)
    }

    fn rerank(&mut self, query: String, texts: Vec<String>) -> Result<Vec<f32>, Fault> {
        let Reply::Scores(scores) = self.answer(Question::Rerank(query, texts))? else { return Err(mismatch()) };
        Ok(scores)
    }

    fn chat(&mut self, request: wit::ChatRequest) -> Result<wit::ChatReply, Fault> {
        let wit::ChatRequest { agent, system, prompt, json, max_tokens } = request;
        let question = Question::Chat(ChatRequest { agent, system, prompt, json, max_tokens });
        let Reply::Chat(ChatReply { text, input_tokens, output_tokens }) = self.answer(question)? else {
            return Err(mismatch());
        };
        Ok(wit::ChatReply { text, input_tokens, output_tokens })
    }
}
