//! Reverts the latest change to a memory. That is a change like any other, so it can be undone too.

use super::relocate;
use super::update::adjust;
use crate::access::Access;
use crate::api::{Fault, Result, UndoRequest, Undone};
use crate::call::Call;
use crate::forget::{self, Restoration};
use crate::index::{Corpus, Doc, IndexCache};
use crate::model::{Id, Memory};
use crate::reconcile::{Edits, conflicts, supersede, versions};
use crate::store::audit::{self, Change};
use crate::{limits, text};
use mymem_messages as messages;

pub fn undo(call: &Call, indexes: &mut IndexCache, access: &Access, request: &UndoRequest) -> Result<Undone> {
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;

    let trail = audit::trail(call.host, &namespaces)?;
    if let Some(undone) = relocate::undo_move(call, indexes, access, request, &trail)? {
        return Ok(undone);
    }
    let doc = match &request.memory_id {
        Some(id) => indexes.corpus(&namespaces).resolve(id)?,
        None => last_changed_by(&indexes.corpus(&namespaces), &trail, &access.agent)?,
    };
    let named = Id(indexes.corpus(&namespaces).row(doc).id);
    let latest = trail.iter().find(|entry| entry.memory == named).filter(|entry| entry.change == Change::Forgotten);
    if let Some(change) = latest.and_then(|entry| entry.group) {
        return undo_request_to_forget(call, indexes, access, &trail, change);
    }
    let episodes = forget::load_reach(call, indexes, &namespaces, &[doc])?;
    let corpus = indexes.corpus(&namespaces);
    let mut edits = Edits::by(&access.agent);
    let mut transaction = call.transaction();
    let versions = versions(&corpus, doc)?;
    let (doc, newest) = &versions[0];
    let latest = trail.iter().find(|entry| entry.memory == newest.id);
    let mut current = newest.clone();
    let action = if newest.forgotten_at.is_some() {
        forget::restore(
            call.host,
            &corpus,
            &indexes.corpus(&episodes),
            &mut transaction,
            &mut edits,
            Restoration {
                audience: &newest.namespace.audience,
                memories: std::slice::from_ref(&versions),
                change: None,
            },
            &trail,
        )?;
        edits.audit(newest, Change::Restored, None);
        Change::Restored
    } else if let Some(rival) = latest.and_then(|entry| entry.rival) {
        if let Some(rival) = corpus.find(rival) {
            conflicts::mark_conflict(edits.change(&corpus, rival)?, &mut current);
            *edits.change(&corpus, *doc)? = current.clone();
        }
        edits.audit(newest, Change::Conflict, None);
        Change::Reverted
    } else if let Some(was) = latest.and_then(|entry| entry.was) {
        adjust(&corpus, &mut edits, *doc, was, Change::Reverted)?;
        Change::Reverted
    } else if let Some((earlier_doc, earlier)) = versions.get(1) {
        current = revived(call, earlier, newest);
        supersede(&corpus, &mut edits, newest.id, &mut current)?;
        edits.add(current.clone(), corpus.vectors(&[*earlier_doc])?.pop().flatten(), Change::Reverted);
        Change::Reverted
    } else {
        forget::remove(call, indexes, &namespaces, &[*doc], false, edits)?;
        return Ok(Undone { id: newest.id.to_string(), summary: newest.summary(), action: Change::Forgotten.name() });
    };
    edits.write(call, &mut transaction)?;
    transaction.commit()?;
    Ok(Undone { id: current.id.to_string(), summary: current.summary(), action: action.name() })
}

/// Brings back all that one request to forget a subject hid.
fn undo_request_to_forget(
    call: &Call,
    indexes: &mut IndexCache,
    access: &Access,
    trail: &[audit::Entry],
    change: Id,
) -> Result<Undone> {
    let namespaces = access.collections(None)?;
    let entries = trail.iter().filter(|entry| entry.group == Some(change));
    let mut docs: Vec<Doc> = entries.filter_map(|entry| indexes.corpus(&namespaces).find(entry.memory)).collect();
    docs.dedup();
    let episodes = forget::load_reach(call, indexes, &namespaces, &docs)?;
    let corpus = indexes.corpus(&namespaces);
    let named = corpus.memories(&docs)?;
    let first = named.first().ok_or(Fault::Conflict)?;
    let facts = docs.iter().zip(&named).filter(|(_, it)| it.passage.is_none() && it.forgotten_at.is_some());
    let facts: Vec<_> = facts.map(|(doc, _)| versions(&corpus, *doc)).collect::<Result<_>>()?;
    let restoration = Restoration { audience: &first.namespace.audience, memories: &facts, change: Some(change) };
    let mut edits = Edits::by(&access.agent);
    let mut transaction = call.transaction();
    forget::restore(call.host, &corpus, &indexes.corpus(&episodes), &mut transaction, &mut edits, restoration, trail)?;
    named.iter().rev().for_each(|memory| edits.audit(memory, Change::Restored, None));
    edits.write(call, &mut transaction)?;
    transaction.commit()?;
    let summaries: Vec<String> = named.iter().map(Memory::summary).collect();
    let summary = text::shorten(&summaries.join(" / "), limits::SUMMARY_CHARS);
    Ok(Undone { id: first.id.to_string(), summary, action: Change::Restored.name() })
}

/// The memory that an agent changed last.
fn last_changed_by(corpus: &Corpus, trail: &[audit::Entry], agent: &str) -> Result<Doc> {
    let latest = trail.iter().find(|entry| entry.by.as_deref() == Some(agent));
    let latest = latest.ok_or_else(|| Fault::NotFound(messages::nothing_to_undo()))?;
    corpus.find(latest.memory).ok_or_else(|| Fault::NotFound(messages::erase_is_final()))
}

/// An earlier version as a new one, to follow the version that replaced it.
fn revived(call: &Call, earlier: &Memory, newest: &Memory) -> Memory {
    // A passing fact keeps its own end. Any other ended only because it was replaced.
    let valid_until = earlier.valid_until.filter(|until| *until != newest.valid_from);
    Memory {
        id: call.new_id(),
        valid_from: call.now,
        valid_until,
        superseded_by: None,
        links: Vec::new(),
        ..earlier.clone()
    }
}
