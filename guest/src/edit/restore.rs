//! Brings back what was forgotten or evicted.

use super::log::Log;
use crate::api::{Fault, Result};
use crate::call::Call;
use crate::forget::{self, Restoration};
use crate::index::{Doc, IndexCache};
use crate::model::{Id, Namespace};
use crate::reconcile::{Edits, Versions, versions};
use crate::store::audit::Change;
use std::collections::BTreeSet;

/// Commits. `change` is the deletion that also hid single sentences, if those are to come back too.
pub fn restore(
    call: &Call,
    indexes: &mut IndexCache,
    namespaces: &[Namespace],
    log: &Log,
    docs: &[Doc],
    change: Option<Id>,
    mut edits: Edits,
) -> Result<()> {
    let episodes = forget::load_reach(call, indexes, namespaces, docs)?;
    let corpus = indexes.corpus(namespaces);
    let mut memories: Vec<Versions> = docs.iter().map(|doc| versions(&corpus, *doc)).collect::<Result<_>>()?;
    let audience = &memories.first().ok_or(Fault::Conflict)?[0].1.namespace.audience.clone();
    let evicted: BTreeSet<Id> = log.live().filter(|it| it.change == Change::Evicted).map(|it| it.memory).collect();
    for (doc, newest) in memories.iter().map(|versions| &versions[0]) {
        edits.audit(newest, Change::Restored, None);
        // It counts as used, or it would be the next to be evicted again.
        if evicted.contains(&newest.id) {
            edits.change(&corpus, *doc)?.usage.used_at = Some(call.now);
        }
    }
    memories.retain(|versions| versions[0].1.forgotten_at.is_some());
    let restoration = Restoration { audience, memories: &memories, change };
    let mut transaction = call.transaction();
    let episodes = indexes.corpus(&episodes);
    forget::restore(call.host, &corpus, &episodes, &mut transaction, &mut edits, restoration, &log.entries)?;
    edits.write(call, &mut transaction)?;
    transaction.commit()
}
