//! A linear classifier that decides whether a prompt gets any memories at all.
//!
//! Ranking compares memories with each other, so something always comes first. The gate asks instead whether the
//! best match is more than chance would give in a store of this size, with this embedder.

use super::keyword::{Keywords, bits};
use super::names::Names;
use super::query::{Origin, Query, QueryTerm};
use super::vector::VectorScores;
use super::voices::Wanted;
use super::weights::GATE;
use crate::index::{Corpus, Doc, Ranking};
use crate::text::{Kind, Wording};
use mymem_messages as messages;

/// A small store is read as if it also had this many unrelated memories, so that its words can be rare.
const UNSEEN_MEMORIES: f32 = 20.0;
/// Past this size, a store already holds most common words, and IDF alone accounts for chance.
const SATURATED_SIZE: f32 = 1000.0;
/// What a sentence loses by not being the question.
const ASIDE_PENALTY: f32 = 2.0;
/// What a statement of taste adds for a prompt that asks for advice, once it holds this much of its IDF.
const TASTE_WEIGHT: f32 = 6.0;
const TASTE_MASS: f32 = 0.4;
/// What a match counts for in a reply, since replies touch on far more subjects than the user's life does.
const REPLY_TRUST: f32 = 0.7;
const MAX_ASIDES: usize = 6;
const ASKING: &str = "what|where|when|who|which|why|find|look up|recall|remind me|show me|tell me";
const OWN_AFFAIRS: &str =
    "my|our|mine|remember|remind me|did i|did we|do i|do we|have i|have we|am i|are we|was i|were we|记得";

/// Texts about nothing in anyone's life. In a small store they show what the embedder gives to unrelated texts.
pub const CALIBRATION_TEXTS: [&str; 8] = [
    "The third drawer of the cabinet is slightly wider.",
    "Gravel was spread along the edge of the car park.",
    "The committee noted the amendment and adjourned.",
    "A grey tarpaulin covers the stack of pallets.",
    "Page nine repeats the heading from page two.",
    "仓库的卷帘门上贴着一张编号。",
    "走廊尽头的公告栏换了边框。",
    "附录里的页码排在右下角。",
];

#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence {
    /// The share of the sentence's IDF that one memory holds.
    share: f32,
    /// That IDF, where 1 is a word that no memory holds.
    mass: f32,
    /// The IDF of the words that no memory holds.
    unknown: f32,
    size: f32,
    /// See [`Names::familiarity`]. One's own affairs on a date count in full.
    name: f32,
    /// It speaks of the user's own affairs.
    personal: bool,
    /// It does so to ask for something.
    asks: bool,
    /// The lift of the nearest vector, and of the best keyword match. None without vectors.
    lifts: Option<(f32, f32)>,
    aside: bool,
    /// If it asks for advice, how well a statement of the user's likes or dislikes matches it, from 0 to 1.
    taste: f32,
}

pub struct Gate<'a> {
    pub corpus: &'a Corpus<'a>,
    pub query: &'a Query,
    pub keywords: &'a Keywords,
    /// The best keyword matches, whose vectors `vector_scores` has read.
    pub leaders: &'a Ranking,
    pub vector_scores: Option<&'a VectorScores<'a>>,
    pub names: &'a Names,
    /// It names a past period from which there are memories.
    pub dated: bool,
    pub wanted: &'a Wanted,
}

impl Gate<'_> {
    /// The evidence of the prompt's most telling sentence.
    pub fn weigh(&self) -> Evidence {
        let mut origins: Vec<Origin> = self.query.terms.iter().map(|query_term| query_term.origin).collect();
        origins.dedup();
        let asides = origins.into_iter().filter(|origin| matches!(origin, Origin::Aside(_))).take(MAX_ASIDES);
        let stronger = |best: Evidence, next: Evidence| if next.sum() > best.sum() { next } else { best };
        asides.map(|origin| self.sentence(origin)).fold(self.sentence(Origin::Question), stronger)
    }

    fn sentence(&self, origin: Origin) -> Evidence {
        let Self { corpus, query, keywords, .. } = self;
        let memories = corpus.len() as f32 + UNSEEN_MEMORIES;
        let idf = |query_term: &QueryTerm, frequency: usize| {
            let strength = match query_term.token.kind {
                _ if query_term.is_framing() => 0.0,
                Kind::Word | Kind::Pair => 1.0,
                Kind::Character => 0.5,
                Kind::Joint => 0.3,
                Kind::Weak => 0.0,
            };
            strength * (1.0 + memories / (frequency as f32 + 0.5)).ln() / (1.0 + 2.0 * memories).ln()
        };
        let mut total = 0.0;
        let mut unknown = 0.0;
        for query_term in query.terms.iter().filter(|query_term| query_term.origin == origin) {
            let frequency = corpus.frequency(query_term.token.term);
            total += idf(query_term, frequency);
            unknown += if frequency == 0 { idf(query_term, 0) } else { 0.0 };
        }
        let held = |doc: Doc, origin: Origin| {
            let terms = bits(keywords.held(doc)).map(|bit| &keywords.terms[bit]);
            terms
                .filter(|term| term.query_term.origin == origin)
                .map(|term| idf(&term.query_term, term.frequency))
                .sum::<f32>()
        };
        let trust = |doc: Doc| {
            let is_wanted = !corpus.is_episodes() || self.wanted.assistant || corpus.row(doc).is_own_words();
            if is_wanted { 1.0 } else { REPLY_TRUST }
        };
        let masses =
            self.leaders.iter().map(|(doc, _)| (*doc, trust(*doc) * held(*doc, origin))).filter(|(_, own)| *own > 0.0);
        let masses = masses.map(|(doc, own)| (doc, own, own + held(doc, Origin::Borrowed).min(1.0)));
        let best = masses.reduce(|best, next| if next.2 > best.2 { next } else { best });
        let tastes = self
            .leaders
            .iter()
            .filter(|(doc, _)| self.wanted.is_taste(corpus, *doc))
            .map(|(doc, _)| held(*doc, origin).min(TASTE_MASS) / TASTE_MASS);
        let aside = origin != Origin::Question;
        let wording = Wording::new(&query.question);
        let personal = !aside && (is_personal(&wording) || self.wanted.assistant);
        let lifts = self.vector_scores.and_then(|vector_scores| {
            let agreement = best.and_then(|(doc, ..)| vector_scores.lift(vector_scores.cosine(doc)?));
            Some((vector_scores.lift(vector_scores.top)?, agreement.unwrap_or(0.0)))
        });
        Evidence {
            share: best.map_or(0.0, |(_, own, _)| own / total),
            mass: best.map_or(0.0, |(.., mass)| mass.min(3.0)),
            unknown: f32::min(unknown, 4.0),
            size: (1.0 + (corpus.len() as f32).min(SATURATED_SIZE)).ln() / 5.0,
            name: if aside { 0.0 } else { self.names.familiarity.max(f32::from(personal && self.dated)) },
            personal,
            asks: personal && (query.question.ends_with(['?', '？']) || wording.opens_with(ASKING)),
            lifts,
            aside,
            taste: tastes.fold(0.0, f32::max),
        }
    }
}

/// "How do I…" asks for instructions, and 帮我 for a service; neither is about the user.
fn is_personal(wording: &Wording) -> bool {
    let means_self =
        |word: &str| word.match_indices('我').any(|(at, _)| !word[..at].ends_with(['帮', '给', '诉', '替', '教']));
    wording.words().any(means_self) || wording.has("my|our") || (wording.has(OWN_AFFAIRS) && !wording.has("how do"))
}

impl Evidence {
    fn values(&self) -> [f32; GATE.len()] {
        let Self { share, mass, unknown, size, name, personal, asks, lifts, .. } = *self;
        let (lift, agreement) = lifts.unwrap_or_default();
        [1.0, share, mass, unknown, size, name, personal.into(), asks.into(), lift, agreement, (mass > 0.0).into()]
    }

    fn sum_with(&self, vectors: bool) -> f32 {
        let sum: f32 =
            GATE.iter().zip(self.values()).map(|((_, weights), value)| weights[usize::from(vectors)] * value).sum();
        sum + TASTE_WEIGHT * self.taste - if self.aside { ASIDE_PENALTY } else { 0.0 }
    }

    /// A clear keyword match opens the gate even if the embedder sees nothing, as when it does not know the language.
    fn sum(&self) -> f32 {
        const CLEAR: f32 = 2.0;
        if self.lifts.is_some() { self.sum_with(true).max(self.sum_with(false) - CLEAR) } else { self.sum_with(false) }
    }

    pub fn opens(&self) -> bool {
        self.sum() > 0.0
    }

    pub fn in_words(&self) -> String {
        let values: Vec<_> =
            GATE.iter().zip(self.values()).skip(1).map(|((name, _), value)| format!("{name}={value:.3}")).collect();
        let margin = format!("{:+.1}", self.sum());
        let taste = (self.taste > 0.0).then(|| format!("taste={:.3}", self.taste));
        let evidence = values.into_iter().chain(taste).collect::<Vec<_>>().join(" ");
        if self.opens() { messages::gate_open(margin, evidence) } else { messages::gate_closed(margin, evidence) }
    }
}
