//! Weighs one sentence with the classifier: which words of it might be kept, and how sure that is.
//!
//! A missed fact is still in the episodes, while a wrong one misleads for months, so a doubt goes against keeping.

use super::bearing::is_profile_line;
use super::classify::{fact_log_odds, instruction_log_odds, is_instruction};
use super::dates::is_appointment;
use super::mixed::{breaks, is_question, without_closing_request, without_preamble, without_requests};
use crate::model::Memory;
use crate::text::{self, Pattern, pattern};
use mymem_classifier::{Importance, classify};

/// The importance of what the user asks to have remembered or followed. It is never evicted.
pub const ASKED_FOR: f64 = 0.85;
pub const VITAL: f64 = 0.8;
const MINOR: f64 = 0.5;

/// What a clause's log-odds lose when it speaks for its whole sentence.
const CLAUSE_PENALTY: f32 = 2.5;
/// What "note that" and the like add to a sentence's log-odds. They also open the details of a task.
const NOTE_BONUS: f32 = 1.0;
/// A missed allergy costs more than other missed facts.
const VITAL_BONUS: f32 = 0.7;
/// What a close call gains by being a line of the profile or of the agenda, as far as others can tell.
const CORROBORATION: f32 = 2.0;
const CLEAR_LOG_ODDS: f32 = 3.0;
const IMPERSONAL_PENALTY: f32 = 1.2;
const CHATTY_PENALTY: f32 = 1.7;

/// What the user asks to have remembered is not left to a model.
static REMEMBER: Pattern = pattern!(
    r"^(?i:(?<polite>please |pl[sz] |can you |could you )?((remember|don'?t forget|make a note)|(?<note>note|keep in mind))( that\b| this:|:|,)\s*",
    r"|(please )?remember\s+(?<subject>my|i|our|we|the)\b|(请你?|帮我|麻烦你?)?((记住|记一下|记下|记着)|(?<reminder>别忘了))[\s，,：:]*)",
);
static FIRST_PERSON: Pattern = pattern!(r"(?i)\b(i|im|my|we|our)\b|[我咱]");
/// Several clauses, or a final particle.
static CHATTY: Pattern = pattern!(r"[，,]|[啊呢呀吧啦哦嘛的了][。！!]?$");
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

/// The classifier knows only English and Chinese. A short line with a few unknown words may still be English.
fn is_in_another_language(words: &str) -> bool {
    !words.contains(text::is_cjk) && words.split_whitespace().count() > 5 && text::is_foreign(words)
}

fn weigh(sentence: &str) -> Option<Candidate<'_>> {
    let whole = classify(sentence);
    let words = if is_instruction(sentence, &whole) { sentence } else { without_requests(sentence)? };
    let prediction = if words == sentence { whole } else { classify(words) };
    if is_instruction(words, &prediction) && (words == sentence || !is_question(words)) {
        let log_odds = instruction_log_odds(words, &prediction);
        return Some(Candidate { words, log_odds, importance: ASKED_FOR, is_instruction: true });
    }
    // A line that ends in a colon only introduces what follows.
    let is_no_statement = is_question(words) || words.ends_with([':', '：']) || text::keywords(words).is_empty();
    if is_no_statement || is_in_another_language(words) {
        return None;
    }
    // A remark may share its sentence with a fact. It stays with it, since it may be a condition.
    let parts = breaks(words).into_iter().flat_map(|start| [&words[..start], &words[start..]]);
    let best =
        parts.map(|part| fact_log_odds(&classify(part)) - CLAUSE_PENALTY).fold(fact_log_odds(&prediction), f32::max);
    let is_close = (-CORROBORATION - CHATTY_PENALTY..CLEAR_LOG_ODDS).contains(&best);
    let best = best + CORROBORATION * f32::from(is_close && (is_profile_line(words) || is_appointment(words)));
    let (importance, log_odds) = match prediction.importance {
        Importance::High => (VITAL, best + VITAL_BONUS),
        Importance::Normal => (Memory::DEFAULT_IMPORTANCE, best - penalty_for(words)),
        Importance::Low => (MINOR, best - penalty_for(words)),
    };
    Some(Candidate { words, log_odds, importance, is_instruction: false })
}

/// The classifier is too sure of two kinds of sentence: those with no first person, which are mostly about the world
/// at large, and chatty Chinese ones that name nothing, which mostly lean on the line that they answer.
fn penalty_for(words: &str) -> f32 {
    let is_impersonal = !FIRST_PERSON.is_match(words);
    let is_chatty = words.contains(text::is_cjk) && CHATTY.is_match(words) && text::entities(words).is_empty();
    if is_chatty { CHATTY_PENALTY } else { IMPERSONAL_PENALTY * f32::from(is_impersonal) }
}
