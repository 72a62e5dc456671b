//! The areas of life that a text bears on, such as food or travel. They are a mixture of its words' votes.

use crate::bag::Bag;
use crate::linear::Weights;

/// `topics/README.md` names them.
const TOPICS: usize = 33;
/// The stored weight of a whole vote. `mixture.py` has the same figure.
const FULL_VOTE: f32 = 31.75;
/// A vote that is spread over all topics, so that a few faint words decide nothing.
const SMOOTHING: f32 = 0.15;
static WEIGHTS: Weights<TOPICS> = Weights(include_bytes!("../weights/topics.bin"));

/// One topic, by its number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Topic(pub u8);

/// A probability for each topic. They are about equal for a text that has no telling word.
pub struct Topics([f32; TOPICS]);

impl Topics {
    /// Classifies one text.
    pub fn of(bag: &Bag) -> Self {
        let votes = WEIGHTS.sums(&bag.words, FULL_VOTE.recip());
        let total = votes.iter().sum::<f32>() + SMOOTHING;
        Self(votes.map(|vote| (vote + SMOOTHING / TOPICS as f32) / total))
    }

    /// The topics that have at least some probability, each with its own.
    pub fn above(&self, least: f32) -> impl Iterator<Item = (Topic, f32)> + use<> {
        (0..).map(Topic).zip(self.0).filter(move |(_, probability)| *probability >= least)
    }
}
