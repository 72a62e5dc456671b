//! Maximal marginal relevance: a result that repeats a better one gives way to one that adds something.

use super::search::Search;
use crate::index::Doc;
use crate::model::Memory;
use crate::text::{self, Term};
use std::cell::OnceCell;

const READ_CHARS: usize = 400;
/// Texts that share less than this say different things, as "the north kiln…" and "the south kiln…" do.
const SAME_FROM: f32 = 0.75;

/// For memories in order of merit, how nearly each repeats an earlier one, from 0 to 1.
pub fn repetitions(search: &Search, memories: &[(Doc, &Memory)]) -> Vec<f32> {
    let sets: Vec<OnceCell<Vec<Term>>> = vec![OnceCell::new(); memories.len()];
    let set = |index: usize| {
        sets[index].get_or_init(|| {
            let mut terms = text::terms(&text::shorten(&memories[index].1.text, READ_CHARS));
            terms.sort_unstable();
            terms.dedup();
            terms
        })
    };
    // Most pairs differ in length or in the query terms that they hold, and then need not be read.
    let may_repeat = |left: Doc, right: Doc| {
        let [one, other] = [left, right].map(|doc| search.corpus.row(doc).length as f32);
        one.min(other) >= SAME_FROM * one.max(other)
            && search.keywords.matches[left].held == search.keywords.matches[right].held
    };
    let repetition = |index: usize| {
        let earlier = (0..index).filter(|earlier| may_repeat(memories[*earlier].0, memories[index].0));
        let likest = earlier.map(|earlier| jaccard(set(index), set(earlier))).fold(SAME_FROM, f32::max);
        (likest - SAME_FROM) / (1.0 - SAME_FROM)
    };
    (0..memories.len()).map(repetition).collect()
}

fn jaccard(left: &[Term], right: &[Term]) -> f32 {
    let shared = left.iter().filter(|term| right.binary_search(term).is_ok()).count();
    shared as f32 / (left.len() + right.len() - shared).max(1) as f32
}
