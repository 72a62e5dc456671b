//! Passwords that the assistant makes up. They have no label of their own, since the request had it.

use super::labels::{asks_for_a_method, names_a_pin, names_a_secret};
use super::values::is_password_like;
use crate::text::{Wording, shape};
use std::ops::{Range, RangeInclusive};

/// How much of a message is read for a request.
const OPENING_CHARS: usize = 192;
/// A technical name such as Pbkdf2Sha256 has no more runs of digits than this.
const MAX_DIGIT_RUNS: usize = 2;
const MIN_GENERATED_BYTES: usize = 12;
const MIN_PHRASE_WORDS: usize = 4;
const PIN_DIGITS: RangeInclusive<usize> = 4..=8;
const VERBS: &str = "generate|create|make|suggest|pick|choose|invent|give me|come up with|need\
    |生成|产生|產生|给我|給我|帮我|幫我";

/// How plainly a message asks for a secret.
#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    /// It names a password or a key. A word of the reply must look like nothing else.
    Possible,
    /// It also has a verb of making.
    Plain,
    /// It has such a verb, and names a PIN.
    Pin,
}

impl Request {
    pub fn of(message: &str) -> Option<Self> {
        let opening = shape::shorten(message, OPENING_CHARS);
        let is_order = || Wording::new(&opening).has(VERBS) && !asks_for_a_method(&opening);
        if names_a_secret(&opening) {
            return Some(if is_order() { Self::Plain } else { Self::Possible });
        }
        (names_a_pin(&opening) && is_order()).then_some(Self::Pin)
    }

    /// The words of the reply that look like what was asked for.
    pub fn offered_in(self, reply: &str) -> Vec<Range<usize>> {
        // A longer reply has other numbers, such as years and ports.
        if self == Self::Pin && reply.chars().nth(OPENING_CHARS).is_some() {
            return Vec::new();
        }
        let is_offered = |word: &Range<usize>| {
            let after = &reply[word.end..];
            let is_set_apart = after.is_empty() || after.starts_with(['\n', '\r', '`', '"', '*', '”', '」']);
            self.is_met_by(&reply[word.clone()], is_set_apart)
        };
        words(reply).filter(is_offered).collect()
    }

    fn is_met_by(self, value: &str, is_set_apart: bool) -> bool {
        let is_mixed = is_password_like(value) && !value.ends_with([';', ')']);
        match self {
            Self::Pin => PIN_DIGITS.contains(&value.len()) && value.bytes().all(|byte| byte.is_ascii_digit()),
            Self::Plain if is_set_apart => is_mixed || is_passphrase(value),
            _ => is_mixed && (is_unmistakable(value) || (is_set_apart && value.contains('-'))),
        }
    }
}

/// The words that are passwords whatever was asked: they mix both cases, digits in several places, and a symbol.
pub fn generated(text: &str) -> impl Iterator<Item = Range<usize>> {
    words(text).filter(|word| {
        let value = &text[word.clone()];
        value.len() >= MIN_GENERATED_BYTES
            && is_password_like(value)
            && value.contains(|it: char| it.is_ascii_uppercase())
            && value.trim_matches(['!', '#', '$']).contains(['!', '#', '$', '^'])
            && !value.contains(['.', '_', '\\'])
            && digit_runs(value) > 1
    })
}

/// The words of a text, without the marks of Markdown and the punctuation around them.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    super::runs(text, |byte| byte.is_ascii_graphic()).map(|run| {
        let written = &text[run];
        let marked = written.strip_prefix(['`', '"']).and_then(|rest| rest.split_once(['`', '"']));
        let bold = || written.strip_prefix("**")?.rsplit_once("**");
        let bare = || written.trim_end_matches([',', '.', ':']).trim_matches(['`', '"', '|']);
        let word = marked.or_else(bold).map_or_else(bare, |(inner, _)| inner);
        let start = shape::offset(text, word);
        start..start + word.len()
    })
}

fn digit_runs(value: &str) -> usize {
    super::runs(value, |byte| byte.is_ascii_digit()).count()
}

/// Whether a mixed word is too odd for a technical name or an address.
fn is_unmistakable(value: &str) -> bool {
    let is_address = value.split_once('@').is_some_and(|(_, host)| host.contains('.'));
    let has_symbol = value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    !is_address && (has_symbol || digit_runs(value) > MAX_DIGIT_RUNS)
}

fn is_passphrase(value: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    value.split('-').count() >= MIN_PHRASE_WORDS && value.split('-').all(is_word)
}
