//! Regular expressions that are compiled on first use.

pub type Pattern = std::sync::LazyLock<regex_lite::Regex>;

/// A [`Pattern`] from the given pieces. `\b`, `\w` and `(?i)` know only ASCII.
macro_rules! pattern {
    ($($piece:literal),+ $(,)?) => {
        std::sync::LazyLock::new(|| regex_lite::Regex::new(concat!($($piece),+)).expect("a tested pattern compiles"))
    };
}
pub(crate) use pattern;
