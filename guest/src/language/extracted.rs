//! A statement that rules or a model drew from a turn.

use super::classify;
use crate::api::Category;
use crate::model::{Id, ModelVerdict, Occasion, Timestamp, category, is_default};
use serde::{Deserialize, Serialize};

/// A statement drawn from a turn.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Extracted {
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: Option<String>,
    pub text: String,
    #[serde(with = "category::Stored")]
    pub category: Category,
    pub importance: f64,
    pub confidence: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub entities: Vec<String>,
    pub quote: Option<String>,
    /// An index into the batch's turns.
    pub turn: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub standing: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub happens: Vec<Occasion>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub situations: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub verdict: Option<ModelVerdict>,
    /// The known memory that the model gave as its cause.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cause: Option<Id>,
    /// Whether the next sentence says that an earlier fact may still hold.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_qualified: bool,
    /// Whether the user said that it holds in all of their projects.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_general_habit: bool,
    /// Whether the model found it to be about a person, and so not for a team.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_personal: bool,
}

impl Extracted {
    pub fn verbatim(words: &str, importance: f64, turn: usize) -> Self {
        Self {
            summary: None,
            text: words.to_owned(),
            category: classify::guess_category(words),
            importance,
            confidence: 0.8,
            entities: Vec::new(),
            quote: Some(words.to_owned()),
            turn,
            standing: false,
            expires: None,
            happens: Vec::new(),
            situations: Vec::new(),
            verdict: None,
            cause: None,
            is_qualified: false,
            is_general_habit: false,
            is_personal: false,
        }
    }
}
