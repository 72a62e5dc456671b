//! Finds the memories that answer a query, and decides whether a prompt gets any.
//!
//! A score is a weighted sum of signals. `weights.rs` lists them, `pipeline.rs` and `select.rs` run the stages that
//! give them, and `docs/recall.md` has the method and the figures.

mod accumulator;
mod bit_set;
mod bounded;
mod context;
mod dropped;
mod echoes;
mod excerpts;
mod explain;
mod filter;
mod follow_up;
mod found;
mod fusion;
mod gate;
mod graph;
mod hop;
mod intent;
mod keyword;
mod later;
mod merge;
mod mmr;
mod names;
mod neighbours;
mod overview;
mod pipeline;
mod pool;
mod preferences;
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
mod voices;
mod weights;

pub use excerpts::excerpts;
pub use explain::explain;
pub use filter::InContext;
pub use found::{Found, attributed};
pub use preferences::Governing;
pub use request::Searcher;

use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::config::{Step, Steps};
use crate::conversation::{Conversation, ConversationContext};
use crate::index::{Corpus, IndexCache, Row};
use crate::model::Memory;
use crate::{Host, archive, language, limits};
use found::Layout;
use merge::Ranked;
use pipeline::Question;
use pipeline::Search;
use query::Query;
use request::Prepared;
use trace::Trace;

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
    let found = search(call.host, indexes, &mut prepared)?;
    let full_text = request.include_full_text.unwrap_or(false);
    let hits =
        found::hits(&found, &Layout { limit: prepared.question.limit, full_text, max_chars, zone: &access.zone });
    call.notify_all(hits.iter().filter_map(|(found, _)| found.memory.dates_notice()));
    Ok(Recalled { memories: hits.into_iter().map(|(_, hit)| hit).collect(), notes: prepared.notes })
}

/// The memories that someone may mean to forget. Each shows only its own words, since only those would go.
pub fn candidates(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    request: &RecallRequest,
) -> Result<Vec<Hit>> {
    let mut prepared = Prepared::new(call, indexes, searcher, access, request, false)?;
    let mut found = search(call.host, indexes, &mut prepared)?;
    found.retain(|found| !found.is_overview);
    for found in &mut found {
        found.around.clear();
        found.source = None;
    }
    let layout = Layout { limit: prepared.question.limit, full_text: false, max_chars: usize::MAX, zone: &access.zone };
    Ok(found::hits(&found, &layout).into_iter().map(|(_, hit)| hit).collect())
}

/// The passages of a period that match a query, best first, and the notes of stages that fell back.
pub fn passages(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    request: &RecallRequest,
    period: std::ops::Range<i64>,
) -> Result<(Vec<Memory>, Vec<String>)> {
    let mut prepared = Prepared::new(call, indexes, searcher, access, request, false)?;
    prepared.question.conditions.period = Some(period);
    let episodes = access.episodes(request.scope.as_deref())?;
    indexes.load(&episodes)?;
    let corpus = indexes.corpus(&episodes);
    let [_, question] = prepared.questions();
    let ranked = rank(call.host, &corpus, &question, &mut prepared.notes, &mut Trace::off(call.host))?;
    Ok((ranked.found.into_iter().map(|(_, found)| found.memory).collect(), prepared.notes))
}

/// What a prompt has found, each best first.
pub struct ForPrompt {
    pub found: Vec<Found>,
    /// None unless it asks for advice.
    pub preferences: Option<Vec<Governing>>,
}

/// The memories worth injecting into a cleaned prompt. `recent` is the turns before it, oldest first.
pub fn for_prompt(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    prompt: &str,
    recent: &[(Role, String)],
    limit: usize,
) -> Result<ForPrompt> {
    let mut query = Query::new(prompt.trim());
    if call.config.steps.runs(Step::Expansion) {
        follow_up::resolve(&mut query, recent);
    }
    let mut prepared = Prepared::for_prompt(
        call,
        indexes,
        searcher,
        access,
        query,
        steps_for(call, prompt),
        in_context(call, access)?,
    )?;
    prepared.question.limit = limit;
    let mut found = search(call.host, indexes, &mut prepared)?;
    found.truncate(limit);
    let corpora = [&prepared.namespaces, &prepared.episodes].map(|namespaces| indexes.corpus(namespaces));
    let request = preferences::request_in(&prepared.question.query.text, recent);
    let preferences = request.map(|request| preferences::governing(&corpora, &prepared.questions(), &request));
    Ok(ForPrompt { found, preferences: preferences.transpose()? })
}

/// Starts on the embedding that [`for_prompt`] will ask for.
pub fn prepare(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    access: &Access,
    prompt: &str,
) -> Result<()> {
    Prepared::for_prompt(call, indexes, searcher, access, Query::new(prompt.trim()), steps_for(call, prompt), None)
        .map(drop)
}

/// A prompt that is off the record is searched by keyword, so that no model is sent its words.
fn steps_for(call: &Call, prompt: &str) -> Steps {
    if language::off_record(prompt).is_some() { call.config.steps.without_models() } else { call.config.steps }
}

/// Without a session, nothing says that two calls are one conversation.
fn in_context(call: &Call, access: &Access) -> Result<Option<InContext>> {
    let Some((context, session)) = ConversationContext::of(access).zip(access.session.as_deref()) else {
        return Ok(None);
    };
    let namespace = context.writes_to.episodes().key();
    let from = Conversation::read(call.host, context, call.now)?.value.in_context_from(call.now);
    Ok(from.map(|from| InContext { namespace, conversation: Row::short_hash(session), from }))
}

fn search(host: &dyn Host, indexes: &IndexCache, prepared: &mut Prepared) -> Result<Vec<Found>> {
    let questions = prepared.questions();
    let Prepared { namespaces, episodes, notes, .. } = prepared;
    let corpora = [namespaces, episodes].map(|namespaces| indexes.corpus(namespaces));
    let (mut facts, mut passages) =
        rank_both(host, &corpora, &questions, notes, &mut [Trace::off(host), Trace::off(host)])?;
    combine(&mut facts, passages.as_mut())
}

/// Searches the facts, and the passages if there are any.
fn rank_both<'a>(
    host: &dyn Host,
    [facts, episodes]: &'a [Corpus<'a>; 2],
    questions: &'a [Question; 2],
    notes: &mut Vec<String>,
    [facts_trace, episodes_trace]: &mut [Trace; 2],
) -> Result<(Ranked<'a>, Option<Ranked<'a>>)> {
    // Both run before a `pending` is passed up, so that the host can ask the reranker about both at once.
    let facts = rank(host, facts, &questions[0], notes, facts_trace);
    let passages = (!episodes.is_empty()).then(|| rank(host, episodes, &questions[1], notes, episodes_trace));
    notes.dedup();
    Ok((facts?, passages.transpose()?))
}

fn rank<'a>(
    host: &dyn Host,
    corpus: &'a Corpus<'a>,
    question: &'a Question,
    notes: &mut Vec<String>,
    trace: &mut Trace,
) -> Result<Ranked<'a>> {
    trace.resume();
    let mut search = Search::run(corpus, question, trace)?;
    let mut found = select::select(&mut search, host, notes, trace)?;
    // A prompt does not wait for the archive.
    if !question.unasked {
        notes.extend(archive::note(archive::restore(host, found.iter_mut().map(|(_, found)| &mut found.memory))?));
    }
    Ok(Ranked { search, found })
}

/// One list of results, which may be longer than the limit.
fn combine(facts: &mut Ranked, passages: Option<&mut Ranked>) -> Result<Vec<Found>> {
    let Some(passages) = passages else {
        let highlights = merge::highlights(&facts.search);
        let found = std::mem::take(&mut facts.found).into_iter();
        return Ok(found.map(|(_, found)| Found { highlights: highlights.clone(), ..found }).collect());
    };
    let view = merge::view(facts.search.corpus, facts.search.question);
    let topics = overview::answer(&passages.search, &view)?;
    if topics.is_empty() { merge::merge(facts, passages, &view) } else { Ok(topics) }
}
