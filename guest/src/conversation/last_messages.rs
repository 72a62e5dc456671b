//! Follows "don't save that" when it comes as a message of its own, after or before the one that it means.

use super::messages::Delivered;
use crate::language::OffRecord;
use crate::model::{Id, Timestamp, Turn, is_default};
use crate::text::{self, hash};
use serde::{Deserialize, Serialize};

const MAX_SPEAKERS: usize = 64;

/// The latest message of each of the latest speakers, by its time alone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LastMessages(Vec<LastMessage>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct LastMessage {
    /// A hash of the conversation and the speaker.
    author: Id,
    /// None if nothing of it was kept.
    at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    hides_next: bool,
    #[serde(skip_serializing_if = "is_default")]
    was_offered_a_save: bool,
    #[serde(skip_serializing_if = "is_default")]
    was_asked_for_secret: bool,
}

impl LastMessages {
    /// Notes a user's new message, and hides it if the one before asked for that, or if it only gives a secret that
    /// the assistant asked for. Gives the time of an earlier message that this one takes back.
    pub fn follow(&mut self, conversation: Id, message: &mut Delivered, recent: &[Turn]) -> Option<Timestamp> {
        let author = author(conversation, &message.turn);
        let before = self.0.iter().position(|last| last.author == author).map(|index| self.0.remove(index));
        let before = before.unwrap_or_default();
        let gives_secret = before.was_asked_for_secret && text::bare_answer(&message.turn.text).is_some();
        message.secrets += usize::from(gives_secret);
        if before.hides_next || gives_secret {
            message.hide();
        }
        let at =
            if message.is_small_talk() { before.at } else { message.off_record.is_none().then_some(message.turn.at) };
        let hides_next = message.off_record == Some(OffRecord::Next);
        self.0.push(LastMessage { author, at, hides_next, ..LastMessage::default() });
        self.0.drain(..self.0.len().saturating_sub(MAX_SPEAKERS));
        let said = before.at.filter(|_| message.off_record.is_some())?;
        let previous = recent.iter().rfind(|turn| turn.by_user && turn.at == said).map_or("", |turn| &turn.text);
        message.takes_back(previous, before.was_offered_a_save).then_some(said)
    }

    /// When a turn's speaker last said something that was kept.
    pub fn before(&self, conversation: Id, turn: &Turn) -> Option<Timestamp> {
        self.0.iter().find(|last| last.author == author(conversation, turn))?.at
    }

    /// Whether the latest message asks that the next one not be kept.
    pub fn hides_next(&self) -> bool {
        self.0.last().is_some_and(|last| last.hides_next || last.was_asked_for_secret)
    }

    /// Notes the reply to the latest message.
    pub fn note_reply(&mut self, reply: &Delivered) {
        if let Some(last) = self.0.last_mut() {
            last.was_offered_a_save = reply.offers_to_save;
            last.was_asked_for_secret = reply.asks_for_secret;
        }
    }
}

fn author(conversation: Id, turn: &Turn) -> Id {
    Id(hash(&[&conversation.to_string(), turn.speaker.as_deref().unwrap_or_default()]))
}
