//! Signals from who said a passage, and from the other half of its exchange.
//!
//! Replies are longer than what users say, and repeat it. They would crowd it out, so they count for less, unless the
//! question is about them. A reply that names a hotel may share no word with a question that the request for it does.

use super::bounded::Bounded;
use super::keyword::Keywords;
use super::pool::{Candidate, Support};
use super::weights::Signal;
use crate::episodes;
use crate::index::{Corpus, Doc, Row};

/// How many passages of the other half are looked at.
pub const REACH: usize = 12;
/// A reply is firmly tied to a query by a request with this share of the best score.
const FIRM_SHARE: f32 = 0.5;

/// Whether a passage is by the side that a question is about.
pub fn is_wanted(row: &Row, wants_assistant: bool) -> bool {
    if wants_assistant { row.has(Row::BY_ASSISTANT) } else { row.is_own_words() }
}

pub fn describe_voice(row: &Row, wants_assistant: bool, candidate: &mut Candidate) {
    candidate[Signal::Assistant] = f32::from(row.has(Row::BY_ASSISTANT | Row::TITLE) && !wants_assistant);
    candidate[Signal::Recalled] = f32::from(row.has(Row::BY_ASSISTANT) && wants_assistant);
    candidate[Signal::Pasted] = f32::from(row.has(Row::BROUGHT_IN));
}

pub fn describe_exchange(corpus: &Corpus, keywords: &Keywords, doc: Doc, candidate: &mut Candidate) {
    let best =
        |docs: &mut dyn Iterator<Item = Doc>| docs.take(REACH).map(|it| keywords.score(it)).fold(0.0, f32::at_least);
    if corpus.row(doc).has(Row::BY_ASSISTANT) {
        candidate[Signal::Prompt] = best(&mut episodes::prompt_of(corpus, doc));
        candidate.support_if(candidate[Signal::Prompt] >= FIRM_SHARE, Support::Firm);
    } else {
        candidate[Signal::Reply] = best(&mut episodes::reply_to(corpus, doc));
    }
}
