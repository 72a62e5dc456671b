//! Takes back an import. What it added is soft-deleted, and what it corrected is as it was.

use super::log::{self, Log, is_built_on, version_ids};
use crate::access::Access;
use crate::api::{Fault, Result, State, Undone};
use crate::call::Call;
use crate::handoff::Chain;
use crate::index::{Corpus, Doc, IndexCache};
use crate::model::{Id, Memory};
use crate::reconcile::newer;
use crate::store::Transaction;
use crate::store::audit::Change;
use crate::store::imports::{self, Import, MAX_REVISED};
use crate::{intents, reflect};
use mymem_messages as messages;
use std::collections::BTreeSet;

/// In one commit. It only marks them, so this is more than a bulk change takes.
const AT_ONCE: usize = 500;

/// It asks to be called again while memories are left.
pub fn undo(call: &Call, indexes: &mut IndexCache, access: &Access, import: &Import) -> Result<Undone> {
    let words = log::describe(&access.zone, &log::view_of_import(import));
    if import.undone_at.is_some() {
        return Err(Fault::NotFound(messages::already_undone(words)));
    }
    if import.revised.len() > MAX_REVISED {
        return Err(Fault::Denied(messages::import_too_large_to_undo(MAX_REVISED)));
    }
    let namespaces = import.namespaces();
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let is_left = |doc: &Doc| corpus.row(*doc).state().is_some_and(|state| state != State::Forgotten);
    let mut left = added(&corpus, import).filter(is_left);
    let page: Vec<Doc> = left.by_ref().take(AT_ONCE).collect();
    let is_last = left.next().is_none();

    let log = Log::read(call, &namespaces)?;
    if let Some(later) = dependant(&corpus, &log, import)? {
        return Err(Fault::Denied(messages::undo_blocked(words, log.describe(&corpus, &access.zone, later)?)));
    }
    let mut transaction = call.transaction();
    for (doc, memory) in page.iter().zip(corpus.memories(&page)?) {
        // A version that was here before goes on by itself.
        let supersedes = memory.supersedes.filter(|id| import.revised.iter().all(|before| before.id != *id));
        let mut memory = Memory { forgotten_at: Some(call.now), withdrawn: true, supersedes, ..memory };
        let successor = memory.superseded_by.and_then(|id| corpus.find(id));
        if successor.is_some_and(|it| !import.has(&memory.namespace, it.slot)) {
            part_from_later_versions(&corpus, &mut transaction, *doc, &mut memory)?;
        }
        transaction.replace(doc.slot, &memory)?;
    }
    if is_last {
        finish(call, &corpus, &mut transaction, import)?;
    }
    transaction.commit()?;
    if !is_last {
        return Err(Fault::Again);
    }
    call.notify(messages::undid(words));
    let summary = log::counted(import.count());
    Ok(Undone { id: import.id.to_string(), summary, action: Change::Forgotten.name() })
}

/// An edit that was undone has left versions. They are deleted too, and importing again brings back only the first.
fn part_from_later_versions(
    corpus: &Corpus,
    transaction: &mut Transaction,
    doc: Doc,
    first: &mut Memory,
) -> Result<()> {
    for (doc, later) in newer(corpus, doc, usize::MAX)? {
        first.valid_until = first.valid_until.filter(|until| *until != later.valid_from);
        let supersedes = later.supersedes.filter(|id| *id != first.id);
        transaction.replace(doc.slot, &Memory { forgotten_at: first.forgotten_at, supersedes, ..later })?;
    }
    first.superseded_by = None;
    Ok(())
}

/// The corpus has the import's namespaces.
fn added<'a>(corpus: &'a Corpus, import: &'a Import) -> impl Iterator<Item = Doc> + 'a {
    corpus.partitions.iter().zip(0..).flat_map(move |(loaded, partition)| {
        let runs =
            import.added.iter().filter(|(namespace, _)| *namespace == loaded.namespace).flat_map(|(_, runs)| runs);
        let slots = runs.cloned().flatten().filter(|slot| (*slot as usize) < loaded.rows().len());
        slots.map(move |slot| Doc { partition, slot })
    })
}

/// A later change to something that the import added or corrected.
fn dependant(corpus: &Corpus, log: &Log, import: &Import) -> Result<Option<Id>> {
    let mut later = log.live().take_while(|entry| entry.at >= import.at).filter(|entry| is_built_on(entry)).peekable();
    if later.peek().is_none() {
        return Ok(None);
    }
    let revised = import.revised.iter().map(|before| before.id);
    let ids: BTreeSet<Id> = added(corpus, import).map(|doc| Id(corpus.row(doc).id)).chain(revised).collect();
    for entry in later {
        let has_left = entry.route.is_some() && corpus.find(entry.memory).is_none();
        if has_left || version_ids(corpus, entry.memory)?.iter().any(|id| ids.contains(id)) {
            return Ok(Some(entry.id()));
        }
    }
    Ok(None)
}

fn finish(call: &Call, corpus: &Corpus, transaction: &mut Transaction, import: &Import) -> Result<()> {
    // In reverse, so that a memory that was corrected twice ends as it first was.
    for before in import.revised.iter().rev() {
        let Some(doc) = corpus.find(before.id).filter(|doc| !import.has(&before.namespace, doc.slot)) else { continue };
        let mut memory = corpus.memory(doc)?;
        before.put_back(&mut memory);
        transaction.replace(doc.slot, &memory)?;
    }
    let mut namespaces: Vec<_> = import.items.iter().map(|(namespace, _)| namespace).collect();
    namespaces.sort_by_key(|namespace| namespace.key());
    namespaces.dedup();
    let stays = |id: Id| import.items.iter().all(|(_, imported)| *imported != id);
    for namespace in namespaces {
        transaction.retain(reflect::read(call.host, namespace)?, |reflection| stays(reflection.id));
        transaction.retain(intents::read(call.host, namespace)?, |intent| stays(intent.id));
        let mut chain = Chain::read(call.host, namespace)?;
        if chain.value.0.extract_if(.., |handoff| !stays(handoff.id)).count() > 0 {
            chain.value.relink();
            transaction.save(&chain);
        }
    }
    let mut record = imports::read(call.host)?;
    record.value.imports.iter_mut().filter(|it| it.id == import.id).for_each(|it| it.undone_at = Some(call.now));
    transaction.save(&record);
    Ok(())
}
