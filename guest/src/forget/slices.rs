//! Erases a memory with very many versions in slices, so that a prompt can run between two of them.
//!
//! Each slice unlinks a run of versions beside the one that was named, as from a doubly linked list. The rest stay one
//! chain, so an erase that is cut short can be asked for again by the same id.

use super::{Deletion, erase};
use crate::api::{self, Result};
use crate::archive;
use crate::call::Call;
use crate::deletion::Fingerprints;
use crate::index::{Doc, IndexCache};
use crate::model::{Id, Namespace};
use crate::reconcile::{self, Edits, derived_from};
use std::collections::BTreeMap;

const SLICE_VERSIONS: usize = 64;

/// What the slices so far have erased, by the id that was named.
pub type PartialErasures = BTreeMap<Id, Vec<api::Forgotten>>;

/// Commits one slice. None if the versions that are left fit into one commit with the named one.
pub fn erase_slice(
    call: &Call,
    indexes: &mut IndexCache,
    namespaces: &[Namespace],
    named: Doc,
) -> Result<Option<api::Forgotten>> {
    let episodes = &super::load_reach(call, indexes, namespaces, &[named])?;
    let corpus = indexes.corpus(namespaces);
    let memory = corpus.memory(named)?;
    let older = reconcile::older(&corpus, named, SLICE_VERSIONS + 1)?;
    let mut run: Vec<_> = if older.len() > SLICE_VERSIONS {
        [(named, memory)].into_iter().chain(older).collect()
    } else {
        let newer = reconcile::newer(&corpus, named, SLICE_VERSIONS + 1)?;
        newer.into_iter().rev().chain([(named, memory)]).collect()
    };
    if run.len() < SLICE_VERSIONS + 2 {
        return Ok(None);
    }
    // The run is newest first, and its two ends stay.
    let (newest, newest_memory) = run.remove(0);
    let (oldest, oldest_memory) = run.remove(SLICE_VERSIONS);
    let mut edits = Edits::default();
    edits.change(&corpus, newest)?.supersedes = Some(oldest_memory.id);
    edits.change(&corpus, oldest)?.superseded_by = Some(newest_memory.id);
    run[0].1.superseded_by = None;
    run[SLICE_VERSIONS - 1].1.supersedes = None;

    archive::complete(call.host, run.iter_mut().map(|(_, version)| version))?;
    let mut words = Fingerprints::default();
    run.iter().for_each(|(_, version)| words.add(run[0].1.id, version, call.now));
    let derived = derived_from(&corpus, &run)?;
    run.extend(derived.into_iter().flatten());
    let deletion =
        Deletion { memories: run, words, ..Deletion::new(&newest_memory.namespace.audience, namespaces, episodes) };
    let mut transaction = call.transaction();
    let unreached = erase::erase(call, indexes, &mut transaction, &mut edits, &deletion)?;
    deletion.commit_with(call, transaction, edits, unreached).map(Some)
}
