//! Okapi BM25, and the search for memories that resemble a text.

use super::{ByDoc, Corpus, Doc, Ranking, RowSummary, TopK, best, by_doc};
use crate::text::Term;

/// How quickly repeats of a term stop adding to the score.
const K1: f32 = 1.0;
/// Length normalisation. It is low, because memories are short and a longer one mostly says more.
const B: f32 = 0.4;
/// What [`by_keyword`] reads to find its candidates, so that a write costs the same in a store of any size.
const POSTINGS: usize = if cfg!(test) { 256 } else { 2048 };
/// How many candidates it has for each result.
const CANDIDATES: usize = 4;

pub struct Bm25<'a> {
    corpus: &'a Corpus<'a>,
    memories: f32,
    /// What each term of a text adds to its norm.
    per_term: f32,
}

impl<'a> Bm25<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        let per_term = K1 * B / corpus.mean_length().max(1.0);
        Self { corpus, memories: corpus.len() as f32, per_term }
    }

    /// The inverse document frequency of a term that so many memories hold.
    pub fn idf(&self, frequency: usize) -> f32 {
        ((self.memories + 1.0) / (frequency as f32 + 0.5)).ln().max(0.01)
    }

    /// The term-frequency part of BM25: 1 for one use in a text of mean length.
    #[inline(always)]
    fn factor(&self, summary: RowSummary, count: u32) -> f32 {
        let (count, norm) = (count as i32 as f32, K1 * (1.0 - B) + self.per_term * summary.length());
        count * (K1 + 1.0) / (count + norm)
    }

    /// Visits each memory that holds a term, with its factor.
    #[inline]
    pub fn postings(&self, term: Term, mut visit: impl FnMut(Doc, f32)) {
        self.corpus.postings(term, |doc, count, summary| visit(doc, self.factor(summary, count)));
    }

    /// The score of each memory that holds any of a few rare terms.
    pub fn sums(&self, terms: &[(usize, Term)]) -> ByDoc<f32> {
        let mut sums = by_doc(terms.iter().map(|(frequency, _)| frequency).sum());
        for (frequency, term) in terms {
            let idf = self.idf(*frequency);
            self.postings(*term, |doc, factor| *sums.entry(doc).or_default() += idf * factor);
        }
        sums
    }
}

fn distinct(terms: impl Iterator<Item = Term>) -> Vec<Term> {
    let mut terms: Vec<Term> = terms.collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// The distinct terms with about how many memories hold each, rarest first.
fn by_frequency(corpus: &Corpus, terms: impl Iterator<Item = Term>) -> Vec<(usize, Term)> {
    let terms = distinct(terms);
    corpus.prefetch_terms(&terms);
    let mut counted: Vec<_> = terms.into_iter().map(|term| (corpus.rough_frequency(term), term)).collect();
    counted.sort_unstable();
    counted
}

/// As [`by_frequency`], but only the terms that several memories hold, and no more postings than a budget.
/// It spares counting those that are too widespread to fit.
pub fn rarest_shared(corpus: &Corpus, terms: impl Iterator<Item = Term>, budget: usize) -> Vec<(usize, Term)> {
    let terms = distinct(terms);
    corpus.prefetch_terms(&terms);
    let mut guessed: Vec<_> = terms.into_iter().map(|term| (corpus.min_frequency(term), term)).collect();
    guessed.sort_unstable();
    let mut counted = Vec::with_capacity(guessed.len());
    for (least, term) in guessed {
        let rarer: usize = counted.iter().map(|(frequency, _)| *frequency).filter(|it| *it <= least).sum();
        if rarer + least > budget {
            break;
        }
        counted.extend(Some((corpus.frequency(term), term)).filter(|(frequency, _)| *frequency > 1));
    }
    counted.sort_unstable();
    counted.truncate(affordable(&counted, budget));
    counted
}

/// How many of the first terms have no more postings than a budget.
fn affordable(terms: &[(usize, Term)], budget: usize) -> usize {
    terms.iter().scan(budget, |left, (frequency, _)| left.checked_sub(*frequency).map(|rest| *left = rest)).count()
}

/// The admitted memories that share most with some terms, best first, scored from 0 to about 1.
/// The rarest terms choose the candidates, and the others are looked up for those alone.
pub fn by_keyword(corpus: &Corpus, terms: &[Term], count: usize, admit: impl Fn(Doc) -> bool) -> Ranking {
    let bm25 = Bm25::new(corpus);
    let mut terms = by_frequency(corpus, terms.iter().copied());
    let total: f32 = terms.iter().map(|(frequency, _)| bm25.idf((*frequency).max(1))).sum();
    terms.retain(|(frequency, _)| *frequency > 0);
    let (rare, common) = terms.split_at(affordable(&terms, POSTINGS).max(1).min(terms.len()));
    let mut candidates = TopK::new(CANDIDATES * count);
    for (doc, sum) in bm25.sums(rare) {
        if sum >= candidates.floor && admit(doc) {
            candidates.push(doc, sum);
        }
    }
    let mut candidates = candidates.finish();
    for (frequency, term) in common {
        let idf = bm25.idf(*frequency);
        for (doc, sum) in &mut candidates {
            *sum += corpus.count(*doc, *term).map_or(0.0, |count| idf * bm25.factor(corpus.summary(*doc), count));
        }
    }
    best(candidates.into_iter().map(|(doc, sum)| (doc, sum / total)).collect(), count)
}
