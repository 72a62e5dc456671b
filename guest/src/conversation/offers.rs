//! The memories that a turn was given, from its prompt until its end.

use crate::model::Id;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

const MAX_CONVERSATIONS: usize = 64;
const MAX_PER_TURN: usize = 20;

/// The memories that a turn in progress has been given.
#[derive(Debug, Clone, Default)]
pub struct Offer {
    pub prompt: String,
    pub memories: Vec<Id>,
    /// The preferences and the agenda. A reply may heed them in silence, so their use is not counted.
    pub background: Vec<Id>,
}

impl Offer {
    pub fn all(&self) -> impl Iterator<Item = Id> {
        let background = self.background.iter().filter(|id| !self.memories.contains(id));
        self.memories.iter().chain(background).copied()
    }
}

#[derive(Default)]
pub struct Offers(VecDeque<(Id, Offer)>);

impl Offers {
    pub fn of(&self, conversation: Id) -> Option<&Offer> {
        self.0.iter().find(|(id, _)| *id == conversation).map(|(_, offer)| offer)
    }

    pub fn withdraw(&mut self, conversation: Id) {
        self.0.retain(|(id, _)| *id != conversation);
    }

    /// A prompt starts a turn's offer.
    pub fn open(&mut self, conversation: Id, offer: Offer) {
        self.withdraw(conversation);
        self.0.push_front((conversation, offer));
        self.0.truncate(MAX_CONVERSATIONS);
    }

    /// A recall adds to it.
    pub fn add(&mut self, conversation: Id, memories: impl Iterator<Item = Id>) {
        let mut offer = self.of(conversation).cloned().unwrap_or_default();
        let new: Vec<Id> = memories.filter(|id| !offer.memories.contains(id)).collect();
        offer.memories.extend(new);
        offer.memories.truncate(MAX_PER_TURN);
        self.open(conversation, offer);
    }
}

/// A memory that the last turn was given.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Served {
    pub id: Id,
    /// Whether the reply drew on it.
    pub used: bool,
    /// Whether a correction has been counted for that turn.
    pub judged: bool,
}
