//! Ties a fact to the passages that it came from.
//!
//! A captured fact records the session, the time and the words of its message, and those name its passages. So facts
//! that were captured before their conversation was imported find their passages too.

use std::collections::BTreeSet;

use super::Matcher;
use crate::api::Result;
use crate::index::{Corpus, Doc, Row};
use crate::model::{Memory, Origin, Sentences, Timestamp};
use crate::text;

/// How long before the assistant stores a fact the user may have said it.
const TOOL_REACH: i64 = Timestamp::HOUR;
/// A message, the facts from it and its reply lie within this time of each other.
pub const TURN_TIME: i64 = 10 * Timestamp::MINUTE;
const MAX_READ: usize = 64;
/// The share of such a fact's terms that its source has, within its session and outside it.
const IN_SESSION: f32 = 0.5;
const ELSEWHERE: f32 = 0.75;

/// Whether a sentence of a passage is where a fact was taken from.
pub fn is_source(passage: &Memory, sentence: &str, fact: &Memory, matcher: &Matcher) -> bool {
    if fact.edited || !passage.passage.as_ref().is_some_and(|passage| passage.is_own()) {
        return false;
    }
    let is_same_session = passage.source.session == fact.source.session;
    match &fact.source.quote {
        Some(quote) => is_same_session && passage.at == fact.at && overlaps(sentence, quote),
        None if fact.source.origin == Origin::Tool && is_just_before(passage.at, fact.valid_from) => {
            let shared = matcher.shared_with(sentence);
            let is_telling = shared.len() > 1 || shared.iter().any(|term| matcher.is_distinctive(term));
            is_telling && matcher.coverage(sentence) >= if is_same_session { IN_SESSION } else { ELSEWHERE }
        }
        None => false,
    }
}

/// Whether the assistant stored a fact in the turn of a passage. Such a fact may keep just one of the user's words.
fn is_same_turn(passage: &Memory, fact: &Memory) -> bool {
    fact.source.quote.is_none()
        && passage.source.session == fact.source.session
        && (passage.at.0 - fact.valid_from.0).abs() <= TURN_TIME
}

/// An undated message gets the time at which its turn ends, which is after the tool call.
fn is_just_before(said: Timestamp, stored: Timestamp) -> bool {
    said.plus(TOOL_REACH) >= stored && !stored.is_behind(said)
}

fn overlaps(sentence: &str, quote: &str) -> bool {
    let sentence = text::canonical(sentence);
    text::sentences(quote).into_iter().map(text::canonical).any(|part| sentence.contains(&part))
}

/// The passages that a fact came from, each with the sentences that tell it.
pub fn sources(episodes: &Corpus, fact: &Memory) -> Result<Vec<(Doc, Memory, Sentences)>> {
    let times = match fact.source.quote {
        _ if fact.edited => return Ok(Vec::new()),
        Some(_) => fact.at.0..=fact.at.0,
        None if fact.source.origin == Origin::Tool => fact.valid_from.0 - TOOL_REACH..=fact.valid_from.0 + TOOL_REACH,
        None => return Ok(Vec::new()),
    };
    let mut docs = Vec::new();
    episodes.each_within(times, |_| true, |doc, row| docs.extend(row.is_own_words().then_some(doc)));
    if docs.is_empty() {
        return Ok(Vec::new());
    }
    let matcher = Matcher::of(fact);
    let sought: BTreeSet<_> =
        matcher.terms.iter().chain(&matcher.clues).copied().chain(matcher.numbers.endings()).collect();
    let held = |doc: &Doc| sought.iter().filter(|term| episodes.count(*doc, **term).is_some()).count();
    docs.retain(|doc| fact.source.quote.is_some() || held(doc) > 0);
    docs.sort_by_cached_key(|doc| std::cmp::Reverse((held(doc), *doc)));
    docs.truncate(MAX_READ);
    let passages = episodes.memories(&docs)?;
    let coverage = |passage: &Memory, sentence: &str| {
        let may_be = || is_same_turn(passage, fact) && !matcher.clues_in(sentence).is_empty();
        (is_source(passage, sentence, fact, &matcher) || may_be()).then(|| matcher.coverage(sentence))
    };
    // With no quote to go by, only the likeliest sentences are taken.
    let all = passages
        .iter()
        .flat_map(|it| text::sentences(&it.text).into_iter().filter_map(|sentence| coverage(it, sentence)));
    let least = if fact.source.quote.is_some() { 0.0 } else { all.fold(0.0, f32::max) };
    let mut found = Vec::new();
    for (doc, passage) in docs.into_iter().zip(passages) {
        let sentences =
            Sentences::of(&passage.text, |sentence| coverage(&passage, sentence).is_some_and(|it| it >= least));
        let sentences = matcher.narrow(&passage, sentences);
        found.extend((!sentences.is_empty()).then_some((doc, passage, sentences)));
    }
    Ok(found)
}

/// The facts, in any state, that were taken from a passage.
pub fn drawn_from(facts: &Corpus, passage: &Memory) -> Result<Vec<Doc>> {
    let docs = facts_near(facts, passage, TOOL_REACH, |row| !row.has(Row::DERIVED));
    let is_drawn = |fact: &Memory| {
        let matcher = Matcher::of(fact);
        // A fact with no quote goes only if the passage plainly says it.
        let is_sure = |sentence: &str| fact.source.quote.is_some() || matcher.coverage(sentence) >= ELSEWHERE;
        text::sentences(&passage.text).into_iter().any(|it| is_source(passage, it, fact, &matcher) && is_sure(it))
    };
    Ok(docs.iter().zip(facts.memories(&docs)?).filter(|(_, fact)| is_drawn(fact)).map(|(doc, _)| *doc).collect())
}

/// The admitted facts of a memory's session that lie within some time of it.
pub fn facts_near(corpus: &Corpus, memory: &Memory, reach: i64, admit: impl Fn(&Row) -> bool) -> Vec<Doc> {
    let session = memory.source.session.as_deref().map_or(0, Row::short_hash);
    let is_wanted = |row: &Row| row.conversation == session && !row.has(Row::PASSAGE) && admit(row);
    let mut docs = Vec::new();
    corpus.each_within(
        memory.at.0 - reach..=memory.at.0 + reach,
        |_| true,
        |doc, row| docs.extend(is_wanted(row).then_some(doc)),
    );
    docs
}
