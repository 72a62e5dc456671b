//! What a sentence is good for later: a line of the profile, or a guide to advice.

use crate::bag::Bag;
use crate::linear::{Weights, argmax, softmax};

const FORMS: usize = 4;
/// The last is `other`.
const FACETS: usize = Facet::ALL.len() + 1;
static WEIGHTS: Weights<{ FORMS + FACETS }> = Weights(include_bytes!("../weights/role.bin"));

/// How a sentence stands to advice and to plans. One that is none of these has the rest of the probability.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It tells a like, a dislike, a habit, a need or a limit.
    Preference,
    /// It asks for a recommendation, a plan, a purchase or a draft.
    Advice,
    /// It asks what is on the user's calendar.
    Agenda,
}

/// A part of the profile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Facet {
    /// An allergy, a medication or a dangerous condition.
    Safety,
    /// Another lasting condition.
    Health,
    /// What may not be eaten or drunk.
    Diet,
    /// The user's name.
    Name,
    /// Partner, children and pets.
    Household,
    /// Where the user lives.
    Place,
    /// Job or studies.
    Work,
}

impl Facet {
    /// In the order of the model's outputs.
    pub const ALL: [Self; 7] =
        [Self::Safety, Self::Health, Self::Diet, Self::Name, Self::Household, Self::Place, Self::Work];

    /// Its label in `facets/`.
    pub fn name(self) -> &'static str {
        ["safety", "health", "diet", "name", "household", "place", "work"][self as usize]
    }
}

/// What the model makes of a sentence.
pub struct Role {
    forms: [f32; FORMS],
    facets: [f32; FACETS],
}

impl Role {
    /// Classifies one sentence.
    pub fn of(bag: &Bag) -> Self {
        let logits = WEIGHTS.logits(&bag.phrases);
        let (forms, facets) = logits.split_at(FORMS);
        Self { forms: softmax(forms), facets: softmax(facets) }
    }

    /// The probability that the sentence has a form.
    pub fn probability(&self, form: Form) -> f32 {
        self.forms[form as usize]
    }

    /// If the sentence is a fact: its likeliest facet, and the probability that it has any.
    pub fn facet(&self) -> (Facet, f32) {
        let facets = &self.facets[..Facet::ALL.len()];
        (Facet::ALL[argmax(facets)], facets.iter().sum())
    }
}
