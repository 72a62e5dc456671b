//! Makes one list of the facts and the passages that a query finds, as a federated search does.
//!
//! Each collection is searched with its own statistics, and scores against its own best match. So the facts' scores are
//! shifted by how their best match compares with the best passage. A fact and its source passage are then one result.

use std::rc::Rc;

use super::found::Found;
use super::pipeline::{Question, Search};
use super::recency::LEAD;
use super::select::INJECTION_RANGE;
use super::{echoes, later, neighbours};
use crate::api::Result;
use crate::episodes::{self, Caveat, Matcher, Purpose, View};
use crate::index::{Bm25, Corpus, Doc};
use crate::language::talk;
use crate::model::{Id, Memory};
use crate::text::{self, Highlights, Term};

/// What the best fact loses if it matches nothing of what the best passage does.
const SHORTFALL_WEIGHT: f32 = 8.0;
/// What a fact gains for having been picked out of the conversation.
const DISTILLED: f32 = 1.0;
/// What it gets instead if its passage says it word for word. That passage's own rank is then the better guide.
const VERBATIM: f32 = -4.0;
/// What a passage gains for having yielded a fact that matches too.
const SOURCE_BONUS: f32 = 0.5;
/// The weight of a word's relative beside the word itself, in the choice of an excerpt.
const RELATIVE_WEIGHT: f32 = 0.3;

/// A search that has run, with its results.
pub struct Ranked<'a> {
    pub search: Search<'a>,
    pub found: Vec<(Doc, Found)>,
}

/// The query's terms, weighted by their IDF in a search's corpus.
pub fn highlights(search: &Search) -> Rc<Highlights> {
    let bm25 = Bm25::new(search.corpus);
    let terms = &search.question.query.terms;
    let weight =
        |it: &super::query::QueryTerm| it.weight * bm25.idf(search.corpus.rough_frequency(it.token.term).max(1));
    let own: Vec<_> = terms.iter().map(|it| (it.token.term, weight(it))).collect();
    let relatives =
        terms.iter().zip(&own).filter_map(|(it, (_, weight))| Some((it.token.family?, RELATIVE_WEIGHT * weight)));
    Rc::new(Highlights(own.iter().copied().chain(relatives).collect()))
}

/// How passages are read for a question.
pub fn view<'a>(facts: &'a Corpus<'a>, question: &Question) -> View<'a> {
    let purpose = Purpose {
        unasked: question.unasked,
        shows_replaced: talk::asks_about_the_past(&question.query.question),
        shows_expired: talk::looks_back(&question.query.question),
    };
    View::new(facts, question.conditions.as_of.unwrap_or(question.now), purpose)
}

/// The results, best first, and more of them than the limit.
pub fn merge(facts: &mut Ranked, passages: &mut Ranked, view: &View) -> Result<Vec<Found>> {
    let highlights = highlights(&passages.search);
    let asked = text::keywords(&passages.search.question.query.text);
    let shift = shift(facts, passages, &highlights, &asked);
    let best_fact = facts.found.first().map(|(_, fact)| fact.memory.id);
    let said = std::mem::take(&mut passages.found).into_iter().map(|(_, found)| found);
    let mut results = visible(said, view, &facts.search, &highlights)?;
    echoes::keep_latest_asking(&mut results, &asked);
    let mut floor = f32::MAX;
    for (_, mut fact) in std::mem::take(&mut facts.found) {
        attach_source(&passages.search, view, &mut fact)?;
        fact.score += shift + if fact.is_verbatim() && !fact.is_lifted() { VERBATIM } else { DISTILLED };
        let as_said = absorb(&mut results, &fact);
        // A passage's score lacks the fact's use and feedback. They are added, but lift it over no better fact.
        let learned = (as_said + fact.learned()).min(floor.max(as_said));
        fact.score = fact.score.max(learned);
        // The facts' own search has put a later statement before the one that it disagrees with.
        let is_doubted = results.iter().any(|it| fact.memory.conflicts.contains(&it.memory.id));
        fact.score = if is_doubted { fact.score.min(floor) } else { fact.score };
        floor = floor.min(fact.score);
        results.push(fact);
    }
    if let Some(id) = best_fact {
        put_before_doubtful(&mut results, id, &asked);
    }
    results.sort_by(|left, right| right.score.total_cmp(&left.score));
    if let Some(top) = results.first().map(|best| best.score).filter(|_| passages.search.question.unasked) {
        results.retain(|it| it.score >= top - INJECTION_RANGE || (it.memory.passage.is_none() && !it.is_verbatim()));
    }
    later::put_first(&passages.search, view, &highlights, &mut results)?;
    results.truncate(passages.search.limit);
    neighbours::add(&passages.search, view, &mut results)?;
    echoes::drop_echoes(&mut results, &asked, passages.search.question.unasked);
    results.iter_mut().for_each(|found| found.highlights = Rc::clone(&highlights));
    Ok(results)
}

/// Puts the best fact before a disputed passage, and before an earlier asking, whose answer may be out of date.
fn put_before_doubtful(results: &mut [Found], fact: Id, asked: &[Term]) {
    let is_doubtful = |it: &&Found| {
        it.memory.passage.is_some() && (it.caveat == Some(Caveat::Disputed) || echoes::is_asking(&it.memory, asked))
    };
    let highest = results.iter().filter(is_doubtful).map(|it| it.score + LEAD).fold(f32::MIN, f32::max);
    if let Some(fact) = results.iter_mut().find(|it| it.memory.id == fact && it.caveat.is_none()) {
        fact.score = fact.score.max(highest);
    }
}

/// What brings the facts' scores onto the passages' scale.
fn shift(facts: &Ranked, passages: &Ranked, highlights: &Highlights, asked: &[Term]) -> f32 {
    let Some(((fact_doc, fact), (_, top))) =
        facts.found.iter().find(|(_, fact)| !fact.is_lifted()).or(facts.found.first()).zip(passages.found.first())
    else {
        return 0.0;
    };
    // No fact can match a question as well as that very question does.
    let Some((passage_doc, passage)) = passages.found.iter().find(|(_, it)| !echoes::is_asking(&it.memory, asked))
    else {
        return top.score - fact.score;
    };
    let share = |fact: f32, passage: f32| if fact >= passage { 1.0 } else { fact / passage };
    let by_words = share(highlights.score(&fact.memory.searchable()), highlights.score(&passage.memory.searchable()));
    let by_meaning = || {
        let scale = passages.search.vector_scores.as_ref()?;
        let fact = scale.lift(facts.search.vector_scores.as_ref()?.cosine(*fact_doc)?)?;
        Some(share(fact, scale.lift(scale.cosine(*passage_doc)?)?))
    };
    let share = by_meaning().map_or(by_words, |by_meaning| by_meaning.midpoint(by_words.max(by_meaning * by_meaning)));
    top.score - fact.score - SHORTFALL_WEIGHT * (1.0 - share)
}

/// What may be shown of some passages. One that told a replaced fact brings the current version, ahead of itself.
fn visible(
    passages: impl Iterator<Item = Found>,
    view: &View,
    facts: &Search,
    highlights: &Highlights,
) -> Result<Vec<Found>> {
    let mut results: Vec<Found> = Vec::new();
    for found in passages {
        let whole = found.memory.text.clone();
        let viewed = view.read(found.memory)?;
        let has_lost_its_match =
            viewed.passage.text != whole && 2.0 * highlights.score(&viewed.passage.text) <= highlights.score(&whole);
        for successor in viewed.successors.into_iter().filter(|_| has_lost_its_match || viewed.caveat.is_some()) {
            let is_admitted = facts.corpus.find(successor.id).is_some_and(|doc| facts.filter.admits(doc));
            if is_admitted && !successor.usage.is_wrong() && results.iter().all(|it| it.memory.id != successor.id) {
                results.push(Found::new(successor, found.score + SOURCE_BONUS + LEAD));
            }
        }
        if !has_lost_its_match {
            results.push(Found { memory: viewed.passage, caveat: viewed.caveat, ..found });
        }
    }
    Ok(results)
}

fn attach_source(passages: &Search, view: &View, fact: &mut Found) -> Result<()> {
    let sources = episodes::sources(passages.corpus, &fact.memory)?;
    if let Some((_, passage, _)) = sources.into_iter().find(|(doc, ..)| passages.filter.admits(*doc)) {
        let viewed = view.read(passage)?;
        fact.caveat = viewed.caveat;
        fact.source = Some(viewed.passage).filter(|passage| !passage.text.is_empty());
    }
    Ok(())
}

/// Takes the results that are the same as a fact out of a list, and gives the best of their scores.
fn absorb(results: &mut Vec<Found>, fact: &Found) -> f32 {
    let matcher = Matcher::of(&fact.memory);
    let says_no_more = |passage: &Memory| {
        let is_same_speaker = passage.source.speaker.is_none() || passage.source.speaker == fact.memory.source.speaker;
        let is_repeat =
            is_same_speaker && passage.at <= fact.memory.at.max(fact.memory.usage.used_at.unwrap_or_default());
        is_repeat && matcher.is_restated_by(&passage.text) && text::says_no_more(&passage.text, &fact.memory.text)
    };
    let is_same = |other: &mut Found| match other.memory.passage {
        Some(_) => fact.source.as_ref().is_some_and(|it| it.id == other.memory.id) || says_no_more(&other.memory),
        None => other.memory.id == fact.memory.id,
    };
    results.extract_if(.., is_same).map(|same| same.score + SOURCE_BONUS).fold(f32::MIN, f32::max)
}
