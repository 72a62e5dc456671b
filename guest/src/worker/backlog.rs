//! The order in which a long embedding queue is worked off: the newest first, since those are asked about most.
//!
//! Slots are in the order of import, which says nothing of when things were said. So the order comes from the index.

use crate::index::Corpus;
use crate::model::Id;
use crate::store::Head;

/// The slots of one namespace that wait for a vector. It is only a plan: the head's mark says what is done.
#[derive(Default)]
pub struct Backlog {
    space: Option<Id>,
    /// Slots below this have been listed.
    listed: u32,
    /// Each slot with its time, oldest first.
    waiting: Vec<(i64, u32)>,
    /// The slots that the embedder is being asked about.
    in_hand: Vec<u32>,
}

impl Backlog {
    /// Lists the slots that have come since the last time. The corpus is the head's namespace.
    pub fn refresh(&mut self, corpus: &Corpus, head: &Head, space: Id) {
        if self.space != Some(space) || self.listed > head.slots {
            *self = Self { space: Some(space), ..Self::default() };
        }
        let slots = self.listed.max(head.embedded_in(space))..head.slots;
        if !slots.is_empty() {
            let lacking = corpus.slots(slots).filter(|doc| corpus.lacks_vector(*doc));
            self.waiting.extend(lacking.map(|doc| (corpus.row(doc).at, doc.slot)));
            self.waiting.sort();
        }
        self.listed = head.slots;
    }

    /// Gives the same slots until they are struck off, so that a replay of the call asks for the same vectors.
    pub fn take_newest(&mut self, count: usize) -> Vec<u32> {
        if self.in_hand.is_empty() {
            let newest = self.waiting.drain(self.waiting.len().saturating_sub(count)..);
            self.in_hand = newest.rev().map(|(_, slot)| slot).collect();
        }
        self.in_hand.clone()
    }

    pub fn strike_off(&mut self) {
        self.in_hand.clear();
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }
}
