//! Classifies one sentence of a user's, in English or Chinese, with multinomial logistic regression.
//!
//! `fit.py` fits the weights to the sentences in `corpus/`, whose README defines the labels.

mod features;

pub use features::features;

/// A record for each feature, sorted by it: four bytes of its hash, and then a signed byte for each output.
/// The first record is the bias, which every sentence has.
const WEIGHTS: &[u8] = include_bytes!("../weights.bin");
/// What one step of a stored weight is worth. `fit.py` has the same figure.
const WEIGHT_STEP: f32 = 0.25;
const OUTPUTS: usize = Kind::ALL.len() + Category::ALL.len() + Importance::ALL.len();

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
    let logits = logits(&features(sentence));
    let (kinds, rest) = logits.split_at(Kind::ALL.len());
    let (categories, importances) = rest.split_at(Category::ALL.len());
    Prediction {
        probabilities: softmax(kinds),
        categories: softmax(categories),
        importance: Importance::ALL[argmax(importances)],
    }
}

/// The feature vector has unit length, so a long sentence is no surer than a short one.
fn logits(features: &[u32]) -> [f32; OUTPUTS] {
    let (records, _) = WEIGHTS.as_chunks::<{ 4 + OUTPUTS }>();
    let feature_of = |record: &[u8; 4 + OUTPUTS]| u32::from_le_bytes([record[0], record[1], record[2], record[3]]);
    let known = features.iter().filter_map(|feature| records.binary_search_by_key(feature, feature_of).ok());
    let value = (features.len() as f32).sqrt().recip();
    let mut logits = [0.0; OUTPUTS];
    for (index, value) in known.map(|index| (index, value)).chain([(0, 1.0)]) {
        for (logit, weight) in logits.iter_mut().zip(&records[index][4..]) {
            *logit += value * WEIGHT_STEP * f32::from(weight.cast_signed());
        }
    }
    logits
}

fn softmax<const N: usize>(logits: &[f32]) -> [f32; N] {
    let highest = logits[argmax(logits)];
    let odds: [f32; N] = std::array::from_fn(|index| (logits[index] - highest).exp());
    odds.map(|own| own / odds.iter().sum::<f32>())
}

fn argmax(values: &[f32]) -> usize {
    (0..values.len()).max_by(|left, right| values[*left].total_cmp(&values[*right])).unwrap_or(0)
}
