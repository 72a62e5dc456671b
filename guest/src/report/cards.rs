//! Memories in brief, the conflicts among them, and the search for their words.

use crate::api::*;
use crate::index::{Corpus, Doc, Row};
use crate::model::{Id, Memory, Timestamp};
use crate::text::{self, Kind, Term};
use crate::{episodes, lifecycle};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The most records that one call reads to learn what the index cannot tell.
const MAX_READ: usize = 2000;

/// Sorts the newest first. It is also the cursor, so a page stays put while memories come and go.
pub type Position = Reverse<(i64, Doc)>;

pub fn cards(corpus: &Corpus, docs: &[Doc], now: Timestamp) -> Result<Vec<Card>> {
    Ok(docs.iter().zip(corpus.memories(docs)?).map(|(doc, memory)| card(corpus, *doc, &memory, now)).collect())
}

pub fn card(corpus: &Corpus, doc: Doc, memory: &Memory, now: Timestamp) -> Card {
    Card {
        id: memory.id.to_string(),
        summary: episodes::summary(memory),
        category: memory.category,
        scope: memory.namespace.scope.clone(),
        state: memory.state_at(now),
        tier: lifecycle::tier_name(corpus.row(doc), now).into(),
        at: memory.at.to_string(),
        tags: memory.tags.clone(),
        standing: memory.standing,
        conflicted: rivals(corpus, memory, now).next().is_some(),
    }
}

/// The memories in force that disagree with one in force.
fn rivals<'a>(corpus: &'a Corpus, memory: &'a Memory, now: Timestamp) -> impl Iterator<Item = Doc> + 'a {
    let in_force = move |id: &Id| corpus.find(*id).filter(|doc| corpus.row(*doc).state_at(now) == Some(State::Current));
    memory.conflicts.iter().filter_map(in_force).filter(move |_| memory.state_at(now) == State::Current)
}

/// Each open conflict once, with its later side first. The newest come first.
pub fn conflicts(corpus: &Corpus, now: Timestamp) -> Result<Vec<[Doc; 2]>> {
    let marked = newest(positions(corpus, |_, row| row.has(Row::CONFLICTED) && row.is_current()), MAX_READ);
    let mut seen = BTreeSet::new();
    let mut pairs = Vec::new();
    for (doc, memory) in marked.iter().zip(corpus.memories(&marked)?) {
        for rival in rivals(corpus, &memory, now).filter(|rival| seen.insert((*doc.min(rival), *doc.max(rival)))) {
            pairs.push(if lifecycle::is_later(corpus, rival, *doc, now) { [rival, *doc] } else { [*doc, rival] });
        }
    }
    Ok(pairs)
}

/// Both sides of each open conflict.
pub fn in_conflict(corpus: &Corpus, now: Timestamp) -> Result<BTreeSet<Doc>> {
    Ok(conflicts(corpus, now)?.into_iter().flatten().collect())
}

pub fn positions(corpus: &Corpus, admits: impl Fn(Doc, &Row) -> bool) -> Vec<Position> {
    corpus.rows().filter(|(doc, row)| admits(*doc, row)).map(|(doc, row)| Reverse((row.at, doc))).collect()
}

pub fn newest(mut positions: Vec<Position>, count: usize) -> Vec<Doc> {
    if positions.len() > count {
        positions.select_nth_unstable(count);
        positions.truncate(count);
    }
    positions.sort_unstable();
    positions.into_iter().map(|Reverse((_, doc))| doc).collect()
}

pub fn search(corpus: &Corpus, query: &str, admits: impl Fn(Doc, &Row) -> bool) -> Result<Vec<Position>> {
    let position = |doc: Doc| Reverse((corpus.row(doc).at, doc));
    let mut found = holding_all(corpus, query);
    found.extend(corpus.resolve(query).ok().filter(|doc| !found.contains(doc)));
    found.retain(|doc| admits(*doc, corpus.row(*doc)));
    if found.is_empty() {
        // The index has whole words only, and someone who is typing has not finished theirs.
        let latest = newest(positions(corpus, admits), MAX_READ);
        let letters = text::fold(query);
        for (doc, memory) in latest.iter().zip(corpus.memories(&latest)?) {
            let wording = text::fold(&memory.searchable());
            found.extend(letters.split_whitespace().all(|part| wording.contains(part)).then_some(*doc));
        }
    }
    Ok(found.into_iter().map(position).collect())
}

/// Function words count only in a query that has no others.
fn holding_all(corpus: &Corpus, query: &str) -> Vec<Doc> {
    let tokens = text::tokens(query);
    let is_telling = |kind: Kind| !matches!(kind, Kind::Weak | Kind::Joint);
    let has_telling = tokens.iter().any(|token| is_telling(token.kind));
    let terms: BTreeSet<Term> =
        tokens.iter().filter(|token| is_telling(token.kind) || !has_telling).map(|token| token.term).collect();
    let mut found: Option<Vec<Doc>> = None;
    for term in terms {
        let mut matching_docs = Vec::new();
        corpus.postings(term, |doc, _, _| {
            matching_docs.extend(found.as_ref().is_none_or(|found| found.binary_search(&doc).is_ok()).then_some(doc));
        });
        matching_docs.sort_unstable();
        found = Some(matching_docs);
    }
    found.unwrap_or_default()
}
