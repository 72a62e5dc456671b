//! The chat model that the `llm` section names. What the section leaves out is taken from the embedder.

use std::sync::Arc;
use std::time::Duration;

use mymem_config::models::{Embedding, EmbeddingProvider, Llm, LlmAuth};
use mymem_config::{Environment, Error, Resolved};
use ureq::http::Uri;

use super::resolve::{Connection, OPENAI_URL, default_keys, model_name};
use super::{azure, embedder, url};
use crate::hosted::{HostedChat, KeyHeader, Ollama, Service};
use crate::{Chat, Configured};

const ROUTE: &str = "/chat/completions";

/// Where chat requests go.
struct Target {
    base: Uri,
    keys: Vec<String>,
    /// The embedder's base URL, if it is on the same host.
    embedder_base: Option<Uri>,
}

pub fn configure(
    section: &Llm,
    embedding: &Embedding,
    environment: Environment,
) -> Result<Option<Configured<dyn Chat>>, Error> {
    let own = Connection::of_section("llm", section.base_url.as_ref(), section.api_key.as_deref(), environment)?;
    let Some(model) = section.model.as_deref().filter(|_| section.auth != LlmAuth::Oauth) else { return Ok(None) };
    let model = model_name("llm.model", model, environment);
    let inherited = embedder::connection(embedding, environment)?;
    let client = model.expanded.and_then(|model| client(target(own, inherited, environment)?, model, embedding));
    Ok(Some(Configured { name: model.display, client, timeout: Duration::from_millis(section.timeout_ms.into()) }))
}

fn target(own: Connection, inherited: Connection, environment: Environment) -> Resolved<Target> {
    let embedder_base = inherited.url.unwrap_or(Ok(Uri::from_static(OPENAI_URL)));
    let base = own.url.unwrap_or_else(|| url::without_route(&embedder_base.clone()?, "/embeddings"))?;
    // One provider's key is never shown to another.
    let embedder_base = embedder_base.ok().filter(|other| other.host() == base.host());
    let shared_keys = inherited.keys.filter(|_| embedder_base.is_some());
    let keys = own.keys.or(shared_keys).unwrap_or_else(|| default_keys(&base, "llm", environment))?;
    Ok(Target { base, keys, embedder_base })
}

fn client(target: Target, model: String, embedding: &Embedding) -> Resolved<Arc<dyn Chat>> {
    let shares_azure_resource = embedding.provider == EmbeddingProvider::AzureOpenai
        && target.embedder_base.as_ref().is_some_and(|other| other.port() == target.base.port());
    if (shares_azure_resource || azure::is_azure(&target.base)) && azure::is_dated(&target.base) {
        let api_version = embedding.api_version.as_deref().unwrap_or(azure::CHAT_API_VERSION);
        let service = azure_service(target, &model, api_version)?;
        return Ok(Arc::new(HostedChat::new(service, model, None)));
    }
    let url = url::with_route(&target.base, ROUTE, None)?;
    let ollama_service = ollama_url(&url)?.map(|url| Service::new(url, target.keys.clone(), KeyHeader::Bearer));
    let ollama = ollama_service.map(|service| Ollama::new(service, model.clone()));
    Ok(Arc::new(HostedChat::new(Service::new(url, target.keys, KeyHeader::Bearer), model, ollama)))
}

/// Where Ollama's own route would be, should the server turn out to be Ollama.
fn ollama_url(compatible: &Uri) -> Resolved<Option<Uri>> {
    let root = compatible.path().strip_suffix("/v1/chat/completions");
    root.map(|root| url::with_path(compatible, &format!("{root}/api/chat"), None)).transpose()
}

/// A deployment serves one model. So unless the URL names one other than the embedder's, the chat model's name does.
fn azure_service(target: Target, model: &str, api_version: &str) -> Resolved<Service> {
    let embedder_deployment = target.embedder_base.as_ref().and_then(azure::deployment);
    let named = azure::deployment(&target.base).filter(|name| Some(*name) != embedder_deployment);
    let base = azure::with_deployment(&target.base, named.unwrap_or(model))?;
    // An Entra ID token is a JWT, and goes as a bearer token.
    let has_jwt = target.keys.iter().any(|key| key.starts_with("eyJ"));
    let header = if has_jwt { KeyHeader::Bearer } else { KeyHeader::ApiKey };
    let url = url::with_route(&base, ROUTE, Some(format!("api-version={api_version}")))?;
    Ok(Service::new(url, target.keys, header))
}
