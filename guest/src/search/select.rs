//! The last stages, which read the records of a short list: rerank, MMR and the budget.

use super::pipeline::Search;
use super::pool::Support;
use super::trace::Trace;
use super::weights::Signal;
use super::{Found, mmr, priors, recency, rerank};
use crate::Host;
use crate::api::{Model, Result};
use crate::config::Step;
use crate::index::{Doc, Ranking, Row, best};
use crate::model::Memory;
use mymem_messages as messages;

/// Records read beyond the limit, to take the places of those that fall back.
const SPARE: usize = 4;
const MAX_ACKNOWLEDGEMENT_TERMS: u32 = 3;
/// A memory that scores this much less than the best is not injected.
pub const INJECTION_RANGE: f32 = 6.5;

/// The results, best first. A stage that falls back says so in `notes`.
pub fn select(
    search: &mut Search,
    host: &dyn Host,
    notes: &mut Vec<String>,
    trace: &mut Trace,
) -> Result<Vec<(Doc, Found)>> {
    let question = search.question;
    let steps = search.question.steps;
    let reranker = host.describe().reranker.filter(|_| steps.runs(Step::Rerank));
    // The limit of passages already includes `SPARE_PASSAGES`, which is enough for a prompt.
    let spare = if question.unasked && search.corpus.is_episodes() { 0 } else { SPARE };
    let depth = (search.limit + spare).max(if reranker.is_some() { rerank::DEPTH } else { 0 });
    if question.unasked && steps.runs(Step::Utility) {
        search.pool.retain(|doc, _| !search.corpus.row(*doc).has(Row::WRONG));
    }
    let mut listed =
        search.scorer.rank(&search.pool, if question.unasked { Support::Firm } else { Support::Loose }, depth);
    listed.retain(|(doc, _)| !is_noise(search, *doc));
    // With no reranker, the later stages only lower a passage. So one that is out of range already is not read.
    if question.unasked && reranker.is_none() && search.corpus.is_episodes() {
        let top = listed.first().map_or(0.0, |(_, score)| *score);
        listed.retain(|(_, score)| *score >= top - INJECTION_RANGE);
    }
    let docs: Vec<Doc> = listed.iter().map(|(doc, _)| *doc).collect();
    search.read(&docs)?;
    let mut memories = std::mem::take(&mut search.records);
    for doc in &docs {
        priors::confidence(&memories[doc], search.pool.entry(*doc).or_default());
    }
    trace.charge(Step::Budget);

    if let Some(model) = reranker.filter(|_| docs.len() > 1) {
        let seen: Vec<&Memory> = docs.iter().take(rerank::DEPTH).map(|doc| &memories[doc]).collect();
        notes.extend(blend_reranker(search, host, model, &docs, &seen, trace)?);
    }
    if steps.runs(Step::Mmr) {
        let docs: Vec<Doc> = order(search, &docs).into_iter().map(|(doc, _)| doc).collect();
        let repetitions = mmr::repetitions(search, &docs.iter().map(|doc| (*doc, &memories[doc])).collect::<Vec<_>>());
        set(search, Signal::Repetition, &docs, &repetitions);
        trace.report(Step::Mmr, repetitions.iter().filter(|share| **share > 0.0).count(), || {
            messages::repeat_better_results()
        });
    }

    let mut ranking = order(search, &docs);
    if let Some((_, top)) = ranking.first().copied().filter(|_| question.unasked) {
        ranking.retain(|(doc, score)| *score >= top - INJECTION_RANGE && search.pool[doc][Signal::Repetition] < 1.0);
    }
    if steps.runs(Step::Decay) && !search.corpus.is_episodes() {
        recency::lift_later(search, &mut ranking, &mut memories)?;
    }
    ranking.truncate(search.limit);
    trace.report(Step::Budget, ranking.len(), || messages::result_limit(question.limit));
    let found = ranking.into_iter().filter_map(|(doc, score)| {
        Some((
            doc,
            Found { parts: search.scorer.parts(&search.pool[&doc]), ..Found::new(memories.swap_remove(&doc)?, score) },
        ))
    });
    Ok(found.collect())
}

/// Gives the first candidates the reranker's signal. If it fails, that is the note to give the caller.
fn blend_reranker(
    search: &mut Search,
    host: &dyn Host,
    model: Model,
    docs: &[Doc],
    seen: &[&Memory],
    trace: &mut Trace,
) -> Result<Option<String>> {
    let opinions = match model.problem {
        Some(problem) => Err(problem),
        None => rerank::opinions(host, &search.question.query.question, seen)?,
    };
    Ok(match opinions {
        Ok(opinions) => {
            set(search, Signal::Reranker, docs, &opinions);
            trace.report(Step::Rerank, seen.len(), || messages::reranked(&model.name));
            None
        }
        Err(cause) => {
            trace.report(Step::Rerank, 0, || format!("failed: {cause}"));
            Some(format!("not reranked: {cause}"))
        }
    })
}

/// Whether a memory has no word but function words, and the query did not match even those.
/// So is a reply as short as "Noted". If it is an answer, it is shown with its question.
pub fn is_noise(search: &Search, doc: Doc) -> bool {
    let row = search.corpus.row(doc);
    let says_nothing = row.length == 0 || (row.has(Row::BY_ASSISTANT) && row.length <= MAX_ACKNOWLEDGEMENT_TERMS);
    says_nothing && search.keywords.score(doc) == 0.0
}

fn set(search: &mut Search, signal: Signal, docs: &[Doc], values: &[f32]) {
    for (doc, value) in docs.iter().zip(values) {
        search.pool.entry(*doc).or_default()[signal] = *value;
    }
}

fn order(search: &Search, docs: &[Doc]) -> Ranking {
    best(docs.iter().map(|doc| (*doc, search.scorer.score(&search.pool[doc]))).collect(), docs.len())
}
