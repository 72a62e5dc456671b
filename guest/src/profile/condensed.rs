//! The chat model's shorter wording for the facts of one facet, which a profile uses when it is short of room.
//!
//! A wording holds only while its facts are exactly those of the facet, so any change brings back the facts themselves.

use super::Profile;
use super::choose::{self, Subject};
use super::line::{Line, Section};
use crate::api::Result;
use crate::call::Call;
use crate::index::{Corpus, IndexCache};
use crate::language::bearing::Facet;
use crate::language::has_negation;
use crate::llm::reply;
use crate::model::{Audience, Id, Memory, Namespace, Zone, scope};
use crate::queue::{self, Task};
use crate::store::{self, Transaction, Versioned, keys};
use crate::{Host, limits, text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

pub const PROMPT: &str = include_str!("condense.prompt.txt");
const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Condensed {
    version: u32,
    /// The latest first.
    members: Vec<Id>,
    /// None while the model is being asked, and if its answer lost something.
    text: Option<String>,
}

fn read(host: &dyn Host, namespace: &Namespace) -> Result<Versioned<Vec<Condensed>>> {
    store::get_or_default(host, &keys::condensed(namespace.key()))
}

/// The facts of each facet that has several.
fn groups(lines: &[Line]) -> impl Iterator<Item = Vec<Id>> {
    let of_facet = |facet: Facet| {
        let lines = lines.iter().filter(move |line| line.section == Section::Facet(facet));
        lines.flat_map(|line| line.ids.clone()).collect::<Vec<Id>>()
    };
    Facet::ALL.into_iter().filter(|facet| !choose::has_one_value(*facet)).map(of_facet).filter(|ids| ids.len() > 1)
}

/// Puts each wording that still holds in the place of its facts' first line.
pub(super) fn apply(host: &dyn Host, corpus: &Corpus, mut lines: Vec<Line>) -> Result<Vec<Line>> {
    let current: Vec<Vec<Id>> = groups(&lines).collect();
    for partition in &corpus.partitions {
        for Condensed { members, text, .. } in read(host, &partition.namespace)?.value {
            let Some(text) = text.filter(|_| current.contains(&members)) else { continue };
            lines.retain(|line| !members[1..].contains(&line.ids[0]));
            if let Some(first) = lines.iter_mut().find(|line| line.ids[0] == members[0]) {
                *first = Line { text, ids: members, ..first.clone() };
            }
        }
    }
    Ok(lines)
}

/// Queues a job for each facet of a loaded namespace that has not been asked about, if its profile is short of room.
pub fn request(call: &Call, indexes: &IndexCache, transaction: &mut Transaction, namespace: &Namespace) -> Result<()> {
    let is_a_persons = !scope::is_project(&namespace.scope) && !matches!(namespace.audience, Audience::Chat(_));
    if !is_a_persons || !namespace.is_facts() || call.config.profile_chars == 0 || call.host.describe().chat.is_none() {
        return Ok(());
    }
    let corpus = indexes.corpus(std::slice::from_ref(namespace));
    let lines = choose::lines(&corpus, Subject::Person, &Zone::utc(), call.now)?;
    if Profile::fitted(lines.clone(), Subject::Person, call.config.profile_chars).left_out.is_empty() {
        return Ok(());
    }
    let mut known = read(call.host, namespace)?;
    let wanted: Vec<Vec<Id>> = groups(&lines).collect();
    let before = known.value.clone();
    known.value.retain(|condensed| wanted.contains(&condensed.members));
    for members in wanted.into_iter().filter(|members| before.iter().all(|condensed| condensed.members != *members)) {
        let facts = facts_of(&corpus, &members)?;
        queue::enqueue_upkeep(call, transaction, &facts, |excerpts| Task::Condense {
            members: members.clone(),
            excerpts,
        });
        known.value.push(Condensed { version: VERSION, members, text: None });
    }
    if known.value != before {
        transaction.save(&known);
    }
    Ok(())
}

fn facts_of(corpus: &Corpus, members: &[Id]) -> Result<Vec<Memory>> {
    corpus.memories(&members.iter().filter_map(|id| corpus.find(*id)).collect::<Vec<_>>())
}

/// Keeps a model's wording, unless it has lost something.
pub fn take(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    namespace: &Namespace,
    members: &[Id],
    answer: &str,
) -> Result<()> {
    let object = serde_json::Value::Object(reply::object_with(answer, &["summary"])?);
    let wording = text::one_line(reply::field(&object, "summary").unwrap_or_default(), 2 * limits::SUMMARY_CHARS);
    let namespaces = std::slice::from_ref(namespace);
    indexes.load(namespaces)?;
    let facts: Vec<String> =
        facts_of(&indexes.corpus(namespaces), members)?.iter().map(Memory::masked_summary).collect();
    let mut known = read(call.host, namespace)?;
    let waiting = known.value.iter_mut().find(|condensed| condensed.members == members);
    if let Some(condensed) = waiting.filter(|_| is_faithful(&wording, &facts) && !text::holds_secret(&wording)) {
        condensed.text = Some(wording);
        transaction.save(&known);
    }
    Ok(())
}

/// Whether a wording is shorter than some facts, has every word of theirs but function words, and keeps to their negation.
fn is_faithful(wording: &str, facts: &[String]) -> bool {
    let kept = text::unigrams(wording);
    facts.iter().flat_map(|fact| text::unigrams(fact)).all(|term| kept.contains(&term))
        && has_negation(wording) == facts.iter().any(|fact| has_negation(fact))
        && (1..facts.iter().map(String::len).sum()).contains(&wording.len())
}

/// Drops the wordings of erased facts.
pub fn scrub(
    host: &dyn Host,
    transaction: &mut Transaction,
    namespace: &Namespace,
    erased: &BTreeSet<Id>,
) -> Result<()> {
    transaction.retain(read(host, namespace)?, |condensed| !condensed.members.iter().any(|it| erased.contains(it)));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allergen_that_two_facts_share_must_stay() {
        let facts = ["My wife is allergic to latex", "My son is allergic to latex", "My son is allergic to kiwi"]
            .map(String::from);
        assert!(is_faithful("Wife and son allergic to latex, son to kiwi", &facts));
        assert!(!is_faithful("Wife and son allergic to kiwi", &facts));
    }
}
