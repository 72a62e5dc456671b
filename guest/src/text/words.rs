//! Closed classes of words: those that carry no topic, and those that a stemmer cannot undo.

/// English words that are neither indexed nor searched.
pub fn is_stop_word(word: &str) -> bool {
    listed!(word, "a" "about" "am" "an" "and" "are" "as" "at" "be" "been" "but" "by" "can" "could" "d" "did" "do"
        "does" "for" "from" "had" "has" "have" "he" "her" "him" "his" "how" "i" "if" "in" "is" "it" "its" "ll" "m"
        "me" "my" "of" "on" "or" "our" "re" "s" "she" "so" "t" "that" "the" "their" "them" "they" "this" "to" "ve"
        "was" "we" "were" "what" "when" "where" "which" "who" "why" "will" "with" "would" "you" "your")
}

/// English function words that can matter, as "not" does. They are searched only when a query has nothing else.
pub fn is_weak_word(word: &str) -> bool {
    listed!(word, "above" "after" "again" "all" "also" "any" "anything" "because" "before" "being" "below" "between"
        "both" "didn" "doesn" "doing" "don" "done" "down" "during" "each" "ever" "few" "further" "having" "hello"
        "here" "hers" "herself" "hey" "hi" "himself" "into" "isn" "itself" "just" "kind" "kinds" "many" "might"
        "more" "most" "much" "must" "myself" "no" "nor" "not" "off" "once" "only" "other" "ours" "out" "over" "own"
        "please" "same" "shall" "should" "some" "something" "such" "than" "theirs" "themselves" "then" "there"
        "these" "those" "through" "too" "under" "until" "up" "very" "wasn" "while" "whom" "whose" "yours")
}

/// Chinese particles, pronouns and question words.
pub fn is_weak_character(character: char) -> bool {
    "的了是我你您他她它们吗呢吧啊呀么什怎哪那这个和与在有就都也很其".contains(character)
}

/// The plain form of an irregular verb or plural, or of a familiar word for a relative.
/// Forms that are also common nouns, such as "left" and "rose", are not mapped.
pub fn plain_form(word: &str) -> &str {
    match word {
        "ate" | "eaten" => "eat",
        "became" => "become",
        "began" | "begun" => "begin",
        "bought" => "buy",
        "broke" | "broken" => "break",
        "brought" => "bring",
        "built" => "build",
        "came" => "come",
        "caught" => "catch",
        "children" | "kid" | "kids" => "child",
        "chose" | "chosen" => "choose",
        "dad" => "father",
        "drank" | "drunk" => "drink",
        "drew" | "drawn" => "draw",
        "drove" | "driven" => "drive",
        "feet" => "foot",
        "fell" | "fallen" => "fall",
        "felt" => "feel",
        "flew" | "flown" => "fly",
        "forgot" | "forgotten" => "forget",
        "found" => "find",
        "gave" | "given" => "give",
        "got" | "gotten" => "get",
        "grew" | "grown" => "grow",
        "heard" => "hear",
        "held" => "hold",
        "hid" | "hidden" => "hide",
        "kept" => "keep",
        "knew" | "known" => "know",
        "learnt" => "learn",
        "lent" => "lend",
        "lost" => "lose",
        "made" => "make",
        "men" => "man",
        "met" => "meet",
        "mice" => "mouse",
        "mom" | "mum" => "mother",
        "paid" => "pay",
        "people" => "person",
        "ran" => "run",
        "rode" | "ridden" => "ride",
        "said" => "say",
        "sang" | "sung" => "sing",
        "saw" | "seen" => "see",
        "sent" => "send",
        "slept" => "sleep",
        "sold" => "sell",
        "spent" => "spend",
        "spoke" | "spoken" => "speak",
        "stole" | "stolen" => "steal",
        "swam" | "swum" => "swim",
        "taught" => "teach",
        "teeth" => "tooth",
        "thought" => "think",
        "threw" | "thrown" => "throw",
        "told" => "tell",
        "took" | "taken" => "take",
        "went" | "gone" | "goes" => "go",
        "woke" | "woken" => "wake",
        "women" => "woman",
        "won" => "win",
        "wore" | "worn" => "wear",
        "wrote" | "written" => "write",
        other => other,
    }
}

/// Whether a word is neither a function word nor a verb form that has an ending or an irregular past.
pub fn could_be_base_verb(word: &str) -> bool {
    let has_ending = ["ed", "ing", "ly"].iter().any(|ending| word.ends_with(ending))
        || (word.ends_with('s') && !word.ends_with("ss"));
    let is_irregular = plain_form(word) != word || listed!(word, "left" "meant" "read" "stood" "understood");
    !has_ending && !is_irregular && !is_stop_word(word) && !is_weak_word(word)
}

/// Whether a word is one of those given.
macro_rules! listed {
    ($word:expr, $($listed:literal)+) => { matches!($word, $($listed)|+) };
}
pub(crate) use listed;

/// Folded text that can be asked for whole words and phrases, in any script.
pub struct Wording {
    /// With one space before and after each word.
    spaced: String,
    starts: Vec<usize>,
    is_ascii: bool,
}

impl Wording {
    pub fn new(text: &str) -> Self {
        let mut spaced = String::with_capacity(text.len() + 2);
        spaced.push(' ');
        let mut was_cjk = false;
        for character in super::fold(text).chars() {
            let kept = character.is_alphanumeric();
            let cjk = super::is_cjk(character);
            if (!kept || cjk != was_cjk) && !spaced.ends_with(' ') {
                spaced.push(' ');
            }
            if kept {
                spaced.push(character);
            }
            was_cjk = cjk;
        }
        spaced.push(' ');
        let starts = (1..spaced.len()).filter(|at| spaced.as_bytes()[at - 1] == b' ').collect();
        Self { starts, is_ascii: spaced.is_ascii(), spaced }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.spaced.split_ascii_whitespace()
    }

    /// Whether it holds one of the phrases, which `|` separates. English ones must be whole words.
    pub fn has(&self, phrases: &str) -> bool {
        let text = self.spaced.as_bytes();
        phrases.as_bytes().split(|byte| *byte == b'|').any(|phrase| match phrase.first() {
            Some(first) if first.is_ascii() => self.starts.iter().any(|start| {
                text[*start] == *first && text[*start..].strip_prefix(phrase).is_some_and(|rest| rest.starts_with(b" "))
            }),
            Some(first) => !self.is_ascii && text.windows(phrase.len()).any(|part| part[0] == *first && part == phrase),
            None => false,
        })
    }

    /// Whether it starts with one of the phrases.
    pub fn opens_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| {
            self.spaced[1..].strip_prefix(phrase).is_some_and(|rest| !phrase.is_ascii() || rest.starts_with(' '))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn english_phrases_match_whole_words_and_chinese_ones_anywhere() {
        let wording = Wording::new("And, HOW long? 那为什么用Rust");
        assert!(wording.has("nope|how long") && wording.has("为什么") && wording.has("rust"));
        assert!(!wording.has("an|ow"));
        assert!(wording.opens_with("and") && !wording.opens_with("an|how"));
    }
}
