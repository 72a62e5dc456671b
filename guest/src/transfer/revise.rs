//! Carries over what has happened to a memory at its source, when it is imported again.
//!
//! A memory only ever moves on, to be replaced, ended, archived or forgotten. So exports may come in any order.

use crate::api::{Result, State};
use crate::index::{Corpus, Doc};
use crate::model::{Id, Memory, Origin};
use crate::reconcile::{Edits, supersede, versions};
use crate::text::hash;

/// Says whether a line told anything new. `was_restored` is whether the user has brought the memory back here.
pub fn revise(
    corpus: &Corpus,
    edits: &mut Edits,
    doc: Doc,
    line: &Memory,
    was_restored: impl FnOnce() -> Result<bool>,
) -> Result<bool> {
    let stored = corpus.memory(doc)?;
    if stored.external_id.is_some() && stored.text != line.text && stored.stub.is_none() {
        return reword(corpus, edits, doc, line);
    }
    let mut revised = stored.clone();
    if stored.superseded_by.is_none() {
        revised.superseded_by = line.superseded_by;
        revised.valid_until = stored.valid_until.into_iter().chain(line.valid_until).min();
        revised.end_checked |= line.end_checked && revised.valid_until != stored.valid_until;
    }
    revised.archived |= line.archived && !stored.pinned;
    revised.forgotten_at = stored.forgotten_at.or(line.forgotten_at);
    if let Some((own, theirs)) = revised.passage.as_mut().zip(line.passage.as_ref()) {
        own.hidden.extend(theirs.hidden.clone());
    }
    let is_new = revised != stored && !was_restored()?;
    if is_new {
        *edits.change(corpus, doc)? = revised;
    }
    Ok(is_new)
}

/// Another system rewrites a row under its id. Here its new words are a new version, unless the user has had their say.
fn reword(corpus: &Corpus, edits: &mut Edits, doc: Doc, line: &Memory) -> Result<bool> {
    let versions = versions(corpus, doc)?;
    let newest = &versions[0].1;
    let is_untouched = newest.source.origin == Origin::Import && !newest.edited && newest.state() == State::Current;
    let is_later = line.valid_from >= newest.valid_from && versions.iter().all(|(_, it)| it.text != line.text);
    // An import that was undone has left its version behind.
    let ids = std::iter::successors(Some(line.id), |id| Some(Id(hash(&[&id.to_string(), &line.text]))));
    let id = ids.skip(1).find(|id| corpus.find(*id).is_none()).unwrap_or(line.id);
    if !is_untouched || !is_later || edits.change(corpus, versions[0].0)?.superseded_by.is_some() {
        return Ok(false);
    }
    let mut new = Memory { id, links: Vec::new(), ..line.clone() };
    supersede(corpus, edits, newest.id, &mut new)?;
    edits.add_quietly(new);
    Ok(true)
}
