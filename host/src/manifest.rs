//! `plugin-manifest.json`: the one list of methods, capabilities and limits, which the host enforces.

use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The manifest that this crate was built with.
pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../plugin-manifest.json")).expect("the embedded manifest is tested")
});

/// What the host allows: the methods that callers may use, and the capabilities and limits of the component.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// The interface that the component must export.
    pub interface: String,
    /// The interfaces that the component may import.
    pub capabilities: Vec<String>,
    /// What the component may use up.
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

/// The bounds on one instance and one call.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// For the instance's linear memory.
    pub memory_bytes: usize,
    /// For one entry into the component.
    pub call_ms: u64,
    /// For one request that a front end takes in.
    pub request_bytes: usize,
    /// For what the component hands out at once.
    pub reply_bytes: usize,
    /// How often one call may stop to wait for models.
    pub model_rounds: u32,
}

/// A name by which callers reach an export.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Method {
    /// Such as `mymem_store`.
    pub name: String,
    /// The WIT function, such as `mymem-store`.
    pub export: String,
    /// A short title for people.
    #[serde(default)]
    pub label: String,
    /// Tells a model when to call it.
    #[serde(default)]
    pub description: String,
    /// What it does to the memories.
    #[serde(default)]
    pub effect: Effect,
    /// Offered to a model only with `enableManagementTools`.
    #[serde(default)]
    pub management: bool,
    /// A reply waits for it, so it waits for models no longer than the recall deadline.
    #[serde(default)]
    pub interactive: bool,
    /// The JSON Schema of its arguments.
    #[serde(default)]
    pub input_schema: Value,
}

/// What a tool does to the memories.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It changes nothing.
    Reads,
    /// It only adds.
    Adds,
    /// It may change or remove a memory.
    #[default]
    Destroys,
}

impl Manifest {
    /// The tools, hooks and commands.
    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        self.tools.iter().chain(&self.hooks).chain(&self.commands)
    }

    /// The tool, hook or command with this name.
    pub fn method(&self, name: &str) -> Option<&Method> {
        self.methods().find(|method| method.name == name)
    }

    /// Whether the method with this name is a hook.
    pub fn is_hook(&self, name: &str) -> bool {
        self.hooks.iter().any(|hook| hook.name == name)
    }
}
