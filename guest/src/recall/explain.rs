//! A search with its account: what each stage did, each signal, and what was dropped.

use super::pool::Tie;
use super::search::Search;
use super::step::Step;
use super::trace::Trace;
use super::{Prepared, dropped, plain_request, rounded, select};
use crate::Engine;
use crate::access::Access;
use crate::api::*;
use crate::index::Doc;
use crate::model::Id;

/// How many of the best candidates past the results are accounted for.
const RUNNERS_UP: usize = 5;

pub fn explain(engine: &mut Engine, access: &Access, request: &ExplainRequest) -> Result<Explanation> {
    let ExplainRequest { query, limit, scope, category, type_, tags, as_of, memory_id } = request.clone();
    let request = RecallRequest { limit, scope, category, type_, tags, as_of, ..plain_request(&query) };
    let mut prepared = Prepared::new(engine, access, &request)?;
    prepared.add_strangers(engine)?;
    let readable = access.readable(None)?;
    engine.load(&readable)?;
    let (corpus, everything) = (engine.corpus(&prepared.places), engine.corpus(&readable));

    let Prepared { question, mut notes, .. } = prepared;
    let mut trace = Trace::on(&*engine.host, question.steps);
    if question.steps.runs(Step::Vector) {
        let idle = if question.vector.is_some() { "no memory has a vector yet" } else { "no embedder was used" };
        trace.report(Step::Vector, 0, || notes.first().cloned().unwrap_or(idle.into()));
    }
    let mut search = Search::run(&corpus, &question, &mut trace)?;
    let found = select::select(&mut search, &*engine.host, &mut notes, &mut trace)?;
    search.report(&mut trace);

    let results: Vec<Doc> = found.iter().map(|(doc, _)| *doc).collect();
    let (mut missed, mut dropped) = (Vec::new(), Vec::new());
    if let Some(given) = memory_id {
        let doc = everything.resolve(&given)?;
        match corpus.find(Id(everything.row(doc).id)) {
            Some(doc) => missed.push(doc),
            None => {
                let memory = everything.memory(doc)?;
                let detail = format!("it is in scope {}, which was not searched", memory.place.scope);
                dropped.push(Dropped {
                    id: memory.id.to_string(),
                    summary: memory.summary(),
                    reason: "scope".into(),
                    detail,
                });
            }
        }
    }
    let ranked = search.scorer.rank(&search.pool, Tie::None, results.len() + RUNNERS_UP);
    let others: Vec<Doc> = ranked.into_iter().map(|(doc, _)| doc).filter(|doc| !missed.contains(doc)).collect();
    missed.extend(others);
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
