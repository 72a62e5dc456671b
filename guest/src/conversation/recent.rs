//! An LRU cache of the latest turns of the latest conversations.

use crate::model::{Id, Turn};
use std::collections::VecDeque;

const RECENT_CONVERSATIONS: usize = 64;
const RECENT_BYTES: usize = 24_000;

/// The latest turns of the latest conversations. They stay in this instance's memory, and are never stored.
#[derive(Default)]
pub struct RecentTurns(VecDeque<(Id, Vec<Turn>)>);

impl RecentTurns {
    pub fn of(&self, conversation: Id) -> &[Turn] {
        self.0.iter().find(|(id, _)| *id == conversation).map_or(&[], |(_, turns)| turns)
    }

    pub fn extend(&mut self, conversation: Id, new: impl IntoIterator<Item = Turn>) {
        let mut turns = self.take(conversation);
        turns.extend(new);
        let mut bytes = 0;
        let fitting = turns.iter().rev().take_while(|turn| {
            bytes += turn.text.len();
            bytes <= RECENT_BYTES
        });
        let dropped = turns.len() - fitting.count();
        turns.drain(..dropped);
        self.0.push_front((conversation, turns));
        self.0.truncate(RECENT_CONVERSATIONS);
    }

    pub fn take(&mut self, conversation: Id) -> Vec<Turn> {
        let index = self.0.iter().position(|(id, _)| *id == conversation);
        index.and_then(|index| self.0.remove(index)).map(|(_, turns)| turns).unwrap_or_default()
    }
}
