//! Pseudo-relevance feedback: a second hop from the best hits, for answers that are spread over several memories.
//!
//! "How old is the colleague who moved to Leeds?" finds "Imran moved to Leeds". What is left of the question,
//! and the rare word that the hit adds, then find "Imran is 41".

use super::bounded::Bounded;
use super::keyword::Keywords;
use super::pipeline::Anchor;
use super::pool::{Pool, Support};
use super::query::Query;
use super::vector::VectorScores;
use super::weights::Signal;
use crate::index::{Bm25, ByDoc, Corpus, Doc, Ranking, TopK, best, rarest_shared};
use crate::text::{self, Kind, Token};

const READ_CHARS: usize = 300;
const TERMS_PER_ANCHOR: usize = 24;
/// The postings read for the best hit, rarest terms first. Weaker hits get their share of this.
const POSTINGS: f32 = 400.0;
const NEW_PER_ANCHOR: usize = 12;
/// How much less the hop counts in dialogue, where shared words are mostly chance.
const DIALOGUE_DISCOUNT: f32 = 0.6;

pub struct Hop {
    starts: Vec<Start>,
    /// What it adds to the pool, best first.
    pub found: Ranking,
}

struct Start {
    doc: Doc,
    /// The shares of all starts add up to 1.
    share: f32,
    /// The memories with its rare terms, scored up to 1.
    sharing: ByDoc<f32>,
    /// The query terms that it lacks, and the most of their worth that any strong match holds.
    lacks: u64,
    most_left: f32,
}

impl Start {
    fn shared(&self, doc: Doc) -> f32 {
        self.sharing.get(&doc).copied().unwrap_or(0.0)
    }

    /// How much of the rest of the query a set of its terms is.
    fn remainder(&self, keywords: &Keywords, held: u64) -> f32 {
        if held & self.lacks == 0 {
            0.0
        } else {
            (keywords.weighted_idf(held & self.lacks) / self.most_left).at_most(1.0)
        }
    }
}

impl Hop {
    /// `leaders` are the best keyword matches.
    pub fn take(
        corpus: &Corpus,
        query: &Query,
        keywords: &Keywords,
        leaders: &Ranking,
        anchors: &[Anchor],
        admit: impl Fn(Doc) -> bool,
    ) -> Self {
        let total: f32 = anchors.iter().map(|anchor| anchor.strength).sum();
        let mut starts = Vec::new();
        let mut found = Vec::new();
        for anchor in anchors {
            let lacks = !keywords.held(anchor.doc);
            let left = leaders.iter().map(|(doc, _)| keywords.weighted_idf(keywords.held(*doc) & lacks));
            let sharing = sharing(corpus, query, anchor, &admit);
            let most_left = left.fold(f32::MIN_POSITIVE, f32::at_least);
            let start = Start { doc: anchor.doc, share: anchor.strength / total, sharing, lacks, most_left };
            let mut promising = TopK::new(NEW_PER_ANCHOR);
            for (doc, shared) in &start.sharing {
                promising.push(*doc, start.share * shared * (1.0 + start.remainder(keywords, keywords.held(*doc))));
            }
            found.extend(promising.finish());
            starts.push(start);
        }
        Self { starts, found: best(found, 2 * NEW_PER_ANCHOR) }
    }

    /// Needs [`Signal::Dialogue`].
    pub fn describe(&self, keywords: &Keywords, vector_scores: Option<&VectorScores>, pool: &mut Pool) {
        let shares: Ranking = self.starts.iter().map(|start| (start.doc, start.share)).collect();
        let alike = vector_scores.map(|vector_scores| vector_scores.to_all(&shares));
        for (doc, candidate) in pool {
            let trust = 1.0 - DIALOGUE_DISCOUNT * candidate[Signal::Dialogue];
            let held = keywords.held(*doc);
            for start in &self.starts {
                if start.doc == *doc {
                    candidate[Signal::Anchor] = start.share;
                    continue;
                }
                let shared = start.shared(*doc);
                let remainder = start.remainder(keywords, held);
                candidate[Signal::Shared] += start.share * trust * shared;
                candidate[Signal::Remainder] += start.share * trust * remainder;
                candidate[Signal::Bridge] += start.share * trust * shared * remainder;
            }
            candidate[Signal::Alike] = alike.as_ref().map_or(0.0, |alike| alike(*doc));
            candidate.support_if(candidate[Signal::Shared] > 0.3, Support::Loose);
        }
    }
}

fn sharing(corpus: &Corpus, query: &Query, anchor: &Anchor, admit: impl Fn(Doc) -> bool) -> ByDoc<f32> {
    let tokens = text::tokens(&text::shorten(&anchor.memory.text, READ_CHARS));
    let is_telling = |token: &&Token| matches!(token.kind, Kind::Word | Kind::Pair) && !query.holds(token.term);
    let budget = (POSTINGS * anchor.strength.at_least(0.2)) as usize;
    let mut terms = rarest_shared(corpus, tokens.iter().filter(is_telling).map(|token| token.term), budget);
    terms.truncate(TERMS_PER_ANCHOR);
    let mut sums = Bm25::new(corpus).sums(&terms);
    sums.swap_remove(&anchor.doc);
    sums.retain(|doc, _| admit(*doc));
    let top = sums.values().copied().fold(0.0, f32::at_least);
    sums.values_mut().for_each(|sum| *sum /= top);
    sums
}
