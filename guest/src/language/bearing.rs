//! Tells what a memory will bear on later, and what a prompt calls for. It runs on everything that is indexed.

pub use mymem_classifier::{Facet, Topic};

use super::people::{Circle, subject_circle};
use super::statements::own_sentences;
use super::talk;
use crate::api::Category;
use crate::model::Memory;
use crate::text::{self, Wording};
use mymem_classifier::{Bag, Form, Kind, Role, Topics, classify};

/// A longer fact is a note, and no line of a profile.
const MAX_FACT_CHARS: usize = 400;
/// The probability from which a fact has a facet. A lower one serves for safety, where a miss costs more, and for a
/// fact that is of the category `profile`.
const MIN_FACET: f32 = 0.6;
const MIN_EXPECTED_FACET: f32 = 0.45;
/// The same for a sentence that capture is in doubt of, and for one clause of a fact.
const SURE_FACET: f32 = 0.9;
const MIN_CLAUSE_FACET: f32 = 0.8;
/// The probability from which a fact is a preference, and a sentence that capture did not keep.
const MIN_PREFERENCE_IN_FACT: f32 = 0.25;
const MIN_PREFERENCE_IN_PASSAGE: f32 = 0.5;
/// The strengths of a fact that is no preference, and of another person's.
const CIRCUMSTANCE: f32 = 0.6;
const OF_A_RELATIVE: f32 = 0.7;
const OF_AN_ACQUAINTANCE: f32 = 0.25;
/// The probability from which a sentence is a joke, a supposition or another passing remark.
const MIN_REMARK: f32 = 0.5;
/// The probabilities from which a sentence asks for advice, and about the calendar.
const MIN_ADVICE: f32 = 0.4;
const MIN_AGENDA: f32 = 0.4;
/// A less likely topic is left out.
const MIN_TOPIC: f32 = 0.04;
/// A text with no topic this likely is vague.
const CLEAR_TOPIC: f32 = 0.4;
/// How many sentences are read at each end of a prompt.
const END_SENTENCES: usize = 4;

/// What makes a relative one of the household.
const LIVES_WITH: &str = "with me|with us|moved in|look after|照顾|一起|同住|跟我|和我";
/// A relative's allergy matters wherever they live, since the user may cook for them.
const ALLERGY: &str = "allergic|allergy|allergies|过敏|過敏";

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
    /// What its topics and its meaning count for, from 0 to 1.
    pub strength: f32,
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
        let facet = facet_of(fact, statement, &role);
        let own = strength(fact, statement, &role, facet).map(|strength| (TopicMix::of_bag(&bag), strength));
        let situations = fact.situations.iter().map(|situation| (TopicMix::of(situation), 1.0));
        let preference = |(topics, strength)| Preference { sentence: None, topics, strength };
        Self { facet, preferences: own.into_iter().chain(situations).map(preference).collect() }
    }
}

/// A side remark dilutes a sentence, so a limit is also looked for in each clause.
fn facet_of(fact: &Memory, statement: &str, role: &Role) -> Option<Facet> {
    let (facet, probability) = role.facet();
    let is_expected = facet == Facet::Safety || fact.category == Category::Profile;
    let of_whole = (probability >= if is_expected { MIN_EXPECTED_FACET } else { MIN_FACET }).then_some(facet);
    let of_a_clause = || {
        let clauses = Some(text::clauses(statement)).filter(|clauses| clauses.len() > 1)?;
        let facets = clauses.into_iter().map(|clause| Role::of(&Bag::of(clause)).facet());
        facets.filter(|(facet, sure)| is_limit(*facet) && *sure >= MIN_CLAUSE_FACET).map(|(facet, _)| facet).min()
    };
    facet_for(of_whole.or_else(of_a_clause)?, statement)
}

/// How much a fact has to say on advice, if anything. "We have no car" is no taste, and bears on a day out all the same.
fn strength(fact: &Memory, statement: &str, role: &Role, facet: Option<Facet>) -> Option<f32> {
    let is_preference = role.probability(Form::Preference) >= MIN_PREFERENCE_IN_FACT;
    let is_lasting = matches!(fact.category, Category::Profile | Category::Preferences | Category::Entities);
    match facet {
        Some(facet) if is_limit(facet) => Some(1.0),
        Some(Facet::Name | Facet::Place | Facet::Work) => None,
        _ if is_preference => Some(strength_by_subject(statement)),
        _ if is_lasting && is_personal(statement) => Some(CIRCUMSTANCE * strength_by_subject(statement)),
        _ => None,
    }
}

fn strength_by_subject(statement: &str) -> f32 {
    match subject_circle(statement) {
        None | Some(Circle::Household) => 1.0,
        Some(Circle::Relative) => OF_A_RELATIVE,
        Some(Circle::Acquaintance) => OF_AN_ACQUAINTANCE,
    }
}

fn is_personal(statement: &str) -> bool {
    Wording::new(statement).has("i|my|we|our|user|我|用户|用戶|家里")
}

/// The classifier reads words and no grammar, so it can take a boss's name or home for the user's.
fn facet_for(facet: Facet, statement: &str) -> Option<Facet> {
    let says = |phrases| Wording::new(statement).has(phrases);
    match (subject_circle(statement), facet) {
        (None, _) => Some(facet),
        (Some(Circle::Household), Facet::Name) => Some(Facet::Household),
        (Some(Circle::Household), Facet::Safety | Facet::Health | Facet::Diet | Facet::Household) => Some(facet),
        (Some(Circle::Relative), Facet::Safety | Facet::Household) if says(LIVES_WITH) => Some(facet),
        (Some(Circle::Relative), Facet::Safety) if says(ALLERGY) => Some(facet),
        _ => None,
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
        is_one.then(|| Preference {
            sentence: Some(sentence.to_owned()),
            topics: TopicMix::of_bag(&bag),
            strength: strength_by_subject(sentence),
        })
    };
    own_sentences(passage).into_iter().filter_map(preference).collect()
}

/// Whether a sentence only sounds like a preference. This takes the slower classifier, so it is for a short list.
pub fn is_passing_remark(sentence: &str) -> bool {
    classify(sentence).probability(&[Kind::Remark]) >= MIN_REMARK
}

/// Whether a sentence surely gives a part of the profile.
pub(super) fn is_profile_line(sentence: &str) -> bool {
    let (facet, probability) = Role::of(&Bag::of(sentence)).facet();
    probability >= SURE_FACET && facet_for(facet, sentence).is_some()
}

/// Whether a prompt asks for a recommendation, a plan, a purchase or a draft. Capture's classifier has seen fewer such
/// requests, and so has the smaller vote.
pub fn asks_for_advice(prompt: &str) -> bool {
    let asks = |sentence: &str| {
        let by_phrases = Role::of(&Bag::of(sentence)).probability(Form::Advice);
        0.7 * by_phrases + 0.3 * classify(sentence).probability(&[Kind::Advice]) >= MIN_ADVICE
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
