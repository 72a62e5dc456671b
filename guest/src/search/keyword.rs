//! Term-at-a-time BM25 of a query's terms, and of words with the same root, against every memory.

use super::accumulator::Accumulator;
use super::bit_set::DocBitSet;
use super::bounded::Bounded;
use super::pool::{Candidate, Support};
use super::query::{MAX_TERMS, Origin, Query, QueryTerm};
use super::weights::Signal;
use crate::index::{Bm25, Corpus, Doc, Ranking, TopK};

/// A term is common if more than this many memories hold it, and more than one in this many.
const LONG_LIST: usize = 2048;
const COMMON_SHARE: usize = 50;
const PLENTY: usize = 512;
/// An accumulator limit: once so many passages match, the remaining terms only add to their scores.
const MAX_PASSAGE_MATCHES: usize = 4096;

#[derive(Debug, Clone, Copy, Default)]
pub struct Match {
    /// A bit for each of [`Keywords::terms`] that the memory holds.
    pub held: u64,
    score: f32,
    relatives: f32,
}

pub struct Searched {
    pub query_term: QueryTerm,
    pub frequency: usize,
    /// Its weight in the query times its IDF.
    pub weighted_idf: f32,
}

pub struct Keywords {
    /// The query's terms with the highest weighted IDF, among those that the corpus holds.
    pub terms: Vec<Searched>,
    /// Of every admitted memory that has one.
    pub matches: Accumulator<Match>,
    /// Those of them that hold a term itself.
    pub matching_docs: DocBitSet,
    /// The best score, and the worth of all terms. Neither is zero.
    pub top: f32,
    total: f32,
    /// The bits of all the question's terms, if the corpus holds them all.
    whole: Option<u64>,
}

impl Keywords {
    pub fn search(corpus: &Corpus, query_terms: &[QueryTerm], admit: impl Fn(Doc) -> bool) -> Self {
        let bm25 = Bm25::new(corpus);
        let tokens = query_terms.iter().take(MAX_TERMS).map(|query_term| query_term.token);
        corpus
            .prefetch_terms(&tokens.flat_map(|token| token.family.into_iter().chain([token.term])).collect::<Vec<_>>());
        let searched = |query_term: &QueryTerm| {
            let frequency = corpus.frequency(query_term.token.term);
            (frequency > 0).then(|| Searched {
                query_term: *query_term,
                frequency,
                weighted_idf: query_term.weight * bm25.idf(frequency),
            })
        };
        let mut terms: Vec<Searched> = query_terms.iter().filter_map(searched).collect();
        terms.sort_by(|left, right| right.weighted_idf.total_cmp(&left.weighted_idf));
        terms.truncate(MAX_TERMS);
        terms.sort_by_key(|term| term.query_term.origin == Origin::Borrowed);
        let asked = terms.iter().enumerate().filter(|(_, term)| term.query_term.origin == Origin::Question);
        let asked = asked.fold(0u64, |set, (bit, _)| set | 1 << bit);
        let length = query_terms.iter().filter(|query_term| query_term.origin == Origin::Question).count();
        let whole = (length > 0 && asked.count_ones() as usize == length).then_some(asked);
        let mut matches = Accumulator::<Match>::new(corpus);
        let mut top = f32::MIN_POSITIVE;
        // With as much again for relatives, since growing would copy them all.
        matches.reserve(terms.iter().map(|term| 2 * term.frequency).sum::<usize>().min(corpus.len()));
        for (bit, term) in terms.iter().enumerate() {
            let leads = term.query_term.origin != Origin::Borrowed && may_lead(corpus, term.frequency, &matches);
            bm25.postings(term.query_term.token.term, |doc, factor| {
                if let Some(found) = matches.entry(doc, || leads && admit(doc)) {
                    found.held |= 1 << bit;
                    found.score += term.weighted_idf * factor;
                    top = top.at_least(found.score);
                }
            });
        }
        let total = terms.iter().map(|term| term.weighted_idf).sum::<f32>().max(f32::MIN_POSITIVE);
        Self { terms, matching_docs: matches.members.clone(), matches, top, total, whole }
    }

    /// Credits memories that lack a query word but hold a relative of it. Gives how many there are.
    pub fn add_relatives(&mut self, corpus: &Corpus, query: &Query, admit: impl Fn(Doc) -> bool) -> usize {
        let bm25 = Bm25::new(corpus);
        let mut count = 0;
        for query_term in query.terms.iter().filter(|query_term| query_term.origin != Origin::Borrowed).take(MAX_TERMS)
        {
            let Some(family) = query_term.token.family else { continue };
            let own = self.terms.iter().position(|term| term.query_term.token.term == query_term.token.term);
            let frequency = corpus.frequency(family);
            if frequency <= own.map_or(0, |bit| self.terms[bit].frequency) {
                continue;
            }
            // Passages are long, so most of them hold a relative of an everyday word, which then tells nothing.
            if corpus.is_episodes() && frequency > LONG_LIST.max(corpus.len() / COMMON_SHARE) {
                continue;
            }
            let weighted_idf = query_term.weight * bm25.idf(frequency);
            let own = own.map_or(0, |bit| 1 << bit);
            let leads = may_lead(corpus, frequency, &self.matches);
            bm25.postings(family, |doc, factor| {
                if let Some(found) =
                    self.matches.entry(doc, || leads && admit(doc)).filter(|found| found.held & own == 0)
                {
                    count += usize::from(found.relatives == 0.0);
                    found.relatives += weighted_idf * factor;
                }
            });
        }
        count
    }

    /// See [`Match::held`].
    #[inline(always)]
    pub fn held(&self, doc: Doc) -> u64 {
        self.matches[doc].held
    }

    /// From 0 to 1.
    pub fn score(&self, doc: Doc) -> f32 {
        self.matches[doc].score / self.top
    }

    fn relatives(&self, doc: Doc) -> f32 {
        (self.matches[doc].relatives / self.top).at_most(1.0)
    }

    /// The worth of a set of terms.
    pub fn weighted_idf(&self, held: u64) -> f32 {
        bits(held).map(|bit| self.terms[bit].weighted_idf).sum()
    }

    /// The best matches, after adding to each a bonus of at most `most`.
    pub fn best(&self, count: usize, most: f32, bonus: impl Fn(Doc) -> f32) -> Ranking {
        let mut best = TopK::new(count);
        for (doc, found) in self.matches.iter() {
            let score = (found.score + 0.5 * found.relatives.at_most(self.top)) / self.top;
            if score + most >= best.floor {
                best.push(*doc, score + bonus(*doc));
            }
        }
        best.finish()
    }

    pub fn describe(&self, doc: Doc, candidate: &mut Candidate) {
        candidate[Signal::Score] = self.score(doc);
        candidate[Signal::Coverage] = self.weighted_idf(self.held(doc)) / self.total;
        candidate[Signal::Whole] = f32::from(self.whole.is_some_and(|whole| whole & !self.held(doc) == 0));
        candidate[Signal::Relatives] = self.relatives(doc);
        candidate.support_if(self.relatives(doc) > 0.0, Support::Loose);
        candidate.support_if(self.score(doc) > 0.0, Support::Firm);
    }
}

/// Whether a term may bring in memories. A common one only adds to those that rarer terms found, if they found plenty.
fn may_lead(corpus: &Corpus, frequency: usize, matches: &Accumulator<Match>) -> bool {
    let is_full = corpus.is_episodes() && matches.len() >= MAX_PASSAGE_MATCHES;
    !is_full && (frequency <= LONG_LIST.max(corpus.len() / COMMON_SHARE) || matches.len() < PLENTY)
}

/// The positions of the bits that are set.
pub fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        bit
    })
}
