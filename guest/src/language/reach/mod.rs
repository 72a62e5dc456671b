//! Finds a developer's statements that say how far they hold: in this project, or in all of their projects.
//!
//! A statement that wrongly travels is shown in every project, so each needs two things: a phrase for its reach, and a
//! sign that it lasts. "Bump the linter in all my repos" has only the first.

mod claim;
mod extent;
mod phrases;
#[cfg(test)]
mod tests;

use crate::text;
use claim::{Claim, has_sign_of_habit, is_lasting, is_only_filler, is_only_here};
use phrases::*;

/// How many sentences of a message are read.
const MAX_SENTENCES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    Here,
    Everywhere,
}

#[derive(Debug)]
pub struct Statement<'a> {
    pub reach: Reach,
    /// It stands on its own, so it may join two sentences.
    pub text: String,
    pub quote: &'a str,
    /// Whether it asks for something, as opposed to telling it.
    pub is_request: bool,
}

/// The statements of a message that say how far they hold.
pub fn statements<'a>(sentences: &[&'a str]) -> Vec<Statement<'a>> {
    let sentences = &sentences[..sentences.len().min(MAX_SENTENCES)];
    let mut found: Vec<Statement> = Vec::new();
    // Such as "For all my projects:", above a list.
    let mut lead_in: Option<&str> = None;
    for (index, sentence) in sentences.iter().copied().enumerate() {
        if let Some((lead_in, marker)) = lead_in.zip(LIST_MARKER.find(sentence)) {
            let item = &sentence[marker.end()..];
            found.extend(is_lasting(item).then(|| general(format!("{lead_in} {item}"), item)));
            continue;
        }
        lead_in = None;
        if QUESTION.is_match(sentence) && !POLITE_REQUEST.is_match(sentence) {
            continue;
        }
        let (habit, exception) = split_exception(sentence);
        let Some(claim) = Claim::read(habit) else {
            found.extend(local(sentence));
            continue;
        };
        if is_lead_in(sentence) {
            lead_in = Some(sentence).filter(|_| is_lasting(&claim.rest));
        } else if is_only_filler(&claim.rest) {
            let previous = sentences[..index].iter().copied().rfind(|previous| !is_only_filler(previous));
            let Some(previous) = previous.filter(|previous| claim.extends(previous)) else { continue };
            found.pop_if(|last| last.quote == previous);
            found.push(general(format!("{previous} {habit}"), previous));
        } else if claim.is_habit() {
            found.push(general(habit.to_owned(), habit));
            found.extend(exception.map(|exception| here(exception, REQUEST.is_match(exception))));
        } else {
            found.extend(local(sentence));
        }
    }
    found
}

/// Whether all of a statement is a general habit.
pub fn is_general_habit(statement: &str) -> bool {
    let sentences = text::sentences(statement);
    let found = statements(&sentences);
    found.len() == sentences.len() && !found.is_empty() && found.iter().all(|it| it.reach == Reach::Everywhere)
}

/// Whether a message opens by saying that the message before it holds in all projects.
pub fn extends_previous_message(message: &str) -> bool {
    let Some(opening) = text::sentences(message).first().copied() else { return false };
    !is_lead_in(opening)
        && !QUESTION.is_match(opening)
        && Claim::read(opening).is_some_and(|claim| is_only_filler(&claim.rest))
}

fn is_lead_in(sentence: &str) -> bool {
    sentence.ends_with([':', '：'])
}

fn general(text: String, quote: &str) -> Statement<'_> {
    Statement { reach: Reach::Everywhere, text, quote, is_request: true }
}

fn here(quote: &str, is_request: bool) -> Statement<'_> {
    Statement { reach: Reach::Here, text: quote.to_owned(), quote, is_request }
}

/// A convention or a fact of this project.
fn local(sentence: &str) -> Option<Statement<'_>> {
    let rest = HERE.replace(sentence, "");
    let is_convention = rest.len() < sentence.len() && has_sign_of_habit(&rest);
    let is_verb = |verb: regex::Match| text::could_be_base_verb(&verb.as_str().to_lowercase());
    let has_lasting_clause =
        LASTING_CLAUSE.captures(sentence).is_some_and(|found| found.name("verb").is_none_or(is_verb));
    let is_request = has_lasting_clause || (is_convention && REQUEST.is_match(&rest));
    let is_statement = is_request || is_convention || PROJECT_FACT.is_match(sentence);
    (is_statement && is_lasting(&rest)).then(|| here(sentence, is_request))
}

fn split_exception(sentence: &str) -> (&str, Option<&str>) {
    let found = EXCEPTION.captures(sentence).filter(|found| is_only_here(&found[0]));
    match found.and_then(|found| Some((found.get(0)?, found.name("rest").or(found.name("chinese"))?))) {
        Some((whole, rest)) => (&sentence[..whole.start()], Some(rest.as_str())),
        None => (sentence, None),
    }
}
