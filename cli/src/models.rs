//! Lends the component the clients of `mymem-models`, as the `models` capability of `mymem-host`.

use mymem_host::bindings::models as wit;
use mymem_host::{Fault, ModelRole};
use mymem_models::{Chat, ChatReply, ChatRequest, Configured, ModelError, Models, Purpose};
use parking_lot::RwLock;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A request for a model that is not configured fails at once, so this is never waited out.
const ABSENT_MODEL_TIMEOUT: Duration = Duration::from_secs(1);

/// The model that an agent's runtime lends when the config names none. It outlives a change of config.
pub type LentChat = Arc<RwLock<Option<Configured<dyn Chat>>>>;

pub struct ConfiguredModels {
    pub models: Models,
    pub lent_chat: LentChat,
    /// While it is set, the component sees no embedder, and leaves its vectors to another process.
    pub withholds_embedder: Arc<AtomicBool>,
}

impl ConfiguredModels {
    fn with_chat<T>(&self, work: impl FnOnce(Option<&Configured<dyn Chat>>) -> T) -> T {
        work(self.models.chat.as_ref().or(self.lent_chat.read().as_ref()))
    }
}

impl mymem_host::Models for ConfiguredModels {
    fn describe(&self) -> wit::ModelSet {
        wit::ModelSet {
            embedder: describe(self.models.embedder.as_ref())
                .filter(|_| !self.withholds_embedder.load(Ordering::Relaxed)),
            reranker: describe(self.models.reranker.as_ref()),
            chat: self.with_chat(describe),
        }
    }

    fn timeout(&self, role: ModelRole) -> Duration {
        let timeout = match role {
            ModelRole::Embedder => self.models.embedder.as_ref().map(|model| model.timeout),
            ModelRole::Reranker => self.models.reranker.as_ref().map(|model| model.timeout),
            ModelRole::Chat => self.with_chat(|model| model.map(|model| model.timeout)),
        };
        timeout.unwrap_or(ABSENT_MODEL_TIMEOUT)
    }

    fn embed(&self, texts: &[String], purpose: wit::Purpose, deadline: Instant) -> Result<Vec<Vec<f32>>, Fault> {
        let purpose = if purpose == wit::Purpose::Query { Purpose::Query } else { Purpose::Passage };
        let vectors = client(self.models.embedder.as_ref())?.embed(texts, purpose, deadline).map_err(to_fault)?;
        Ok(vectors.into_iter().map(Option::unwrap_or_default).collect())
    }

    fn rerank(&self, query: &str, texts: &[String], deadline: Instant) -> Result<Vec<f32>, Fault> {
        client(self.models.reranker.as_ref())?.rerank(query, texts, deadline).map_err(to_fault)
    }

    fn chat(&self, request: &wit::ChatRequest, deadline: Instant) -> Result<wit::ChatReply, Fault> {
        let wit::ChatRequest { agent, system, prompt, json, max_tokens } = request.clone();
        let request = ChatRequest { agent, system, prompt, json, max_tokens };
        let reply = self.with_chat(client)?.chat(&request, deadline).map_err(to_fault)?;
        let ChatReply { text, input_tokens, output_tokens } = reply;
        Ok(wit::ChatReply { text, input_tokens, output_tokens })
    }
}

fn describe<T: ?Sized>(model: Option<&Configured<T>>) -> Option<wit::Model> {
    model.map(|model| wit::Model { name: model.name.clone(), problem: model.client.as_ref().err().cloned() })
}

fn client<T: ?Sized>(model: Option<&Configured<T>>) -> Result<Arc<T>, Fault> {
    let model = model.ok_or_else(|| Fault::Unavailable("no such model is configured".into()))?;
    model.client.clone().map_err(Fault::Unavailable)
}

fn to_fault(error: ModelError) -> Fault {
    match error {
        ModelError::Unavailable(cause) => Fault::Unavailable(cause),
        ModelError::Rejected(cause) => Fault::Rejected(cause),
    }
}
