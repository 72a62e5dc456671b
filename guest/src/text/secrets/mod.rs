//! Finds credentials and card numbers, so that they are neither kept nor sent to a model.
//!
//! Each submodule reads one kind of evidence: an issuer's format or high entropy, a label beside the value, or a
//! checksum. Ids, hashes, order numbers and phone numbers have none of these, and stay.

mod cards;
mod formats;
mod labels;
mod offers;
mod source_code;
#[cfg(test)]
mod tests;
mod values;

pub use labels::{asks_for_secret, bare_answer};

use offers::Request;
use std::ops::Range;

/// Stands where a secret was.
pub const REDACTED: &str = "[secret]";
/// A shorter value could be part of any word or number, so it is redacted only where it has its label.
const MIN_ECHO_BYTES: usize = 4;
const MAX_REMEMBERED: usize = 32;

/// The byte ranges of the secrets, in order and without overlap.
fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = labels::find(text);
    found.extend(offers::generated(text));
    source_code::spare(text, &mut found);
    found.extend(formats::find(text));
    found.extend(cards::find(text));
    merged(found)
}

fn merged(mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

pub fn redact(text: &str) -> String {
    Redactor::default().redact(text)
}

/// Whether a text holds a secret, or the mark of one that was taken out.
pub fn holds_secret(text: &str) -> bool {
    text.contains(REDACTED) || !find(text).is_empty()
}

/// Whether a redacted statement has nothing to say but that there was a secret.
pub fn tells_only_a_secret(redacted: &str) -> bool {
    let mut clauses = redacted.split([',', ';', '，', '；', '。', '\n']).flat_map(|part| part.split(" and "));
    redacted.contains(REDACTED) && !clauses.any(|clause| !clause.contains(REDACTED) && super::terms(clause).len() >= 2)
}

/// Redacts texts that belong together, such as a conversation's messages. A reply may repeat a password without its
/// label, so a value that has been found once is taken out of every later text.
#[derive(Default)]
pub struct Redactor {
    values: Vec<String>,
    last_asked_for_one: bool,
    last_request: Option<Request>,
    /// How many secrets it has found.
    pub count: usize,
}

impl Redactor {
    pub fn redact(&mut self, text: &str) -> String {
        let mut found = find(text);
        if found.is_empty() && self.last_asked_for_one {
            found.extend(bare_answer(text));
        }
        let mut offered = self.last_request.map(|request| request.offered_in(text)).unwrap_or_default();
        source_code::spare(text, &mut offered);
        found = merged([found, offered].concat());
        self.last_asked_for_one = asks_for_secret(text);
        self.last_request = Request::of(text);
        self.count += found.len();
        let mut redacted = String::with_capacity(text.len());
        let mut position = 0;
        for range in found {
            redacted.push_str(&text[position..range.start]);
            redacted.push_str(REDACTED);
            position = range.end;
            self.remember(&text[range]);
        }
        redacted.push_str(&text[position..]);
        self.values.iter().fold(redacted, |text, value| without_word(&text, value))
    }

    fn remember(&mut self, value: &str) {
        let is_known = self.values.iter().any(|known| known == value);
        if value.len() >= MIN_ECHO_BYTES && !is_known && !REDACTED.contains(value) {
            self.values.push(value.to_owned());
            self.values.drain(..self.values.len().saturating_sub(MAX_REMEMBERED));
        }
    }
}

/// Redacts a value wherever it is not part of a longer word or number.
fn without_word(text: &str, value: &str) -> String {
    let is_word = |character: char| character.is_ascii_alphanumeric();
    let mut redacted = String::with_capacity(text.len());
    let mut position = 0;
    for (start, _) in text.match_indices(value) {
        let end = start + value.len();
        if !text[..start].ends_with(is_word) && !text[end..].starts_with(is_word) {
            redacted.push_str(&text[position..start]);
            redacted.push_str(REDACTED);
            position = end;
        }
    }
    redacted + &text[position..]
}

/// The Shannon entropy of a value's bytes, in bits for each.
fn entropy(value: &str) -> f32 {
    let mut counts = [0u32; 256];
    value.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts.iter().filter(|count| **count > 0).map(|count| *count as f32 / value.len() as f32);
    shares.map(|share| -share * share.log2()).sum()
}

/// Up to so many characters before a position, in lower case.
fn lead_in(text: &str, position: usize, chars: usize) -> String {
    let start = text[..position].char_indices().rev().take(chars).last().map_or(position, |(start, _)| start);
    text[start..position].to_lowercase()
}

/// The maximal runs of bytes of one class, which must be a class of ASCII characters.
fn runs(text: &str, is_member: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + bytes[position..].iter().position(|byte| is_member(*byte))?;
        position = start + bytes[start..].iter().take_while(|byte| is_member(**byte)).count();
        Some(start..position)
    })
}
