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
use crate::model::Id;
use crate::search::Searcher;
use crate::text;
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
    let mut missed = Vec::new();
    let mut elsewhere = Vec::new();
    let mut dropped = Vec::new();
    let searched = |doc: Doc| corpus.find(Id(everything.row(doc).id));
    if let Some(given) = memory_id {
        let doc = everything.resolve(&given)?;
        match searched(doc) {
            Some(doc) => missed.push(doc),
            None => elsewhere.push(doc),
        }
    }
    let terms = text::terms(&question.query.question);
    let matches = |corpus: &Corpus, admit: &dyn Fn(Doc) -> bool| by_keyword(corpus, &terms, NEAR_MISSES, admit);
    let is_unsearched = |doc: Doc| !prepared.namespaces.contains(&everything.partition(doc).namespace);
    let unsearched = matches(&everything, &|doc| is_unsearched(doc) && everything.row(doc).is_current());
    let unasked: Vec<Doc> = unsearched.into_iter().map(|(doc, _)| doc).filter(|doc| !elsewhere.contains(doc)).collect();
    elsewhere.extend(unasked);
    for memory in everything.memories(&elsewhere)? {
        let detail = messages::dropped_by_scope(&memory.namespace.scope);
        dropped.push(Dropped { id: memory.id.to_string(), summary: memory.summary(), reason: "scope".into(), detail });
    }
    let ranked = search.scorer.rank(&search.pool, Support::None, results.len() + RUNNERS_UP);
    // What was forgotten is accounted for only when it is asked for by id.
    let is_kept = |doc: Doc| corpus.row(doc).state().is_some_and(|state| state != State::Forgotten);
    let filtered = matches(&corpus, &|doc| is_kept(doc) && !search.filter.admits(doc));
    let crowded_out = matches(&corpus, &|doc| {
        search.filter.admits(doc) && !search.pool.contains_key(&doc) && search.keywords.score(doc) > 0.0
    });
    for (doc, _) in ranked.into_iter().chain(filtered).chain(crowded_out) {
        if !missed.contains(&doc) {
            missed.push(doc);
        }
    }
    missed.retain(|doc| !results.contains(doc));
    for (doc, memory) in missed.iter().zip(corpus.memories(&missed)?) {
        let (reason, detail) = dropped::why(&search, &results, *doc);
        dropped.push(Dropped { id: memory.id.to_string(), summary: memory.summary(), reason: reason.into(), detail });
    }

    let memories = found.iter().map(|(_, found)| {
        let named = |(step, name, part): &(Step, &str, f32)| {
            (format!("{}.{}", step.name(), name.to_lowercase()), rounded(*part))
        };
        Hit { signals: found.parts.iter().map(named).collect(), ..found.hit(false, usize::MAX) }
    });
    Ok(Explanation { stages: trace.stages, memories: memories.collect(), dropped })
}
