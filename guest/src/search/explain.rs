//! A search with its account: what each stage did, each signal, and what was dropped.

use super::found::{Layout, hits, rounded};
use super::pipeline::Search;
use super::pool::Support;
use super::request::Prepared;
use super::trace::Trace;
use super::{combine, dropped, plain_request, rank_both};
use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::config::Step;
use crate::episodes;
use crate::index::{Corpus, Doc, IndexCache, Row, by_keyword};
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
    let questions = prepared.questions();
    let Prepared { question, namespaces, episodes, mut notes, .. } = prepared;
    let readable = access.collections(None)?;
    indexes.load(&readable)?;
    let corpora = [&namespaces, &episodes].map(|namespaces| indexes.corpus(namespaces));

    let mut traces = [(); 2].map(|()| Trace::on(call.host, question.steps));
    for trace in traces.iter_mut().filter(|_| question.steps.runs(Step::Vector)) {
        let idle = if question.vector.is_some() { messages::no_vectors_yet() } else { messages::no_embedder_used() };
        trace.report(Step::Vector, 0, || notes.first().cloned().unwrap_or(idle));
    }
    let (mut facts, mut passages) = rank_both(call.host, &corpora, &questions, &mut notes, &mut traces)?;
    let found = combine(&mut facts, passages.as_mut())?;
    let hits =
        hits(&found, &Layout { limit: question.limit, full_text: false, max_chars: usize::MAX, zone: &access.zone });
    let searches: Vec<&Search> = [&facts].into_iter().chain(&passages).map(|ranked| &ranked.search).collect();
    for (search, trace) in searches.iter().zip(&mut traces) {
        trace.resume();
        search.report(trace);
    }

    let everything = indexes.corpus(&readable);
    let asked_for = memory_id.map(|given| everything.resolve(&given)).transpose()?;
    let asked_id = asked_for.map(|doc| Id(everything.row(doc).id));
    let is_searched = asked_id.is_some_and(|id| corpora.iter().any(|corpus| corpus.find(id).is_some()));
    let terms = text::terms(&question.query.question);
    let mut dropped = in_other_scopes(&everything, &namespaces, &terms, asked_for.filter(|_| !is_searched))?;
    let shown: Vec<Id> =
        hits.iter().flat_map(|(it, _)| [Some(&it.memory), it.passage()]).flatten().map(|it| it.id).collect();
    for search in searches {
        let results: Vec<Doc> = shown.iter().filter_map(|id| search.corpus.find(*id)).collect();
        dropped.extend(near_misses(search, &results, &terms, asked_id.and_then(|id| search.corpus.find(id)))?);
    }

    // The stages are described as they ran for the collection of the best result.
    let is_about_passages =
        passages.is_some() && hits.first().map_or(corpora[0].is_empty(), |(best, _)| best.memory.passage.is_some());
    traces.rotate_left(usize::from(is_about_passages));
    let [trace, other] = traces;
    let memories = hits.into_iter().map(|(found, hit)| {
        let named = |(step, name, part): &(Step, &str, f32)| {
            (format!("{}.{}", step.name(), name.to_lowercase()), rounded(*part))
        };
        Hit { signals: found.parts.iter().map(named).chain(found.collection_signal()).collect(), ..hit }
    });
    let memories: Vec<Hit> = memories.collect();
    let mut stages = trace.with(&other);
    // The gate's own verdict counts only if prompts get memories at all, and there is one to give.
    for gate in stages.iter_mut().filter(|stage| stage.name == Step::Gate.name()) {
        if !call.config.injects_for(&access.agent) {
            (gate.count, gate.detail) = (0, messages::recall_off());
        } else if memories.is_empty() {
            (gate.count, gate.detail) = (0, messages::gate_empty());
        }
    }
    Ok(Explanation { stages, memories, dropped })
}

/// The best keyword matches in the scopes that were not searched, after the memory that was asked for.
fn in_other_scopes(
    everything: &Corpus,
    searched: &[Namespace],
    terms: &[Term],
    asked_for: Option<Doc>,
) -> Result<Vec<Dropped>> {
    let is_elsewhere = |doc: Doc| {
        let row = everything.row(doc);
        !searched.contains(&everything.partition(doc).namespace) && row.is_current() && !row.has(Row::PASSAGE)
    };
    let matches = by_keyword(everything, terms, NEAR_MISSES, is_elsewhere).into_iter().map(|(doc, _)| doc);
    let docs: Vec<Doc> = asked_for.into_iter().chain(matches.filter(|doc| Some(*doc) != asked_for)).collect();
    let dropped = |memory: Memory| {
        let detail = messages::dropped_by_scope(&memory.namespace.scope);
        Dropped { id: memory.id.to_string(), summary: episodes::summary(&memory), reason: "scope".into(), detail }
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
    // Which sentences of a passage may be shown depends on the facts, so one is only listed if it is asked for.
    missed.retain(|doc| !corpus.is_episodes() || Some(*doc) == asked_for);
    let dropped = |(doc, memory): (&Doc, Memory)| {
        let (reason, detail) = dropped::why(search, results, *doc);
        Dropped { id: memory.id.to_string(), summary: episodes::summary(&memory), reason: reason.into(), detail }
    };
    Ok(missed.iter().zip(corpus.memories(&missed)?).map(dropped).collect())
}
