//! Turns text into the terms that it is searched by.

use super::{fold, is_cjk};
use rust_stemmers::{Algorithm, Stemmer};

/// The hash of a stemmed word, a CJK character, or a pair of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u64);

/// English function words, sorted.
const STOP_WORDS: &[&str] = &[
    "a", "about", "am", "an", "and", "are", "as", "at", "be", "been", "but", "by", "can", "could", "d", "did", "do",
    "does", "for", "from", "had", "has", "have", "he", "her", "him", "his", "how", "i", "if", "in", "is", "it", "its",
    "ll", "m", "me", "my", "of", "on", "or", "our", "re", "s", "she", "so", "t", "that", "the", "their", "them",
    "they", "this", "to", "ve", "was", "we", "were", "what", "when", "where", "which", "who", "why", "will", "with",
    "would", "you", "your",
];

/// The terms in order, with repeats. Characters and their pairs need no dictionary.
pub fn terms(text: &str) -> Vec<Term> {
    let term = |word: &str| Term(crate::model::hash(&[word]));
    let (stemmer, folded, mut terms) = (Stemmer::create(Algorithm::English), fold(text), Vec::new());
    let characters: Vec<char> = folded.chars().collect();
    let class = |character: &char| (character.is_alphanumeric(), is_cjk(*character));
    for run in characters.chunk_by(|left, right| class(left) == class(right)) {
        if is_cjk(run[0]) {
            terms.extend(run.windows(1).chain(run.windows(2)).map(|gram| term(&String::from_iter(gram))));
        } else if run[0].is_alphanumeric() {
            let word = String::from_iter(run);
            if STOP_WORDS.binary_search(&word.as_str()).is_err() {
                terms.push(term(&stemmer.stem(&word)));
            }
        }
    }
    terms
}
