//! Weighs a sentence that names all projects: a habit, or only a task, news or someone else's way.

use super::extent::{self, BEYOND_THIS_PROJECT, Extent, Kind};
use super::phrases::*;
use crate::text::{Pattern, pattern};

/// A sentence in which the speaker says that something holds in all of their projects.
pub struct Claim {
    kind: Kind,
    /// The sentence without the phrase that says so.
    pub rest: String,
    /// Whether that phrase opens the sentence.
    is_fronted: bool,
    /// Whether its clause calls the rest a rule, as "that goes for every repo" does.
    declares_rule: bool,
}

impl Claim {
    pub fn read(sentence: &str) -> Option<Claim> {
        static WITHDRAWS: Pattern = pattern!(r"(?i:\bany ?more\b)");
        let Extent { kind, span } = extent::find(sentence)?;
        let is_denied = DENIES_REACH.is_match(sentence) && !WITHDRAWS.is_match(sentence);
        let is_anothers = SOMEONE_ELSES.is_match(sentence) && !THE_USERS.is_match(sentence);
        if is_denied || is_anothers || is_only_here(sentence) {
            return None;
        }
        let before = &sentence[..span.start];
        let after = &sentence[span.end..];
        let clause = [CLAUSE_END.split(before).last()?, &sentence[span.clone()], CLAUSE_END.split(after).next()?];
        let has_clause_to_itself = is_only_filler(clause[0]) && is_only_filler(clause[2]);
        let declares_rule = has_clause_to_itself && ABOUT_A_RULE.is_match(&clause.concat());
        // The comma lets the next word count as the start of a clause.
        let rest = format!("{before}, {}", after.trim_start_matches([',', ' ']));
        let claim = Claim { kind, rest, is_fronted: is_only_filler(before), declares_rule };
        (kind != Kind::Adverb || declares_rule).then_some(claim)
    }

    pub fn is_habit(&self) -> bool {
        let words = &self.rest;
        if self.declares_rule {
            return !is_news(words);
        }
        match self.kind {
            Kind::FreeChoice => could_be_rule(words) && (has_sign_of_habit(words) || IMPERATIVE.is_match(words)),
            Kind::Own => is_lasting(words) && (self.is_fronted || has_sign_of_habit(words)),
            Kind::Universal | Kind::Adverb => is_lasting(words) && has_sign_of_habit(words),
        }
    }

    /// Whether a claim that says nothing of its own makes a habit of the sentence before it.
    pub fn extends(&self, previous: &str) -> bool {
        let implies_rule = self.declares_rule || self.kind == Kind::FreeChoice;
        let lasts =
            if implies_rule { could_be_rule(previous) } else { is_lasting(previous) && has_sign_of_habit(previous) };
        lasts && !QUESTION.is_match(previous) && !SOMEONE_ELSES.is_match(previous)
    }
}

/// Whether words name this project, and no other with it.
pub fn is_only_here(words: &str) -> bool {
    THIS_PROJECT.is_match(words) && !BEYOND_THIS_PROJECT.is_match(words) && !HERE_TOO.is_match(words)
}

pub fn is_only_filler(words: &str) -> bool {
    !FILLER.replace_all(words, "").contains(char::is_alphanumeric)
}

pub fn has_sign_of_habit(words: &str) -> bool {
    PERMANENT.is_match(words) || HABIT.is_match(words) || REQUEST.is_match(words)
}

fn is_news(words: &str) -> bool {
    SEEMING_HABIT.is_match(words) || (PASSING.is_match(words) && !PERMANENT.is_match(words))
}

/// Whether words could be a rule: they are neither news nor a task.
fn could_be_rule(words: &str) -> bool {
    !is_news(words) && (PERMANENT.is_match(words) || !TASK.is_match(words))
}

/// As [`could_be_rule`], for words that nothing else shows to be a rule.
pub fn is_lasting(words: &str) -> bool {
    could_be_rule(words) && (PERMANENT.is_match(words) || !LIKELY_TASK.is_match(words))
}
