//! Decides which intents a message makes fire.

use super::{Intent, read};
use crate::access::Access;
use crate::api::{IntentStatus, Result};
use crate::call::Call;
use crate::model::{Audience, Namespace, scope};
use crate::store::Transaction;
use crate::text::{self, Term, Wording};
use std::cell::LazyCell;
use std::collections::BTreeSet;

const MAX_PER_PROMPT: usize = 3;

/// Gives those that fire, oldest first, and adds that to a transaction.
pub fn fire(call: &Call, transaction: &mut Transaction, access: &Access, message: &str) -> Result<Vec<Intent>> {
    if message.is_empty() || access.automation.is_some() {
        return Ok(Vec::new());
    }
    let mut list = read(call.host, &Namespace::new(&scope::of_agent(&access.agent), Audience::Owner))?;
    let words = LazyCell::new(|| Words::of(message));
    let fires = |intent: &&mut Intent| {
        intent.status(call.now) == IntentStatus::Armed
            && reaches(intent, access)
            && intent.keywords.iter().any(|keyword| words.hold(keyword) && has_signs(message, keyword))
    };
    let mut fired = Vec::new();
    for intent in list.value.iter_mut().filter(fires).take(MAX_PER_PROMPT) {
        intent.fires += 1;
        intent.last_fired = Some(call.now);
        fired.push(intent.clone());
    }
    if !fired.is_empty() {
        transaction.save(&list);
    }
    Ok(fired)
}

/// A reminder is the owner's own. Others hear it only if it is meant for anyone, or was asked for in front of them.
fn reaches(intent: &Intent, access: &Access) -> bool {
    let is_where_it_was_made = access.private().is_some_and(|here| here.audience == intent.made_for);
    let is_for_them = intent.for_anyone || access.is_owner() || (is_where_it_was_made && access.is_owner_speaking);
    let is_on_channel =
        |wanted: &String| access.channel.as_ref().is_some_and(|channel| channel.eq_ignore_ascii_case(wanted));
    let is_in_conversation =
        |wanted: &String| [&access.chat_id, &access.session].iter().any(|it| it.as_ref() == Some(wanted));
    is_for_them
        && intent.channel.as_ref().is_none_or(is_on_channel)
        && intent.conversation.as_ref().is_none_or(is_in_conversation)
}

/// Words leave out the signs that tell "C++" and "C#" from "C".
fn has_signs(message: &str, keyword: &str) -> bool {
    keyword
        .split_whitespace()
        .filter(|word| word.ends_with(['+', '#']))
        .all(|word| message.to_lowercase().contains(word))
}

/// A message's words, as they are written and as they are stemmed.
struct Words {
    wording: Wording,
    terms: BTreeSet<Term>,
}

impl Words {
    fn of(message: &str) -> Self {
        Self { wording: wording(message), terms: text::terms(message).into_iter().collect() }
    }

    /// Whether every word of a keyword is among them.
    fn hold(&self, keyword: &str) -> bool {
        let has_stems = |words: &str| {
            let stems = text::terms(words);
            !stems.is_empty() && stems.iter().all(|stem| self.terms.contains(stem))
        };
        let wanted = wording(keyword);
        match wanted.words().next() {
            Some(_) => wanted.words().all(|word| self.wording.has(word) || has_stems(word)),
            None => has_stems(keyword),
        }
    }
}

fn wording(text: &str) -> Wording {
    Wording::new(&text::simplified(text))
}
