//! What is kept of a conversation between its turns.

use super::context::{ConversationContext, session_id};
use super::offers::Served;
use crate::Host;
use crate::access::Access;
use crate::api::Result;
use crate::deletion::withheld::{Item, Scrub, Withheld};
use crate::model::{Audience, Id, Passage, Timestamp, Turn, is_default};
use crate::store::{self, Transaction, Versioned, keys};
use crate::text::hash;
use serde::{Deserialize, Serialize};

const MAX_MARKS: usize = 1000;
const MAX_NOTES: usize = 24;

/// It holds hashes of the messages, and none of their text but the notes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Conversation {
    #[serde(rename = "setting")]
    pub context: ConversationContext,
    pub touched: Timestamp,
    /// The user's turns since the last reset.
    pub turns: u32,
    /// Jobs made so far, which orders those made at one instant.
    pub jobs: u64,
    /// The latest messages that have been processed, oldest first.
    marks: Vec<Id>,
    /// How many of the marks were made before the last reset.
    closed: usize,
    /// Whether older marks have been dropped.
    pub trimmed: bool,
    /// Sentences that the coming reflection may quote.
    pub notes: Vec<Turn>,
    /// The notes that soft deletes have taken out.
    #[serde(default, skip_serializing_if = "Withheld::is_empty")]
    withheld: Withheld<Turn>,
    /// The memories that the last turn was given.
    pub served: Vec<Served>,
    /// Whether it has had a passage since the last reset.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_passages: bool,
    /// The slot of its first passage since the last reset or compaction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub context_starts: Option<u32>,
}

/// Whether a message has been delivered before.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Seen {
    Never,
    SinceReset,
    BeforeReset,
}

impl Conversation {
    pub fn read(host: &dyn Host, context: ConversationContext, now: Timestamp) -> Result<Versioned<Self>> {
        let Versioned { key, value, version } = store::get::<Self>(host, &context.record_key())?;
        let value = match value {
            Some(known) => Self { context, ..known },
            None => Self {
                context,
                touched: now,
                turns: 0,
                jobs: 0,
                marks: Vec::new(),
                closed: 0,
                trimmed: false,
                notes: Vec::new(),
                withheld: Withheld::default(),
                served: Vec::new(),
                has_passages: false,
                context_starts: None,
            },
        };
        Ok(Versioned { key, value, version })
    }

    /// The conversations of every audience in the caller's session.
    pub fn in_session(host: &dyn Host, access: &Access) -> Result<Vec<Versioned<Self>>> {
        store::all(host, &keys::session(session_id(&access.agent, access.session.as_deref())))
    }

    pub fn seen(&self, mark: Id, or_same_words: bool) -> Seen {
        let same_words = || self.marks.iter().rposition(|known| or_same_words && known.0 as u32 == mark.0 as u32);
        match self.marks.iter().rposition(|known| *known == mark).or_else(same_words) {
            None => Seen::Never,
            Some(index) if index < self.closed => Seen::BeforeReset,
            Some(_) => Seen::SinceReset,
        }
    }

    pub fn mark(&mut self, mark: Id) {
        self.marks.push(mark);
        if self.marks.len() > MAX_MARKS {
            self.marks.remove(0);
            self.closed = self.closed.saturating_sub(1);
            self.trimmed = true;
        }
    }

    pub fn note(&mut self, notes: impl IntoIterator<Item = Turn>) {
        self.notes.extend(notes);
        self.notes.drain(..self.notes.len().saturating_sub(MAX_NOTES));
    }

    /// The slot from which its passages are still in the model's context. After a long silence none is taken to be,
    /// since a host may have begun a new conversation without a word.
    pub fn in_context_from(&self, now: Timestamp) -> Option<u32> {
        self.context_starts.filter(|_| self.touched.plus(Passage::MAX_SILENCE) >= now)
    }

    /// Whether anything has been said since the last reset.
    pub fn is_open(&self) -> bool {
        self.closed < self.marks.len()
    }

    /// Puts every message so far out of reach of a reflection.
    pub fn seal(&mut self) {
        self.closed = self.marks.len();
    }

    pub fn close(&mut self) {
        self.seal();
        self.notes.clear();
        self.withheld = Withheld::default();
        self.served.clear();
        self.has_passages = false;
    }
}

/// A note is one line.
impl Item for Turn {
    const MAX_KEPT: usize = MAX_NOTES;

    fn id(&self) -> Id {
        Id(hash(&[&self.text, &self.at.0.to_string()]))
    }

    fn at(&self) -> Timestamp {
        self.at
    }

    fn retain_lines(&mut self, mut keep: impl FnMut(&[&str]) -> bool) {
        if !keep(&[&self.text]) {
            self.text.clear();
        }
    }

    fn is_empty(&self) -> bool {
        self.text.is_empty()
    }
}

/// Applies a deletion, or its undo, to an audience's notes.
pub fn scrub(host: &dyn Host, transaction: &mut Transaction, audience: &Audience, scrub: Scrub) -> Result<()> {
    for mut record in store::all::<Conversation>(host, keys::CONVERSATIONS)? {
        let Conversation { context, notes, withheld, .. } = &mut record.value;
        if context.private.audience != *audience {
            continue;
        }
        let notes_before = notes.clone();
        let withheld_before = withheld.clone();
        withheld.apply(notes, scrub);
        if *notes != notes_before || *withheld != withheld_before {
            transaction.save(&record);
        }
    }
    Ok(())
}
