//! A search with its account: what each stage did, each signal, and what was dropped.

use super::pipeline::Search;
use super::pool::Support;
use super::request::Prepared;
use super::trace::Trace;
use super::{dropped, plain_request, rounded, select};
use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::config::Step;
use crate::index::{Corpus, Doc, IndexCache, by_keyword};
use crate::model::{Id, Memory, Namespace};
use crate::search::Searcher;
use crate::text::{self, Term};
use mymem_messages as messages;

/// How many of the best candidates past the results are accounted for.
const RUNNERS_UP: usize = 5;
/// How many of the best keyword matches are, for each way of never becoming a candidate.
const NEAR_MISSES: usize = 3;

pub fn explain(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    request: &ExplainRequest,
) -> Result<Explanation> {
    let ExplainRequest { query, limit, scope, category, type_, tags, as_of, memory_id } = request.clone();
    let request = RecallRequest { limit, scope, category, type_, tags, as_of, ..plain_request(&query) };
    let prepared = Prepared::new(call, indexes, searcher, access, &request, true)?;
    let readable = access.readable(None)?;
    indexes.load(&readable)?;
    let corpus = indexes.corpus(&prepared.namespaces);
    let everything = indexes.corpus(&readable);

    let Prepared { question, mut notes, .. } = prepared;
    let mut trace = Trace::on(call.host, question.steps);
    if question.steps.runs(Step::Vector) {
        let idle = if question.vector.is_some() { messages::no_vectors_yet() } else { messages::no_embedder_used() };
        trace.report(Step::Vector, 0, || notes.first().cloned().unwrap_or(idle));
    }
    let mut search = Search::run(&corpus, &question, &mut trace)?;
    let found = select::select(&mut search, call.host, &mut notes, &mut trace)?;
    search.report(&mut trace);

    let results: Vec<Doc> = found.iter().map(|(doc, _)| *doc).collect();
    let asked_for = memory_id.map(|given| everything.resolve(&given)).transpose()?;
    let asked_and_searched = asked_for.and_then(|doc| corpus.find(Id(everything.row(doc).id)));
    let terms = text::terms(&question.query.question);
    let asked_elsewhere = asked_for.filter(|_| asked_and_searched.is_none());
    let mut dropped = in_other_scopes(&everything, &prepared.namespaces, &terms, asked_elsewhere)?;
    dropped.extend(near_misses(&search, &results, &terms, asked_and_searched)?);

    let memories = found.iter().map(|(_, found)| {
        let named = |(step, name, part): &(Step, &str, f32)| {
            (format!("{}.{}", step.name(), name.to_lowercase()), rounded(*part))
        };
        Hit { signals: found.parts.iter().map(named).collect(), ..found.hit(false, usize::MAX) }
    });
    Ok(Explanation { stages: trace.stages, memories: memories.collect(), dropped })
}

/// The best keyword matches in the scopes that were not searched, after the memory that was asked for.
fn in_other_scopes(
    everything: &Corpus,
    searched: &[Namespace],
    terms: &[Term],
    asked_for: Option<Doc>,
) -> Result<Vec<Dropped>> {
    let is_elsewhere =
        |doc: Doc| !searched.contains(&everything.partition(doc).namespace) && everything.row(doc).is_current();
    let matches = by_keyword(everything, terms, NEAR_MISSES, is_elsewhere).into_iter().map(|(doc, _)| doc);
    let docs: Vec<Doc> = asked_for.into_iter().chain(matches.filter(|doc| Some(*doc) != asked_for)).collect();
    let dropped = |memory: Memory| {
        let detail = messages::dropped_by_scope(&memory.namespace.scope);
        Dropped { id: memory.id.to_string(), summary: memory.summary(), reason: "scope".into(), detail }
    };
    Ok(everything.memories(&docs)?.into_iter().map(dropped).collect())
}

/// The memory that was asked for, the runners-up, and the best matches that never became candidates.
fn near_misses(search: &Search, results: &[Doc], terms: &[Term], asked_for: Option<Doc>) -> Result<Vec<Dropped>> {
    let corpus = search.corpus;
    let ranked = search.scorer.rank(&search.pool, Support::None, results.len() + RUNNERS_UP);
    // What was forgotten is accounted for only when it is asked for by id.
    let is_kept = |doc: Doc| corpus.row(doc).state().is_some_and(|state| state != State::Forgotten);
    let filtered = by_keyword(corpus, terms, NEAR_MISSES, |doc| is_kept(doc) && !search.filter.admits(doc));
    let crowded_out = by_keyword(corpus, terms, NEAR_MISSES, |doc| {
        search.filter.admits(doc) && !search.pool.contains_key(&doc) && search.keywords.score(doc) > 0.0
    });
    let mut missed = Vec::from_iter(asked_for);
    for (doc, _) in ranked.into_iter().chain(filtered).chain(crowded_out) {
        if !missed.contains(&doc) {
            missed.push(doc);
        }
    }
    missed.retain(|doc| !results.contains(doc));
    let dropped = |(doc, memory): (&Doc, Memory)| {
        let (reason, detail) = dropped::why(search, results, *doc);
        Dropped { id: memory.id.to_string(), summary: memory.summary(), reason: reason.into(), detail }
    };
    Ok(missed.iter().zip(corpus.memories(&missed)?).map(dropped).collect())
}
