//! Why a search did not return a memory.

use super::pipeline::{POOL, Search};
use super::pool::Support;
use super::select::is_noise;
use crate::config::Step;
use crate::index::Doc;

/// The reason, and the reason in words, for a memory that is not among the results.
pub fn why(search: &Search, results: &[Doc], doc: Doc) -> (&'static str, String) {
    if let Some((reason, words)) = search.filter.refusal(doc) {
        return (reason, words.into());
    }
    if is_noise(search, doc) {
        return ("noise filter", "it has only function words and punctuation".into());
    }
    let Some(candidate) = search.pool.get(&doc) else {
        return if search.keywords.score(doc) > 0.0 {
            ("pool size", format!("it matches, but not well enough for the pool of at most {POOL}"))
        } else {
            let vectors = if search.vector_scores.is_some() { ", its vector is not among the nearest," } else { "," };
            ("no match", format!("it shares no term with the query{vectors} and no link leads to it"))
        };
    };
    if candidate.support == Support::None {
        return ("threshold", "it lies near a match, but the query leads to it too faintly".into());
    }
    let without = |doc: &Doc, step: Step| {
        search.scorer.parts(&search.pool[doc]).iter().filter(|part| part.0 != step).map(|part| part.2).sum::<f32>()
    };
    let lost_by = |step: Step| results.iter().any(|result| without(result, step) < without(&doc, step));
    let last = results.last().map_or(0.0, |last| search.scorer.score(&search.pool[last]));
    let scores = format!("it scores {:.2}, and the last result {last:.2}", search.scorer.score(candidate));
    if lost_by(Step::Rerank) {
        ("rerank", format!("the reranker preferred others: {scores}"))
    } else if lost_by(Step::Mmr) {
        ("mmr", format!("it repeats a better result: {scores}"))
    } else {
        ("limit", scores)
    }
}
