//! The keys of the front ends: which tools are offered, who may call, and where the dashboard listens.

use crate::number::port;
use crate::text::{non_blank, non_blank_secret};
use crate::{Error, Secret};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The view that every command reads.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct ServerConfig {
    /// Whether the model is offered the management tools.
    pub enable_management_tools: bool,
    /// The MCP server over HTTP.
    pub serve: Serve,
}

/// The `serve` section.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Serve {
    /// Read it with [`Serve::token_entries`].
    tokens: Value,
}

/// The dashboard's view. It is apart from [`ServerConfig`], so that a mistake here stops only the dashboard.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct DashboardConfig {
    /// Where it listens.
    pub dashboard: Dashboard,
}

/// The `dashboard` section.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = r#"an object, such as {"enabled": false}"#)]
pub struct Dashboard {
    /// Whether the gateway serves it.
    pub enabled: bool,
    /// An address or a name.
    pub host: String,
    /// 0 is any free one.
    #[serde(deserialize_with = "port")]
    pub port: u16,
    /// Further names in a `Host` header, such as a proxy sends.
    pub allowed_hosts: Vec<String>,
}

impl Default for Dashboard {
    fn default() -> Self {
        Self { enabled: true, host: "127.0.0.1".into(), port: 1314, allowed_hosts: Vec::new() }
    }
}

/// One entry of `serve.tokens`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Token {
    /// The agent that it calls as.
    #[serde(deserialize_with = "non_blank")]
    pub agent: Option<String>,
    /// The token itself.
    #[serde(deserialize_with = "non_blank_secret")]
    pub token: Option<Secret>,
    /// The token's SHA-256 in hex, in place of the token.
    #[serde(deserialize_with = "non_blank")]
    pub sha256: Option<String>,
    /// Whether it may only read.
    pub read_only: bool,
}

impl Serve {
    /// The entries of `serve.tokens`, with their names.
    ///
    /// # Errors
    /// Names the first entry that is wrong.
    pub fn token_entries(&self) -> Result<Vec<(&str, Token)>, Error> {
        let example = r#"an object, such as {"ana": {"agent": "ana", "token": "${ANA_TOKEN}"}}"#;
        let wrong_shape = || Error::must_be("serve.tokens", example);
        let mut tokens = Vec::new();
        if self.tokens.is_null() {
            return Ok(tokens);
        }
        for (name, entry) in self.tokens.as_object().ok_or_else(wrong_shape)? {
            match entry {
                // The gateway's copy of its config has only this mark, and lets nobody in.
                Value::Bool(true) if name == "withheld" => {}
                Value::Object(_) => tokens.push((name.as_str(), Token::read(&format!("serve.tokens.{name}"), entry)?)),
                _ => return Err(wrong_shape()),
            }
        }
        Ok(tokens)
    }
}

impl Token {
    /// An unknown field is refused, since a mistyped restriction would leave a token with more rights than was meant.
    fn read(key: &str, entry: &Value) -> Result<Self, Error> {
        let known = crate::keys::<Self>();
        let mut fields = entry.as_object().into_iter().flat_map(|fields| fields.keys());
        if let Some(unknown) = fields.find(|field| !known.contains(field)) {
            let known = known.join(", ");
            let problem =
                format!("has no field {unknown}; there are {known}. scopes.agentAccess sets an agent's scopes");
            return Err(Error::new(key, problem));
        }
        crate::read(entry).map_err(|error| error.within(key))
    }
}
