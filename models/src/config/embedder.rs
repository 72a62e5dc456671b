//! The embedder that the `embedding` section names.

use std::sync::Arc;
use std::time::Duration;

use mymem_config::models::{Embedding, EmbeddingProvider};
use mymem_config::{Environment, Error, Resolved};
use ureq::http::Uri;

use super::resolve::{Connection, OPENAI_URL, default_keys, model_name};
use super::{azure, url};
use crate::hosted::{EmbeddingOptions, HostedEmbedder, KeyHeader, Service};
use crate::local::{DEFAULT_EMBEDDER, LocalEmbedder};
use crate::{Configured, Embedder};

const DEFAULT_OPENAI_MODEL: &str = "text-embedding-3-small";

pub fn configure(section: &Embedding, environment: Environment) -> Result<Option<Configured<dyn Embedder>>, Error> {
    if section.provider == EmbeddingProvider::Local {
        return Ok(Some(local(section, environment)));
    }
    let connection = connection(section, environment)?;
    match (&section.model, &connection.url, &connection.keys) {
        (None, None, None) => Ok(None),
        (None, Some(_), _) => Err(Error::missing("embedding.model", "name the model that embedding.baseURL serves")),
        _ => Ok(Some(hosted(section, connection, environment))),
    }
}

pub fn connection(section: &Embedding, environment: Environment) -> Result<Connection, Error> {
    Connection::of_section("embedding", section.base_url.as_ref(), section.api_key.as_deref(), environment)
}

fn local(section: &Embedding, environment: Environment) -> Configured<dyn Embedder> {
    let model = model_name("embedding.model", section.model.as_deref().unwrap_or(DEFAULT_EMBEDDER), environment);
    let revision = section.revision.as_ref().map(|commit| format!("@{commit}")).unwrap_or_default();
    Configured {
        name: format!("local:{}{revision}", model.display),
        client: model.expanded.map(|model| Arc::new(LocalEmbedder::new(&format!("{model}{revision}"))) as _),
        timeout: timeout(section),
    }
}

fn hosted(section: &Embedding, connection: Connection, environment: Environment) -> Configured<dyn Embedder> {
    let model = model_name("embedding.model", section.model.as_deref().unwrap_or(DEFAULT_OPENAI_MODEL), environment);
    let options = EmbeddingOptions {
        dimensions: section.dimensions.filter(|_| !section.omit_dimensions),
        query_task: section.task_query.clone(),
        passage_task: section.task_passage.clone(),
        batch_size: section.batch_size,
    };
    // The name holds everything that makes the stored vectors differ.
    let mut name = model.display;
    name.extend(options.dimensions.map(|dimensions| format!("@{dimensions}")));
    name.extend(options.passage_task.as_ref().map(|task| format!("#{task}")));
    let client = hosted_client(section, connection, model.expanded, options, environment);
    Configured { name, client, timeout: timeout(section) }
}

fn hosted_client(
    section: &Embedding,
    connection: Connection,
    model: Resolved<String>,
    options: EmbeddingOptions,
    environment: Environment,
) -> Resolved<Arc<dyn Embedder>> {
    let mut base = connection.url.unwrap_or(Ok(Uri::from_static(OPENAI_URL)))?;
    let keys = connection.keys.unwrap_or_else(|| default_keys(&base, "embedding", environment))?;
    let model = model?;
    let is_azure = section.provider == EmbeddingProvider::AzureOpenai;
    let mut query = None;
    if is_azure && azure::is_dated(&base) {
        let api_version = section.api_version.as_deref().unwrap_or(azure::EMBEDDING_API_VERSION);
        query = Some(format!("api-version={api_version}"));
        if azure::deployment(&base).is_none() {
            base = azure::with_deployment(&base, &model)?;
        }
    }
    let header = if is_azure { KeyHeader::ApiKey } else { KeyHeader::Bearer };
    let service = Service::new(url::with_route(&base, "/embeddings", query)?, keys, header);
    Ok(Arc::new(HostedEmbedder::new(service.with_breaker(timeout(section)), model, options)))
}

fn timeout(section: &Embedding) -> Duration {
    Duration::from_millis(section.timeout_ms.into())
}
