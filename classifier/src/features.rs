//! Turns a sentence into hashed n-grams of its tokens, and of their shapes, which stand in for words never seen.

use crate::bag::is_letter;
use mymem_lexicon::{chinese_names, is_english_word, is_given_name, simplified};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The start of a long text stands for all of it.
const READ_CHARS: usize = 400;
/// How many tokens apart the two of a skip-gram may be.
const SKIP_REACH: usize = 4;
/// A word's first letters stand for its other inflections.
const STEM_LETTERS: usize = 5;
const SUFFIXES: [&str; 9] = ["ing", "ed", "ly", "ion", "er", "est", "ss", "en", "s"];

const FIRST_PERSON: [&str; 7] = ["i", "my", "mine", "we", "our", "我", "咱"];
const SECOND_PERSON: [&str; 4] = ["you", "your", "你", "您"];
const AUXILIARIES: [&str; 7] = ["do", "does", "did", "is", "are", "was", "have"];
const QUOTATION_MARKS: [(char, char); 3] = [('"', '"'), ('“', '”'), ('「', '」')];
const UNKNOWN: &str = "<unknown>";

/// A word, a number, a Chinese character or a mark.
struct Token {
    text: String,
    shape: &'static str,
}

/// The distinct features of a sentence, sorted. The fitting script gets them from here too.
pub fn features(sentence: &str) -> Vec<u32> {
    let tokens = tokens(sentence);
    let mut features = sentence_features(&tokens);
    for (index, token) in tokens.iter().enumerate() {
        let Token { text, shape } = token;
        // A word carries over to new sentences better than any n-gram does, so it counts twice.
        features.extend([hash(&["word", text]), hash(&["word again", text])]);
        if let Some(stem) = text.get(..STEM_LETTERS).filter(|_| text.is_ascii()) {
            features.push(hash(&["stem", stem]));
        }
        let following = &tokens[index + 1..];
        if let [next, ..] = following {
            features.push(hash(&["bigram", text, &next.text]));
            features.push(hash(&["word, shape", text, next.shape]));
            features.push(hash(&["shape, word", shape, &next.text]));
        }
        if let [next, last, ..] = following {
            features.push(hash(&["trigram", text, &next.text, &last.text]));
            features.push(hash(&["word, shape, word", text, next.shape, &last.text]));
        }
        features.extend(following.iter().take(SKIP_REACH).skip(1).map(|later| hash(&["skip", text, &later.text])));
    }
    features.sort_unstable();
    features.dedup();
    features
}

/// What holds of the sentence as a whole: its length, whom it speaks of, and how many of its words are foreign.
fn sentence_features(tokens: &[Token]) -> Vec<u32> {
    let has = |words: &[&str]| tokens.iter().any(|token| words.contains(&token.text.as_str()));
    let persons = format!("{} {}", has(&FIRST_PERSON), has(&SECOND_PERSON));
    let length = tokens.len().ilog2().to_string();
    let unknown = tokens.iter().filter(|token| token.shape == UNKNOWN).count();
    let opening = &tokens[1];
    vec![
        hash(&["unknown share", &(4 * unknown / tokens.len()).to_string()]),
        hash(&["persons", &persons]),
        hash(&["persons, length", &persons, &length]),
        hash(&["opening", &opening.text]),
        hash(&["opening, length", &opening.text, &length]),
        hash(&["opening, persons", &opening.text, &persons]),
        hash(&["opening shape, persons", opening.shape, &persons]),
    ]
}

fn hash(parts: &[&str]) -> u32 {
    parts.iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed)) as u32
}

/// With a mark at each end, so that n-grams know how a sentence opens and closes.
fn tokens(sentence: &str) -> Vec<Token> {
    let written = sentence.chars().take(READ_CHARS).nfkc().collect::<String>().replace('’', "'");
    let plain = simplified(&written);
    let names = chinese_names(&plain);
    let mut tokens = vec![Token::mark("^")];
    let mut rest = &*plain;
    while let Some(first) = rest.chars().next() {
        // A quotation is mentioned and not said, unless it is all that there is.
        if let Some(after) =
            after_quotation(rest).filter(|after| tokens.len() > 1 || after.contains(char::is_alphanumeric))
        {
            tokens.push(Token::mark("<quotation>"));
            rest = after;
            continue;
        }
        let name = names.iter().find(|name| rest.starts_with(**name));
        let length = match name {
            Some(name) => name.len(),
            None if is_letter(first) => rest.find(|it| !is_letter(it) && it != '\'').unwrap_or(rest.len()),
            None => first.len_utf8(),
        };
        let (text, after) = rest.split_at(length);
        if is_letter(first) && !first.is_ascii_digit() {
            tokens.extend(without_contraction(text).into_iter().filter(|word| !word.is_empty()).map(Token::word));
        }
        tokens.extend(match first {
            _ if name.is_some() => Some(Token::mark("<name>")),
            _ if first.is_ascii_digit() => Some(Token::mark("<number>")),
            _ if is_letter(first) => None,
            _ if first.is_alphabetic() => Some(Token { text: text.to_owned(), shape: "<character>" }),
            '?' | ':' | '《' => Some(Token { text: text.to_owned(), shape: "<mark>" }),
            '$' | '£' | '€' | '¥' => Some(Token::mark("<currency>")),
            '=' | '{' | '[' | '(' | '<' | '`' | '_' | '\\' | '|' | '^' => Some(Token::mark("<code>")),
            // Full stops and commas depend more on the writer than on what is said.
            _ => None,
        });
        rest = after;
    }
    tokens.dedup_by(|next, last| next.text == last.text && next.text.starts_with('<'));
    tokens.push(Token::mark("$"));
    tokens
}

/// What follows the quotation with which a text opens.
fn after_quotation(text: &str) -> Option<&str> {
    let (_, after) = QUOTATION_MARKS.iter().find_map(|(open, close)| text.strip_prefix(*open)?.split_once(*close))?;
    Some(after)
}

/// The two words that a contraction stands for, so that "I'm" and "I am" are the same. Another word has no second.
fn without_contraction(word: &str) -> [&str; 2] {
    let lower = word.to_ascii_lowercase();
    match lower.replace('\'', "").as_str() {
        "im" => return ["i", "am"],
        "ive" => return ["i", "have"],
        "cant" | "cannot" => return ["can", "not"],
        "wont" => return ["will", "not"],
        "its" | "thats" | "whats" | "hes" | "shes" | "theres" => {
            return [word[..word.len() - 1].trim_end_matches('\''), "is"];
        }
        _ => {}
    }
    let is_negation = |stem: &str| AUXILIARIES.contains(&stem);
    if let Some(stem) = lower.strip_suffix("n't").or(lower.strip_suffix("nt").filter(|stem| is_negation(stem))) {
        return [&word[..stem.len()], "not"];
    }
    match word.split_once('\'') {
        Some((stem, "re")) => [stem, "are"],
        Some((stem, "ve")) => [stem, "have"],
        Some((stem, "ll")) => [stem, "will"],
        Some((stem, "d")) => [stem, "would"],
        Some((stem, ending)) => [stem, ending],
        None => [word, ""],
    }
}

impl Token {
    fn mark(name: &'static str) -> Self {
        Self { text: name.to_owned(), shape: name }
    }

    fn word(written: &str) -> Self {
        let text = written.to_lowercase();
        if is_english_word(&text) {
            let suffix = SUFFIXES.into_iter().find(|suffix| text.len() > suffix.len() + 2 && text.ends_with(suffix));
            return Self { text, shape: suffix.unwrap_or("<word>") };
        }
        if is_given_name(&text) {
            return Self::mark("<name>");
        }
        Self { text, shape: if written.starts_with(char::is_uppercase) { "<name>" } else { UNKNOWN } }
    }
}
