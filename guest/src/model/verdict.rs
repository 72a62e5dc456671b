//! What a chat model said of how a statement stands to the memories that it was shown.

use super::{Id, Timestamp};
use serde::{Deserialize, Serialize};

/// What the model that wrote a statement had seen, and what it said of that.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelVerdict {
    /// How the statement stands to one of the memories that were shown.
    #[serde(rename = "advice")]
    pub judgement: Option<(Id, ModelRelation)>,
    pub shown: Vec<Id>,
    /// When the turns that it read began. What was captured since then is in the same reply.
    pub since: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelRelation {
    Same,
    Refines,
    Replaces,
    Contradicts,
}

impl ModelRelation {
    pub fn from_name(name: &str) -> Option<Self> {
        let names = [
            ("same", Self::Same),
            ("refines", Self::Refines),
            ("replaces", Self::Replaces),
            ("contradicts", Self::Contradicts),
        ];
        names.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known)).map(|(_, judgement)| judgement)
    }
}
