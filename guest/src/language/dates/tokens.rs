//! Cuts a text into the tokens of a date, and reads numbers.

use crate::text::{is_cjk, listed};

const NUMBERS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// Words, numbers, single CJK characters, and the marks inside numeric dates.
pub fn tokenize(text: &str) -> Vec<&str> {
    let class = |character: char| match character {
        _ if character.is_ascii_digit() || "一二两三四五六七八九十".contains(character) => 1,
        _ if character.is_alphabetic() && !is_cjk(character) => 2,
        _ => 0,
    };
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let end = match class(first) {
            0 => first.len_utf8(),
            run => rest.find(|next| class(next) != run).unwrap_or(rest.len()),
        };
        let token = &rest[..end];
        if (first.is_alphanumeric() || "-/.".contains(first)) && !listed!(token, "st" "nd" "rd" "th" "the" "个" "個")
        {
            tokens.push(token);
        }
        rest = &rest[end..];
    }
    tokens
}

/// In digits, or as an English or Chinese word.
pub fn number(token: &str) -> Option<i16> {
    let digit = |token: &str| {
        (1..)
            .zip(["一", "二", "三", "四", "五", "六", "七", "八", "九"])
            .find(|(_, name)| *name == token)
            .map(|(value, _)| value)
    };
    match (token, token.split_once('十')) {
        ("a", _) => Some(1),
        ("两", _) => Some(2),
        (_, Some((tens, ones))) => Some(10 * digit(tens).unwrap_or(1) + digit(ones).unwrap_or(0)),
        _ => token
            .parse()
            .ok()
            .or(digit(token))
            .or((1..).zip(NUMBERS).find(|(_, name)| *name == token).map(|(value, _)| value)),
    }
}
