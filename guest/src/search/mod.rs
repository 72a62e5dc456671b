//! Finds the memories that answer a query, and decides whether a prompt gets any.
//!
//! A score is a weighted sum of signals. `weights.rs` lists them, `search.rs` and `select.rs` run the stages that
//! give them, and `docs/recall.md` has the method and the figures.

mod accumulator;
mod bit_set;
mod bounded;
mod context;
mod dropped;
mod explain;
mod filter;
mod follow_up;
mod fusion;
mod gate;
mod graph;
mod hop;
mod intent;
mod keyword;
mod mmr;
mod names;
mod pipeline;
mod pool;
mod priors;
mod query;
mod recency;
mod request;
mod rerank;
mod select;
#[cfg(test)]
mod tests;
mod time;
mod trace;
mod vector;
mod weights;

pub use explain::explain;
pub use request::Searcher;

use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::config::{Step, Steps};
use crate::index::IndexCache;
use crate::model::Memory;
use crate::{Host, archive, language, limits, text};
use pipeline::Search;
use query::Query;
use request::Prepared;
use trace::Trace;

/// A memory that a search returned.
pub struct Found {
    pub memory: Memory,
    pub score: f32,
    /// Each signal's stage, name, and part of the score.
    parts: Vec<(Step, &'static str, f32)>,
}

impl Found {
    /// Its signals are what each stage added to the score.
    pub fn hit(&self, full_text: bool, max_chars: usize) -> Hit {
        let memory = &self.memory;
        let stages = self.parts.chunk_by(|left, right| left.0 == right.0);
        let stages = stages.map(|parts| (parts[0].0.name().to_owned(), rounded(parts.iter().map(|part| part.2).sum())));
        Hit {
            id: memory.id.to_string(),
            external_id: memory.external_id.clone(),
            summary: text::shorten(&memory.summary(), max_chars),
            content: full_text.then(|| text::shorten(&memory.text, max_chars)),
            category: memory.category,
            scope: memory.namespace.scope.clone(),
            at: memory.at.to_string(),
            score: rounded(self.score),
            signals: stages.filter(|(_, sum)| *sum != 0.0).collect(),
        }
    }
}

fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}

/// A request with nothing but a query.
pub fn plain_request(query: &str) -> RecallRequest {
    RecallRequest {
        query: query.to_owned(),
        limit: None,
        include_full_text: None,
        max_chars_per_item: None,
        scope: None,
        category: None,
        type_: None,
        tags: Vec::new(),
        as_of: None,
    }
}

pub fn recall(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    request: &RecallRequest,
) -> Result<Recalled> {
    let max_chars = limits::count("maxCharsPerItem", request.max_chars_per_item, u32::MAX, u32::MAX)?;
    let mut prepared = Prepared::new(call, indexes, searcher, access, request, false)?;
    let mut found = search(call.host, indexes, &mut prepared)?;
    prepared.notes.extend(archive::note(archive::restore(call.host, found.iter_mut().map(|it| &mut it.memory))?));
    call.notify_all(found.iter().filter_map(|found| found.memory.dates_notice()));
    let full_text = request.include_full_text.unwrap_or(false);
    Ok(Recalled {
        memories: found.iter().map(|found| found.hit(full_text, max_chars)).collect(),
        notes: prepared.notes,
    })
}

/// The memories worth injecting into a cleaned prompt, best first. `recent` is the turns before it, oldest first.
pub fn for_prompt(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    prompt: &str,
    recent: &[(Role, String)],
    limit: usize,
) -> Result<Vec<Found>> {
    let mut query = Query::new(prompt.trim());
    if call.config.steps.runs(Step::Expansion) {
        follow_up::resolve(&mut query, recent);
    }
    let mut prepared = Prepared::for_prompt(call, indexes, searcher, access, query, steps_for(call, prompt))?;
    prepared.question.limit = limit;
    search(call.host, indexes, &mut prepared)
}

/// Starts on the embedding that [`for_prompt`] will ask for.
pub fn prepare(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    prompt: &str,
) -> Result<()> {
    Prepared::for_prompt(call, indexes, searcher, access, Query::new(prompt.trim()), steps_for(call, prompt)).map(drop)
}

/// A prompt that is off the record is searched by keyword, so that no model is sent its words.
fn steps_for(call: &Call, prompt: &str) -> Steps {
    if language::off_record(prompt).is_some() { call.config.steps.without_models() } else { call.config.steps }
}

fn search(host: &dyn Host, indexes: &IndexCache, prepared: &mut Prepared) -> Result<Vec<Found>> {
    let corpus = indexes.corpus(&prepared.namespaces);
    let mut trace = Trace::off(host);
    let mut search = Search::run(&corpus, &prepared.question, &mut trace)?;
    let found = select::select(&mut search, host, &mut prepared.notes, &mut trace)?;
    Ok(found.into_iter().map(|(_, found)| found).collect())
}
