//! Bloom filters of what an audience asked to forget. They hold no words, and keep old turns from bringing it back.

use crate::Host;
use crate::api::Result;
use crate::model::{Audience, Id, Memory, Sentences, Timestamp, Turn};
use crate::store::{self, Versioned, keys};
use crate::text::{self, Term};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const KEPT_DAYS: i64 = 90;
const MAX_KEPT: usize = 500;
/// With two probes, about one word in a hundred matches by chance. That is enough to recognise a sentence,
/// and too vague to read the words back out.
const BITS_PER_TERM: usize = 16;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Fingerprints(Vec<Fingerprint>);

/// A Bloom filter of a text's terms.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Fingerprint {
    memory: Id,
    at: Timestamp,
    terms: usize,
    bits: Vec<Id>,
    /// The sorted terms themselves, which match nothing by chance. Only the call that deletes has them.
    #[serde(skip)]
    exact: Option<Vec<Term>>,
}

impl Fingerprints {
    pub fn read(host: &dyn Host, audience: &Audience) -> Result<Versioned<Self>> {
        let mut record = store::get_or_default::<Self>(host, &keys::forgotten(audience))?;
        // One that was made while the clock was ahead would cover all that is said until then.
        for fingerprint in record.value.0.iter_mut().filter(|it| Timestamp(host.now()).is_behind(it.at)) {
            fingerprint.at = Timestamp(0);
        }
        Ok(record)
    }

    /// Adds each wording of one version. `newest` is the id of its memory's newest version.
    pub fn add(&mut self, newest: Id, version: &Memory, now: Timestamp) {
        let wordings = [Some(&version.text), version.summary.as_ref(), version.source.quote.as_ref()];
        let mut distinct: BTreeSet<Vec<Term>> = wordings.into_iter().flatten().map(|it| distinct_terms(it)).collect();
        if version.passage.is_some() {
            distinct.extend(text::sentences(&version.text).into_iter().map(distinct_terms).filter(|it| it.len() > 1));
        }
        self.0.extend(distinct.into_iter().map(|terms| Fingerprint::new(newest, now, terms)));
    }

    /// Adds a sentence that a memory was drawn from, and does not quote.
    pub fn add_source(&mut self, newest: Id, sentence: &str, now: Timestamp) {
        self.0.push(Fingerprint::new(newest, now, distinct_terms(sentence)));
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    /// Takes in a deletion, and drops the oldest fingerprints, so that the stored record stays small.
    pub fn record(&mut self, deletion: &Self, now: Timestamp) {
        self.withdraw(&deletion.memories());
        self.extend(deletion);
        self.0.retain(|fingerprint| fingerprint.at.plus(KEPT_DAYS * Timestamp::DAY) > now);
        self.0.drain(..self.0.len().saturating_sub(MAX_KEPT));
    }

    pub fn withdraw(&mut self, memories: &BTreeSet<Id>) {
        self.0.retain(|fingerprint| !memories.contains(&fingerprint.memory));
    }

    /// The memories that it has fingerprints of.
    pub fn memories(&self) -> BTreeSet<Id> {
        self.0.iter().map(|fingerprint| fingerprint.memory).collect()
    }

    /// Parts of at most `size` fingerprints.
    pub fn chunks(&self, size: usize) -> impl Iterator<Item = Self> {
        self.0.chunks(size).map(|chunk| Self(chunk.to_vec()))
    }

    /// Whether words said at a time tell something that was forgotten afterwards.
    pub fn covers(&self, wording: &str, said: Timestamp) -> bool {
        let mut later = self.0.iter().filter(|fingerprint| fingerprint.at >= said).peekable();
        if later.peek().is_none() {
            return false;
        }
        let terms = distinct_terms(wording);
        later.any(|fingerprint| fingerprint.matches(&terms))
    }

    /// Those that were made at a time or after it.
    pub fn since(&self, time: Timestamp) -> Self {
        Self(self.0.iter().filter(|fingerprint| fingerprint.at >= time).cloned().collect())
    }

    /// Those that a sentence holds whole, and adds little to. It is far stricter than [`Fingerprints::covers`], whose
    /// chance matches would add up over the thousands of sentences of an import.
    fn repeated_by(&self, sentence: &str, said: Timestamp) -> Self {
        let terms = if self.0.is_empty() { Vec::new() } else { distinct_terms(sentence) };
        Self(self.0.iter().filter(|it| it.at >= said && it.is_within(&terms)).cloned().collect())
    }

    /// A message for episodes, without the sentences that repeat what was forgotten after it was said.
    /// `told` carries those of a user's message over to the reply, which loses every mention of them.
    pub fn scrub_message(&self, message: &Turn, said: Timestamp, told: &mut Self) -> Turn {
        if message.by_user {
            *told = Self::default();
        }
        if self.is_empty() {
            return message.clone();
        }
        let mut scrub = |wording: &str| {
            let repeats = |sentence: &str| {
                let repeated = self.repeated_by(sentence, said);
                told.extend(&repeated);
                !repeated.is_empty()
            };
            Sentences::of(wording, repeats).remove_from(wording)
        };
        let brought_in = scrub(&message.brought_in);
        let text = scrub(&message.text);
        Turn { brought_in, ..message.part(&if message.by_user { text } else { told.scrub_mentions(&text) }) }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A text without the sentences that share any telling word with them.
    pub fn scrub_mentions(&self, wording: &str) -> String {
        if self.is_empty() {
            return wording.to_owned();
        }
        let is_telling = |token: &text::Token| matches!(token.kind, text::Kind::Word | text::Kind::Pair);
        let is_held = |term: Term| !text::is_everyday(&term) && self.0.iter().any(|it| it.holds(term));
        let mentions = |sentence: &str| {
            let words = text::tokens_as_written(sentence).into_iter().filter(is_telling).map(|token| token.term);
            words.chain(text::joint_words(sentence)).any(is_held)
        };
        Sentences::of(wording, mentions).remove_from(wording)
    }

    /// The memories that some words tell, whenever they were said.
    pub fn told_by(&self, wording: &str) -> BTreeSet<Id> {
        let terms = distinct_terms(wording);
        self.0.iter().filter(|fingerprint| fingerprint.matches(&terms)).map(|fingerprint| fingerprint.memory).collect()
    }

    /// A text without the sentences that [`Fingerprints::covers`].
    pub fn scrub(&self, wording: &str, said: Timestamp) -> String {
        let covered = text::sentences(wording).into_iter().filter(|sentence| self.covers(sentence, said));
        covered.fold(wording.to_owned(), |rest, sentence| rest.replace(sentence, "")).trim().to_owned()
    }
}

impl Fingerprint {
    fn new(memory: Id, at: Timestamp, terms: Vec<Term>) -> Self {
        let bits = vec![Id(0); (terms.len() * BITS_PER_TERM).div_ceil(64).max(1)];
        let mut fingerprint = Self { memory, at, terms: terms.len(), bits, exact: None };
        for term in &terms {
            for bit in fingerprint.probes(*term) {
                fingerprint.bits[bit / 64].0 |= 1 << (bit % 64);
            }
        }
        Self { exact: Some(terms), ..fingerprint }
    }

    fn probes(&self, term: Term) -> [usize; 2] {
        [term.0 as u32, (term.0 >> 32) as u32].map(|half| half as usize % (64 * self.bits.len().max(1)))
    }

    fn holds(&self, term: Term) -> bool {
        let is_set = |bit: &usize| self.bits.get(bit / 64).is_some_and(|word| (word.0 >> (bit % 64)) & 1 == 1);
        self.probes(term).iter().all(is_set) && self.exact.as_ref().is_none_or(|all| all.binary_search(&term).is_ok())
    }

    /// Whether some terms account for every bit that is set, and are not many more than it has.
    fn is_within(&self, terms: &[Term]) -> bool {
        if self.terms == 0 || !(self.terms..=3 * self.terms).contains(&terms.len()) {
            return false;
        }
        let set: BTreeSet<usize> =
            terms.iter().filter(|term| self.holds(**term)).flat_map(|it| self.probes(*it)).collect();
        set.len() == self.bits.iter().map(|word| word.0.count_ones() as usize).sum::<usize>()
    }

    /// True for a sentence that holds most of the text, or that is nearly all from it.
    fn matches(&self, terms: &[Term]) -> bool {
        let shared = terms.iter().filter(|term| self.holds(**term)).count();
        shared > 0 && (3 * shared >= 2 * self.terms || (shared >= 3 && 5 * shared >= 4 * terms.len()))
    }
}

fn distinct_terms(wording: &str) -> Vec<Term> {
    let mut terms: Vec<Term> = text::tokens_as_written(wording).iter().map(|token| token.term).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}
