//! The chain of a memory's versions, which is a doubly linked list, and the memories derived from it.

use super::edits::Edits;
use super::relate;
use crate::api::{LinkKind, Result};
use crate::index::{Corpus, Doc, Marker};
use crate::model::{Id, Link, Memory};
use std::collections::BTreeSet;

/// Every version of a memory, newest first.
pub fn versions(corpus: &Corpus, doc: Doc) -> Result<Vec<(Doc, Memory)>> {
    let memory = corpus.memory(doc)?;
    // Imported lines may name each other in a circle.
    let mut visited = BTreeSet::from([doc]);
    let mut versions = walk(corpus, &memory, |memory| memory.superseded_by, usize::MAX, &mut visited)?;
    let older = walk(corpus, &memory, |memory| memory.supersedes, usize::MAX, &mut visited)?;
    versions.reverse();
    versions.push((doc, memory));
    versions.extend(older);
    Ok(versions)
}

/// Up to `limit` of the versions before one, nearest first.
pub fn older(corpus: &Corpus, doc: Doc, limit: usize) -> Result<Vec<(Doc, Memory)>> {
    walk(corpus, &corpus.memory(doc)?, |memory| memory.supersedes, limit, &mut BTreeSet::from([doc]))
}

/// Up to `limit` of the versions after one, nearest first.
pub fn newer(corpus: &Corpus, doc: Doc, limit: usize) -> Result<Vec<(Doc, Memory)>> {
    walk(corpus, &corpus.memory(doc)?, |memory| memory.superseded_by, limit, &mut BTreeSet::from([doc]))
}

/// The versions on one side of a memory, nearest first.
fn walk(
    corpus: &Corpus,
    start: &Memory,
    step: fn(&Memory) -> Option<Id>,
    limit: usize,
    visited: &mut BTreeSet<Doc>,
) -> Result<Vec<(Doc, Memory)>> {
    let mut found = Vec::new();
    let mut next = step(start);
    while let Some(doc) = next.and_then(|id| corpus.find(id))
        && found.len() < limit
        && visited.insert(doc)
    {
        let memory = corpus.memory(doc)?;
        next = step(&memory);
        found.push((doc, memory));
    }
    Ok(found)
}

/// Retires a memory in favour of a new one, which inherits its confirmed links and its promotion.
pub fn supersede(corpus: &Corpus, edits: &mut Edits, old: Id, new: &mut Memory) -> Result<()> {
    let retired = edits.change_id(corpus, old)?;
    retired.superseded_by = Some(new.id);
    retired.valid_until = Some(retired.valid_until.map_or(new.valid_from, |until| until.min(new.valid_from)));
    retired.end_checked = true;
    new.supersedes = Some(old);
    new.pinned = retired.pinned;
    new.secret |= retired.secret;
    new.conflicts.retain(|other| *other != old);
    retired.conflicts.retain(|other| *other != new.id);
    for link in retired.links.clone().into_iter().filter(|link| link.kind != LinkKind::Semantic) {
        let Some(other) = corpus.find(link.other(old)).filter(|_| link.other(old) != new.id) else { continue };
        let renamed = |end: Id| if end == old { new.id } else { end };
        let link = Link { from: renamed(link.from), to: renamed(link.to), ..link };
        if relate::attach(edits.change(corpus, other)?, link) {
            relate::attach(new, link);
        }
    }
    Ok(())
}

/// Takes back a supersession, so that the two are memories of their own.
pub fn reinstate(corpus: &Corpus, edits: &mut Edits, retired: Doc, successor: Doc) -> Result<()> {
    let successor = edits.change(corpus, successor)?;
    successor.supersedes = None;
    let replaced_at = successor.valid_from;
    let retired = edits.change(corpus, retired)?;
    retired.superseded_by = None;
    // A passing fact keeps its own end.
    retired.valid_until = retired.valid_until.filter(|until| *until != replaced_at);
    Ok(())
}

/// The versions of one memory, newest first.
pub type Versions = Vec<(Doc, Memory)>;

/// Each memory that was derived from some others.
pub fn derived_from(corpus: &Corpus, sources: &[(Doc, Memory)]) -> Result<Vec<Versions>> {
    let mut derived = Vec::new();
    let mut visited = BTreeSet::new();
    for doc in sources.iter().flat_map(|(_, source)| corpus.marked(Marker::Member(source.id))) {
        if !visited.contains(&doc) {
            let versions = versions(corpus, doc)?;
            visited.extend(versions.iter().map(|(doc, _)| *doc));
            derived.push(versions);
        }
    }
    Ok(derived)
}
