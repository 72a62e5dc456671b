//! Azure OpenAI's addresses. A dated API names the deployment in the path, and needs `api-version`. The `v1` API has
//! neither, and is spoken to like OpenAI's.

use mymem_config::Resolved;
use ureq::http::Uri;

use super::url::with_path;

pub const EMBEDDING_API_VERSION: &str = "2024-02-01";
pub const CHAT_API_VERSION: &str = "2024-10-21";
const DOMAINS: [&str; 5] = [
    ".openai.azure.com",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
    ".openai.azure.us",
    ".openai.azure.cn",
];
const DEPLOYMENTS: &str = "/deployments/";

pub fn is_azure(base: &Uri) -> bool {
    let host = base.host().unwrap_or_default();
    DOMAINS.iter().any(|domain| host.ends_with(domain)) || base.path().contains("/openai/deployments/")
}

pub fn is_dated(base: &Uri) -> bool {
    !base.path().contains("/openai/v1")
}

/// The name of the deployment that a URL leads to.
pub fn deployment(base: &Uri) -> Option<&str> {
    base.path().split_once(DEPLOYMENTS)?.1.split('/').next()
}

/// The base URL of a deployment on the same resource. A gateway's path that names no deployment stays as it is.
pub fn with_deployment(base: &Uri, name: &str) -> Resolved<Uri> {
    let path = base.path().trim_end_matches('/');
    let root = match path.split_once(DEPLOYMENTS) {
        Some((root, _)) => root,
        None if matches!(path, "" | "/openai") => "/openai",
        None => return Ok(base.clone()),
    };
    with_path(base, &format!("{root}{DEPLOYMENTS}{name}"), None)
}
