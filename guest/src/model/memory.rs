//! One version of a memory, as it is stored and exported.

use super::{Id, Namespace, Stub, Timestamp, Usage, category, is_default, scope};
use super::{Occasion, Passage, Place, Sentences};
use crate::api::{Category, Edge, LinkKind, State};
use crate::limits::SUMMARY_CHARS;
use crate::text::{self, hash};
use mymem_messages as messages;
use serde::{Deserialize, Serialize};

/// Its text, labels, source and members never change, because indexes hold them: a correction is a new version.
/// The one exception is that a hard delete may take sentences out of a passage.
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
    pub namespace: Namespace,
    /// The scopes that it was moved out of. A backup may still hold it there, so an erase must know them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub former_scopes: Vec<String>,
    pub importance: f64,
    pub confidence: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// Names that the writer gave. Those in the text are found when it is indexed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entities: Vec<String>,
    /// When it was said, or for some imports when it happened. Its age counts from here.
    pub at: Timestamp,
    /// What its relative dates, such as "tomorrow", meant then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dates: Vec<ResolvedDate>,
    /// When what it tells will happen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub happens: Vec<Occasion>,
    /// The requests for which it will matter, in a chat model's words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub situations: Vec<String>,
    pub valid_from: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    pub valid_until: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub supersedes: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub superseded_by: Option<Id>,
    /// Its end came from the user, the chat model, a proof or its own words. Version 1.0 also guessed, and left no mark.
    #[serde(default, skip_serializing_if = "is_default")]
    pub end_checked: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub forgotten_at: Option<Timestamp>,
    /// It is forgotten because its import was undone, so importing it again brings it back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withdrawn: bool,
    pub source: Provenance,
    /// A person has reworded it. Its source is that of an earlier version, and did not say these words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edited: bool,
    /// Each link is stored on both of its ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: Vec<Link>,
    /// It tells the assistant how to answer, and so goes with every prompt of its author.
    #[serde(default, skip_serializing_if = "is_default")]
    pub standing: bool,
    /// The owner kept a secret in it on purpose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secret: bool,
    /// The user promoted it to the core tier, and so to the profile.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub archived: bool,
    /// Memories that disagree with it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conflicts: Vec<Id>,
    /// The memories that it was derived from, so that forgetting can follow.
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: Vec<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stub: Option<Stub>,
    /// Every memory among the episodes has this, and no fact does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub passage: Option<Box<Passage>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: Option<Box<Place>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Tool,
    Capture,
    Import,
    Derived,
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
    /// Keeps a memory out of a team's file.
    pub const PERSONAL_TAG: &str = "personal";
    /// Stands for the session of a team's lines, and for the author of their changes.
    pub const TEAM_FILE: &str = "team file";

    /// Its text, and the words as they were said.
    pub fn wordings(&self) -> impl Iterator<Item = &str> {
        [Some(&self.text), self.source.quote.as_ref()].into_iter().flatten().map(String::as_str)
    }

    pub fn new(
        id: Id,
        namespace: Namespace,
        text: &str,
        category: Category,
        at: Timestamp,
        source: Provenance,
    ) -> Self {
        Self {
            id,
            external_id: None,
            text: text.to_owned(),
            summary: None,
            category,
            namespace,
            former_scopes: Vec::new(),
            importance: Self::DEFAULT_IMPORTANCE,
            confidence: 1.0,
            tags: Vec::new(),
            entities: Vec::new(),
            at,
            dates: Vec::new(),
            happens: Vec::new(),
            situations: Vec::new(),
            valid_from: at,
            valid_until: None,
            supersedes: None,
            superseded_by: None,
            end_checked: false,
            forgotten_at: None,
            withdrawn: false,
            source,
            edited: false,
            links: Vec::new(),
            standing: false,
            secret: false,
            pinned: false,
            archived: false,
            conflicts: Vec::new(),
            members: Vec::new(),
            usage: Usage::default(),
            stub: None,
            passage: None,
            place: None,
        }
    }

    pub fn summary(&self) -> String {
        text::one_line(self.summary.as_deref().unwrap_or(&self.text), SUMMARY_CHARS)
    }

    /// The headings that lead its text, and the rest. Only a line of a Markdown file has any.
    pub fn lead_and_body(&self) -> (&str, &str) {
        self.text.split_at_checked(self.place.as_ref().map_or(0, |place| place.lead)).unwrap_or(("", &self.text))
    }

    /// What it is known by outside MyMem: the id that it was imported with, or its file and lines.
    pub fn external_reference(&self) -> Option<String> {
        self.external_id.clone().or_else(|| Some(self.place.as_ref()?.citation()))
    }

    /// The text that is indexed and embedded.
    pub fn searchable(&self) -> String {
        let summary = self.summary.as_deref().filter(|summary| !self.text.contains(summary));
        let rest = self.stub.as_ref().map(|stub| stub.words.as_str()).filter(|words| !words.is_empty());
        let dates = self.dates.iter().map(|resolved| resolved.date.as_str());
        let parts: Vec<_> = [summary, Some(&self.text), rest].into_iter().flatten().chain(dates).collect();
        match self.source.speaker.as_ref().filter(|_| self.passage.is_some()) {
            Some(speaker) => format!("{speaker}: {}", parts.join("\n")),
            None => parts.join("\n"),
        }
    }

    /// Its text without the sentences that soft deletes hide.
    pub fn visible_text(&self) -> String {
        let mut hidden = Sentences::default();
        self.passage.iter().flat_map(|passage| passage.hidden.values()).for_each(|some| hidden.extend(some));
        // The sentences of a summary cannot be told from the hidden ones.
        if !hidden.is_empty() && self.is_abridged() { String::new() } else { hidden.remove_from(&self.text) }
    }

    /// Some of its words, fit for a prompt or a model. A kept secret that cannot be found in them masks them all.
    pub fn mask(&self, wording: &str) -> String {
        let redacted = text::redact(wording);
        if self.secret && redacted == wording { text::REDACTED.to_owned() } else { redacted }
    }

    /// As [`Memory::mask`], for words that are redacted on their way in any case.
    pub fn mask_if_secret(&self, wording: &str) -> String {
        if self.secret { self.mask(wording) } else { wording.to_owned() }
    }

    /// A secret is recognised whole, so the cut to length comes after the mask.
    pub fn masked_summary(&self) -> String {
        let opening = text::shorten(self.summary.as_deref().unwrap_or(&self.text), 4 * SUMMARY_CHARS);
        text::one_line(&self.mask(&opening), SUMMARY_CHARS)
    }

    /// Such as `"tomorrow" is 2031-03-05`, if it has relative dates.
    pub fn dates_in_words(&self) -> Option<String> {
        let dates: Vec<_> =
            self.dates.iter().map(|resolved| format!("\"{}\" is {}", resolved.words, resolved.date)).collect();
        (!dates.is_empty()).then(|| dates.join(", "))
    }

    /// The same, for the caller of a tool.
    pub fn dates_notice(&self) -> Option<String> {
        Some(messages::resolved_dates(self.id, self.dates_in_words()?))
    }

    /// Whether it is a standing instruction for an agent. What an agent wrote down, with no words of the user's to
    /// show for it, binds only that agent. What was laid down in a project binds that project, and a general habit
    /// binds every project. Neither binds an assistant that may read them.
    pub fn instructs(&self, agent: &str) -> bool {
        if self.namespace.scope == scope::HABITS {
            return self.standing && scope::is_project(agent);
        }
        if scope::is_project(&self.source.agent) && scope::is_project(&self.namespace.scope) {
            return self.standing && self.namespace.scope == agent;
        }
        let is_users_own = self.source.origin != Origin::Tool || self.source.quote.is_some();
        self.standing && (is_users_own || self.source.agent == agent)
    }

    /// Whether it is a line of a team's file.
    pub fn is_from_team(&self) -> bool {
        self.source.origin == Origin::Import && self.source.session.as_deref() == Some(Self::TEAM_FILE)
    }

    /// Whether some of its text is only in the archive.
    pub fn is_abridged(&self) -> bool {
        self.stub.as_ref().is_some_and(|stub| stub.hash.0 != hash(&[&self.text]))
    }

    pub fn state(&self) -> State {
        match (self.forgotten_at, self.superseded_by) {
            (Some(_), _) => State::Forgotten,
            (None, Some(_)) => State::Superseded,
            (None, None) if self.archived => State::Archived,
            (None, None) => State::Current,
        }
    }

    /// As [`Memory::state`], which leaves out what time alone changes.
    pub fn state_at(&self, now: Timestamp) -> State {
        match self.state() {
            State::Current if self.valid_until.is_some_and(|until| until <= now) => State::Expired,
            state => state,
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

/// What some words of a statement meant on the day that it was said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ResolvedDate {
    pub words: String,
    /// A day, a range of days, a month or a year.
    pub date: String,
}
