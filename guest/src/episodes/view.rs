//! Reads a passage in the light of the facts: a sentence shares the fate of the fact that it tells.
//!
//! This is worked out on each read, so it follows a correction and its undo at once, and nothing has to be rewritten.

use super::{Matcher, TURN_TIME, is_source};
use crate::api::{Result, State};
use crate::index::{Corpus, Doc, Marker, Row, by_keyword};
use crate::model::{Memory, Sentences, Timestamp, Voice};
use crate::text::{self, Manner, Term};
use crate::{lifecycle, reconcile};

/// How many retired facts a passage is compared with.
const CANDIDATES: usize = 6;
/// How many versions on a replaced fact is followed.
const MAX_VERSIONS: usize = 16;

/// What a reader has asked for, which decides what is left out and what is only marked.
#[derive(Debug, Clone, Copy, Default)]
pub struct Purpose {
    /// Nobody asked: the passage goes into a prompt.
    pub unasked: bool,
    pub shows_replaced: bool,
    pub shows_expired: bool,
}

impl Purpose {
    /// Everything that was said, but for what was forgotten.
    pub const RECORD: Self = Self { unasked: false, shows_replaced: true, shows_expired: true };
}

/// Why a passage is not to be taken as current, the weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    Disputed,
    Denied,
    Expired,
    Replaced,
}

impl Caveat {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Disputed => "a later memory disagrees",
            Self::Denied => "the user has called this wrong",
            Self::Expired => "no longer holds",
            Self::Replaced => "outdated, since replaced",
        }
    }
}

/// A passage as it may be shown.
pub struct Viewed {
    /// Its text is empty if nothing of it may be.
    pub passage: Memory,
    pub caveat: Option<Caveat>,
    /// The current versions of the replaced facts that it told.
    pub successors: Vec<Memory>,
}

pub struct View<'a> {
    facts: &'a Corpus<'a>,
    /// The time as of which facts are judged.
    moment: Timestamp,
    purpose: Purpose,
    has_retired: bool,
}

/// What happens to the sentences that tell a retired fact.
#[derive(Clone, Copy)]
enum Fate {
    Omitted,
    Marked(Caveat),
}

impl<'a> View<'a> {
    pub fn new(facts: &'a Corpus, moment: Timestamp, purpose: Purpose) -> Self {
        let mut view = Self { facts, moment, purpose, has_retired: false };
        view.has_retired = facts.rows().any(|(_, row)| view.fate(row).is_some());
        view
    }

    /// None for a fact that stands.
    fn fate(&self, fact: &Row) -> Option<Fate> {
        let marked_if = |is_shown: bool, caveat| Some(if is_shown { Fate::Marked(caveat) } else { Fate::Omitted });
        let has_ended = fact.valid_until <= self.moment.0;
        match fact.state()? {
            State::Forgotten => Some(Fate::Omitted),
            State::Superseded if has_ended => marked_if(self.purpose.shows_replaced, Caveat::Replaced),
            State::Archived if fact.has(Row::OUTDATED) => None,
            State::Archived => marked_if(self.purpose.shows_replaced, Caveat::Expired),
            _ if has_ended => marked_if(self.purpose.shows_expired, Caveat::Expired),
            _ if fact.has(Row::WRONG) => marked_if(!self.purpose.unasked, Caveat::Denied),
            _ => lifecycle::is_doubted(fact).then_some(Fate::Marked(Caveat::Disputed)),
        }
    }

    pub fn read(&self, mut passage: Memory) -> Result<Viewed> {
        passage.text = if passage.forgotten_at.is_some() { String::new() } else { passage.visible_text() };
        let mut viewed = Viewed { passage, caveat: None, successors: Vec::new() };
        if !self.has_retired {
            return Ok(viewed);
        }
        let is_retired = |doc: Doc| self.fate(self.facts.row(doc)).is_some();
        let retired = by_keyword(self.facts, &text::keywords(&viewed.passage.text), CANDIDATES, is_retired);
        let mut omitted = Sentences::default();
        for (doc, _) in retired {
            let successor = reconcile::newer(self.facts, doc, MAX_VERSIONS)?.pop().map(|(_, newest)| newest);
            let telling = self.telling(&viewed.passage, &self.facts.memory(doc)?, successor.as_ref());
            match self.fate(self.facts.row(doc)).filter(|_| !telling.is_empty()) {
                Some(Fate::Omitted) => omitted.extend(&telling),
                Some(Fate::Marked(caveat)) => viewed.caveat = viewed.caveat.max(Some(caveat)),
                None => continue,
            }
            viewed.successors.extend(successor.filter(|newest| newest.state_at(self.moment) == State::Current));
        }
        viewed.passage.text = omitted.remove_from(&viewed.passage.text);
        Ok(viewed)
    }

    /// The sentences of a passage that tell a retired fact.
    fn telling(&self, passage: &Memory, fact: &Memory, successor: Option<&Memory>) -> Sentences {
        // A deletion has noted what it hides, which for a twin is less than all of its words.
        if passage.passage.as_ref().is_some_and(|passage| passage.hidden.contains_key(&fact.id)) {
            return Sentences::default();
        }
        // What was said afterwards was said anew.
        let replaced_at = fact.valid_until.filter(|_| fact.state() == State::Superseded);
        let is_later = fact.forgotten_at.or(replaced_at).is_some_and(|end| passage.at > end)
            || (fact.state_at(self.moment) == State::Expired && passage.at > fact.at.plus(TURN_TIME));
        let is_reply = passage.passage.as_ref().is_some_and(|passage| passage.voice != Voice::User);
        if !is_reply && fact.source.speaker.is_some() && fact.source.speaker != passage.source.speaker {
            return Sentences::default();
        }
        let old = Matcher::of(fact);
        let new = successor.filter(|_| fact.forgotten_at.is_none()).map(Matcher::of);
        let is_old_only = |term: &Term| new.as_ref().is_none_or(|new| !new.terms.contains(term));
        let was_given = passage.passage.as_ref().is_some_and(|passage| passage.given.contains(&fact.id));
        let answers_it = passage.source.session == fact.source.session && (passage.at.0 - fact.at.0).abs() <= TURN_TIME;
        let echoes = |sentence: &str| {
            let lost: Vec<Term> = old.clues_in(sentence).into_iter().filter(is_old_only).collect();
            let is_telling = lost.iter().any(|term| old.is_distinctive(term) || new.is_some());
            let says_it_of_the_user = || {
                lost.iter().any(|term| old.is_distinctive(term))
                    && Manner::of(sentence, false).has(Manner::SECOND_PERSON)
            };
            is_reply && is_telling && (was_given || answers_it || old.coverage(sentence) > 0.5 || says_it_of_the_user())
        };
        let sentences = Sentences::of(&passage.text, |sentence| {
            let tells = is_source(passage, sentence, fact, &old)
                || (!is_later && (old.is_restated_by(sentence) || echoes(sentence)));
            tells
                && !self.stands(sentence, fact)
                && !new.as_ref().is_some_and(|new| tells_the_change(sentence, &old, new))
        });
        old.narrow(passage, sentences)
    }

    /// Whether a sentence is itself another fact, which stands.
    fn stands(&self, sentence: &str, retired: &Memory) -> bool {
        let is_standing = |row: &Row| row.id != retired.id.0 && self.fate(row).is_none();
        self.facts.marked(Marker::Statement(sentence)).any(|doc| is_standing(self.facts.row(doc)))
    }
}

/// Whether a sentence has what a new version adds, as "It is York now, not Leeds" does.
fn tells_the_change(sentence: &str, old: &Matcher, new: &Matcher) -> bool {
    let is_added = |term: &Term| !old.terms.contains(term);
    let added = new.terms.iter().filter(|term| is_added(term)).count();
    added > 0 && 2 * new.shared_with(sentence).into_iter().filter(is_added).count() > added
}
