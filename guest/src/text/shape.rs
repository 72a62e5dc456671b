//! Folding, cutting and comparing text.

use super::Term;
use unicode_normalization::UnicodeNormalization;

/// Folds width and case.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().flat_map(char::to_lowercase).collect() }
}

/// The form in which two statements count as the same words. Inner punctuation stays: 1.5 is not 15.
pub fn canonical(text: &str) -> String {
    fold(text).trim().trim_end_matches(['.', '!', '。']).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a character belongs to a script that is written without spaces, or Hangul.
pub fn is_cjk(character: char) -> bool {
    matches!(character,
        '\u{3005}' | '\u{3040}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// At most `most` characters, ending in an ellipsis if anything was cut.
pub fn shorten(text: &str, most: usize) -> String {
    if text.len() <= most || text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(most.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// The text on one line, shortened.
pub fn one_line(text: &str, most: usize) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character.is_control());
    shorten(&words.filter(|word| !word.is_empty()).take(most).collect::<Vec<_>>().join(" "), most)
}

/// The sentences, each a verbatim slice with its closing mark.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (index, character) in text.char_indices() {
        let end = index + character.len_utf8();
        let spaced = || text[end..].chars().next().is_none_or(|next| next.is_whitespace() || is_cjk(next));
        let closes = match character {
            '\n' | '。' | '！' | '？' | '；' => true,
            '!' | '?' => spaced(),
            '.' => spaced() && !ends_in_abbreviation(&text[start..index]),
            _ => false,
        };
        if closes {
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| sentence.contains(char::is_alphanumeric));
    sentences
}

/// Where a slice of a text starts in it, in bytes.
pub fn offset(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
    ["mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e"].iter().any(|short| word.eq_ignore_ascii_case(short))
}

/// The share of the distinct terms of `part` that `whole` also holds.
pub fn overlap(part: &[Term], whole: &[Term]) -> f32 {
    let mut distinct = part.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let mut whole = whole.to_vec();
    whole.sort_unstable();
    distinct.iter().filter(|term| whole.binary_search(term).is_ok()).count() as f32 / distinct.len().max(1) as f32
}

/// Replaces the curly apostrophe that phones type with the straight one that patterns are written with.
pub fn straighten(text: &str) -> String {
    text.replace('’', "'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_at_marks_but_not_inside_numbers_or_titles() {
        let found = sentences("I run v1.2 with Dr. Okoro. Why?\n\n我吃香菜。你呢？ ...");
        assert_eq!(found, ["I run v1.2 with Dr. Okoro.", "Why?", "我吃香菜。", "你呢？"]);
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(one_line("a\r\n 🪴🪴🪴", 4), "a 🪴…");
        assert_eq!(shorten("🪴🪴", 2), "🪴🪴");
    }

    #[test]
    fn only_case_spacing_and_the_final_stop_are_ignored() {
        assert_eq!(canonical(" Bins go  out on ＭＯＮＤＡＹ. "), canonical("bins go out on Monday"));
        assert_ne!(canonical("Dose is 1.5 mg"), canonical("Dose is 15 mg"));
    }
}
