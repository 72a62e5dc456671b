//! Has the classifier make up for a chat model's failures, so that a weak model is no worse than none.
//!
//! An empty list is the right answer to most turns, and is also all that some weak models ever give. So the model has a
//! record, and its silence counts only while that record is good.

use super::extract::Reply;
use crate::conversation::Activity;
use crate::language::{Extracted, statements};
use crate::model::{ModelRelation, Turn};
use crate::text;

/// With this many strikes a model is doubted. A reply that is of no use adds as many at once.
const DOUBTED: u32 = 20;
const MAX_STRIKES: u32 = 40;
/// What a reply with a supported fact takes off. An empty list for a plain fact adds only one, since a good model
/// gives many of those in a role-play.
const SUCCESS_CREDIT: u32 = 4;

/// Joins a model's reply, or None for an unusable one, with what the classifier found in the same turns.
/// A model that `has_guidance` may have left a fact out on purpose.
pub fn complete(
    reply: Option<Reply>,
    mut by_classifier: Vec<Extracted>,
    turns: &[Turn],
    has_guidance: bool,
    activity: &mut Activity,
) -> Vec<Extracted> {
    let strikes = activity.model_strikes;
    let Some(Reply { mut supported, unsupported }) = reply.filter(|it| !it.supported.is_empty() || it.unsupported == 0)
    else {
        activity.model_strikes = (strikes + DOUBTED).min(MAX_STRIKES);
        return by_classifier;
    };
    let missed_a_fact = !has_guidance && by_classifier.iter().any(|it| statements::is_surely_lasting(&it.text));
    activity.model_strikes = match supported.is_empty() {
        true => (strikes + u32::from(missed_a_fact)).min(MAX_STRIKES),
        false => strikes.saturating_sub(SUCCESS_CREDIT),
    };
    let is_doubted = activity.model_strikes >= DOUBTED;
    if is_doubted {
        supported.iter_mut().for_each(retire_nothing);
    }
    let has_gaps = is_doubted || (unsupported > 0 && !has_guidance);
    by_classifier.retain(|found| {
        let is_wanted = has_gaps || (!has_guidance && was_asked_for(found, turns));
        is_wanted && !supported.iter().any(|other| share_words(found, other))
    });
    supported.extend(by_classifier);
    supported
}

/// Both statements then stay, and are marked as in conflict.
fn retire_nothing(found: &mut Extracted) {
    if let Some((_, relation @ (ModelRelation::Replaces | ModelRelation::Refines))) =
        found.verdict.as_mut().and_then(|verdict| verdict.judgement.as_mut())
    {
        *relation = ModelRelation::Contradicts;
    }
}

fn was_asked_for(found: &Extracted, turns: &[Turn]) -> bool {
    let sentences = text::sentences(&turns[found.turn].text);
    sentences.into_iter().any(|sentence| sentence.contains(&found.text) && statements::asks_to_remember(sentence))
}

/// Whether two statements were drawn from the same words of one turn.
fn share_words(left: &Extracted, right: &Extracted) -> bool {
    let [left_terms, right_terms] = [left, right].map(|it| text::terms(it.quote.as_deref().unwrap_or_default()));
    left.turn == right.turn
        && text::overlap(&left_terms, &right_terms).max(text::overlap(&right_terms, &left_terms)) > 0.5
}
