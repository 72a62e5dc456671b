//! A person's verdict on two memories that disagree.

use super::update::{adjust, changeable};
use crate::access::Access;
use crate::api::{Fault, ResolveRequest, Result, Updated};
use crate::call::Call;
use crate::index::{Corpus, IndexCache};
use crate::lifecycle::DOUBTED;
use crate::model::Id;
use crate::reconcile::Edits;
use crate::store::audit::{Change, Settings};
use mymem_messages as messages;

pub fn resolve(call: &Call, indexes: &mut IndexCache, access: &Access, request: &ResolveRequest) -> Result<Updated> {
    let namespaces = access.readable(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut edits = Edits::by(&access.agent);
    let id = decide(&corpus, &mut edits, request)?;
    edits.commit(call)?;
    Ok(Updated { id: id.to_string(), supersedes: None })
}

/// Gives the memory that holds.
pub fn decide(corpus: &Corpus, edits: &mut Edits, request: &ResolveRequest) -> Result<Id> {
    let (doc, kept) = changeable(corpus, &request.memory_id)?;
    let (other_doc, other) = changeable(corpus, &request.other_id)?;
    let disagree = kept.conflicts.contains(&other.id) || other.conflicts.contains(&kept.id);
    if !disagree || kept.archived || other.archived {
        return Err(Fault::Invalid(messages::not_in_conflict(kept.id, other.id)));
    }
    let confidence = kept.confidence.max(other.confidence);
    if request.both_hold == Some(true) {
        for (doc, rival) in [(doc, other.id), (other_doc, kept.id)] {
            edits.change(corpus, doc)?.conflicts.retain(|known| *known != rival);
        }
        edits.audit_reconciled(&kept, other.id);
    } else {
        // The marks stay, so that bringing it back from the archive brings back the conflict.
        edits.change(corpus, other_doc)?.confidence = other.confidence.min(DOUBTED);
        let archived = Settings { archived: true, pinned: false, ..Settings::of(&other) };
        adjust(corpus, edits, other_doc, archived, Change::Archived)?;
    }
    let cleared = [(doc, &kept, other.id), (other_doc, &other, kept.id)];
    for (doc, memory, rival) in cleared.into_iter().take(if request.both_hold == Some(true) { 2 } else { 1 }) {
        let is_open = |id: &_| *id != rival && corpus.find(*id).is_some_and(|doc| corpus.row(doc).is_current());
        if !memory.conflicts.iter().any(is_open) {
            edits.change(corpus, doc)?.confidence = confidence;
        }
    }
    Ok(kept.id)
}
