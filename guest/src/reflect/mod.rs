//! Reviews an ending conversation. Reflections have their own records, and never appear in a recall.

mod compose;
mod conclude;
mod relocate;
mod review;

pub use compose::draft_handoff;
pub use conclude::conclude;
pub use relocate::move_notes;
pub use review::{PROMPT, asks_to_resume, by_rule, excerpt, notes, topic};

use crate::Host;
use crate::api::Result;
use crate::deletion::withheld::Item;
use crate::model::{Id, Namespace, Timestamp};
use crate::store::{self, Versioned, keys};
use serde::{Deserialize, Serialize};

/// Per agent and audience. Whatever should outlast them reaches main memory through capture.
const MAX_KEPT: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Task,
    Decision,
    Preference,
    Lesson,
    OpenLoop,
}

impl Kind {
    pub fn label(self) -> &'static str {
        ["Last topic", "Decided", "Preference", "Lesson", "Still open"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Insight {
    pub kind: Kind,
    pub text: String,
    /// Occurs verbatim in the conversation.
    pub quote: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reflection {
    pub id: Id,
    #[serde(flatten)]
    pub namespace: Namespace,
    /// When the conversation began and ended.
    pub from: Timestamp,
    pub at: Timestamp,
    pub session: Option<String>,
    pub insights: Vec<Insight>,
}

/// A namespace's reflections, oldest first.
pub fn read(host: &dyn Host, namespace: &Namespace) -> Result<Versioned<Vec<Reflection>>> {
    store::get_or_default(host, &keys::reflections(namespace.key()))
}

/// Adds a reflection to its namespace's list, unless it is there already or says nothing.
pub fn add(reflections: &mut Vec<Reflection>, reflection: Reflection) -> bool {
    let is_new = !reflection.insights.is_empty() && reflections.iter().all(|known| known.id != reflection.id);
    if is_new {
        reflections.push(reflection);
        reflections.sort_by_key(|reflection| reflection.at);
        reflections.drain(..reflections.len().saturating_sub(MAX_KEPT));
    }
    is_new
}

impl Item for Reflection {
    const MAX_KEPT: usize = MAX_KEPT;

    fn id(&self) -> Id {
        self.id
    }

    fn at(&self) -> Timestamp {
        self.at
    }

    fn retain_lines(&mut self, mut keep: impl FnMut(&[&str]) -> bool) {
        self.insights.retain(|insight| keep(&[&insight.text, &insight.quote]));
    }

    fn is_empty(&self) -> bool {
        self.insights.is_empty()
    }
}
