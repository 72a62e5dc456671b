//! A bag of words and of word pairs, hashed. It takes a few microseconds to make, with no dictionary.

use mymem_lexicon::simplified;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The start of a long text stands for all of it.
const READ_CHARS: usize = 600;
/// A word's first letters stand for its other inflections.
const STEM_LETTERS: usize = 5;

/// The features of a text, for [`crate::Role`] and [`crate::Topics`]. Each list is sorted, and has no repeats.
pub struct Bag {
    /// Words, their stems, and Chinese characters alone and in pairs.
    pub words: Vec<u32>,
    /// The same, with bigrams and skip-grams that show how the sentence is built.
    pub phrases: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Token {
    hash: u64,
    is_character: bool,
}

impl Bag {
    /// Only the first 600 characters are read.
    pub fn of(text: &str) -> Self {
        let end = text.char_indices().nth(READ_CHARS).map_or(text.len(), |(end, _)| end);
        let plain = simplified(&text[..end]).to_lowercase();
        let mut words = Vec::new();
        let mut tokens = vec![Token::mark("^")];
        for piece in pieces(&plain) {
            let token = Token::of(piece);
            if piece.starts_with(char::is_alphabetic) {
                words.push(token.hash as u32);
                words.extend(piece.get(..STEM_LETTERS).filter(|_| piece.is_ascii()).map(|stem| hash(stem, 1) as u32));
            }
            let last = tokens.last().filter(|last| last.is_character && token.is_character);
            words.extend(last.map(|last| last.joined(token, 2)));
            tokens.push(token);
        }
        tokens.push(Token::mark("$"));
        let bigrams = tokens.windows(2).map(|pair| pair[0].joined(pair[1], 3));
        let skip_grams = tokens.windows(3).map(|triple| triple[0].joined(triple[2], 4));
        let phrases = words.iter().copied().chain(bigrams).chain(skip_grams).collect();
        Self { words: distinct(words), phrases: distinct(phrases) }
    }
}

impl Token {
    fn mark(name: &str) -> Self {
        Self { hash: hash(name, 0), is_character: false }
    }

    fn of(piece: &str) -> Self {
        match piece {
            "?" | "？" => Self::mark("?"),
            _ if piece.starts_with(char::is_numeric) => Self::mark("<number>"),
            _ if piece.starts_with(is_letter) => Self::mark(singular(piece)),
            _ => Self { hash: hash(piece, 0), is_character: true },
        }
    }

    /// The seed keeps the kinds of pair apart.
    fn joined(self, next: Self, seed: u64) -> u32 {
        xxh3_64_with_seed(&next.hash.to_le_bytes(), self.hash ^ seed) as u32
    }
}

/// Words, numbers, Chinese characters and question marks.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|it: char| !it.is_alphanumeric() && !"?？".contains(it));
        let first = rest.chars().next()?;
        let end =
            if is_letter(first) { rest.find(|it| !is_letter(it)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let (piece, after) = rest.split_at(end);
        rest = after;
        Some(piece)
    })
}

/// Whether a character belongs to a word of a script with spaces.
pub fn is_letter(character: char) -> bool {
    character.is_alphanumeric() && character < '\u{3000}'
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s')).unwrap_or(word)
}

fn hash(text: &str, seed: u64) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), seed)
}

fn distinct(mut features: Vec<u32>) -> Vec<u32> {
    features.sort_unstable();
    features.dedup();
    features
}
