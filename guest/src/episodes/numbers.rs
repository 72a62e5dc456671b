//! Recognises a long number, such as a phone number or a salary, however its digits are grouped.

use std::ops::RangeInclusive;

use crate::text::{self, Term};

/// ITU-T E.164 gives a number at most 15 digits, of which one to three are its country's code.
const PHONE_DIGITS: RangeInclusive<usize> = 8..=15;
const CODE_DIGITS: usize = 3;
const COUNTRY_CODES: RangeInclusive<u32> = 1..=999;
/// As in "the number ending in 0187".
const ENDING_DIGITS: usize = 4;

/// A shorter number is seldom written in groups.
const MIN_GROUPED_DIGITS: usize = 4;

/// The digits of each long number of a text, with their term.
#[derive(Default)]
pub struct LongNumbers(Vec<(String, Term)>);

impl LongNumbers {
    pub fn of(wording: &str) -> Self {
        let with_term = |digits: String| text::keywords(&digits).pop().map(|term| (digits, term));
        Self(ungrouped_numbers(wording).filter_map(with_term).collect())
    }

    pub fn terms(&self) -> Vec<Term> {
        self.0.iter().map(|(_, term)| *term).collect()
    }

    /// The terms of those that a text holds. Two phone numbers that end alike are one, with and without a prefix.
    pub fn terms_in(&self, text: &str) -> Vec<Term> {
        let theirs: Vec<String> = if self.0.is_empty() { Vec::new() } else { ungrouped_numbers(text).collect() };
        let is_held =
            |own: &str| theirs.iter().any(|it| last(it, *PHONE_DIGITS.start()) == last(own, *PHONE_DIGITS.start()));
        self.0.iter().filter(|(digits, _)| is_held(digits)).map(|(_, term)| *term).collect()
    }

    /// Whether a text holds one of more than four digits, which cannot be a year.
    pub fn has_long_one_in(&self, text: &str) -> bool {
        let held = self.terms_in(text);
        self.0.iter().any(|(digits, term)| digits.len() > MIN_GROUPED_DIGITS && held.contains(term))
    }

    /// The terms that their last group of digits may be, by which the index finds them when they are written in groups.
    pub fn endings(&self) -> Vec<Term> {
        let endings =
            self.0.iter().flat_map(|(digits, _)| [last(digits, ENDING_DIGITS - 1), last(digits, ENDING_DIGITS)]);
        text::keywords(&endings.collect::<Vec<_>>().join(" "))
    }
}

fn last(digits: &str, count: usize) -> &str {
    &digits[digits.len().saturating_sub(count)..]
}

/// "143,500" as "143500", and "(020) 7946-0123" as "02079460123".
fn ungrouped_numbers(wording: &str) -> impl Iterator<Item = String> {
    let runs = wording.split(|it: char| !it.is_ascii_digit() && !",-() ".contains(it)).flat_map(|run| run.split(", "));
    let numbers = runs.map(|run| run.chars().filter(char::is_ascii_digit).collect::<String>());
    numbers.filter(|digits| digits.len() >= MIN_GROUPED_DIGITS)
}

/// The terms of each phone number in a text: with a country's code or a leading zero, without them, and its ending.
pub fn phone_number_forms(wording: &str) -> Vec<Term> {
    let numbers = ungrouped_numbers(wording).filter(|digits| PHONE_DIGITS.contains(&digits.len()));
    text::keywords(&numbers.flat_map(|digits| forms_of(&digits)).collect::<Vec<_>>().join(" "))
}

fn forms_of(digits: &str) -> Vec<String> {
    let national = digits.trim_start_matches('0');
    let with_code = COUNTRY_CODES.map(|code| format!("{code}{national}"));
    let without_code = (0..=CODE_DIGITS).map(|dropped| &digits[dropped..]);
    let without_code = without_code.flat_map(|rest| [rest.to_owned(), format!("0{rest}")]);
    with_code.chain(without_code).chain([last(digits, ENDING_DIGITS).to_owned()]).collect()
}
