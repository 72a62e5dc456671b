//! Does the same to several memories, as one change.

use super::log::Log;
use super::restore::restore;
use super::update::{adjust, require_fact};
use super::{MAX_AT_ONCE, change_id, changed, move_memories};
use crate::access::Access;
use crate::api::{BulkAction, BulkRequest, Changed, Fault, MoveRequest, Result};
use crate::call::Call;
use crate::forget;
use crate::index::{Corpus, Doc, IndexCache};
use crate::model::Memory;
use crate::reconcile::{Edits, versions};
use crate::store::audit::{Change, Settings};
use mymem_messages as messages;
use std::collections::BTreeSet;

/// A memory that is as the action would leave it is passed over. One that it cannot apply to stops the call.
pub fn bulk(call: &Call, indexes: &mut IndexCache, access: &Access, request: &BulkRequest) -> Result<Changed> {
    let change = change_id(call, request.change.as_deref())?;
    if request.action == BulkAction::Move {
        return relocate(call, indexes, access, request);
    }
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut edits = Edits::by(&access.agent).in_one_change(change);
    let mut ids = Vec::new();
    // Those to forget, or to bring back from that.
    let mut docs = Vec::new();
    for (doc, memory) in latest_versions(&corpus, &request.memory_ids)? {
        match (request.action, memory.forgotten_at) {
            (BulkAction::Forget, Some(_)) => continue,
            (BulkAction::Forget, None) | (BulkAction::Restore, Some(_)) => docs.push(doc),
            (BulkAction::Restore, None) if !memory.archived => continue,
            _ => {
                let (settings, change) = settings_after(request, &memory)?;
                if settings == Settings::of(&memory) {
                    continue;
                }
                adjust(&corpus, &mut edits, doc, settings, change)?;
            }
        }
        ids.push(memory.id);
    }
    let mut result = changed(change, ids);
    match request.action {
        _ if docs.is_empty() => edits.commit(call)?,
        BulkAction::Forget => {
            result.unreached = forget::forget_all(call, indexes, &namespaces, &docs, false, edits)?.unreached
        }
        _ => restore(call, indexes, &namespaces, &Log::read(call, &namespaces)?, &docs, None, edits)?,
    }
    Ok(result)
}

/// Each memory once, in the order of the ids.
pub fn latest_versions(corpus: &Corpus, ids: &[String]) -> Result<Vec<(Doc, Memory)>> {
    if ids.is_empty() || ids.len() > MAX_AT_ONCE {
        return Err(Fault::Invalid(format!("memoryIds must hold from 1 to {MAX_AT_ONCE} ids")));
    }
    let latest = |id: &String| Ok(versions(corpus, corpus.resolve(id)?)?.swap_remove(0));
    let mut memories: Vec<(Doc, Memory)> = ids.iter().map(latest).collect::<Result<_>>()?;
    let mut seen = BTreeSet::new();
    memories.retain(|(doc, _)| seen.insert(*doc));
    Ok(memories)
}

fn settings_after(request: &BulkRequest, memory: &Memory) -> Result<(Settings, Change)> {
    require_fact(memory)?;
    if memory.forgotten_at.is_some() {
        return Err(Fault::Invalid(messages::cannot_change_forgotten(memory.id)));
    }
    let now = Settings::of(memory);
    Ok(match request.action {
        BulkAction::Archive => (Settings { archived: true, pinned: false, ..now }, Change::Archived),
        BulkAction::Pin => (Settings { archived: false, pinned: true, ..now }, Change::Promoted),
        BulkAction::Unpin => (Settings { pinned: false, ..now }, Change::Adjusted),
        BulkAction::Restore => (Settings { archived: false, ..now }, Change::Restored),
        _ => {
            let category = request.category.ok_or_else(|| Fault::Invalid("recategorise needs a category".into()))?;
            (Settings { category, ..now }, Change::Adjusted)
        }
    })
}

fn relocate(call: &Call, indexes: &mut IndexCache, access: &Access, request: &BulkRequest) -> Result<Changed> {
    let BulkRequest { memory_ids, to, change, .. } = request.clone();
    let to = to.ok_or_else(|| Fault::Invalid("move needs a scope in to".into()))?;
    let request =
        MoveRequest { memory_ids, to, change, query: None, session: None, all: None, from: None, dry_run: None };
    let moved = move_memories(call, indexes, access, &request)?;
    let memories: Vec<String> = moved.memories.into_iter().map(|card| card.id).collect();
    Ok(Changed { change: Some(moved.change).filter(|_| !memories.is_empty()), memories, unreached: Vec::new() })
}
