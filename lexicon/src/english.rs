//! English words and given names. Both are looked up in lower case.

use crate::table::look_up;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Whether a dictionary has a word, in any inflection, without a capital.
pub fn is_english_word(word: &str) -> bool {
    look_up(include_str!("../tables/english-words.txt"), word).is_some()
}

/// Whether a word is a well-known given name. It may be an English word too, as "mark" is.
pub fn is_given_name(word: &str) -> bool {
    // Every word of a text is looked up here, so it is a hash set.
    static NAMES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("../tables/given-names.txt").lines().collect());
    NAMES.contains(word)
}
