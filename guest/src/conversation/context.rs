//! Where a conversation takes place.

use crate::access::Access;
use crate::model::{Id, Memory, Namespace, Zone, scope};
use crate::store::keys;
use crate::text::hash;
use serde::{Deserialize, Serialize};

/// Where a conversation took place, which is all that its jobs need of the caller.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConversationContext {
    pub agent: String,
    pub session: Option<String>,
    pub zone: Zone,
    /// Where its memories go.
    pub writes_to: Namespace,
    /// Where its reflections go.
    pub private: Namespace,
    /// Where a developer's general habits go, if the caller may write there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub habits: Option<Namespace>,
}

impl ConversationContext {
    /// None for a caller who may keep nothing.
    pub fn of(access: &Access) -> Option<Self> {
        Some(Self {
            agent: access.agent.clone(),
            session: access.session.clone(),
            zone: access.zone.clone(),
            writes_to: access.writable(None).ok()?,
            private: access.private()?,
            habits: access.habits(),
        })
    }

    /// The namespaces that its memories may go to.
    pub fn destinations(&self) -> Vec<Namespace> {
        let habits = self.habits.iter().filter(|habits| **habits != self.writes_to);
        [&self.writes_to].into_iter().chain(habits).cloned().collect()
    }

    /// Whether it is about a developer's work, where the rules of `capture::coding` apply.
    pub fn is_coding(&self) -> bool {
        scope::is_project(&self.agent) || self.habits.is_some()
    }

    /// For work on stored memories, which belongs to no conversation.
    pub fn upkeep(memory: &Memory) -> Self {
        let agent = memory.source.agent.clone();
        let private = Namespace::new(&scope::of_agent(&agent), memory.namespace.audience.clone());
        let session = Some(format!("upkeep of {}", memory.namespace.key()));
        Self { agent, session, zone: Zone::utc(), writes_to: memory.namespace.clone(), private, habits: None }
    }

    /// Names the conversation: one audience in one session.
    pub fn id(&self) -> Id {
        Id(hash(&[&self.record_key()]))
    }

    pub(super) fn record_key(&self) -> String {
        keys::conversation(session_id(&self.agent, self.session.as_deref()), self.private.key())
    }
}

pub fn session_id(agent: &str, session: Option<&str>) -> Id {
    Id(hash(&[agent, session.unwrap_or_default()]))
}
