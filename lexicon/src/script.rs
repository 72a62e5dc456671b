//! Folds traditional Chinese characters into simplified ones, with OpenCC's tables.

use crate::table;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::LazyLock;

const FIRST_HAN: char = '\u{3400}';

static SIMPLIFIED: LazyLock<FxHashMap<char, char>> =
    LazyLock::new(|| table::by_character(include_str!("../tables/simplified-characters.txt")));

/// The text in simplified characters, each at its old byte offset. It is for matching, and is no translation.
pub fn simplified(text: &str) -> Cow<'_, str> {
    let replacement = |character: char| (character >= FIRST_HAN).then(|| SIMPLIFIED.get(&character)).flatten();
    if text.is_ascii() || text.chars().all(|character| replacement(character).is_none()) {
        return text.into();
    }
    text.chars().map(|character| replacement(character).copied().unwrap_or(character)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_scripts_fold_to_the_same_text() {
        for (traditional, plain) in
            [("頭髮和麵條", "头发和面条"), ("家裡看著什麼", "家里看着什么"), ("衞生 café", "卫生 café")]
        {
            assert_eq!(simplified(traditional), simplified(plain));
        }
        assert_eq!(simplified("什么都吃的猫群，里面才是"), "什么都吃的猫群，里面才是");
    }
}
