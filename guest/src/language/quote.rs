//! Finds a model's quote in what was really said.
//!
//! Models change case, punctuation, width and contractions, and drop filler words. Both texts are therefore reduced to
//! normalised tokens, which must then match in order. Names, numbers and negations are tokens, so they cannot differ.

use crate::text::{fold, is_cjk, listed};
use std::ops::Range;

const NEGATIONS: [&str; 9] = ["not", "no", "never", "不", "没", "沒", "别", "別", "未"];

/// A text in which quotes can be looked up.
pub struct Quotable<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

/// A quote as it was really written.
struct Quote<'a> {
    words: &'a str,
    /// Whether the quote starts just after a negation, as "allergic to nuts" does in "I'm not allergic to nuts".
    omits_negation: bool,
}

struct Token {
    word: String,
    bytes: Range<usize>,
}

impl<'a> Quotable<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, tokens: tokens(text) }
    }

    /// The quote as it was written, if it is here and has not lost a negation that the claim lacks too.
    pub fn support(&self, quote: &str, claim: &str) -> Option<&'a str> {
        let found = self.find(quote)?;
        (!found.omits_negation || tokens(claim).iter().any(Token::is_negation)).then_some(found.words)
    }

    /// Whether a claim puts a number that is nowhere in this text in the place of one of the quote's, and leaves that
    /// one out. The place is known by the next word, which is mostly a unit.
    pub fn has_other_number(&self, quote: &str, claim: &str) -> bool {
        let (quoted, claimed) = (tokens(quote), tokens(claim));
        let strays = |own: &[Token], others: &[Token]| -> Vec<String> {
            let amounts = own.iter().enumerate().filter_map(|(index, token)| {
                let (number, suffix) = token.amount()?;
                let unit =
                    Some(suffix).filter(|suffix| !suffix.is_empty()).or(own.get(index + 1).map(|next| &*next.word));
                let is_shared = others.iter().any(|other| other.amount().is_some_and(|(known, _)| known == number));
                (!is_shared).then(|| unit.unwrap_or_default().to_owned())
            });
            amounts.collect()
        };
        let dropped = strays(&quoted, &claimed);
        !dropped.is_empty() && strays(&claimed, &self.tokens).iter().any(|unit| dropped.contains(unit))
    }

    /// An ellipsis in the quote may skip words, unless one of them is a negation.
    fn find(&self, quote: &str) -> Option<Quote<'a>> {
        let parts = quote.split('…').flat_map(|part| part.split("...")).map(tokens).filter(|part| !part.is_empty());
        let mut matched: Option<Range<usize>> = None;
        for part in parts {
            let from = matched.as_ref().map_or(0, |matched| matched.end);
            let is_match =
                |window: &[Token]| window.iter().map(|token| &token.word).eq(part.iter().map(|token| &token.word));
            let start = from + self.tokens[from..].windows(part.len()).position(is_match)?;
            if matched.is_some() && self.tokens[from..start].iter().any(Token::is_negation) {
                return None;
            }
            matched = Some(matched.map_or(start, |matched| matched.start)..start + part.len());
        }
        let matched = matched?;
        let bytes = self.tokens[matched.start].bytes.start..self.tokens[matched.end - 1].bytes.end;
        let before = self.tokens[..matched.start].last().filter(|before| {
            self.text.get(before.bytes.end..bytes.start).is_none_or(|gap| !gap.contains([',', '.', '，', '。', '\n']))
        });
        let exact = self.text.find(quote).map(|start| &self.text[start..start + quote.len()]);
        Some(Quote {
            words: exact.unwrap_or(&self.text[bytes]),
            omits_negation: before.is_some_and(Token::is_negation),
        })
    }
}

impl Token {
    /// The number with which it starts, and the rest: "50mg" is 50 and "mg".
    fn amount(&self) -> Option<(&str, &str)> {
        let length = self.word.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
        (length > 0).then(|| self.word.split_at(length))
    }

    fn is_negation(&self) -> bool {
        NEGATIONS.contains(&self.word.as_str())
    }
}

fn tokens(text: &str) -> Vec<Token> {
    let characters: Vec<(usize, char)> = text.char_indices().collect();
    let at = |index: usize| characters.get(index).map_or(' ', |(_, character)| *character);
    let is_letter = |character: char| character.is_alphanumeric() && !is_cjk(character);
    // Marks that change a word or a number are part of it: I'm, 1.5, -5, C++.
    let is_in_word = |index: usize| {
        let before = at(index.wrapping_sub(1));
        let after = at(index + 1);
        match at(index) {
            '\'' | '’' | 'ʼ' => is_letter(before) && is_letter(after),
            '.' | '．' | ':' | '：' | ',' => before.is_numeric() && after.is_numeric(),
            '-' => !is_letter(before) && after.is_numeric(),
            '+' | '#' => is_letter(before) || before == '+',
            character => is_letter(character),
        }
    };
    let mut tokens = Vec::new();
    let mut index = 0;
    while index < characters.len() {
        let length =
            if is_cjk(at(index)) { 1 } else { (index..characters.len()).take_while(|next| is_in_word(*next)).count() };
        let bytes = characters[index].0..characters.get(index + length).map_or(text.len(), |(end, _)| *end);
        let words = expand(&fold(&text[bytes.clone()]).replace(['’', 'ʼ'], "'").replace(',', ""));
        let words = words.split_whitespace().filter(|word| !is_filler(word));
        tokens.extend(words.map(|word| Token { word: word.to_owned(), bytes: bytes.clone() }));
        index += length.max(1);
    }
    tokens
}

/// Writes a contraction out, also when it was typed without its apostrophe.
fn expand(word: &str) -> String {
    let bare = word.replace('\'', "");
    let endings = [("'m", " am"), ("'re", " are"), ("'ve", " have"), ("'ll", " will"), ("'s", " is"), ("n't", " not")];
    match bare.as_str() {
        "im" => "i am".into(),
        "ive" => "i have".into(),
        "cant" | "cannot" => "can not".into(),
        "wont" => "will not".into(),
        "dont" | "doesnt" | "didnt" | "isnt" | "arent" | "wasnt" | "havent" => {
            format!("{} not", &bare[..bare.len() - 2])
        }
        _ => endings
            .iter()
            .find_map(|(ending, full)| Some(format!("{}{full}", word.strip_suffix(ending)?)))
            .unwrap_or(bare),
    }
}

fn is_filler(word: &str) -> bool {
    listed!(word, "actually" "also" "an" "just" "really" "the" "uh" "um" "的" "了" "啊" "呀" "吧" "呢" "嗯")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_is_found_as_it_was_written() {
        for (said, quote, written) in [
            ("Well, I’m lactose intolerant so no", "I'm lactose intolerant.", "I’m lactose intolerant"),
            ("i dont drive", "I don't drive", "i dont drive"),
            ("I am, um, really  scared of dogs", "“I'm scared of dogs”", "I am, um, really  scared of dogs"),
            (
                "I earn 52,000 a year and cycle to work",
                "I earn 52000 … cycle to work",
                "I earn 52,000 a year and cycle to work",
            ),
            ("对了，我住在成都，养了两只猫！", "我住在成都,养两只猫。", "我住在成都，养了两只猫"),
            ("我的車位是Ｂ１２", "我的車位是 B12", "我的車位是Ｂ１２"),
        ] {
            assert_eq!(Quotable::new(said).find(quote).map(|quote| quote.words), Some(written));
        }
    }

    #[test]
    fn another_name_number_or_polarity_is_no_match() {
        for (said, quote) in [
            ("My sister is Anabel", "My sister is Ana"),
            ("I take 1.5 mg", "I take 15 mg"),
            ("I am 35", "I am 3"),
            ("It was -5 outside", "It was 5 outside"),
            ("I write C++", "I write C"),
            ("I can't swim", "I can swim"),
            ("I am not a smoker", "I am ... a smoker"),
            ("我不吃辣", "我吃辣"),
            ("我有三个孩子", "我有两个孩子"),
            ("I keep bees", "..."),
        ] {
            assert!(Quotable::new(said).find(quote).is_none(), "{quote}");
        }
        assert!(Quotable::new("I'm not allergic to nuts").find("allergic to nuts").unwrap().omits_negation);
        assert!(!Quotable::new("No, I am vegan").find("I am vegan").unwrap().omits_negation);
    }
}
