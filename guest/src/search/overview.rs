//! Answers "What did we talk about last Tuesday?", which matches no passage by its words, with that day's topics.

use std::ops::Range;

use super::found::Found;
use super::pipeline::Search;
use crate::api::Result;
use crate::episodes::View;
use crate::episodes::conversations::{self, Topic};
use crate::index::Doc;
use crate::language::{self, talk};
use crate::limits::SUMMARY_CHARS;
use crate::model::Timestamp;

const TOPICS_PER_RESULT: usize = 3;
/// What a question that names no time is taken to mean.
const RECENT_DAYS: i64 = 30;
const RECENT_CONVERSATIONS: usize = 5;
const ALL_TIME: Range<i64> = i64::MIN + 1..i64::MAX;

/// Nothing for any other question, or for a period with no conversation.
pub fn answer(passages: &Search, view: &View) -> Result<Vec<Found>> {
    let question = passages.question;
    if !talk::asks_for_topics(&question.query.question) {
        return Ok(Vec::new());
    }
    let wanted = TOPICS_PER_RESULT * question.limit;
    let mut conversations = conversations_meant(passages);
    // Of more conversations than there is room for, the longest are told.
    conversations.sort_by_key(|docs| std::cmp::Reverse(docs.len()));
    conversations.truncate(wanted);
    let total: usize = conversations.iter().map(Vec::len).sum();
    let spare = wanted - conversations.len();
    let mut topics = Vec::new();
    for docs in &conversations {
        topics.extend(conversations::topics(passages.corpus, view, docs, 1 + spare * docs.len() / total)?);
    }
    topics.sort_by_key(|topic| topic.passage.at);
    Ok(pack(topics, passages))
}

/// The passages of each conversation that the question means.
fn conversations_meant(passages: &Search) -> Vec<Vec<Doc>> {
    let question = passages.question;
    let within = |period: &Range<i64>, most: usize| -> Vec<Vec<Doc>> {
        let starts = conversations::starts(passages.corpus, period).into_iter();
        let admitted =
            |start| conversations::passages(passages.corpus, start, period).filter(|it| passages.filter.admits(*it));
        starts.map(|start| admitted(start).collect::<Vec<_>>()).filter(|docs| !docs.is_empty()).take(most).collect()
    };
    let days = language::days_meant(&question.query.question, question.zone.date(question.now));
    let periods: Vec<_> = days.iter().filter_map(|days| question.zone.span(days)).collect();
    match periods.first() {
        Some(_) => periods.iter().flat_map(|period| within(period, usize::MAX)).collect(),
        None if talk::means_the_latest(&question.query.question) => within(&ALL_TIME, 1),
        None if !talk::names_conversations(&question.query.question) => Vec::new(),
        None => within(&(question.now.0 - RECENT_DAYS * Timestamp::DAY..i64::MAX), RECENT_CONVERSATIONS),
    }
}

/// Joins the topics of one day into results of one line each.
fn pack(topics: Vec<Topic>, passages: &Search) -> Vec<Found> {
    let zone = &passages.question.zone;
    let mut results: Vec<Found> = Vec::new();
    for Topic { mut passage, words } in topics {
        let line = format!("“{words}”");
        let has_room = |last: &&mut Found| {
            zone.date(last.memory.at) == zone.date(passage.at)
                && last.memory.text.chars().count() + line.chars().count() + 2 <= SUMMARY_CHARS
        };
        match results.last_mut().filter(has_room) {
            Some(last) => last.memory.text.extend(["; ", &line]),
            None => {
                passage.text = line;
                results.push(Found { is_overview: true, ..Found::new(passage, 0.0) });
            }
        }
    }
    // An even sample covers the whole period.
    let count = results.len();
    let limit = passages.question.limit.min(count);
    results.into_iter().enumerate().filter(|(index, _)| index * limit % count < limit).map(|(_, it)| it).collect()
}
