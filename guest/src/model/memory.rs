//! One version of a memory, as it is stored and exported.

use super::{Id, Moment, Place, category, is_default};
use crate::api::{Category, Detail, Edge, LinkKind, Source, State};
use crate::limits::SUMMARY_CHARS;
use crate::text;
use serde::{Deserialize, Serialize};

/// Its text, tags, entities and source never change, because indexes hold them: a correction is a new version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Memory {
    pub id: Id,
    #[serde(default, skip_serializing_if = "is_default")]
    pub external_id: Option<String>,
    pub text: String,
    /// Absent when the start of the text serves.
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: Option<String>,
    #[serde(with = "category::Stored")]
    pub category: Category,
    #[serde(flatten)]
    pub place: Place,
    pub importance: f64,
    pub confidence: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// Names that the writer gave. Those in the text are found when it is indexed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entities: Vec<String>,
    /// When it happened or was said. Its age counts from here.
    pub at: Moment,
    pub valid_from: Moment,
    #[serde(default, skip_serializing_if = "is_default")]
    pub valid_until: Option<Moment>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub supersedes: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub superseded_by: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub forgotten_at: Option<Moment>,
    pub source: Provenance,
    /// Each link is stored on both of its ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: Vec<Link>,
    /// How often the user said it again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub support: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub helpful: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub irrelevant: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub wrong: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Tool,
    Capture,
    Import,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub origin: Origin,
    pub agent: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub session: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub speaker: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub quote: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: Id,
    pub to: Id,
    #[serde(with = "StoredLinkKind")]
    pub kind: LinkKind,
    pub weight: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "LinkKind", rename_all = "lowercase")]
enum StoredLinkKind {
    Causal,
    Semantic,
    Entity,
    Temporal,
}

impl Memory {
    pub const DEFAULT_IMPORTANCE: f64 = 0.7;

    pub fn new(id: Id, place: Place, text: &str, category: Category, at: Moment, source: Provenance) -> Self {
        Self {
            id,
            external_id: None,
            text: text.to_owned(),
            summary: None,
            category,
            place,
            importance: Self::DEFAULT_IMPORTANCE,
            confidence: 1.0,
            tags: Vec::new(),
            entities: Vec::new(),
            at,
            valid_from: at,
            valid_until: None,
            supersedes: None,
            superseded_by: None,
            forgotten_at: None,
            source,
            links: Vec::new(),
            support: 0,
            helpful: 0,
            irrelevant: 0,
            wrong: 0,
        }
    }

    pub fn summary(&self) -> String {
        text::one_line(self.summary.as_deref().unwrap_or(&self.text), SUMMARY_CHARS)
    }

    /// The text that is indexed and embedded.
    pub fn searchable(&self) -> String {
        match &self.summary {
            Some(summary) if !self.text.contains(summary) => format!("{summary}\n{}", self.text),
            _ => self.text.clone(),
        }
    }

    pub fn state(&self) -> State {
        match (self.forgotten_at, self.superseded_by) {
            (Some(_), _) => State::Forgotten,
            (None, Some(_)) => State::Superseded,
            (None, None) => State::Current,
        }
    }

    /// What feedback says of it, between -1 and 1. With none it is 0.
    pub fn utility(&self) -> f32 {
        let (good, bad) = (self.helpful as f32, self.irrelevant as f32 + 3.0 * self.wrong as f32);
        (good - bad) / (good + bad + 2.0)
    }

    pub fn detail(&self) -> Detail {
        let origin = match self.source.origin {
            Origin::Tool => "tool",
            Origin::Capture => "capture",
            Origin::Import => "import",
        };
        let counts = [
            ("support", self.support),
            ("helpful", self.helpful),
            ("irrelevant", self.irrelevant),
            ("wrong", self.wrong),
        ];
        let Provenance { agent, session, speaker, quote, .. } = self.source.clone();
        Detail {
            id: self.id.to_string(),
            external_id: self.external_id.clone(),
            summary: self.summary(),
            content: self.text.clone(),
            category: self.category,
            scope: self.place.scope.clone(),
            audience: self.place.audience.to_string(),
            state: self.state(),
            importance: self.importance,
            confidence: self.confidence,
            tags: self.tags.clone(),
            entities: self.entities.clone(),
            at: self.at.to_string(),
            valid_from: self.valid_from.to_string(),
            valid_until: self.valid_until.map(|moment| moment.to_string()),
            supersedes: self.supersedes.map(|id| id.to_string()),
            superseded_by: self.superseded_by.map(|id| id.to_string()),
            source: Source { origin: origin.to_owned(), agent, session, speaker, quote },
            links: self.links.iter().map(Link::edge).collect(),
            figures: counts.map(|(name, count)| (name.to_owned(), f64::from(count))).into(),
        }
    }
}

impl Link {
    /// The end that is not `id`.
    pub fn other(&self, id: Id) -> Id {
        if self.from == id { self.to } else { self.from }
    }

    pub fn edge(&self) -> Edge {
        Edge { from: self.from.to_string(), to: self.to.to_string(), kind: self.kind, weight: self.weight }
    }
}
