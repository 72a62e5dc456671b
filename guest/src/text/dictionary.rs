//! Dictionary-based word segmentation of Chinese, with ICU's dictionary.

use icu_segmenter::WordSegmenter;

use super::words::is_weak_character;
use super::{Kind, Term, tokens};

/// The [`Kind::Joint`] pairs of a text that lie inside a word, as in 成都 and 吉他.
pub fn joint_words(text: &str) -> Vec<Term> {
    let text = &*super::simplified(text);
    if !text.contains(is_weak_character) {
        return Vec::new();
    }
    let breaks: Vec<usize> = WordSegmenter::new_auto(Default::default()).segment_str(text).collect();
    let within_words = breaks.windows(2).flat_map(|word| tokens(&text[word[0]..word[1]]));
    within_words.filter(|token| token.kind == Kind::Joint).map(|token| token.term).collect()
}
