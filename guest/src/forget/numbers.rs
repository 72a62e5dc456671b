//! The other ways in which a reply may write a phone number, or a long number like one.

use std::ops::RangeInclusive;

use crate::text::{self, Term};

/// ITU-T E.164 gives a number at most 15 digits, of which one to three are its country's code.
const DIGITS: RangeInclusive<usize> = 8..=15;
const CODE_DIGITS: usize = 3;
const COUNTRY_CODES: RangeInclusive<u32> = 1..=999;
/// As in "the number ending in 0187".
const ENDING_DIGITS: usize = 4;

/// The terms of each long number in a text: with a country's code or a leading zero, without them, and its ending.
pub fn other_forms(wording: &str) -> Vec<Term> {
    let runs = wording.split(|it: char| !it.is_ascii_digit() && !"-() ".contains(it));
    let numbers = runs.map(|run| run.chars().filter(char::is_ascii_digit).collect::<String>());
    let forms: Vec<String> = numbers.filter(|it| DIGITS.contains(&it.len())).flat_map(|it| forms_of(&it)).collect();
    text::keywords(&forms.join(" "))
}

fn forms_of(digits: &str) -> Vec<String> {
    let national = digits.trim_start_matches('0');
    let with_code = COUNTRY_CODES.map(|code| format!("{code}{national}"));
    let without_code = (0..=CODE_DIGITS).map(|dropped| &digits[dropped..]);
    let without_code = without_code.flat_map(|rest| [rest.to_owned(), format!("0{rest}")]);
    with_code.chain(without_code).chain([digits[digits.len() - ENDING_DIGITS..].to_owned()]).collect()
}
