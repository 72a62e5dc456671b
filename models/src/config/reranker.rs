//! The reranker that the `retrieval` section names.

use std::sync::Arc;
use std::time::Duration;

use mymem_config::models::{Rerank, RerankMode, RerankProvider};
use mymem_config::{Environment, Error, Resolved};
use ureq::http::Uri;

use super::resolve::{self, model_name};
use crate::hosted::{Dialect, HostedReranker, KeyHeader, Service};
use crate::local::{DEFAULT_RERANKER, LocalReranker};
use crate::{Configured, Reranker};

/// A hosted rerank service.
struct Provider {
    id: RerankProvider,
    /// An endpoint whose host holds this name is the provider's.
    name: &'static str,
    /// `None` for a service that is self-hosted.
    default_url: Option<&'static str>,
    default_model: &'static str,
    dialect: Dialect,
}

/// The first one serves an endpoint that names no provider.
const RERANK_PROVIDERS: [Provider; 7] = [
    Provider {
        id: RerankProvider::Jina,
        name: "jina",
        default_url: Some("https://api.jina.ai/v1/rerank"),
        default_model: "jina-reranker-v3",
        dialect: Dialect::Flat,
    },
    Provider {
        id: RerankProvider::Cohere,
        name: "cohere",
        default_url: Some("https://api.cohere.com/v2/rerank"),
        default_model: "rerank-v3.5",
        dialect: Dialect::Flat,
    },
    Provider {
        id: RerankProvider::SiliconFlow,
        name: "siliconflow",
        default_url: Some("https://api.siliconflow.com/v1/rerank"),
        default_model: "BAAI/bge-reranker-v2-m3",
        dialect: Dialect::Flat,
    },
    Provider {
        id: RerankProvider::Voyage,
        name: "voyage",
        default_url: Some("https://api.voyageai.com/v1/rerank"),
        default_model: "rerank-2.5",
        dialect: Dialect::Voyage,
    },
    Provider {
        id: RerankProvider::DashScope,
        name: "dashscope",
        default_url: Some("https://dashscope.aliyuncs.com/compatible-api/v1/reranks"),
        default_model: "qwen3-rerank",
        dialect: Dialect::Flat,
    },
    Provider {
        id: RerankProvider::Pinecone,
        name: "pinecone",
        default_url: Some("https://api.pinecone.io/rerank"),
        default_model: "bge-reranker-v2-m3",
        dialect: Dialect::Pinecone,
    },
    Provider { id: RerankProvider::Tei, name: "tei", default_url: None, default_model: "tei", dialect: Dialect::Tei },
];

pub fn configure(section: &Rerank, environment: Environment) -> Result<Option<Configured<dyn Reranker>>, Error> {
    let url = resolve::url("retrieval.rerankEndpoint", section.endpoint.as_ref(), environment)?;
    let keys = resolve::api_keys("retrieval.rerankApiKey", section.api_key.as_deref(), environment)?;
    let timeout = Duration::from_millis(section.timeout_ms.into());
    let model_or =
        |default| model_name("retrieval.rerankModel", section.model.as_deref().unwrap_or(default), environment);
    if section.mode != RerankMode::CrossEncoder {
        return Ok(None);
    }
    if section.provider == Some(RerankProvider::Local) {
        let model = model_or(DEFAULT_RERANKER);
        let client = model.expanded.map(|model| Arc::new(LocalReranker::new(&model)) as _);
        return Ok(Some(Configured { name: format!("local:{}", model.display), client, timeout }));
    }
    if url.is_none() && keys.is_none() {
        return Ok(None);
    }
    let provider = provider(section.provider, url.iter().flatten().next());
    let url = url.or(provider.default_url.map(|url| Ok(Uri::from_static(url))));
    let url =
        url.ok_or_else(|| Error::missing("retrieval.rerankEndpoint", format!("{} has no default", provider.name)))?;
    let model = model_or(provider.default_model);
    let client = hosted_client(provider, url, keys.unwrap_or(Ok(Vec::new())), model.expanded, timeout);
    Ok(Some(Configured { name: model.display, client, timeout }))
}

fn provider(chosen: Option<RerankProvider>, endpoint: Option<&Uri>) -> &'static Provider {
    let host = endpoint.and_then(Uri::host).unwrap_or_default();
    let is_meant = |provider: &&Provider| match chosen {
        Some(id) => provider.id == id,
        None => provider.default_url.is_some() && host.contains(provider.name),
    };
    RERANK_PROVIDERS.iter().find(is_meant).unwrap_or(&RERANK_PROVIDERS[0])
}

fn hosted_client(
    provider: &Provider,
    url: Resolved<Uri>,
    keys: Resolved<Vec<String>>,
    model: Resolved<String>,
    timeout: Duration,
) -> Resolved<Arc<dyn Reranker>> {
    let url = url?;
    let dialect = if url.path().contains("/services/rerank/") { Dialect::DashScopeNative } else { provider.dialect };
    let header = if matches!(dialect, Dialect::Pinecone) { KeyHeader::Pinecone } else { KeyHeader::Bearer };
    let service = Service::new(url, keys?, header).with_breaker(timeout);
    Ok(Arc::new(HostedReranker::new(service, model?, dialect)))
}
