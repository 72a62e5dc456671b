//! The user's rules for how long memories are kept. With none, all are kept for good.

use super::policy::days_untouched;
use crate::api::{Result, State};
use crate::config::{Action, InState, Rule};
use crate::index::{Corpus, Doc, Row};
use crate::model::Timestamp;

/// What the first rule that has come due says of a memory. One that the user promoted is kept.
pub fn action(rules: &[Rule], corpus: &Corpus, doc: Doc, now: Timestamp) -> Result<Action> {
    let row = corpus.row(doc);
    let namespace = &corpus.partition(doc).namespace;
    let state = match row.state_at(now) {
        Some(State::Forgotten) => InState::Forgotten,
        _ if row.has(Row::PINNED) => return Ok(Action::Keep),
        Some(State::Current) => InState::Current,
        Some(State::Expired) => InState::Expired,
        Some(State::Archived) => InState::Archived,
        Some(State::Superseded) | None => return Ok(Action::Keep),
    };
    let applies = |rule: &&Rule| {
        rule.scope.as_ref().is_none_or(|wanted| *wanted == namespace.scope)
            && rule.collection.is_none_or(|wanted| wanted == namespace.collection)
            && rule.category.is_none_or(|wanted| wanted.0 == row.category() && !namespace.is_episodes())
            && rule.state.is_none_or(|wanted| wanted == state)
            && (rule.action, state) != (Action::Forget, InState::Forgotten)
    };
    for rule in rules.iter().filter(applies) {
        let days = match state {
            InState::Forgotten => match corpus.memory(doc)? {
                memory if memory.superseded_by.is_some() => return Ok(Action::Keep),
                memory if rule.state.is_some() => (now.0 - memory.forgotten_at.unwrap_or(now).0) / Timestamp::DAY,
                _ => days_untouched(row, now),
            },
            InState::Expired if rule.state.is_some() => (now.0 - row.valid_until) / Timestamp::DAY,
            _ => days_untouched(row, now),
        };
        if rule.after_days.is_none_or(|after| days >= i64::from(after)) {
            return Ok(rule.action);
        }
    }
    Ok(Action::Keep)
}
