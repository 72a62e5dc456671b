//! Puts what was said later on a result's subject before it.
//!
//! No rule can tell whether "We have moved the party to Friday" ends "The party is on Thursday". A reader can, as long
//! as the later one is there, is dated, and comes first. `recency.rs` does the same among facts.

use super::found::Found;
use super::pipeline::Search;
use super::recency::LEAD;
use crate::api::Result;
use crate::episodes::View;
use crate::index::{Doc, Row, by_keyword};
use crate::model::{Origin, Timestamp};
use crate::text::{self, Highlights, Manner, Room};

/// How many of the best results are followed up, and how many passages are considered for each.
const FOLLOWED: usize = 3;
const CANDIDATES: usize = 6;
const STATEMENT_CHARS: usize = 200;
/// The share of a statement's IDF that a later one on its subject has.
const SAME_SUBJECT: f32 = 0.5;
/// The share that will do if it also has this much of the statement's match with the query.
const RELATED: f32 = 0.25;
const SAME_MATCH: f32 = 0.8;
/// Or if it has one of the statement's names, which at most this many passages have.
const RARE_NAME_FREQUENCY: usize = 4;
/// A longer question tells something too.
const MAX_BARE_QUESTION_CHARS: usize = 100;

pub fn put_first(passages: &Search, view: &View, highlights: &Highlights, results: &mut Vec<Found>) -> Result<()> {
    let earlier: Vec<_> =
        results.iter().take(FOLLOWED.min(passages.question.limit)).map(|found| found.memory.id).collect();
    for id in earlier {
        let Some(place) = results.iter().position(|found| found.memory.id == id) else { continue };
        let Some(later) = latest_on_subject(passages, view, highlights, &results[place])? else { continue };
        // The facts are in order among themselves already.
        let is_its_fact = |found: &Found| {
            found.memory.passage.is_none() && text::says_no_more(&later.memory.text, &found.memory.text)
        };
        if results[place].memory.passage.is_none() && results.iter().any(is_its_fact) {
            continue;
        }
        let is_it = |found: &Found| found.passage().is_some_and(|passage| passage.id == later.memory.id);
        let later = match results.iter().position(is_it) {
            Some(known) if known <= place => continue,
            Some(known) => results.remove(known),
            None => later,
        };
        results.insert(place, Found { score: results[place].score + LEAD, ..later });
    }
    Ok(())
}

fn latest_on_subject(
    passages: &Search,
    view: &View,
    highlights: &Highlights,
    earlier: &Found,
) -> Result<Option<Found>> {
    let corpus = passages.corpus;
    let memory = &earlier.memory;
    if memory.passage.as_ref().is_some_and(|it| !it.is_own()) || memory.source.origin == Origin::Derived {
        return Ok(None);
    }
    let statement = highlights.excerpt(&memory.text, Room::of(STATEMENT_CHARS));
    let speaker = memory.source.speaker.as_deref().map_or(0, Row::short_hash);
    let is_later_statement = |doc: Doc| {
        let row = corpus.row(doc);
        row.at > memory.at.0
            && !passages.question.now.is_behind(Timestamp(row.at))
            && row.is_own_words()
            && row.speaker == speaker
            && passages.filter.admits(doc)
    };
    let mut alike = by_keyword(corpus, &text::keywords(&statement), CANDIDATES, is_later_statement);
    alike.retain(|(_, share)| *share >= RELATED);
    alike.sort_by_key(|(doc, _)| std::cmp::Reverse((corpus.row(*doc).at, *doc)));
    let matched = highlights.score(&statement);
    let mut rare_names = text::keywords(&text::entities(&statement).join(" "));
    rare_names.retain(|name| corpus.frequency(*name) <= RARE_NAME_FREQUENCY);
    for (doc, share) in alike {
        let viewed = view.read(corpus.memory(doc)?)?;
        let later = &viewed.passage.text;
        let only_asks = corpus.row(doc).manner.has(Manner::ENDS_IN_QUESTION)
            && text::sentences(later).len() == 1
            && later.chars().count() < MAX_BARE_QUESTION_CHARS;
        let says_something_new = text::overlap(&text::terms(later), &text::terms(&memory.text)) < 1.0;
        // One word in common says too little, since it may have another sense.
        let matches_as_well = passages.keywords.held(doc).count_ones() > 1
            && matched > 0.0
            && highlights.score(later) >= SAME_MATCH * matched;
        let shares_a_name = rare_names.iter().any(|name| corpus.count(doc, *name).is_some());
        let is_on_subject = share >= SAME_SUBJECT || matches_as_well || shares_a_name;
        if is_on_subject && !only_asks && says_something_new && !later.is_empty() && viewed.caveat.is_none() {
            return Ok(Some(Found::new(viewed.passage, 0.0)));
        }
    }
    Ok(None)
}
