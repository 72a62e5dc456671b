//! Resolves the values that may refer to the environment: URLs, API keys and the names of models.
//!
//! A value that is wrong in any process is an [`Error`]. One that only this process cannot know is a [`Resolved`] that
//! holds the reason, and leaves the model without a client.

use mymem_config::{Environment, Error, Resolved, Secret, expand};
use ureq::http::Uri;

pub const OPENAI_URL: &str = "https://api.openai.com/v1";
const OPENAI_HOST: &str = "api.openai.com";

/// Where a service is, and the keys for it. Each is `None` if the config does not state it.
pub struct Connection {
    pub url: Option<Resolved<Uri>>,
    pub keys: Option<Resolved<Vec<String>>>,
}

impl Connection {
    /// From the `baseURL` and `apiKey` of a section.
    pub fn of_section(
        section: &str,
        base_url: Option<&Secret>,
        api_key: Option<&[Secret]>,
        environment: Environment,
    ) -> Result<Self, Error> {
        Ok(Self {
            url: url(&format!("{section}.baseURL"), base_url, environment)?,
            keys: api_keys(&format!("{section}.apiKey"), api_key, environment)?,
        })
    }
}

/// A model's name, for display and for use.
pub struct ModelName {
    /// As the config writes it, if it cannot be expanded.
    pub display: String,
    pub expanded: Resolved<String>,
}

pub fn model_name(key: &str, written: &str, environment: Environment) -> ModelName {
    let expanded = expand(key, written, environment);
    ModelName { display: expanded.clone().unwrap_or_else(|_| written.to_owned()), expanded }
}

pub fn url(key: &str, written: Option<&Secret>, environment: Environment) -> Result<Option<Resolved<Uri>>, Error> {
    let text = match written.map(|written| written.resolve(key, environment)) {
        None => return Ok(None),
        Some(Err(reason)) => return Ok(Some(Err(reason))),
        Some(Ok(text)) => text,
    };
    let is_web = |url: &Uri| {
        matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some_and(|host| !host.is_empty())
    };
    match text.parse().ok().filter(is_web) {
        Some(url) => Ok(Some(Ok(url))),
        None => Err(Error::must_be(key, "a URL that starts with http:// or https://")),
    }
}

/// Of several keys, those that this process can know are enough.
pub fn api_keys(
    key: &str,
    secrets: Option<&[Secret]>,
    environment: Environment,
) -> Result<Option<Resolved<Vec<String>>>, Error> {
    let Some(secrets) = secrets else { return Ok(None) };
    let mut known = Vec::new();
    let mut why_unknown = None;
    for secret in secrets {
        match secret.resolve(key, environment) {
            Ok(secret) if secret.is_empty() => {}
            Ok(secret) if secret.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') => known.push(secret),
            Ok(_) => return Err(Error::must_be(key, "printable ASCII on one line")),
            Err(reason) => why_unknown = Some(reason),
        }
    }
    Ok(Some(match why_unknown {
        Some(reason) if known.is_empty() => Err(reason),
        _ => Ok(known),
    }))
}

/// OpenAI's own variable goes to OpenAI only. Other servers, such as Ollama, may need no key.
pub fn default_keys(base: &Uri, section: &str, environment: Environment) -> Resolved<Vec<String>> {
    if base.host() != Some(OPENAI_HOST) {
        return Ok(Vec::new());
    }
    let key = environment("OPENAI_API_KEY").map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
    key.map(|key| vec![key])
        .ok_or_else(|| format!("set {section}.apiKey for OpenAI, or {section}.baseURL for another service"))
}
