//! Regular expressions and sets of phrases, which are compiled on first use.

pub type Pattern = std::sync::LazyLock<regex::Regex>;

/// A [`Pattern`] from the given pieces. `\b`, `\d`, `\s` and `\w` know only ASCII, so an English word ends where a
/// Chinese one begins.
macro_rules! pattern {
    ($($piece:literal),+ $(,)?) => {
        std::sync::LazyLock::new(|| $crate::text::compile(concat!($($piece),+)))
    };
}
pub(crate) use pattern;

pub fn compile(pattern: &str) -> regex::Regex {
    let mut ascii = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => ascii.push(character),
            Some('b') => ascii.push_str(r"(?-u:\b)"),
            Some('d') => ascii.push_str("[0-9]"),
            Some('D') => ascii.push_str("[^0-9]"),
            Some('s') => ascii.push_str("[[:space:]]"),
            Some('S') => ascii.push_str("[^[:space:]]"),
            Some('w') => ascii.push_str("[[:word:]]"),
            Some('W') => ascii.push_str("[^[:word:]]"),
            Some(escaped) => ascii.extend(['\\', escaped]),
        }
    }
    regex::Regex::new(&ascii).expect("a tested pattern compiles")
}

/// Fixed strings that are all looked for in one pass, by the Aho-Corasick algorithm.
pub type Phrases = std::sync::LazyLock<aho_corasick::AhoCorasick>;

pub fn phrases<'a>(phrases: impl IntoIterator<Item = &'a str>) -> aho_corasick::AhoCorasick {
    aho_corasick::AhoCorasick::new(phrases).expect("a few short phrases fit an automaton")
}
