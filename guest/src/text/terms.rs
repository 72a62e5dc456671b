//! Turns text into the terms that it is searched by.

use super::hash::hash;
use super::is_cjk;
use super::stemming;
use super::words::{is_stop_word, is_weak_character, is_weak_word, plain_form};
use mymem_lexicon::simplified;
use rust_stemmers::{Algorithm, Stemmer};
use std::borrow::Cow;
use std::cell::RefCell;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Stems that start with this many of the same letters count as relatives: "mentor" and "mentorship".
const FAMILY_LETTERS: usize = 4;
/// What holds an identifier, path, address or version together.
const JOINERS: [char; 9] = ['.', '_', '-', '/', '\\', ':', '@', '+', '#'];
const CACHED_WORDS: usize = 32_768;

thread_local! {
    /// Stemming is most of the cost of reading text, and words recur. This holds only hashes.
    static RECENT_WORDS: RefCell<Vec<(u64, Option<Token>)>> = RefCell::new(vec![(0, None); CACHED_WORDS]);
}

/// The hash of a stemmed word, an identifier, a CJK character, or a pair of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u64);

/// What a term was made from, which says how much a match on it means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A word, a number, an emoji, or a whole identifier.
    Word,
    /// One character of a script without spaces.
    Character,
    /// Two such characters. Characters and their pairs need no dictionary.
    Pair,
    /// A pair of which one is a particle or a pronoun, and which is therefore seldom a word.
    Joint,
    /// A function word.
    Weak,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub term: Term,
    pub kind: Kind,
    /// A term that it shares with its relatives.
    pub family: Option<Term>,
}

/// The terms in order, with repeats.
pub fn terms(text: &str) -> Vec<Term> {
    tokens(text).into_iter().map(|token| token.term).collect()
}

/// The distinct terms that can tell a subject, sorted. It leaves out function words, and pairs that hold one.
pub fn keywords(text: &str) -> Vec<Term> {
    distinct_terms(text, |token| !matches!(token.kind, Kind::Weak | Kind::Joint))
}

/// The distinct terms of words and of single Chinese characters, sorted. Unlike pairs, they survive a change of order.
pub fn unigrams(text: &str) -> Vec<Term> {
    distinct_terms(text, |token| matches!(token.kind, Kind::Word | Kind::Character))
}

/// The distinct terms of words and of pairs of Chinese characters, sorted, without those that most texts have.
pub fn subject_terms(text: &str) -> Vec<Term> {
    distinct_terms(text, |token| matches!(token.kind, Kind::Word | Kind::Pair) && !super::is_everyday(&token.term))
}

fn distinct_terms(text: &str, is_wanted: impl Fn(&Token) -> bool) -> Vec<Term> {
    let mut terms: Vec<Term> = tokens(text).into_iter().filter(is_wanted).map(|token| token.term).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Whether a text has keywords, and another text has all of them.
pub fn says_no_more(text: &str, other: &str) -> bool {
    super::overlap(&keywords(text), &keywords(other)) >= 1.0
}

/// The terms in order, with repeats, and what each was made from. Traditional and simplified Chinese give the same.
pub fn tokens(text: &str) -> Vec<Token> {
    read(&simplified(&normalized(text)), true)
}

/// As [`tokens`], but Chinese keeps its script and only English is stemmed. Stored fingerprints are made of these.
pub fn tokens_as_written(text: &str) -> Vec<Token> {
    read(&normalized(text), false)
}

fn normalized(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfkc().collect::<String>().into() }
}

fn read(text: &str, stems_other_scripts: bool) -> Vec<Token> {
    let mut reader = Reader { stemmer: Stemmer::create(Algorithm::English), stems_other_scripts, tokens: Vec::new() };
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let class = Class::of(first);
        let (run, after) = rest.split_at(rest.find(|next| Class::of(next) != class).unwrap_or(rest.len()));
        match class {
            Class::Spaced => reader.chunk(run),
            Class::Unspaced => reader.grams(run),
            Class::Emoji => run.chars().for_each(|emoji| reader.push(emoji.encode_utf8(&mut [0; 4]), Kind::Word)),
            Class::Gap => {}
        }
        rest = after;
    }
    reader.tokens
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Spaced,
    Unspaced,
    Emoji,
    Gap,
}

impl Class {
    fn of(character: char) -> Self {
        match character {
            'a'..='z' => Self::Spaced,
            ' ' => Self::Gap,
            '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1f3fa}' | '\u{1f400}'..='\u{1faff}' => Self::Emoji,
            '\u{fe00}'..='\u{fe0f}' => Self::Gap,
            // Thai and Lao.
            '\u{e01}'..='\u{edf}' => Self::Unspaced,
            _ if is_cjk(character) => Self::Unspaced,
            _ if character.is_alphanumeric() || JOINERS.contains(&character) => Self::Spaced,
            _ if !character.is_ascii() && is_combining_mark(character) => Self::Spaced,
            _ => Self::Gap,
        }
    }
}

struct Reader {
    stemmer: Stemmer,
    stems_other_scripts: bool,
    tokens: Vec<Token>,
}

impl Reader {
    fn push(&mut self, text: &str, kind: Kind) {
        self.tokens.push(Token { term: Term(hash(&[text])), kind, family: None });
    }

    fn grams(&mut self, run: &str) {
        let mut previous: Option<(usize, bool)> = None;
        for (start, character) in run.char_indices() {
            let end = start + character.len_utf8();
            let weak = is_weak_character(character);
            self.push(&run[start..end], if weak { Kind::Weak } else { Kind::Character });
            if let Some((before, was_weak)) = previous {
                self.push(
                    &run[before..end],
                    [Kind::Pair, Kind::Joint, Kind::Weak][usize::from(weak) + usize::from(was_weak)],
                );
            }
            previous = Some((start, weak));
        }
    }

    /// A word, or an identifier, which is found both whole and by its parts.
    fn chunk(&mut self, run: &str) {
        // Most are one plain word.
        if let [first, rest @ ..] = run.as_bytes()
            && first.is_ascii_alphabetic()
            && rest.iter().all(u8::is_ascii_lowercase)
        {
            return self.word(run);
        }
        let chunk = run.trim_matches(JOINERS);
        for piece in chunk.split(JOINERS).filter(|piece| !piece.is_empty()) {
            self.word(piece);
            let parts = humps(piece);
            if parts.len() > 1 {
                parts
                    .into_iter()
                    .filter(|part| part.len() > 1 || part.starts_with(char::is_numeric))
                    .for_each(|part| self.word(part));
            }
        }
        if chunk.contains('-') && chunk.chars().all(|character| character.is_alphabetic() || character == '-') {
            self.word(&chunk.replace('-', ""));
        } else if chunk.contains(JOINERS) {
            self.identifier(chunk);
            let inner =
                chunk.split(['/', '\\', ':', '@']).filter(|part| part.len() < chunk.len() && part.contains(JOINERS));
            inner.for_each(|part| self.identifier(part));
        } else if !chunk.is_empty()
            && (run.trim_end_matches(['.', ':']).ends_with("++") || run.trim_end_matches(['.', ':']).ends_with('#'))
        {
            self.identifier(run.trim_end_matches(['.', ':']));
        }
    }

    fn identifier(&mut self, whole: &str) {
        let plain = plain_letters(whole).replace('\\', "/");
        let version = plain.strip_prefix('v').filter(|rest| rest.starts_with(char::is_numeric));
        self.push(version.unwrap_or(&plain), Kind::Word);
    }

    fn word(&mut self, written: &str) {
        if let Some(stem) = self.stems_other_scripts.then(|| stemming::by_script(written)).flatten() {
            return self.push(&plain_letters(&stem), Kind::Word);
        }
        let key = hash(&[written]);
        let token = RECENT_WORDS.with_borrow_mut(|recent| {
            let entry = &mut recent[(key % CACHED_WORDS as u64) as usize];
            if entry.0 != key {
                *entry = (key, self.read_word(written));
            }
            entry.1
        });
        self.tokens.extend(token);
    }

    fn read_word(&self, written: &str) -> Option<Token> {
        let word = plain_letters(written);
        // In capitals, IT and WHO are names.
        let is_acronym = written.len() > 1 && written.bytes().all(|byte| byte.is_ascii_uppercase());
        if word.is_empty() || (is_stop_word(&word) && !is_acronym) {
            return None;
        }
        let kind = if is_weak_word(&word) || is_stop_word(&word) { Kind::Weak } else { Kind::Word };
        let stem = self.stemmer.stem(plain_form(&word));
        let has_family = kind == Kind::Word && stem.bytes().all(|byte| byte.is_ascii_lowercase());
        let family = stem.get(..FAMILY_LETTERS).filter(|_| has_family).map(|start| Term(hash(&["family", start])));
        Some(Token { term: Term(hash(&[&stem])), kind, family })
    }
}

/// Splits `parseHTTPReply2` into `parse`, `HTTP`, `Reply` and `2`. A plain word gives nothing.
fn humps(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let mut parts = Vec::new();
    let mut start = 0;
    for index in 1..bytes.len() {
        let before = bytes[index - 1];
        let here = bytes[index];
        let opens_word = bytes.get(index + 1..index + 3).is_some_and(|next| next.iter().all(u8::is_ascii_lowercase));
        let hump = here.is_ascii_uppercase() && (before.is_ascii_lowercase() || opens_word);
        if before.is_ascii() && here.is_ascii() && (hump || before.is_ascii_digit() != here.is_ascii_digit()) {
            parts.push(&word[start..index]);
            start = index;
        }
    }
    if start > 0 {
        parts.push(&word[start..]);
    }
    parts
}

/// Lower case, without accents.
fn plain_letters(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut plain = String::new();
    for letter in word.chars().flat_map(char::to_lowercase).nfd() {
        match letter {
            '\u{300}'..='\u{36f}' => {}
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            other => plain.push(other),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_term_of_the_query_is_in_the_text() {
        for (query, text) in [
            ("running shoe", "She ran in new shoes"),
            ("buy child", "bought for the children"),
            ("cafe Zurich strasse", "Café in ZÜRICH, Straße 5"),
            ("ＮＧＩＮＸ", "先重启nginx再部署"),
            ("番茄 种", "周末在阳台种了番茄"),
            ("ﾗｰﾒﾝ", "ラーメンが好きです"),
            ("김치", "김치를 좋아해요"),
            ("กาแฟ", "ฉันชอบกาแฟมาก"),
            ("http reply", "call parseHTTPReply first"),
            ("retry count", "MAX_RETRY_COUNT=3"),
            ("a.txt maps", r"see D:\maps\a.txt."),
            ("d:/maps/a.txt", r"D:\maps\a.txt"),
            ("1.2.3", "pinned to v1.2.3"),
            ("wifi", "the Wi-Fi is slow"),
            ("C++", "I write C++."),
            ("貓 頭髮", "猫的头发"),
            ("软体", "這個軟體很好用"),
            ("кошка чёрный", "Я купил черную кошку"),
            ("γάτα", "Έχω δύο γάτες"),
            ("🪴", "my 🪴🌵 shelf"),
        ] {
            let (wanted, held) = (terms(query), terms(text));
            assert!(!wanted.is_empty() && wanted.iter().all(|term| held.contains(term)), "{query} in {text}");
        }
    }

    #[test]
    fn identifiers_with_the_same_parts_differ() {
        for (left, right) in [("1.2.3", "3.2.1"), ("C++", "C#"), ("src/lib", "lib/src")] {
            assert!(terms(left).iter().any(|term| !terms(right).contains(term)), "{left} and {right}");
        }
    }

    #[test]
    fn punctuation_and_stop_words_give_nothing() {
        assert_eq!(terms("* ( \" ... -- ++ # what is the"), []);
    }

    #[test]
    fn any_text_is_read() {
        let alphabet: Vec<char> = "aZ9 .-/+#'é\u{301}İßйάςبக番貓カ한🪴\u{fe0f}ก\0ǅ㍿".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..12).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            assert!(terms(&format!("{text} kiln")).ends_with(&terms("kiln")), "{text:?}");
        }
    }
}
