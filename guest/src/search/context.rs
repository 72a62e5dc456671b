//! What the memories around one in its conversation say of it.
//!
//! In a dialogue, an answer seldom repeats the words of its question. Among facts stored one by one, neighbours
//! say little. So each signal fades with the time between two memories, and most count only in dialogue.

use super::bounded::Bounded;
use super::keyword::{Keywords, bits};
use super::pool::{Candidate, Support};
use super::query::MAX_TERMS;
use super::vector::VectorScores;
use super::weights::Signal;
use crate::index::{Corpus, Doc, Row, ThreadLinks};
use crate::model::Timestamp;
use crate::text::Manner;

/// How many memories on each side make a window, an exchange and a passage.
const WINDOW: usize = 2;
const EXCHANGE: usize = 6;
const PASSAGE: usize = 12;
/// What a neighbour counts for in the first two, by its distance.
const IN_WINDOW: [f32; EXCHANGE + 1] = fading(0.8, WINDOW);
const IN_EXCHANGE: [f32; EXCHANGE + 1] = fading(0.9, EXCHANGE);
/// How many on each side tell whether this is a dialogue.
const MANNER_REACH: usize = 4;

const fn fading(factor: f32, reach: usize) -> [f32; EXCHANGE + 1] {
    let (mut weights, mut distance) = ([0.0; EXCHANGE + 1], 0);
    weights[0] = 1.0;
    while distance < reach {
        weights[distance + 1] = weights[distance] * factor;
        distance += 1;
    }
    weights
}

/// The earlier memories of a conversation, nearest first.
pub fn before<'a>(corpus: &'a Corpus, doc: Doc) -> impl Iterator<Item = Doc> + 'a {
    chain(corpus, doc, ThreadLinks::previous)
}

pub fn after<'a>(corpus: &'a Corpus, doc: Doc) -> impl Iterator<Item = Doc> + 'a {
    chain(corpus, doc, ThreadLinks::next)
}

#[inline(always)]
fn chain<'a>(
    corpus: &'a Corpus,
    mut doc: Doc,
    step: impl Fn(ThreadLinks, u32, &[Row]) -> Option<u32> + 'a,
) -> impl Iterator<Item = Doc> + 'a {
    let rows = corpus.partition(doc).rows();
    let thread_links = corpus.partition(doc).thread_links();
    std::iter::from_fn(move || {
        doc.slot = step(thread_links[doc.slot as usize], doc.slot, rows)?;
        Some(doc)
    })
}

/// 1 for the same moment, and a half for an hour apart.
pub fn nearness(left: &Row, right: &Row) -> f32 {
    1.0 / (1.0 + (left.at - right.at).abs() as f32 / Timestamp::HOUR as f32)
}

/// From 0, among plain statements, to 1, where people ask and address each other.
pub fn dialogue(corpus: &Corpus, doc: Doc) -> f32 {
    let thread_links = corpus.partition(doc).thread_links();
    let addresses = |slot: u32| i32::from(thread_links[slot as usize].addresses());
    let add = |(turns, count), slot| (turns + addresses(slot), count + 1);
    let (turns, count) = match ThreadLinks::stretch(thread_links, doc.slot, MANNER_REACH as u32) {
        Some(slots) => slots.fold((-addresses(doc.slot), -1), add),
        None => around(corpus, doc, MANNER_REACH).map(|(_, near)| near.slot).fold((0, 0), add),
    };
    (3 * turns).min(count.max(4)) as f32 / count.max(4) as f32
}

/// The memories on both sides of one, each with its distance.
fn around<'a>(corpus: &'a Corpus, doc: Doc, reach: usize) -> impl Iterator<Item = (usize, Doc)> + 'a {
    (1..=reach).zip(before(corpus, doc)).chain((1..=reach).zip(after(corpus, doc)))
}

/// Those of a memory's passage that hold a term of the query, nearest first, and the earlier of two that are as near.
fn matching_docs(corpus: &Corpus, keywords: &Keywords, doc: Doc) -> impl Iterator<Item = (usize, Doc)> {
    let (mut slots, mut filled) = ([0; 2 * (PASSAGE + 1)], 0u64);
    let mut note = |distance: usize, slot: u32| {
        let position = 2 * distance + usize::from(slot > doc.slot);
        slots[position] = slot;
        filled |= 1 << position;
    };
    match ThreadLinks::stretch(corpus.partition(doc).thread_links(), doc.slot, PASSAGE as u32) {
        Some(stretch) => keywords
            .matching_docs
            .among(doc.partition, stretch)
            .for_each(|slot| note(slot.abs_diff(doc.slot) as usize, slot)),
        None => around(corpus, doc, PASSAGE)
            .filter(|(_, near)| keywords.matching_docs.contains(*near))
            .for_each(|(distance, near)| note(distance, near.slot)),
    }
    bits(filled & !1).map(move |position| (position / 2, Doc { slot: slots[position], ..doc }))
}

/// Needs [`Signal::Dialogue`].
pub fn describe(
    corpus: &Corpus,
    keywords: &Keywords,
    vector_scores: Option<&VectorScores>,
    doc: Doc,
    candidate: &mut Candidate,
) {
    let row = corpus.row(doc);
    let dialogue = candidate[Signal::Dialogue];
    let own = keywords.held(doc);
    let mut held = own;
    let mut window = 0.0;
    let mut exchange = 0.0;
    let mut counts = [0u8; MAX_TERMS];
    bits(own).for_each(|bit| counts[bit] += 1);
    for (distance, near) in matching_docs(corpus, keywords, doc) {
        let theirs = keywords.held(near);
        bits(theirs).for_each(|bit| counts[bit] += 1);
        // A passage may match by a sentence that a soft delete hides.
        if distance <= EXCHANGE && theirs & !held != 0 && !corpus.row(near).has(Row::HAS_HIDDEN) {
            let gain = keywords.weighted_idf(theirs & !held) / keywords.top * nearness(row, corpus.row(near));
            window += gain * IN_WINDOW[distance];
            exchange += gain * IN_EXCHANGE[distance];
        }
        held |= theirs;
    }
    let saturated =
        |bit: usize| keywords.terms[bit].weighted_idf * 1.5 * f32::from(counts[bit]) / (f32::from(counts[bit]) + 1.0);
    let passage = bits(held).map(saturated).sum::<f32>() / keywords.top;
    candidate[Signal::Window] = window.at_most(1.0);
    candidate[Signal::Exchange] = exchange.at_most(1.0) * dialogue;
    candidate[Signal::Passage] = passage.at_most(2.0);
    candidate[Signal::Topic] = passage.at_most(2.0) * dialogue;
    for (distance, near) in before(corpus, doc).take(WINDOW).enumerate() {
        let other = corpus.row(near);
        if distance == 0
            && other.manner.has(Manner::ASKS)
            && other.speaker != row.speaker
            && !other.has(Row::HAS_HIDDEN)
        {
            candidate[Signal::Answer] = keywords.score(near);
        }
        let closeness = vector_scores.map_or(0.0, |vector_scores| vector_scores.closeness(near));
        candidate[Signal::Before] += closeness * nearness(row, other) * dialogue / WINDOW as f32;
    }
    candidate.support_if(exchange * dialogue > 0.1 || candidate[Signal::Answer] > 0.0, Support::Firm);
}
