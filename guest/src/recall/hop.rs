//! A second hop from the best hits, for questions whose answer is spread over several memories.
//!
//! "How old is the colleague who moved to Leeds?" finds "Imran moved to Leeds". What is left of the question,
//! and the rare word that the hit adds, then find "Imran is 41".

use super::keyword::{Bm25, Keywords};
use super::pool::{Candidate, Ranking, Tie, best};
use super::query::Query;
use super::search::Anchor;
use super::table::Table;
use super::vector::Likeness;
use super::weights::Signal;
use crate::index::{Corpus, Doc};
use crate::text::{self, Kind};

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
    /// The memories with its rare terms, scored up to 1, in the order of [`Doc`].
    sharing: Ranking,
    /// The query terms that it lacks, and the most of their worth that any strong match holds.
    lacks: u64,
    most_left: f32,
}

impl Start {
    /// How much a memory shares with this one, and how much of the rest of the query it holds.
    fn measure(&self, keywords: &Keywords, doc: Doc) -> (f32, f32) {
        let shared =
            self.sharing.binary_search_by_key(&doc, |(doc, _)| *doc).map_or(0.0, |index| self.sharing[index].1);
        (shared, (keywords.worth(keywords.matches[doc].held & self.lacks) / self.most_left).min(1.0))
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
        let (mut starts, mut found, mut sums) = (Vec::new(), Vec::new(), Table::<f32>::new(corpus));
        for anchor in anchors {
            let lacks = !keywords.matches[anchor.doc].held;
            let left = leaders.iter().map(|(doc, _)| keywords.worth(keywords.matches[*doc].held & lacks));
            let sharing = sharing(corpus, query, anchor, &mut sums, &admit);
            let most_left = left.fold(f32::MIN_POSITIVE, f32::max);
            let start = Start { doc: anchor.doc, share: anchor.strength / total, sharing, lacks, most_left };
            let promise =
                |(doc, shared): &(Doc, f32)| (*doc, start.share * shared * (1.0 + start.measure(keywords, *doc).1));
            found.extend(best(start.sharing.iter().map(promise).collect(), NEW_PER_ANCHOR));
            starts.push(start);
        }
        Self { starts, found: best(found, 2 * NEW_PER_ANCHOR) }
    }

    /// Needs [`Signal::Dialogue`].
    pub fn describe(&self, keywords: &Keywords, likeness: Option<&Likeness>, doc: Doc, candidate: &mut Candidate) {
        let trust = 1.0 - DIALOGUE_DISCOUNT * candidate[Signal::Dialogue];
        for start in &self.starts {
            if start.doc == doc {
                candidate[Signal::Anchor] = start.share;
                continue;
            }
            let (shared, remainder) = start.measure(keywords, doc);
            candidate[Signal::Shared] += start.share * trust * shared;
            candidate[Signal::Remainder] += start.share * trust * remainder;
            candidate[Signal::Bridge] += start.share * trust * shared * remainder;
            candidate[Signal::Alike] += start.share * likeness.map_or(0.0, |likeness| likeness.between(start.doc, doc));
        }
        candidate.tie_if(candidate[Signal::Shared] > 0.3, Tie::Loose);
    }
}

/// Leaves `sums` all zeros, as it finds it.
fn sharing(
    corpus: &Corpus,
    query: &Query,
    anchor: &Anchor,
    sums: &mut Table<f32>,
    admit: impl Fn(Doc) -> bool,
) -> Ranking {
    let tokens = text::tokens(&text::shorten(&anchor.memory.text, READ_CHARS));
    let mut terms: Vec<_> = tokens
        .iter()
        .filter(|token| matches!(token.kind, Kind::Word | Kind::Pair) && !query.holds(token.term))
        .map(|token| (corpus.frequency(token.term), token.term))
        .filter(|(frequency, _)| *frequency > 1)
        .collect();
    terms.sort_unstable();
    terms.dedup();
    let (bm25, mut docs) = (Bm25::new(corpus), Vec::new());
    let mut budget = (POSTINGS * anchor.strength.max(0.2)) as usize;
    for (frequency, term) in terms.into_iter().take(TERMS_PER_ANCHOR) {
        let Some(left) = budget.checked_sub(frequency) else { break };
        budget = left;
        let rarity = bm25.rarity(frequency);
        bm25.postings(term, |doc, factor| {
            if doc != anchor.doc && admit(doc) {
                if sums[doc] == 0.0 {
                    docs.push(doc);
                }
                sums[doc] += rarity * factor;
            }
        });
    }
    docs.sort_unstable();
    let top = docs.iter().map(|doc| sums[*doc]).fold(0.0, f32::max);
    docs.into_iter().map(|doc| (doc, std::mem::take(&mut sums[doc]) / top)).collect()
}
