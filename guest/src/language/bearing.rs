//! Tells what a memory will bear on later, and what a prompt calls for. It runs on everything that is indexed.

pub use mymem_classifier::{Facet, Topic};

use super::statements::own_sentences;
use super::talk;
use crate::api::Category;
use crate::model::Memory;
use crate::text;
use mymem_classifier::{Bag, Form, Kind, Role, Topics, classify};

/// A longer fact is a note, and no line of a profile.
const MAX_FACT_CHARS: usize = 400;
/// The probability from which a fact has a facet. A lower one serves for safety, where a miss costs more, and for a
/// fact that is of the category `profile`.
const MIN_FACET: f32 = 0.6;
const MIN_EXPECTED_FACET: f32 = 0.45;
/// The probability from which a fact is a preference, and a sentence that capture did not keep.
const MIN_PREFERENCE_IN_FACT: f32 = 0.25;
const MIN_PREFERENCE_IN_PASSAGE: f32 = 0.5;
const MIN_ADVICE: f32 = 0.25;
const MIN_AGENDA: f32 = 0.4;
/// A less likely topic is left out.
const MIN_TOPIC: f32 = 0.04;
const CLEAR_TOPIC: f32 = 0.4;
/// How many sentences are read at each end of a prompt.
const END_SENTENCES: usize = 4;

/// What a memory bears on.
#[derive(Default)]
pub struct Bearing {
    /// Its place in the profile, if it is a fact.
    pub facet: Option<Facet>,
    pub preferences: Vec<Preference>,
}

/// A like, a dislike, a habit or a limit.
pub struct Preference {
    /// The sentence of a passage that tells it. None for a fact, which is given whole.
    pub sentence: Option<String>,
    pub topics: TopicMix,
}

/// The likely topics of a text, each with its probability.
#[derive(Clone)]
pub struct TopicMix(pub Vec<(Topic, f32)>);

impl TopicMix {
    pub fn of(text: &str) -> Self {
        Self::of_bag(&Bag::of(text))
    }

    fn of_bag(bag: &Bag) -> Self {
        Self(Topics::of(bag).above(MIN_TOPIC).collect())
    }

    /// Whether no topic stands out.
    pub fn is_vague(&self) -> bool {
        self.0.iter().all(|(_, probability)| *probability < CLEAR_TOPIC)
    }

    /// The Bhattacharyya coefficient: 1 for the same mix, and 0 for two that share no topic.
    pub fn affinity(&self, other: &Self) -> f32 {
        let shared =
            |(topic, own): &(Topic, f32)| other.0.iter().find(|it| it.0 == *topic).map(|it| (own * it.1).sqrt());
        self.0.iter().filter_map(shared).sum()
    }
}

impl Bearing {
    pub fn of(memory: &Memory) -> Self {
        match &memory.passage {
            Some(passage) if passage.is_own() => Self { facet: None, preferences: preferences_in(&memory.text) },
            Some(_) => Self::default(),
            None => Self::of_fact(memory),
        }
    }

    fn of_fact(fact: &Memory) -> Self {
        let statement = fact.summary.as_deref().unwrap_or(&fact.text);
        if statement.chars().nth(MAX_FACT_CHARS).is_some() {
            return Self::default();
        }
        let bag = Bag::of(statement);
        let role = Role::of(&bag);
        let (facet, probability) = role.facet();
        let is_expected = facet == Facet::Safety || fact.category == Category::Profile;
        let facet = (probability >= if is_expected { MIN_EXPECTED_FACET } else { MIN_FACET }).then_some(facet);
        let is_preference = facet.is_some_and(is_limit) || role.probability(Form::Preference) >= MIN_PREFERENCE_IN_FACT;
        let own = is_preference.then(|| TopicMix::of_bag(&bag));
        let mixes = own.into_iter().chain(fact.situations.iter().map(|situation| TopicMix::of(situation)));
        Self { facet, preferences: mixes.map(|topics| Preference { sentence: None, topics }).collect() }
    }
}

/// Whether a facet is about safety, health or diet.
pub fn is_limit(facet: Facet) -> bool {
    matches!(facet, Facet::Safety | Facet::Health | Facet::Diet)
}

fn preferences_in(passage: &str) -> Vec<Preference> {
    let preference = |sentence: &str| {
        let bag = Bag::of(sentence);
        let is_one = Role::of(&bag).probability(Form::Preference) >= MIN_PREFERENCE_IN_PASSAGE;
        is_one.then(|| Preference { sentence: Some(sentence.to_owned()), topics: TopicMix::of_bag(&bag) })
    };
    own_sentences(passage).into_iter().filter_map(preference).collect()
}

/// Whether a prompt asks for a recommendation, a plan, a purchase or a draft. Two models vote on each sentence.
pub fn asks_for_advice(prompt: &str) -> bool {
    let asks = |sentence: &str| {
        let by_phrases = Role::of(&Bag::of(sentence)).probability(Form::Advice);
        by_phrases.midpoint(classify(sentence).probability(&[Kind::Advice])) >= MIN_ADVICE
    };
    !talk::asks_for_assistants_words(prompt) && ends(prompt).into_iter().any(asks)
}

/// Whether a prompt asks what is on the user's calendar.
pub fn asks_for_agenda(prompt: &str) -> bool {
    ends(prompt).into_iter().any(|sentence| Role::of(&Bag::of(sentence)).probability(Form::Agenda) >= MIN_AGENDA)
}

/// A request stands at one end of a long prompt.
fn ends(prompt: &str) -> Vec<&str> {
    let mut sentences = text::sentences(prompt);
    if sentences.len() > 2 * END_SENTENCES {
        sentences.drain(END_SENTENCES..sentences.len() - END_SENTENCES);
    }
    sentences
}
