//! `plugin-manifest.json`: the one list of methods, capabilities and limits, which the host enforces.

use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The manifest that this crate was built with.
pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../plugin-manifest.json")).expect("the embedded manifest is tested")
});

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// The interface that the component must export.
    pub interface: String,
    pub capabilities: Vec<String>,
    pub limits: Limits,
    /// What a model may call.
    pub tools: Vec<Method>,
    /// What a model may also call when its runtime has no hooks. Each stands in for the hook with the same export.
    pub client_tools: Vec<Method>,
    /// What an agent's runtime may call.
    pub hooks: Vec<Method>,
    /// What only a person calls.
    pub commands: Vec<Method>,
    /// For each argument, values of earlier systems and what to use instead.
    pub renamed_values: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub memory_bytes: usize,
    /// For one entry into the component.
    pub call_ms: u64,
    pub request_bytes: usize,
    /// For what the component hands out at once.
    pub reply_bytes: usize,
    /// How often one call may stop to wait for models.
    pub model_rounds: u32,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Method {
    pub name: String,
    pub export: String,
    #[serde(default)]
    pub label: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub effect: Effect,
    /// Offered to a model only with `enableManagementTools`.
    #[serde(default)]
    pub management: bool,
    /// A reply waits for it, so it waits for models no longer than the recall deadline.
    #[serde(default)]
    pub interactive: bool,
    #[serde(default)]
    pub input_schema: Value,
}

/// What a tool does to the memories.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Reads,
    Adds,
    #[default]
    Destroys,
}

impl Manifest {
    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        self.tools.iter().chain(&self.hooks).chain(&self.commands)
    }

    pub fn method(&self, name: &str) -> Option<&Method> {
        self.methods().find(|method| method.name == name)
    }

    pub fn is_hook(&self, name: &str) -> bool {
        self.hooks.iter().any(|hook| hook.name == name)
    }
}
