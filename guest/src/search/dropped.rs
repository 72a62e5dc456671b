//! Why a search did not return a memory.

use super::pipeline::{POOL, Search};
use super::pool::Support;
use super::select::is_noise;
use crate::config::Step;
use crate::index::Doc;
use mymem_messages as messages;

/// The reason, and the reason in words, for a memory that is not among the results.
pub fn why(search: &Search, results: &[Doc], doc: Doc) -> (&'static str, String) {
    if let Some((reason, words)) = search.filter.refusal(doc) {
        return (reason, words());
    }
    if is_noise(search, doc) {
        return ("noise filter", messages::dropped_as_noise());
    }
    let Some(candidate) = search.pool.get(&doc) else {
        return if search.keywords.score(doc) > 0.0 {
            ("pool size", messages::dropped_from_pool(POOL))
        } else {
            (
                "no match",
                if search.vector_scores.is_some() { messages::no_match_by_vector() } else { messages::no_match() },
            )
        };
    };
    if candidate.support == Support::None {
        return ("threshold", messages::dropped_as_neighbour());
    }
    let without = |doc: &Doc, step: Step| {
        search.scorer.parts(&search.pool[doc]).iter().filter(|part| part.0 != step).map(|part| part.2).sum::<f32>()
    };
    let lost_by = |step: Step| results.iter().any(|result| without(result, step) < without(&doc, step));
    let last = results.last().map_or(0.0, |last| search.scorer.score(&search.pool[last]));
    let scores = messages::outscored(format_args!("{:.2}", search.scorer.score(candidate)), format_args!("{last:.2}"));
    if lost_by(Step::Rerank) {
        ("rerank", messages::dropped_by_reranker(scores))
    } else if lost_by(Step::Mmr) {
        ("mmr", messages::dropped_as_repeat(scores))
    } else {
        ("limit", scores)
    }
}
