//! Classifies what a user says, in English or Chinese, with linear models over hashed features.
//!
//! [`classify`] tells capture what a sentence does, by multinomial logistic regression. A [`Bag`] serves two quicker
//! models, which also run on everything that is indexed.
//!
//! `fit.py` fits the weights to `corpus/`, `topics/` and `facets/`, whose READMEs define the labels.

mod bag;
mod features;
mod linear;
mod role;
mod topics;

pub use bag::Bag;
pub use features::features;
pub use role::{Facet, Form, Role};
pub use topics::{Topic, Topics};

use linear::{Weights, argmax, softmax};

const OUTPUTS: usize = Kind::ALL.len() + Category::ALL.len() + Importance::ALL.len();
static WEIGHTS: Weights<OUTPUTS> = Weights(include_bytes!("../weights/sentence.bin"));

/// What a sentence does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It tells something lasting about the user or their world.
    Fact,
    /// It is a lasting request about how the assistant should answer or work.
    Instruction,
    /// It asks that a subject be forgotten.
    Forget,
    /// It asks for a recommendation, a plan, a purchase or a draft.
    Advice,
    /// It is any other question or one-off request.
    Request,
    /// It is none of these.
    Remark,
}

/// What a fact is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Category {
    /// Who the user is.
    Profile,
    /// What they like and habitually do.
    Preferences,
    /// Other people and things.
    Entities,
    /// One thing that happened or is planned.
    Events,
    /// A problem with its cause or its fix.
    Cases,
    /// A method or a pitfall.
    Patterns,
}

/// How much a fact matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Importance {
    /// It is soon out of date.
    Low,
    /// Most facts.
    Normal,
    /// It bears on health, safety or identity.
    High,
}

impl Kind {
    const ALL: [Self; 6] = [Self::Fact, Self::Instruction, Self::Forget, Self::Advice, Self::Request, Self::Remark];
}

impl Category {
    const ALL: [Self; 6] =
        [Self::Profile, Self::Preferences, Self::Entities, Self::Events, Self::Cases, Self::Patterns];
}

impl Importance {
    const ALL: [Self; 3] = [Self::Low, Self::Normal, Self::High];
}

/// What the model makes of a sentence.
#[derive(Debug, Clone, Copy)]
pub struct Prediction {
    probabilities: [f32; Kind::ALL.len()],
    categories: [f32; Category::ALL.len()],
    /// The likeliest, if the sentence is a fact.
    pub importance: Importance,
}

impl Prediction {
    /// The probability that the sentence is of one of some kinds.
    pub fn probability(&self, kinds: &[Kind]) -> f32 {
        kinds.iter().map(|kind| self.probabilities[*kind as usize]).sum()
    }

    /// Each category with its probability, if the sentence is a fact.
    pub fn categories(&self) -> impl Iterator<Item = (Category, f32)> {
        Category::ALL.into_iter().zip(self.categories)
    }
}

/// Only the first 400 characters are read.
pub fn classify(sentence: &str) -> Prediction {
    let logits = WEIGHTS.logits(&features(sentence));
    let (kinds, rest) = logits.split_at(Kind::ALL.len());
    let (categories, importances) = rest.split_at(Category::ALL.len());
    Prediction {
        probabilities: softmax(kinds),
        categories: softmax(categories),
        importance: Importance::ALL[argmax(importances)],
    }
}
