//! Matches a query's terms, and their relatives, against every memory.

use super::bm25::Bm25;
use super::bounded::Bounded;
use super::marks::Marks;
use super::pool::{Candidate, Ranking, Tie};
use super::query::{MOST_TERMS, Origin, Query, Wanted};
use super::table::Table;
use super::weights::Signal;
use crate::index::{Best, Corpus, Doc};

/// A term is common if more than this many memories hold it, and more than one in this many.
const LONG_LIST: usize = 2048;
const COMMON_SHARE: usize = 50;
const PLENTY: usize = 512;

#[derive(Debug, Clone, Copy, Default)]
pub struct Match {
    /// A bit for each of [`Keywords::terms`] that the memory holds.
    pub held: u64,
    score: f32,
    relatives: f32,
}

pub struct Searched {
    pub wanted: Wanted,
    pub frequency: usize,
    /// Its weight in the query times its rarity.
    pub worth: f32,
}

pub struct Keywords {
    /// The query's worthiest terms among those that the corpus holds.
    pub terms: Vec<Searched>,
    /// Of every admitted memory that has one.
    pub matches: Table<Match>,
    /// Those of them that hold a term itself.
    pub holders: Marks,
    /// The best score, and the worth of all terms. Neither is zero.
    pub top: f32,
    total: f32,
    /// The bits of all the question's terms, if the corpus holds them all.
    whole: Option<u64>,
}

impl Keywords {
    pub fn search(corpus: &Corpus, wanted: &[Wanted], admit: impl Fn(Doc) -> bool) -> Self {
        let bm25 = Bm25::new(corpus);
        let tokens = wanted.iter().take(MOST_TERMS).map(|wanted| wanted.token);
        corpus.touch_terms(&tokens.flat_map(|token| token.family.into_iter().chain([token.term])).collect::<Vec<_>>());
        let searched = |wanted: &Wanted| {
            let frequency = corpus.frequency(wanted.token.term);
            (frequency > 0).then(|| Searched {
                wanted: *wanted,
                frequency,
                worth: wanted.weight * bm25.rarity(frequency),
            })
        };
        let mut terms: Vec<Searched> = wanted.iter().filter_map(searched).collect();
        terms.sort_by(|left, right| right.worth.total_cmp(&left.worth));
        terms.truncate(MOST_TERMS);
        terms.sort_by_key(|term| term.wanted.origin == Origin::Borrowed);
        let asked = terms.iter().enumerate().filter(|(_, term)| term.wanted.origin == Origin::Question);
        let asked = asked.fold(0u64, |set, (bit, _)| set | 1 << bit);
        let length = wanted.iter().filter(|wanted| wanted.origin == Origin::Question).count();
        let whole = (length > 0 && asked.count_ones() as usize == length).then_some(asked);
        let (mut matches, mut top) = (Table::<Match>::new(corpus), f32::MIN_POSITIVE);
        // With as much again for relatives, since growing would copy them all.
        matches.reserve(terms.iter().map(|term| 2 * term.frequency).sum::<usize>().min(corpus.len()));
        for (bit, term) in terms.iter().enumerate() {
            let leads = term.wanted.origin != Origin::Borrowed && may_lead(corpus, term.frequency, &matches);
            bm25.postings(term.wanted.token.term, |doc, factor| {
                if let Some(found) = matches.entry(doc, || leads && admit(doc)) {
                    found.held |= 1 << bit;
                    found.score += term.worth * factor;
                    top = top.at_least(found.score);
                }
            });
        }
        let total = terms.iter().map(|term| term.worth).sum::<f32>().max(f32::MIN_POSITIVE);
        Self { terms, holders: matches.members.clone(), matches, top, total, whole }
    }

    /// Credits memories that lack a query word but hold a relative of it. Gives how many there are.
    pub fn add_relatives(&mut self, corpus: &Corpus, query: &Query, admit: impl Fn(Doc) -> bool) -> usize {
        let (bm25, mut count) = (Bm25::new(corpus), 0);
        for wanted in query.terms.iter().filter(|wanted| wanted.origin != Origin::Borrowed).take(MOST_TERMS) {
            let Some(family) = wanted.token.family else { continue };
            let own = self.terms.iter().position(|term| term.wanted.token.term == wanted.token.term);
            let frequency = corpus.frequency(family);
            if frequency <= own.map_or(0, |bit| self.terms[bit].frequency) {
                continue;
            }
            let worth = wanted.weight * bm25.rarity(frequency);
            let (own, leads) = (own.map_or(0, |bit| 1 << bit), may_lead(corpus, frequency, &self.matches));
            bm25.postings(family, |doc, factor| {
                if let Some(found) =
                    self.matches.entry(doc, || leads && admit(doc)).filter(|found| found.held & own == 0)
                {
                    count += usize::from(found.relatives == 0.0);
                    found.relatives += worth * factor;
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
    pub fn worth(&self, held: u64) -> f32 {
        bits(held).map(|bit| self.terms[bit].worth).sum()
    }

    /// The best matches, after adding to each a bonus of at most `most`.
    pub fn best(&self, count: usize, most: f32, bonus: impl Fn(Doc) -> f32) -> Ranking {
        let mut best = Best::new(count);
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
        candidate[Signal::Coverage] = self.worth(self.held(doc)) / self.total;
        candidate[Signal::Whole] = f32::from(self.whole.is_some_and(|whole| whole & !self.held(doc) == 0));
        candidate[Signal::Relatives] = self.relatives(doc);
        candidate.tie_if(self.relatives(doc) > 0.0, Tie::Loose);
        candidate.tie_if(self.score(doc) > 0.0, Tie::Firm);
    }
}

/// Whether a term may bring in memories. A common one only adds to those that rarer terms found, if they found plenty.
fn may_lead(corpus: &Corpus, frequency: usize, matches: &Table<Match>) -> bool {
    frequency <= LONG_LIST.max(corpus.len() / COMMON_SHARE) || matches.len() < PLENTY
}

/// The positions of the bits that are set.
pub fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        bit
    })
}
