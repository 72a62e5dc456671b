//! Standing intents: "when X comes up, remind me". The owner makes them, and each agent has one list.

mod manage;
#[cfg(test)]
mod tests;
mod trigger;

pub use manage::{checked, manage};
pub use trigger::fire;

use crate::Host;
use crate::api::{IntentScope, IntentStatus, IntentView, Result};
use crate::deletion::withheld::Item;
use crate::model::{Audience, Id, Namespace, Timestamp, is_default};
use crate::store::{self, Versioned, keys};
use serde::{Deserialize, Serialize};

const MAX_KEPT: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Intent {
    pub id: Id,
    /// The agent's own scope, and the owner.
    #[serde(flatten)]
    pub namespace: Namespace,
    pub at: Timestamp,
    /// Who could read the chat in which it was made.
    pub made_for: Audience,
    pub description: String,
    pub keywords: Vec<String>,
    /// Each of these three limits where it fires.
    #[serde(default, skip_serializing_if = "is_default")]
    pub channel: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub conversation: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sender: Option<String>,
    /// Guests and groups make it fire too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub for_anyone: bool,
    pub expires: Timestamp,
    pub max_fires: u32,
    pub cooldown_seconds: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fires: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_fired: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cancelled: bool,
}

/// A namespace's intents, oldest first.
pub fn read(host: &dyn Host, namespace: &Namespace) -> Result<Versioned<Vec<Intent>>> {
    store::get_or_default(host, &keys::intents(namespace.key()))
}

/// Adds an intent to a list, if it is new and there is room. The oldest that is over makes room.
pub fn add(intents: &mut Vec<Intent>, intent: Intent, now: Timestamp) -> bool {
    if intents.iter().any(|known| known.id == intent.id) {
        return false;
    }
    if intents.len() >= MAX_KEPT {
        let Some(over) = intents.iter().position(|known| !known.is_active(now)) else { return false };
        intents.remove(over);
    }
    intents.push(intent);
    true
}

impl Intent {
    pub fn status(&self, now: Timestamp) -> IntentStatus {
        let cooldown = i64::from(self.cooldown_seconds) * Timestamp::SECOND;
        match self.last_fired {
            _ if self.cancelled => IntentStatus::Cancelled,
            _ if self.fires >= self.max_fires => IntentStatus::Done,
            _ if self.expires <= now => IntentStatus::Expired,
            Some(fired) if fired.plus(cooldown) > now && !now.is_behind(fired) => IntentStatus::Fired,
            _ => IntentStatus::Armed,
        }
    }

    /// Whether it may still fire, now or after its cooldown.
    pub fn is_active(&self, now: Timestamp) -> bool {
        matches!(self.status(now), IntentStatus::Armed | IntentStatus::Fired)
    }

    fn view(&self, now: Timestamp) -> IntentView {
        IntentView {
            id: self.id.to_string(),
            description: self.description.clone(),
            trigger_keywords: self.keywords.clone(),
            scope: match (&self.conversation, &self.channel) {
                (Some(_), _) => IntentScope::Conversation,
                (None, Some(_)) => IntentScope::Channel,
                (None, None) => IntentScope::Anywhere,
            },
            channel_scope: self.conversation.clone().or(self.channel.clone()),
            sender_scope: (!self.for_anyone).then(|| self.sender.clone().unwrap_or(Audience::Owner.to_string())),
            status: self.status(now),
            expires_at: self.expires.0,
            max_fires: self.max_fires,
            fire_count: self.fires,
            cooldown_seconds: self.cooldown_seconds,
            last_fired_at: self.last_fired.map(|fired| fired.0),
            created_at: self.at.0,
        }
    }
}

impl Item for Intent {
    const MAX_KEPT: usize = MAX_KEPT;

    fn id(&self) -> Id {
        self.id
    }

    fn at(&self) -> Timestamp {
        self.at
    }

    fn retain_lines(&mut self, mut keep: impl FnMut(&[&str]) -> bool) {
        if !keep(&[&self.description]) {
            self.description.clear();
        }
    }

    fn is_empty(&self) -> bool {
        self.description.is_empty()
    }
}
