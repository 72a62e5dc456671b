//! Divides a text at the places where it can be cut without harm: between sentences, lines and blocks of code.

use mymem_escape::code;

use super::{offset, sentences};

/// A sentence this short is a list's number, and belongs with what follows.
const MAX_BULLET_BYTES: usize = 4;

/// A sentence, a line or a fenced block, with the space after it.
#[derive(Debug, Clone, Copy)]
pub struct Segment<'a> {
    pub text: &'a str,
    pub is_code: bool,
}

impl Segment<'_> {
    /// Whether it introduces what follows, as a heading or "Run this:" does.
    pub fn leads_in(&self) -> bool {
        let words = self.text.trim().trim_end_matches('*');
        !self.is_code && (words.starts_with('#') || words.ends_with([':', '：']))
    }
}

/// Joined together, the segments are the text.
pub fn segments(text: &str) -> Vec<Segment<'_>> {
    let code = code::find(text);
    let blocks = || code.iter().filter(|code| code.is_block);
    let mut starts: Vec<(usize, bool)> = vec![(0, false)];
    let mut before = "";
    for sentence in sentences(text) {
        let start = offset(text, sentence);
        let is_same_line = !text[..start].trim_end_matches([' ', '\t']).ends_with('\n');
        // The dot of `find . -name` ends no sentence.
        let is_attached =
            is_same_line && (before.len() <= MAX_BULLET_BYTES || before.trim_end_matches('.').ends_with(' '));
        if !is_attached && !code::is_inside(&code, start) {
            starts.push((if is_same_line { start } else { line_start(text, start) }, false));
        }
        before = sentence;
    }
    starts.extend(blocks().map(|block| (line_start(text, block.range.start), true)));
    starts.sort_unstable_by_key(|(start, is_code)| (*start, !is_code));
    starts.dedup_by_key(|(start, _)| *start);
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    starts
        .iter()
        .zip(ends)
        .map(|((start, is_code), end)| Segment { text: &text[*start..end], is_code: *is_code })
        .collect()
}

fn line_start(text: &str, position: usize) -> usize {
    text[..position].rfind('\n').map_or(0, |newline| newline + 1)
}

/// A fenced block, taken apart.
pub struct Block<'a> {
    opening: &'a str,
    pub lines: Vec<&'a str>,
    closing: &'a str,
}

impl<'a> Block<'a> {
    pub fn of(block: &'a str) -> Self {
        let mut lines: Vec<&str> = block.trim_end().split_inclusive('\n').collect();
        let closing = lines.pop().unwrap_or_default();
        let opening = if lines.is_empty() { "" } else { lines.remove(0) };
        Self { opening, lines, closing }
    }

    /// Some of its lines as a block of their own.
    pub fn fenced(&self, lines: &str) -> String {
        format!("{}{}\n{}", self.opening, lines.trim_end_matches('\n'), self.closing)
    }
}

/// Words with the space after them. Text without spaces is divided at its commas, and else every few characters.
pub fn words(text: &str) -> Vec<&str> {
    const MAX_CHARS: usize = 24;
    let mut words = Vec::new();
    for mut rest in text.split_inclusive(|next: char| next.is_whitespace() || "，、：".contains(next)) {
        while let Some((end, _)) = rest.char_indices().nth(if rest.is_ascii() { 8 * MAX_CHARS } else { MAX_CHARS }) {
            words.push(&rest[..end]);
            rest = &rest[end..];
        }
        words.push(rest);
    }
    words
}
