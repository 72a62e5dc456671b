//! Soft deletion and its undo. It hides, and destroys nothing but sentences of jobs that have yet to run.

use super::Deletion;
use super::{notes, passages, twins};
use crate::Host;
use crate::api::Result;
use crate::call::Call;
use crate::deletion::Fingerprints;
use crate::deletion::withheld::Scrub;
use crate::episodes::{self, Matcher};
use crate::index::{Corpus, IndexCache};
use crate::model::{Audience, Id, Memory, Namespace, Timestamp};
use crate::reconcile;
use crate::reconcile::{Edits, Versions, derived_from, stamp};
use crate::registry::{self, Removal};
use crate::store::Transaction;
use crate::store::audit::{self, Change};
use std::collections::BTreeSet;

pub fn hide(
    call: &Call,
    indexes: &IndexCache,
    transaction: &mut Transaction,
    edits: &mut Edits,
    deletion: &Deletion,
) -> Result<()> {
    let corpus = indexes.corpus(deletion.namespaces);
    for (doc, _) in &deletion.memories {
        edits.change(&corpus, *doc)?.forgotten_at.get_or_insert(call.now);
    }
    passages::hide(indexes, transaction, deletion)?;
    let Deletion { audience, namespaces, words, .. } = deletion;
    registry::scrub(
        call.host,
        transaction,
        &Removal { audience, namespaces, ids: &deletion.ids(), scrub: Scrub::Hide(words) },
    )
}

/// What an undo brings back.
pub struct Restoration<'a> {
    pub audience: &'a Audience,
    /// The soft-deleted memories, each with its versions.
    pub memories: &'a [Versions],
    /// The id of the change, if it hid sentences that no fact tells.
    pub change: Option<Id>,
}

/// Brings back some memories with all that went with them, but for what another deletion also hides.
/// `episodes` are those that their deletion reached.
pub fn restore(
    host: &dyn Host,
    corpus: &Corpus,
    episodes: &Corpus,
    transaction: &mut Transaction,
    edits: &mut Edits,
    Restoration { audience, memories, change }: Restoration,
    trail: &[audit::Entry],
) -> Result<()> {
    let mut all: Vec<Versions> = memories.iter().map(|it| with_facts_hidden_by(corpus, it)).collect::<Result<_>>()?;
    let of_change = trail.iter().filter(|entry| change.is_some() && entry.group == change).map(|entry| entry.at);
    let times = memories.iter().filter_map(|versions| versions[0].1.forgotten_at).chain(of_change).collect();
    // One commit may have hidden notes for other memories too, which stay deleted.
    let hidden = notes::hidden_at(corpus, &times)?;
    let versions = all.iter().flatten().filter(|_| !hidden.is_empty());
    let matchers: Vec<Matcher> = versions.map(|(_, version)| Matcher::of(version)).collect();
    let goes_along = |note: &Memory| change.is_some() || matchers.iter().any(|matcher| notes::tells(note, matcher));
    all.extend(hidden.into_iter().filter(|(_, note)| goes_along(note)).map(|note| vec![note]));
    let restored: BTreeSet<Id> = all.iter().flatten().map(|(_, version)| version.id).chain(change).collect();
    passages::reveal(episodes, transaction, &restored)?;
    for versions in &all {
        stamp(corpus, edits, versions, None)?;
        // A derived memory bears the time of the deletion that hid it, and passes to the next one that still does.
        for derived in derived_from(corpus, versions)? {
            let pattern = &derived[0].1;
            let was_deleted_itself =
                matches!(last_change(trail, pattern.id), Some(Change::Forgotten | Change::Evicted));
            if pattern.forgotten_at == versions[0].1.forgotten_at && !was_deleted_itself {
                let still_hidden = deleted_member(corpus, &derived, &restored, trail)?;
                stamp(corpus, edits, &derived, still_hidden)?;
            }
        }
    }
    let mut forgotten = Fingerprints::read(host, audience)?;
    forgotten.value.withdraw(&restored);
    transaction.save(&forgotten);
    let mut namespaces: Vec<Namespace> = Vec::new();
    for namespace in memories.iter().map(|versions| &versions[0].1.namespace) {
        namespaces.extend((!namespaces.contains(namespace)).then(|| namespace.clone()));
    }
    let removal = Removal { audience, namespaces: &namespaces, ids: &restored, scrub: Scrub::Reveal(&restored) };
    registry::scrub(host, transaction, &removal)
}

/// Adds the facts that were forgotten with a memory: those drawn from a passage, and the twins of a fact.
fn with_facts_hidden_by(corpus: &Corpus, versions: &Versions) -> Result<Versions> {
    let mut all = versions.clone();
    let newest = &versions[0].1;
    let twins = twins::find(corpus, newest, |row| !row.is_current())?;
    all.extend(twins.into_iter().filter(|(_, twin)| twin.forgotten_at == newest.forgotten_at));
    for (_, passage) in versions.iter().filter(|(_, memory)| memory.passage.is_some()) {
        for doc in episodes::drawn_from(corpus, passage)? {
            let drawn = reconcile::versions(corpus, doc)?;
            all.extend(drawn.into_iter().filter(|(_, fact)| fact.forgotten_at == passage.forgotten_at));
        }
    }
    Ok(all)
}

/// When a member of a derived memory was deleted, if one stays so. An eviction hides nothing but its memory.
fn deleted_member(
    corpus: &Corpus,
    derived: &Versions,
    restored: &BTreeSet<Id>,
    trail: &[audit::Entry],
) -> Result<Option<Timestamp>> {
    let members: BTreeSet<Id> = derived.iter().flat_map(|(_, version)| &version.members).copied().collect();
    for doc in members.difference(restored).filter_map(|member| corpus.find(*member)) {
        let member = corpus.memory(doc)?;
        if member.forgotten_at.is_some() && last_change(trail, member.id) != Some(Change::Evicted) {
            return Ok(member.forgotten_at);
        }
    }
    Ok(None)
}

/// The trail is newest first.
fn last_change(trail: &[audit::Entry], memory: Id) -> Option<Change> {
    trail.iter().find(|entry| entry.memory == memory).map(|entry| entry.change)
}
