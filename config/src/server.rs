//! The keys of the front ends: which tools are offered, who may call, and where the dashboard listens.

use crate::Secret;
use crate::number::port;
use crate::text::{non_blank, non_blank_secret};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The view that every command reads.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct ServerConfig {
    /// Whether the model is offered the management tools.
    pub enable_management_tools: bool,
    /// The MCP server over HTTP.
    pub serve: Serve,
}

/// The `serve` section.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Serve {
    /// An object of [`Token`]s by name, or the mark that the gateway withheld it.
    pub tokens: Value,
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
