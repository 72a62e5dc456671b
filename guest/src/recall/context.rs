//! What the memories around one in its conversation say of it.
//!
//! In a dialogue, an answer seldom repeats the words of its question. Among facts stored one by one, neighbours
//! say little. So each signal fades with the time between two memories, and most count only in dialogue.

use super::keyword::{Keywords, bits};
use super::pool::{Candidate, Tie};
use super::query::MOST_TERMS;
use super::vector::Likeness;
use super::weights::Signal;
use crate::index::{Corpus, Doc, Row, Ties};
use crate::model::Moment;
use crate::text::Manner;

/// How many memories on each side make a window, an exchange and a passage.
const WINDOW: usize = 2;
const EXCHANGE: usize = 6;
const PASSAGE: usize = 12;
/// How many on each side tell whether this is a dialogue.
const MANNER_REACH: usize = 4;

/// The earlier memories of a conversation, nearest first.
pub fn before<'a>(corpus: &'a Corpus, doc: Doc) -> impl Iterator<Item = Doc> + 'a {
    chain(corpus, doc, Ties::previous)
}

pub fn after<'a>(corpus: &'a Corpus, doc: Doc) -> impl Iterator<Item = Doc> + 'a {
    chain(corpus, doc, Ties::next)
}

#[inline(always)]
fn chain<'a>(
    corpus: &'a Corpus,
    mut doc: Doc,
    step: impl Fn(Ties, u32, &[Row]) -> Option<u32> + 'a,
) -> impl Iterator<Item = Doc> + 'a {
    let (rows, ties) = (corpus.partition(doc).rows(), corpus.partition(doc).ties());
    std::iter::from_fn(move || {
        doc.slot = step(ties[doc.slot as usize], doc.slot, rows)?;
        Some(doc)
    })
}

/// 1 for the same moment, and a half for an hour apart.
pub fn nearness(left: &Row, right: &Row) -> f32 {
    1.0 / (1.0 + left.at.abs_diff(right.at) as f32 / Moment::HOUR as f32)
}

/// From 0, among plain statements, to 1, where people ask and address each other.
pub fn dialogue(corpus: &Corpus, doc: Doc) -> f32 {
    let (mut turns, mut count) = (0.0, 0.0);
    for near in before(corpus, doc).take(MANNER_REACH).chain(after(corpus, doc).take(MANNER_REACH)) {
        turns += f32::from(corpus.partition(near).ties()[near.slot as usize].addresses());
        count += 1.0;
    }
    (3.0 * turns / f32::max(count, 4.0)).min(1.0)
}

/// Needs [`Signal::Dialogue`].
pub fn describe(
    corpus: &Corpus,
    keywords: &Keywords,
    likeness: Option<&Likeness>,
    doc: Doc,
    candidate: &mut Candidate,
) {
    let (row, dialogue) = (corpus.row(doc), candidate[Signal::Dialogue]);
    let own = keywords.matches[doc].held;
    let (mut held, mut window, mut exchange, mut counts) = (own, 0.0, 0.0, [0u8; MOST_TERMS]);
    bits(own).for_each(|bit| counts[bit] += 1);
    let (mut earlier, mut later) = (before(corpus, doc), after(corpus, doc));
    let (mut in_window, mut in_exchange) = (1.0, 1.0);
    for distance in 1..PASSAGE + 1 {
        (in_window, in_exchange) = (if distance <= WINDOW { in_window * 0.8 } else { 0.0 }, in_exchange * 0.9);
        let mut take = |near: Doc| {
            let theirs = keywords.matches[near].held;
            bits(theirs).for_each(|bit| counts[bit] += 1);
            if distance <= EXCHANGE && theirs & !held != 0 {
                let gain = keywords.worth(theirs & !held) / keywords.top * nearness(row, corpus.row(near));
                window += gain * in_window;
                exchange += gain * in_exchange;
            }
            held |= theirs;
        };
        if earlier.next().map(&mut take).is_none() & later.next().map(&mut take).is_none() {
            break;
        }
    }
    let saturated =
        |bit: usize| keywords.terms[bit].worth * 1.5 * f32::from(counts[bit]) / (f32::from(counts[bit]) + 1.0);
    let passage = bits(held).map(saturated).sum::<f32>() / keywords.top;
    candidate[Signal::Window] = window.min(1.0);
    candidate[Signal::Exchange] = exchange.min(1.0) * dialogue;
    candidate[Signal::Passage] = passage.min(2.0);
    candidate[Signal::Topic] = passage.min(2.0) * dialogue;
    for (distance, near) in before(corpus, doc).take(WINDOW).enumerate() {
        let other = corpus.row(near);
        if distance == 0 && other.manner.has(Manner::ASKS) && other.speaker != row.speaker {
            candidate[Signal::Answer] = keywords.score(near);
        }
        let closeness = likeness.map_or(0.0, |likeness| likeness.closeness(near));
        candidate[Signal::Before] += closeness * nearness(row, other) * dialogue / WINDOW as f32;
    }
    candidate.tie_if(exchange * dialogue > 0.1 || candidate[Signal::Answer] > 0.0, Tie::Firm);
}
