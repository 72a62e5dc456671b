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
use crate::language::talk;
use crate::text::{Manner, Term};

/// How many passages of the other half are looked at.
pub const REACH: usize = 12;
/// A reply is firmly tied to a query by a request with this share of the best score.
const FIRM_SHARE: f32 = 0.5;

/// What kind of passage a prompt is after.
#[derive(Default)]
pub struct Wanted {
    /// It asks for something that the assistant said.
    pub assistant: bool,
    /// If it asks for advice, the terms of the likes and dislikes that should guide it.
    tastes: Vec<Term>,
}

impl Wanted {
    pub fn by(prompt: &str) -> Self {
        let tastes = if talk::asks_for_advice(prompt) { talk::taste_terms() } else { Vec::new() };
        Self { assistant: talk::asks_for_assistants_words(prompt), tastes }
    }

    /// Whether a passage is by the side that the prompt is about.
    pub fn is_voice_of(&self, row: &Row) -> bool {
        if self.assistant { row.has(Row::BY_ASSISTANT) } else { row.is_own_words() }
    }

    /// Whether the prompt asks for advice, and a passage says what its speaker likes or dislikes.
    pub fn is_taste(&self, corpus: &Corpus, doc: Doc) -> bool {
        let row = corpus.row(doc);
        row.is_own_words()
            && row.manner.has(Manner::FIRST_PERSON)
            && self.tastes.iter().any(|it| corpus.count(doc, *it).is_some())
    }

    pub fn describe_voice(&self, row: &Row, candidate: &mut Candidate) {
        candidate[Signal::Assistant] = f32::from(row.has(Row::BY_ASSISTANT | Row::TITLE) && !self.assistant);
        candidate[Signal::Recalled] = f32::from(row.has(Row::BY_ASSISTANT) && self.assistant);
        candidate[Signal::Pasted] = f32::from(row.has(Row::BROUGHT_IN));
    }

    pub fn describe_taste(&self, corpus: &Corpus, doc: Doc, candidate: &mut Candidate) {
        candidate[Signal::Taste] = f32::from(self.is_taste(corpus, doc));
    }

    /// Tastes change, so the later of two counts for more. Needs [`Signal::Taste`].
    pub fn describe_recency(&self, corpus: &Corpus, doc: Doc, candidate: &mut Candidate) {
        if candidate[Signal::Taste] > 0.0 {
            candidate[Signal::Lately] = corpus.partition(doc).age_rank(corpus.row(doc).at);
        }
    }
}

pub fn describe_exchange(corpus: &Corpus, keywords: &Keywords, doc: Doc, candidate: &mut Candidate) {
    let best = |docs: &mut dyn Iterator<Item = Doc>| {
        docs.take(REACH)
            .filter(|it| !corpus.row(*it).has(Row::HAS_HIDDEN))
            .map(|it| keywords.score(it))
            .fold(0.0, f32::at_least)
    };
    if corpus.row(doc).has(Row::BY_ASSISTANT) {
        candidate[Signal::Prompt] = best(&mut episodes::prompt_of(corpus, doc));
        candidate.support_if(candidate[Signal::Prompt] >= FIRM_SHARE, Support::Firm);
    } else {
        candidate[Signal::Reply] = best(&mut episodes::reply_to(corpus, doc));
        let is_with_assistant = [corpus.previous(doc), corpus.next(doc)]
            .into_iter()
            .flatten()
            .any(|it| corpus.row(it).has(Row::BY_ASSISTANT));
        candidate[Signal::Aside] = f32::from(is_with_assistant && keywords.score(doc) == 0.0);
    }
}
