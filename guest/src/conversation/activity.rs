//! Counts what capture did and skipped, so that silence can be explained.

use super::last_messages::LastMessages;
use crate::Host;
use crate::api::{ChatReply, Result};
use crate::model::{Id, Namespace, Timestamp, is_default};
use crate::store::{self, Versioned, keys};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One record per agent and audience.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    #[serde(flatten)]
    pub namespace: Namespace,
    pub counts: BTreeMap<String, u64>,
    pub last_turn: Option<Timestamp>,
    pub last_capture: Option<Timestamp>,
    /// How often each of the latest requests has been made, by its hash.
    pub habits: Vec<(Id, u32)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_messages: LastMessages,
    /// The same for conversations that are being imported, a page at a time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_imported: LastMessages,
    /// The chat model's recent failures at extraction, less its successes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model_strikes: u32,
}

impl Activity {
    pub fn read(host: &dyn Host, namespace: &Namespace) -> Result<Versioned<Self>> {
        let Versioned { key, value, version } = store::get(host, &keys::activity(namespace.key()))?;
        let new = || Self {
            namespace: namespace.clone(),
            counts: BTreeMap::new(),
            last_turn: None,
            last_capture: None,
            habits: Vec::new(),
            last_messages: LastMessages::default(),
            last_imported: LastMessages::default(),
            model_strikes: 0,
        };
        Ok(Versioned { key, value: value.unwrap_or_else(new), version })
    }

    pub fn count(&mut self, name: &str, amount: u64) {
        if amount > 0 {
            *self.counts.entry(name.to_owned()).or_default() += amount;
        }
    }

    pub fn count_chat(&mut self, reply: &ChatReply) {
        self.count("chat calls", 1);
        self.count("chat input tokens", reply.input_tokens.into());
        self.count("chat output tokens", reply.output_tokens.into());
    }
}
