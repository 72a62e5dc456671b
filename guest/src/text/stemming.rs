//! Snowball stemmers for languages other than English.
//!
//! A word in a script of its own shows its language. A text in Latin letters is always stemmed as English, and one that
//! is in another language is also indexed under that language's stems.

use super::hash::hash;
use super::words::is_stop_word;
use super::{Term, fold, terms};
use mymem_lexicon::is_english_word;
use rust_stemmers::{Algorithm, Stemmer};
use whichlang::Lang;

/// How many of a text's first words tell whether it is English.
const SAMPLE_WORDS: usize = 16;
const MIN_WORDS: usize = 2;

/// A language that is written in Latin letters, other than English.
#[derive(Debug, Clone, Copy)]
pub struct Language(Lang, Algorithm);

/// The stem of a word in Greek, Cyrillic, Arabic or Tamil letters.
pub fn by_script(word: &str) -> Option<String> {
    let algorithm = match word.chars().next()? {
        '\u{370}'..='\u{3ff}' => Algorithm::Greek,
        '\u{400}'..='\u{4ff}' => Algorithm::Russian,
        '\u{620}'..='\u{64a}' => Algorithm::Arabic,
        '\u{b80}'..='\u{bff}' => Algorithm::Tamil,
        _ => return None,
    };
    // Russians mostly type ё as е, and the stemmer expects that.
    let stem = Stemmer::create(algorithm).stem(&word.to_lowercase().replace('ё', "е")).into_owned();
    (!stem.is_empty()).then_some(stem)
}

/// Whether a text has several words in Latin letters, and too few of them are English.
pub fn is_foreign(text: &str) -> bool {
    // A word with a capital may be a name.
    let words = latin_words(text).filter(|word| word.starts_with(char::is_lowercase));
    let sample: Vec<&str> = words.take(SAMPLE_WORDS).collect();
    // Two function words settle most English texts, with no look-up.
    let function_words = sample.iter().filter(|word| word.len() > 2 && is_stop_word(word)).count();
    sample.len() >= MIN_WORDS
        && function_words < 2
        && 2 * sample.iter().filter(|word| is_english_word(word)).count() <= sample.len()
}

impl Language {
    pub const ALL: [Self; 8] = [
        Self(Lang::Deu, Algorithm::German),
        Self(Lang::Fra, Algorithm::French),
        Self(Lang::Ita, Algorithm::Italian),
        Self(Lang::Nld, Algorithm::Dutch),
        Self(Lang::Por, Algorithm::Portuguese),
        Self(Lang::Spa, Algorithm::Spanish),
        Self(Lang::Swe, Algorithm::Swedish),
        Self(Lang::Tur, Algorithm::Turkish),
    ];

    /// None for a text that is English, is very short, or is in none of these languages.
    pub fn of(text: &str) -> Option<Self> {
        let detected = is_foreign(text).then(|| whichlang::detect_language(text))?;
        Self::ALL.into_iter().find(|language| language.0 == detected)
    }

    pub fn code(self) -> &'static str {
        self.0.three_letter_code()
    }

    /// For each word of a text, its usual term and its stem in this language.
    pub fn stems(self, text: &str) -> Vec<(Term, Term)> {
        let stemmer = Stemmer::create(self.1);
        let stem = |word: &str| Term(hash(&[self.code(), &stemmer.stem(&fold(word))]));
        latin_words(text).filter_map(|word| Some((*terms(word).first()?, stem(word)))).collect()
    }
}

fn latin_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphabetic() || character > '\u{24f}').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_makes_a_stemmer_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for letters in
            ['\u{370}'..'\u{3d0}', '\u{430}'..'\u{452}', '\u{620}'..'\u{656}', '\u{b80}'..'\u{bd0}', 'a'..'ÿ']
        {
            for _ in 0..20_000 {
                let word: String = (0..random.usize(1..8)).map(|_| random.char(letters.clone())).collect();
                assert!(by_script(&word).is_none_or(|stem| !stem.is_empty()));
                Language::ALL[random.usize(..Language::ALL.len())].stems(&word);
            }
        }
    }
}
