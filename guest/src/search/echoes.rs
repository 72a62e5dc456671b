//! Drops the results that only repeat others.
//!
//! Each time that a memory answers a question, both the question and the answer become passages. They match the same
//! question better than the memory does, and would in time take all of its places.

use super::found::Found;
use crate::episodes::Matcher;
use crate::model::{Memory, Voice};
use crate::text::{self, Term};

/// An answer with no more terms of its own than this says nothing new, as in "You told me that your…".
const MAX_OWN_TERMS: usize = 3;

fn is_users_question(memory: &Memory) -> bool {
    memory.passage.as_ref().is_some_and(|passage| passage.is_own()) && memory.text.ends_with(['?', '？'])
}

/// Whether a passage asks what the query does, in the same terms.
pub fn is_asking(memory: &Memory, asked: &[Term]) -> bool {
    is_users_question(memory) && text::keywords(&memory.text) == asked
}

/// Of the times that the same was asked before, only the latest keeps its place.
pub fn keep_latest_asking(results: &mut Vec<Found>, asked: &[Term]) {
    let latest = results.iter().filter(|it| is_asking(&it.memory, asked)).map(|it| it.memory.at).max();
    results.retain(|it| Some(it.memory.at) == latest || !is_asking(&it.memory, asked));
}

/// `asked` is the keywords of the query. The results must have their neighbours.
pub fn drop_echoes(results: &mut Vec<Found>, asked: &[Term], unasked: bool) {
    let is_reply = |memory: &Memory| memory.passage.as_ref().is_some_and(|passage| passage.voice == Voice::Assistant);
    let is_same_question =
        |memory: &Memory| is_users_question(memory) && text::overlap(&text::keywords(&memory.text), asked) >= 1.0;
    let originals = results.iter().map(|found| &found.memory).filter(|memory| !is_same_question(memory));
    let originals: Vec<(&Memory, Vec<Term>)> = originals.map(|memory| (memory, text::keywords(&memory.text))).collect();
    let is_echo = |reply: &Memory| {
        let terms = text::keywords(&reply.text);
        let repeats = |(original, known): &(&Memory, Vec<Term>)| {
            let own = terms.iter().filter(|term| !known.contains(term) && !asked.contains(term)).count();
            let was_given = reply.passage.iter().any(|passage| passage.given.contains(&original.id));
            let tells_it = || terms.iter().any(|term| known.contains(term) && !asked.contains(term));
            let follows_it = || {
                (was_given && tells_it()) || (!is_reply(original) && Matcher::of(original).is_restated_by(&reply.text))
            };
            original.id != reply.id && own <= MAX_OWN_TERMS && follows_it()
        };
        originals.iter().any(repeats)
    };
    // A short answer that was read from memories says what they said then.
    let was_recalled = |answer: &Memory| {
        answer.passage.iter().any(|passage| !passage.given.is_empty())
            && text::keywords(&answer.text).iter().filter(|term| !asked.contains(term)).count() <= MAX_OWN_TERMS
    };
    let adds_something = |found: &Found| match &found.memory {
        question if is_same_question(question) => {
            let mut answers = found.around.iter().filter(|near| near.distance > 0 && near.is_needed);
            let is_new = |answer: &Memory| !is_echo(answer) && (originals.is_empty() || !was_recalled(answer));
            answers.any(|answer| is_new(&answer.viewed.passage)) || (originals.is_empty() && !unasked)
        }
        other => !is_reply(other) || !is_echo(other),
    };
    let mut stays = results.iter().map(adds_something).collect::<Vec<_>>().into_iter();
    results.retain(|_| stays.next().unwrap_or(true));
}
