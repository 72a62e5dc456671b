//! Divides a sentence that mixes a statement with a greeting, a question or a request.

use super::classify::{ASKING, fact_log_odds};
use crate::text::{self, Pattern, pattern};
use mymem_classifier::{Kind, classify};

/// The probability from which a clause is cut off as a request.
const MIN_REQUEST: f32 = 0.8;
/// The log-odds that a fact needs to be divided from a request with no mark between them.
const MIN_UNMARKED: f32 = 1.5;
/// Bounds the work on one sentence.
const MAX_BREAKS: usize = 6;

/// Discourse markers, which may come before the statement proper. Some need their comma: "No dairy for me".
static PREAMBLE: Pattern = pattern!(
    r"^(?i:(@\w+|oh|and|but|also|actually|anyway|by the way|btw|fyi|yeah|oops|just so you know|for the record)[,:!\s][\s-]*",
    r"|(hi|hello|hey|ok(ay)?|well|so|no|nope|yes|sorry|thanks|correction|update)[,:!]\s*",
    r"|(你好|对了|另外|还有|顺便说一下|顺便说一句|顺便一提|其实|不对|不是的|错了|更正一下|不好意思|抱歉|嗯|哦)[\s，,：:！!]+)*",
);
static THIRD_PERSON: Pattern = pattern!(r"^((he|she|it|they|his|her|their)\b|[他她它])");
/// With no question mark, such a clause says more of what stands before it.
static RELATIVE: Pattern = pattern!(r"^(which|who|where) (is|was|are|were|has|\w+s|\w+ed)\b");
static CLAUSE_MARK: Pattern = pattern!(r"[,;:]\s+|\s+[-–]\s+|[，；：—]+\s*|[一-鿿],?\s+|[一-鿿],");
/// Where a question or a request may begin in dictation, which has no commas.
static ASKING_WORD: Pattern = pattern!(
    r"(?i: ((so|and|but) )?(what|whats|how|where|which|any|can you|could you|do you|please)\b)",
    r"|请|你?帮我|你?能不能|有什么|有没有|怎么|推荐",
);
/// It makes a question of the statement before it.
static TAG_QUESTION: Pattern =
    pattern!(r"(?i)^\W*(right|correct|\w+n['’]t \w+|[对對是][吗嗎吧]|[对對]不[对對]|是不是)\W*$");

/// The statement between any requests. None if it is only the subject of a request to forget, or is itself asked.
pub fn without_requests(sentence: &str) -> Option<&str> {
    let opening = without_closing_request(sentence);
    let request = &sentence[opening.len()..];
    let is_asked_about = !request.is_empty()
        && (TAG_QUESTION.is_match(request.trim_start_matches([',', '，']))
            || classify(request).probability(&[Kind::Forget]) > 0.5);
    (!is_asked_about).then(|| without_opening_request(opening))
}

pub fn without_preamble(sentence: &str) -> &str {
    &sentence[PREAMBLE.find(&text::simplified(sentence)).map_or(0, |preamble| preamble.end())..]
}

pub fn is_question(words: &str) -> bool {
    words
        .trim_end_matches(|it: char| !it.is_alphanumeric() && !matches!(it, '?' | '？'))
        .ends_with(['?', '？', '吗', '嗎'])
}

/// Whether some words give an order, other than for advice.
pub fn is_task(words: &str) -> bool {
    !is_question(words) && text::terms(words).len() > 1 && classify(words).probability(&[Kind::Request]) > 0.5
}

pub fn is_request(words: &str) -> bool {
    classify(words).probability(&ASKING) >= MIN_REQUEST
}

/// Where each clause but the first starts.
pub fn breaks(sentence: &str) -> Vec<usize> {
    let starts = CLAUSE_MARK.find_iter(sentence).map(|mark| mark.end());
    starts.filter(|start| *start < sentence.len()).take(MAX_BREAKS).collect()
}

/// A statement often leads into a question or a request: "I am vegetarian, so what can I cook?"
pub fn without_closing_request(sentence: &str) -> &str {
    let mut starts = breaks(sentence);
    if starts.is_empty() && (is_question(sentence) || fact_log_odds(&classify(sentence)) < 0.0) {
        let plain = text::simplified(sentence);
        let asking = ASKING_WORD.find_iter(&plain).map(|word| word.start()).take(MAX_BREAKS);
        starts.extend(asking.filter(|start| fact_log_odds(&classify(&sentence[..*start])) >= MIN_UNMARKED));
    }
    let ends = starts.iter().skip(1).copied().chain([sentence.len()]);
    let asks = |(start, end): &(usize, usize)| {
        let is_last_question = *end == sentence.len() && is_question(sentence);
        let is_relative = !is_question(sentence) && RELATIVE.is_match(&sentence[*start..]);
        is_last_question || (!is_relative && is_request(&sentence[*start..*end]) && is_request(&sentence[*start..]))
    };
    let cut = starts.iter().copied().zip(ends).find(asks).map(|(start, _)| start).filter(|start| *start > 0);
    cut.map_or(sentence, |cut| sentence[..cut].trim_end_matches([' ', ',', ';', ':', '-', '–', '—', '，', '；', '：']))
}

/// It may also follow one: "Suggest a dinner, I am vegetarian".
fn without_opening_request(sentence: &str) -> &str {
    let cut = breaks(sentence).into_iter().take_while(|start| is_request(&sentence[..*start])).last();
    // What follows a colon is the material of the request.
    let cut = cut.filter(|cut| !sentence[..*cut].trim_end().ends_with([':', '：']));
    // A pronoun needs the words that it stands for.
    let cut = cut.filter(|cut| !THIRD_PERSON.is_match(&sentence[*cut..]));
    cut.map_or(sentence, |cut| without_preamble(&sentence[cut..]))
}
