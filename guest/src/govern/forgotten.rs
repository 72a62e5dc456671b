//! Remembers, without their words, what an audience asked to forget, so that old turns cannot bring it back.

use crate::Host;
use crate::api::Result;
use crate::model::{Audience, Id, Memory, Moment};
use crate::store::{self, Versioned, keys};
use crate::text::{self, Term};
use serde::{Deserialize, Serialize};

const KEPT_DAYS: i64 = 90;
const MOST_KEPT: usize = 500;
/// With two probes, about one word in a hundred matches by chance. That is enough to recognise a sentence,
/// and too vague to read the words back out.
const BITS_PER_TERM: usize = 16;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Forgotten(Vec<Fingerprint>);

/// A Bloom filter of a text's terms.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Fingerprint {
    memory: Id,
    at: Moment,
    terms: usize,
    bits: Vec<Id>,
}

impl Forgotten {
    pub fn read(host: &dyn Host, audience: &Audience) -> Result<Versioned<Self>> {
        store::get_or_default(host, &keys::forgotten(audience))
    }

    pub fn add(&mut self, memory: &Memory, now: Moment) {
        self.withdraw(memory.id);
        for wording in [Some(&memory.text), memory.summary.as_ref(), memory.source.quote.as_ref()].into_iter().flatten()
        {
            let terms = distinct_terms(wording);
            let bits = vec![Id(0); (terms.len() * BITS_PER_TERM).div_ceil(64).max(1)];
            let mut fingerprint = Fingerprint { memory: memory.id, at: now, terms: terms.len(), bits };
            for bit in terms.iter().flat_map(|term| fingerprint.probes(*term)).collect::<Vec<_>>() {
                fingerprint.bits[bit / 64].0 |= 1 << (bit % 64);
            }
            self.0.push(fingerprint);
        }
        self.0.retain(|fingerprint| fingerprint.at.plus(KEPT_DAYS * Moment::DAY) > now);
        self.0.drain(..self.0.len().saturating_sub(MOST_KEPT));
    }

    pub fn withdraw(&mut self, memory: Id) {
        self.0.retain(|fingerprint| fingerprint.memory != memory);
    }

    /// Whether words said at a time tell something that was forgotten afterwards.
    pub fn covers(&self, wording: &str, said: Moment) -> bool {
        let mut later = self.0.iter().filter(|fingerprint| fingerprint.at >= said).peekable();
        if later.peek().is_none() {
            return false;
        }
        let terms = distinct_terms(wording);
        later.any(|fingerprint| fingerprint.matches(&terms))
    }

    /// A text without the sentences that [`Forgotten::covers`].
    pub fn scrub(&self, wording: &str, said: Moment) -> String {
        let covered = text::sentences(wording).into_iter().filter(|sentence| self.covers(sentence, said));
        covered.fold(wording.to_owned(), |rest, sentence| rest.replace(sentence, "")).trim().to_owned()
    }
}

impl Fingerprint {
    fn probes(&self, term: Term) -> [usize; 2] {
        [term.0 as u32, (term.0 >> 32) as u32].map(|half| half as usize % (64 * self.bits.len().max(1)))
    }

    /// True for a sentence that holds most of the text, or that is nearly all from it.
    fn matches(&self, terms: &[Term]) -> bool {
        let is_set = |bit: &usize| self.bits.get(bit / 64).is_some_and(|word| (word.0 >> (bit % 64)) & 1 == 1);
        let shared = terms.iter().filter(|term| self.probes(**term).iter().all(is_set)).count();
        shared > 0 && (3 * shared >= 2 * self.terms || (shared >= 3 && 5 * shared >= 4 * terms.len()))
    }
}

fn distinct_terms(wording: &str) -> Vec<Term> {
    let mut terms = text::terms(wording);
    terms.sort_unstable();
    terms.dedup();
    terms
}
