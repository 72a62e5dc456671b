//! BM25 over the inverted index, and the relatives of query words.

use super::pool::{Candidate, Ranking, Tie, best};
use super::query::{MOST_TERMS, Origin, Query, Wanted};
use super::table::Table;
use super::weights::Signal;
use crate::index::{Corpus, Doc};
use crate::text::Term;

const SATURATION: f32 = 1.0;
/// Low, because memories are short and a longer one mostly says more.
const LENGTH_NORMALIZATION: f32 = 0.4;

pub struct Bm25<'a> {
    corpus: &'a Corpus<'a>,
    memories: f32,
    mean_length: f32,
}

impl<'a> Bm25<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        Self { corpus, memories: corpus.len() as f32, mean_length: corpus.mean_length().max(1.0) }
    }

    /// The inverse document frequency of a term that so many memories hold.
    pub fn rarity(&self, frequency: usize) -> f32 {
        ((self.memories + 1.0) / (frequency as f32 + 0.5)).ln().max(0.01)
    }

    /// Visits each memory that holds a term, with a factor that is 1 for one use in a text of mean length.
    pub fn postings(&self, term: Term, mut visit: impl FnMut(Doc, f32)) {
        self.corpus.postings(term, |doc, count| {
            let (count, length) = (count as f32, self.corpus.row(doc).length as f32 / self.mean_length);
            let norm = SATURATION * (1.0 - LENGTH_NORMALIZATION + LENGTH_NORMALIZATION * length);
            visit(doc, count * (SATURATION + 1.0) / (count + norm));
        });
    }
}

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
    pub matches: Table<Match>,
    /// Every admitted memory with a match.
    pub matched: Vec<Doc>,
    /// The best score, and the worth of all terms. Neither is zero.
    pub top: f32,
    total: f32,
    /// The bits of all the question's terms, if the corpus holds them all.
    whole: Option<u64>,
}

impl Keywords {
    pub fn search(corpus: &Corpus, wanted: &[Wanted], admit: impl Fn(Doc) -> bool) -> Self {
        let bm25 = Bm25::new(corpus);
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
        let (mut matches, mut matched, mut top) = (Table::<Match>::new(corpus), Vec::new(), f32::MIN_POSITIVE);
        for (bit, term) in terms.iter().enumerate() {
            bm25.postings(term.wanted.token.term, |doc, factor| {
                let found = &mut matches[doc];
                if found.held == 0 {
                    if term.wanted.origin == Origin::Borrowed || !admit(doc) {
                        return;
                    }
                    matched.push(doc);
                }
                found.held |= 1 << bit;
                found.score += term.worth * factor;
                top = top.max(found.score);
            });
        }
        let total = terms.iter().map(|term| term.worth).sum::<f32>().max(f32::MIN_POSITIVE);
        Self { terms, matches, matched, top, total, whole }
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
            bm25.postings(family, |doc, factor| {
                let found = &mut self.matches[doc];
                if own.is_none_or(|bit| found.held & (1 << bit) == 0) && admit(doc) {
                    if found.held == 0 && found.relatives == 0.0 {
                        self.matched.push(doc);
                    }
                    count += usize::from(found.relatives == 0.0);
                    found.relatives += worth * factor;
                }
            });
        }
        count
    }

    /// From 0 to 1.
    pub fn score(&self, doc: Doc) -> f32 {
        self.matches[doc].score / self.top
    }

    fn relatives(&self, doc: Doc) -> f32 {
        (self.matches[doc].relatives / self.top).min(1.0)
    }

    /// The worth of a set of terms.
    pub fn worth(&self, held: u64) -> f32 {
        bits(held).map(|bit| self.terms[bit].worth).sum()
    }

    /// The best matches, after adding a bonus to each.
    pub fn best(&self, count: usize, bonus: impl Fn(Doc) -> f32) -> Ranking {
        best(
            self.matched
                .iter()
                .map(|doc| (*doc, self.score(*doc) + 0.5 * self.relatives(*doc) + bonus(*doc)))
                .collect(),
            count,
        )
    }

    pub fn describe(&self, doc: Doc, candidate: &mut Candidate) {
        candidate[Signal::Score] = self.score(doc);
        candidate[Signal::Coverage] = self.worth(self.matches[doc].held) / self.total;
        candidate[Signal::Whole] = f32::from(self.whole.is_some_and(|whole| whole & !self.matches[doc].held == 0));
        candidate[Signal::Relatives] = self.relatives(doc);
        candidate.tie_if(self.relatives(doc) > 0.0, Tie::Loose);
        candidate.tie_if(self.score(doc) > 0.0, Tie::Firm);
    }
}

/// The positions of the bits that are set.
pub fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        bit
    })
}

/// The admitted memories that share most with some terms, best first, scored from 0 to about 1.
pub fn by_keyword(corpus: &Corpus, terms: &[Term], count: usize, admit: impl Fn(Doc) -> bool) -> Ranking {
    let (bm25, mut scores, mut matched, mut total) = (Bm25::new(corpus), Table::<f32>::new(corpus), Vec::new(), 0.0);
    for term in terms.iter().collect::<std::collections::BTreeSet<_>>() {
        let rarity = bm25.rarity(corpus.frequency(*term).max(1));
        total += rarity;
        bm25.postings(*term, |doc, factor| {
            if scores[doc] == 0.0 {
                matched.push(doc);
            }
            scores[doc] += rarity * factor;
        });
    }
    best(matched.into_iter().filter(|doc| admit(*doc)).map(|doc| (doc, scores[doc] / total)).collect(), count)
}
