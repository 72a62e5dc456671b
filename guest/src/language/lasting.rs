//! Finds the part of a sentence that is worth keeping, with the classifier.
//!
//! A missed fact is still in the episodes, while a wrong one misleads for months, so a doubt goes against keeping.

use super::classify::is_standing;
use crate::model::Memory;
use crate::text::{self, Pattern, pattern};
use mymem_classifier::{Importance, Kind, Prediction, classify};

/// The importance of what the user asks to have remembered or followed. It is never evicted.
pub const ASKED_FOR: f64 = 0.85;
pub const VITAL: f64 = 0.8;
const MINOR: f64 = 0.5;

const LASTING: [Kind; 2] = [Kind::Fact, Kind::Instruction];
const ASKING: [Kind; 3] = [Kind::Request, Kind::Advice, Kind::Forget];
/// The probability from which a clause is cut off as a request.
const MIN_REQUEST: f32 = 0.8;
/// What a clause's log-odds lose when it speaks for its whole sentence.
const CLAUSE_PENALTY: f32 = 2.5;
/// What "note that" and the like add to a sentence's log-odds. They also open the details of a task.
const NOTE_BONUS: f32 = 1.0;
/// The log-odds that a fact needs to be divided from a request with no mark between them.
const MIN_UNMARKED: f32 = 1.5;
const REQUEST_COST: f32 = 12.0;
/// A missed allergy costs more than other missed facts.
const VITAL_BONUS: f32 = 0.7;
const IMPERSONAL_PENALTY: f32 = 1.2;
const CHATTY_PENALTY: f32 = 1.7;
/// Bounds the work on one sentence.
const MAX_BREAKS: usize = 6;

/// Discourse markers, which may come before the statement proper. Some need their comma: "No dairy for me".
static PREAMBLE: Pattern = pattern!(
    r"^(?i:(@\w+|oh|and|but|also|actually|anyway|by the way|btw|fyi|yeah|oops|just so you know|for the record)[,:!\s][\s-]*",
    r"|(hi|hello|hey|ok(ay)?|well|so|no|nope|yes|sorry|thanks|correction|update)[,:!]\s*",
    r"|(你好|对了|另外|还有|顺便说一下|顺便说一句|顺便一提|其实|不对|不是的|错了|更正一下|不好意思|抱歉|嗯|哦)[\s，,：:！!]+)*",
);
/// What the user asks to have remembered is not left to a model.
static REMEMBER: Pattern = pattern!(
    r"^(?i:(?<polite>please |pl[sz] |can you |could you )?((remember|don'?t forget|make a note)|(?<note>note|keep in mind))( that\b| this:|:|,)\s*",
    r"|(please )?remember\s+(?<subject>my|i|our|we|the)\b|(请你?|帮我|麻烦你?)?((记住|记一下|记下|记着)|(?<reminder>别忘了))[\s，,：:]*)",
);
static FIRST_PERSON: Pattern = pattern!(r"(?i)\b(i|im|my|we|our)\b|[我咱]");
static THIRD_PERSON: Pattern = pattern!(r"^((he|she|it|they|his|her|their)\b|[他她它])");
/// Several clauses, or a final particle.
static CHATTY: Pattern = pattern!(r"[，,]|[啊呢呀吧啦哦嘛的了][。！!]?$");
/// With no question mark, such a clause says more of what stands before it.
static RELATIVE: Pattern = pattern!(r"^(which|who|where) (is|was|are|were|has|\w+s|\w+ed)\b");
static CLAUSE_MARK: Pattern = pattern!(r"[,;:]\s+|\s+[-–]\s+|[，；：—]+\s*|[一-鿿],?\s+|[一-鿿],");
/// Where a question or a request may begin in dictation, which has no commas.
static ASKING_WORD: Pattern = pattern!(
    r"(?i: ((so|and|but) )?(what|whats|how|where|which|any|can you|could you|do you|please)\b)",
    r"|请|你?帮我|你?能不能|有什么|有没有|怎么|推荐",
);

/// What a sentence may be worth keeping for.
pub struct Candidate<'a> {
    pub words: &'a str,
    /// That it is a lasting fact or a standing instruction. They are infinite if the user asked to have it remembered.
    pub log_odds: f32,
    pub importance: f64,
    pub is_instruction: bool,
}

pub fn asks_to_remember(sentence: &str) -> bool {
    REMEMBER.is_match(&text::simplified(without_preamble(sentence)))
}

/// None for a sentence that cannot be kept, however like a fact it is.
pub fn candidate(sentence: &str) -> Option<Candidate<'_>> {
    let words = without_preamble(sentence);
    if text::tells_only_a_secret(words) {
        return None;
    }
    let plain = text::simplified(words);
    let Some(cue) = REMEMBER.captures(&plain) else { return weigh(words) };
    // In "remember my …" the last word of the cue belongs to the statement.
    let asked = &words[cue.name("subject").map_or(cue[0].len(), |subject| subject.start())..];
    let asked = if cue.name("polite").is_some() { asked.trim_end_matches(['?', '？']) } else { asked };
    if cue.name("note").or(cue.name("reminder")).is_some() {
        return weigh(asked).map(|it| Candidate { log_odds: it.log_odds + NOTE_BONUS, importance: ASKED_FOR, ..it });
    }
    let asked = without_closing_request(asked);
    let is_statement = !is_question(asked) && text::keywords(asked).len() >= 2;
    is_statement.then_some(Candidate {
        words: asked,
        log_odds: f32::INFINITY,
        importance: ASKED_FOR,
        is_instruction: false,
    })
}

fn without_preamble(sentence: &str) -> &str {
    &sentence[PREAMBLE.find(&text::simplified(sentence)).map_or(0, |preamble| preamble.end())..]
}

fn is_question(words: &str) -> bool {
    words
        .trim_end_matches(|it: char| !it.is_alphanumeric() && !matches!(it, '?' | '？'))
        .ends_with(['?', '？', '吗', '嗎'])
}

/// The classifier knows only English and Chinese. A short line with a few unknown words may still be English.
fn is_in_another_language(words: &str) -> bool {
    !words.contains(text::is_cjk) && words.split_whitespace().count() > 5 && text::is_foreign(words)
}

fn weigh(sentence: &str) -> Option<Candidate<'_>> {
    if is_standing(sentence) {
        return Some(Candidate {
            words: sentence,
            log_odds: log_odds(sentence),
            importance: ASKED_FOR,
            is_instruction: true,
        });
    }
    let opening = without_closing_request(sentence);
    // What stands before a request to forget is its subject.
    if opening.len() < sentence.len() && classify(&sentence[opening.len()..]).probability(&[Kind::Forget]) > 0.5 {
        return None;
    }
    let words = without_opening_request(opening);
    // A line that ends in a colon only introduces what follows.
    if is_question(words)
        || words.ends_with([':', '：'])
        || text::keywords(words).is_empty()
        || is_in_another_language(words)
    {
        return None;
    }
    // A remark may share its sentence with a fact. It stays with it, since it may be a condition.
    let parts = breaks(words).into_iter().flat_map(|start| [&words[..start], &words[start..]]);
    let of_parts = parts.map(|part| fact_log_odds(part) - CLAUSE_PENALTY);
    let is_instruction = is_standing(words);
    let importance = match classify(words).importance {
        _ if is_instruction => ASKED_FOR,
        Importance::High => VITAL,
        Importance::Normal => Memory::DEFAULT_IMPORTANCE,
        Importance::Low => MINOR,
    };
    let adjustment = match importance {
        VITAL => VITAL_BONUS,
        ASKED_FOR => 0.0,
        _ => -penalty_for(words),
    };
    Some(Candidate {
        words,
        log_odds: of_parts.fold(log_odds(words), f32::max) + adjustment,
        importance,
        is_instruction,
    })
}

/// The classifier is too sure of two kinds of sentence: those with no first person, which are mostly about the world
/// at large, and chatty Chinese ones that name nothing, which mostly lean on the line that they answer.
fn penalty_for(words: &str) -> f32 {
    let is_impersonal = !FIRST_PERSON.is_match(words);
    let is_chatty = words.contains(text::is_cjk) && CHATTY.is_match(words) && text::entities(words).is_empty();
    if is_chatty { CHATTY_PENALTY } else { IMPERSONAL_PENALTY * f32::from(is_impersonal) }
}

fn log_odds(words: &str) -> f32 {
    let prediction = classify(words);
    if is_standing(words) { odds_of(prediction.probability(&LASTING), &prediction).ln() } else { fact_log_odds(words) }
}

/// "I like short answers" may be read as either, so an instruction's share counts if the fact's is the larger.
fn fact_log_odds(words: &str) -> f32 {
    let prediction = classify(words);
    let [fact, instruction] = LASTING.map(|kind| prediction.probability(&[kind]));
    odds_of(if fact >= instruction { fact + instruction } else { fact }, &prediction).ln()
}

/// Cost-sensitive odds: a request that is kept as a fact is worse than a remark.
fn odds_of(probability: f32, prediction: &Prediction) -> f32 {
    let against = 1.0 - probability + (REQUEST_COST - 1.0) * prediction.probability(&ASKING);
    probability / against.max(f32::EPSILON)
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
fn without_closing_request(sentence: &str) -> &str {
    let mut starts = breaks(sentence);
    if starts.is_empty() && (is_question(sentence) || log_odds(sentence) < 0.0) {
        let plain = text::simplified(sentence);
        let asking = ASKING_WORD.find_iter(&plain).map(|word| word.start()).take(MAX_BREAKS);
        starts.extend(asking.filter(|start| fact_log_odds(&sentence[..*start]) >= MIN_UNMARKED));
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
