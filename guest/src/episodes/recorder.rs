//! Turns cleaned messages into passages, and adds them to a commit. It reads no index, so its cost stays the same.

use crate::api::{Category, Result};
use crate::call::Call;
use crate::conversation::ConversationContext;
use crate::language::statements;
use crate::model::{Id, Memory, Origin, Passage, Provenance, Timestamp, Turn, Voice};
use crate::store::Transaction;
use crate::text::{self, Term, hash};

/// How much of a message tells it from others. Hosts cut long ones at different lengths.
const IDENTITY_CHARS: usize = 1200;
/// A reply's passage with this share of its terms from the pasted text is a copy of it, unless it has very few.
const COPIED_SHARE: f32 = 0.85;
const MIN_COPIED_TERMS: usize = 6;
const TITLE_CHARS: usize = 200;

/// What became of a message.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Recorded {
    /// Its passages start at this slot.
    From(u32),
    SmallTalk,
    /// The guest or group has used its storage budget.
    NoRoom,
}

/// Records the messages of one conversation, in order.
pub struct Recorder<'a> {
    call: &'a Call<'a>,
    context: &'a ConversationContext,
    origin: Origin,
    /// The next passage is the first since a reset.
    pub opens: bool,
    /// The memories that the assistant was given for its replies.
    pub given: Vec<Id>,
    /// No facts will be drawn from these messages.
    pub unread: bool,
    /// The conversation's title, which is kept before its first passage.
    pub title: Option<String>,
    /// The terms of what the last user's message brought in.
    pasted: Vec<Term>,
}

/// A hash of a message's role and words, whatever their spacing.
pub fn message_id(message: &Turn) -> Id {
    let words = |text: &str| text::one_line(text, IDENTITY_CHARS);
    Id(hash(&[if message.by_user { "user" } else { "assistant" }, &words(&message.text), &words(&message.brought_in)]))
}

/// Greetings, thanks and assent, and the words with which OpenClaw's assistant stays silent.
fn is_small_talk(words: &str) -> bool {
    statements::is_chatter(words) || matches!(words, "NO_REPLY" | "HEARTBEAT_OK")
}

impl<'a> Recorder<'a> {
    pub fn new(call: &'a Call, context: &'a ConversationContext, origin: Origin) -> Self {
        Self { call, context, origin, opens: false, given: Vec::new(), unread: false, title: None, pasted: Vec::new() }
    }

    /// The message must be whole, and have been cleaned and redacted.
    pub fn record(&mut self, transaction: &mut Transaction, message: &Turn) -> Result<Recorded> {
        self.record_as(transaction, message, message_id(message))
    }

    /// For what is left of the message with this id.
    pub fn record_as(&mut self, transaction: &mut Transaction, message: &Turn, id: Id) -> Result<Recorded> {
        let template = Passage {
            voice: if message.by_user { Voice::User } else { Voice::Assistant },
            message: id,
            given: if message.by_user { Vec::new() } else { self.given.clone() },
            unread: self.unread && message.by_user,
            ..Passage::default()
        };
        if message.by_user {
            self.pasted = text::keywords(&message.brought_in);
        }
        let own = if is_small_talk(&message.text) { Vec::new() } else { text::passages(&message.text) };
        let own = own.into_iter().map(|words| (!message.by_user && self.is_copied(&words), words));
        let pieces: Vec<_> =
            own.chain(text::passages(&message.brought_in).into_iter().map(|words| (true, words))).collect();
        if !pieces.is_empty() {
            self.record_title(transaction, message.at)?;
        }
        let mut recorded = Recorded::SmallTalk;
        for (part, (brought_in, words)) in (0..).zip(pieces) {
            let passage = Passage { part, brought_in, ..template.clone() };
            let outcome = self.insert(transaction, &words, passage, message.at, message.speaker.clone())?;
            if part == 0 {
                recorded = outcome;
            }
        }
        Ok(recorded)
    }

    /// A title may tell a fact too, so it is a passage, and is forgotten as any other is.
    fn record_title(&mut self, transaction: &mut Transaction, at: Timestamp) -> Result<()> {
        let title = self.title.take().unwrap_or_default();
        let title = text::one_line(&text::redact(&text::shorten(&title, 4 * TITLE_CHARS)), TITLE_CHARS);
        if title.contains(char::is_alphanumeric) {
            let passage = Passage { voice: Voice::Title, message: Id(hash(&["title", &title])), ..Passage::default() };
            self.insert(transaction, &title, passage, at, None)?;
        }
        Ok(())
    }

    fn is_copied(&self, reply: &str) -> bool {
        let terms = if self.pasted.is_empty() { Vec::new() } else { text::keywords(reply) };
        terms.len() >= MIN_COPIED_TERMS && text::overlap(&terms, &self.pasted) >= COPIED_SHARE
    }

    fn insert(
        &mut self,
        transaction: &mut Transaction,
        words: &str,
        passage: Passage,
        at: Timestamp,
        speaker: Option<String>,
    ) -> Result<Recorded> {
        let ConversationContext { agent, session, writes_to, .. } = self.context.clone();
        let namespace = writes_to.episodes();
        if !transaction.has_room(&namespace)? {
            return Ok(Recorded::NoRoom);
        }
        let source = Provenance { origin: self.origin, agent, session, speaker, quote: None };
        let memory = Memory {
            passage: Some(Box::new(Passage { opens: std::mem::take(&mut self.opens), ..passage })),
            ..Memory::new(self.call.new_id(), namespace, words, Category::Events, at, source)
        };
        transaction.insert(&memory).map(Recorded::From)
    }
}
