//! What a memory is worth whatever the query: its form, importance, age and feedback.
//!
//! Each is bounded, so it orders close matches and cannot lift a vague one over an exact one.

use super::context::before;
use super::pool::Candidate;
use super::weights::Signal;
use crate::index::{Corpus, Doc, Row};
use crate::lifecycle;
use crate::model::{Memory, Timestamp};
use crate::text::Manner;

/// The share of its positive feedback that counts for a passage.
const PASSAGE_GAIN: f32 = 0.6;

/// Needs [`Signal::Dialogue`].
pub fn form(corpus: &Corpus, doc: Doc, mean_length: f32, candidate: &mut Candidate) {
    let row = corpus.row(doc);
    let dialogue = candidate[Signal::Dialogue];
    let length = ((1.0 + row.length as f32) / (1.0 + mean_length)).ln().clamp(-1.5, 1.0);
    candidate[Signal::Length] = length;
    candidate[Signal::Substance] = length * dialogue;
    candidate[Signal::Question] = f32::from(row.manner.has(Manner::ENDS_IN_QUESTION));
    candidate[Signal::Opening] = f32::from(before(corpus, doc).nth(1).is_none()) * dialogue;
    candidate[Signal::Personal] = f32::from(row.manner.has(Manner::FIRST_PERSON)) * dialogue;
}

pub fn importance(row: &Row, candidate: &mut Candidate) {
    candidate[Signal::Importance] = row.importance - Memory::DEFAULT_IMPORTANCE as f32;
}

pub fn confidence(memory: &Memory, candidate: &mut Candidate) {
    candidate[Signal::Confidence] = memory.confidence as f32 - 1.0;
}

pub fn decay(row: &Row, now: Timestamp, candidate: &mut Candidate) {
    candidate[Signal::Freshness] = lifecycle::freshness(row, now);
}

pub fn utility(row: &Row, candidate: &mut Candidate) {
    // Only the uses of a passage are counted, and not the times that it went unused. So its gains are discounted.
    let is_biased = row.has(Row::PASSAGE) && row.utility > 0.0;
    candidate[Signal::Feedback] = row.utility * if is_biased { PASSAGE_GAIN } else { 1.0 };
}
