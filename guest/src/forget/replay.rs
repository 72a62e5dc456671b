//! Repeats erases on a copy of the store that was made before them, such as a backup.

use super::Deletion;
use super::erase::erase_records;
use super::passages::Redactions;
use crate::api::{Fault, Level, Result, TombstonesApplied};
use crate::archive::purge;
use crate::call::Call;
use crate::deletion::{Fingerprints, Tombstone, VERSION};
use crate::index::{Doc, IndexCache};
use crate::model::{Id, Namespace};
use crate::reconcile::{Edits, derived_from};
use crate::store::Transaction;
use crate::{Host, quarantine};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

pub fn apply_tombstones(call: &Call, indexes: &mut IndexCache, records: &[String]) -> Result<TombstonesApplied> {
    let tombstones = unknown_tombstones(call.host, records)?;
    indexes.load(&namespaces_of(&tombstones))?;
    let mut by_audience: BTreeMap<Id, Vec<Tombstone>> = BTreeMap::new();
    for tombstone in tombstones {
        by_audience.entry(tombstone.audience.key()).or_default().push(tombstone);
    }

    let mut transaction = call.transaction();
    let mut memories = 0;
    for tombstones in by_audience.values() {
        memories += replay(call, indexes, &mut transaction, tombstones)?;
    }
    let is_changed = !transaction.is_empty();
    for tombstones in by_audience.values() {
        keep(call, &mut transaction, tombstones)?;
    }
    transaction.commit()?;
    Ok(TombstonesApplied { memories, is_changed })
}

/// Those that this store lacks. A damaged one is passed over, so that it does not hold up the others.
fn unknown_tombstones(host: &dyn Host, records: &[String]) -> Result<Vec<Tombstone>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let mut tombstones = Vec::new();
    for record in records {
        if serde_json::from_str::<Header>(record).is_ok_and(|header| header.version > VERSION) {
            return Err(Fault::Invalid("a tombstone was written by a newer MyMem; upgrade MyMem".into()));
        }
        match serde_json::from_str::<Tombstone>(record) {
            Ok(tombstone) => tombstones.push(tombstone),
            Err(_) => host.log(Level::Warn, "a tombstone is damaged; run `mymem doctor`"),
        }
    }
    let stored = host.get(&tombstones.iter().map(Tombstone::key).collect::<Vec<_>>())?;
    let unknown = tombstones.into_iter().zip(stored).filter(|(_, stored)| stored.is_none());
    Ok(unknown.map(|(tombstone, _)| tombstone).collect())
}

fn namespaces_of(tombstones: &[Tombstone]) -> Vec<Namespace> {
    let namespaces = tombstones.iter().flat_map(|tombstone| &tombstone.namespaces);
    namespaces.map(|namespace| (namespace.key(), namespace.clone())).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// Erases what the tombstones of one audience stand for, and counts the memories.
///
/// It follows no chain of versions. The tombstones name every erased one, and any other is still in the store.
fn replay(call: &Call, indexes: &IndexCache, transaction: &mut Transaction, tombstones: &[Tombstone]) -> Result<u32> {
    let namespaces = namespaces_of(tombstones);
    let corpus = indexes.corpus(&namespaces);
    let docs: BTreeSet<Doc> = tombstones.iter().flat_map(|tombstone| tombstone.find_in(&corpus)).collect();
    let mut memories = Vec::new();
    for doc in &docs {
        memories.push((*doc, corpus.memory(*doc)?));
    }
    let mut words = Fingerprints::default();
    tombstones.iter().for_each(|tombstone| words.extend(&tombstone.words));
    let facts = memories.iter().filter(|(_, memory)| memory.passage.is_none());
    facts.for_each(|(_, memory)| words.add(memory.id, memory, call.now));
    let derived = derived_from(&corpus, &memories)?.into_iter().flatten();
    memories.extend(derived.filter(|(doc, _)| !docs.contains(doc)));

    let deletion = Deletion { memories, words, ..Deletion::new(&tombstones[0].audience, &namespaces, &[]) };
    let mut ids = deletion.ids();
    ids.extend(tombstones.iter().flat_map(|tombstone| &tombstone.memories));
    let mut edits = Edits::default();
    erase_records(call, indexes, transaction, &mut edits, &deletion, &ids)?;
    for tombstone in tombstones {
        quarantine::erase_if_damaged(call, transaction, &namespaces, &tombstone.records)?;
    }
    let redactions = Redactions::replayed(&corpus, tombstones, &ids)?;
    redactions.write(call, transaction, &ids)?;
    purge::schedule(call, transaction, &deletion.slots().into_iter().chain(redactions.slots()).collect::<Vec<_>>())?;
    edits.write(call, transaction)?;

    let newest =
        deletion.memories.iter().filter(|(_, memory)| memory.superseded_by.is_none_or(|id| !ids.contains(&id)));
    Ok(newest.filter(|(_, memory)| memory.passage.is_none()).count() as u32)
}

/// Adds the tombstones of one audience to this store, and has its old turns kept from bringing the words back.
fn keep(call: &Call, transaction: &mut Transaction, tombstones: &[Tombstone]) -> Result<()> {
    let mut words = Fingerprints::default();
    for tombstone in tombstones {
        tombstone.write(transaction);
        words.extend(&tombstone.words);
    }
    let mut forgotten = Fingerprints::read(call.host, &tombstones[0].audience)?;
    forgotten.value.record(&words, call.now);
    transaction.save(&forgotten);
    Ok(())
}
