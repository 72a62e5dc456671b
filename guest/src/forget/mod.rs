//! Soft and hard deletion, which follow a memory into its versions and into what was derived from it.

mod erase;
mod mentions;
mod notes;
mod passages;
mod replay;
pub mod request;
mod slices;
mod soft;
#[cfg(test)]
mod tests;
mod twins;

pub use passages::load_reach;
pub use replay::apply_tombstones;
pub use slices::PartialErasures;
pub use soft::{Restoration, restore};

use crate::access::Access;
use crate::api::{self, Fault, ForgetRequest, RecallRequest, Result};
use crate::archive;
use crate::call::Call;
use crate::deletion::Fingerprints;
use crate::episodes;
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::model::{Audience, Id, Memory, Namespace};
use crate::reconcile::{Edits, Versions, derived_from, versions};
use crate::search::{self, Searcher};
use crate::store::Transaction;
use crate::store::audit::Change;
use mymem_messages as messages;
use std::collections::BTreeSet;
use twins::Twins;

/// What one call deletes.
struct Deletion<'a> {
    audience: &'a Audience,
    /// They are loaded, and are as far as it is followed.
    namespaces: &'a [Namespace],
    /// The episodes that may tell the memories. They are loaded too.
    episodes: &'a [Namespace],
    /// Every version of the memories, and of those derived from them.
    memories: Vec<(Doc, Memory)>,
    /// Sentences of passages that go too, as facts that were never stored. Each has the id of the change.
    unstored: Vec<Memory>,
    words: Fingerprints,
}

pub fn forget(
    call: &Call,
    indexes: &mut IndexCache,
    searcher: &mut Searcher,
    erasures: &mut PartialErasures,
    access: &Access,
    request: &ForgetRequest,
) -> Result<api::Forgotten> {
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let id = match (given(&request.memory_id), given(&request.query)) {
        (Some(id), _) => id,
        (None, Some(query)) => {
            let search = RecallRequest { scope: request.scope.clone(), ..search::plain_request(&query) };
            let candidates = search::candidates(call, indexes, searcher, access, &search)?;
            return Ok(api::Forgotten { forgotten: Vec::new(), candidates, unreached: Vec::new() });
        }
        (None, None) => return Err(Fault::Invalid("give memoryId to forget a memory, or query to find its id".into())),
    };
    let wanted = access.collections(request.scope.as_deref())?;
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let named = match indexes.corpus(&wanted).resolve(&id) {
        Err(fault) if request.hard == Some(true) && access.is_owner() => {
            return erase::erase_set_aside(call, &id)?.ok_or(fault);
        }
        doc => Id(indexes.corpus(&wanted).row(doc?).id),
    };
    let doc = indexes.corpus(&namespaces).find(named).ok_or(Fault::Conflict)?;
    let is_hard = request.hard == Some(true);
    if is_hard && let Some(slice) = slices::erase_slice(call, indexes, &namespaces, doc)? {
        erasures.entry(named).or_default().push(slice);
        return Err(Fault::Again);
    }
    let mut whole = forget_all(call, indexes, &namespaces, &[doc], is_hard, Edits::by(&access.agent))?;
    for slice in erasures.remove(&named).unwrap_or_default() {
        whole.forgotten.extend(slice.forgotten);
        whole.unreached.extend(slice.unreached);
    }
    whole.unreached.dedup();
    Ok(whole)
}

/// As [`remove`], for what a person asks to forget: the twins of those memories go too.
pub fn forget_all(
    call: &Call,
    indexes: &mut IndexCache,
    namespaces: &[Namespace],
    docs: &[Doc],
    is_hard: bool,
    mut edits: Edits,
) -> Result<api::Forgotten> {
    let episodes = load_reach(call, indexes, namespaces, docs)?;
    let corpus = indexes.corpus(namespaces);
    let mut all = Twins::default();
    for memory in corpus.memories(docs)? {
        let twins = Twins::of(call, &corpus, &indexes.corpus(&episodes), &memory)?;
        let is_taken = |doc: &Doc| docs.contains(doc) || all.same.iter().any(|(taken, _)| taken == doc);
        if !twins.same.iter().any(|(doc, _)| is_taken(doc)) {
            twins.remainders.into_iter().for_each(|remainder| edits.add_quietly(remainder));
        }
        all.same.extend(twins.same);
        all.doubtful.extend(twins.doubtful);
    }
    let forgotten = remove_with(call, indexes, namespaces, docs, all.same, is_hard, edits)?;
    let stays = |twin: &&Id| !forgotten.forgotten.contains(&twin.to_string());
    call.notify_all(all.doubtful.iter().filter(stays).map(messages::twin_stays));
    Ok(forgotten)
}

/// Forgets or erases memories of one namespace, in one commit. `namespaces` are loaded, and are as far as it follows them.
pub fn remove(
    call: &Call,
    indexes: &mut IndexCache,
    namespaces: &[Namespace],
    docs: &[Doc],
    is_hard: bool,
    edits: Edits,
) -> Result<api::Forgotten> {
    remove_with(call, indexes, namespaces, docs, Vec::new(), is_hard, edits)
}

/// As [`remove`], with some twins as a part of the same change.
fn remove_with(
    call: &Call,
    indexes: &mut IndexCache,
    namespaces: &[Namespace],
    docs: &[Doc],
    twins: Versions,
    is_hard: bool,
    mut edits: Edits,
) -> Result<api::Forgotten> {
    let episodes = &load_reach(call, indexes, namespaces, docs)?;
    let corpus = indexes.corpus(namespaces);
    let audience = &corpus.partition(*docs.first().ok_or(Fault::Conflict)?).namespace.audience;
    let mut deletion = Deletion::new(audience, namespaces, episodes);
    let mut visited = deletion.add(call, indexes, docs, is_hard, &mut edits)?;
    twins.iter().for_each(|(_, twin)| deletion.words.add(twin.id, twin, call.now));
    let derived = derived_from(&corpus, &twins)?.into_iter().flatten();
    deletion.memories.extend(twins.into_iter().chain(derived).filter(|(doc, _)| visited.insert(*doc)));
    deletion.add_notes(indexes)?;

    let mut transaction = call.transaction();
    let mut unreached = deletion.files();
    if is_hard {
        unreached.extend(erase::erase(call, indexes, &mut transaction, &mut edits, &deletion)?);
    } else {
        soft::hide(call, indexes, &mut transaction, &mut edits, &deletion)?;
    }
    deletion.commit_with(call, transaction, edits, unreached)
}

/// Some memories, and then the facts that were drawn from the passages among them.
fn with_drawn_facts(corpus: &Corpus, docs: &[Doc]) -> Result<Vec<Doc>> {
    let mut all = docs.to_vec();
    for doc in docs.iter().filter(|doc| corpus.row(**doc).has(Row::PASSAGE)) {
        all.extend(episodes::drawn_from(corpus, &corpus.memory(*doc)?)?);
    }
    Ok(all)
}

/// Forgets or erases passages of one loaded namespace for their age. Their words are no secret, so the facts that
/// were drawn from them stay, and so do other passages that say the same.
pub fn expire(call: &Call, indexes: &IndexCache, namespace: &Namespace, docs: &[Doc], is_hard: bool) -> Result<()> {
    let namespaces = std::slice::from_ref(namespace);
    let memories = docs.iter().copied().zip(indexes.corpus(namespaces).memories(docs)?).collect();
    let deletion = Deletion { memories, ..Deletion::new(&namespace.audience, namespaces, &[]) };
    let mut transaction = call.transaction();
    let mut edits = Edits::default();
    if is_hard {
        erase::erase(call, indexes, &mut transaction, &mut edits, &deletion)?;
    } else {
        soft::hide(call, indexes, &mut transaction, &mut edits, &deletion)?;
    }
    edits.write(call, &mut transaction)?;
    transaction.commit()
}

impl<'a> Deletion<'a> {
    fn new(audience: &'a Audience, namespaces: &'a [Namespace], episodes: &'a [Namespace]) -> Self {
        Self {
            audience,
            namespaces,
            episodes,
            memories: Vec::new(),
            unstored: Vec::new(),
            words: Fingerprints::default(),
        }
    }

    /// Adds some memories with their versions and what came from them, and gives all that it added.
    fn add(
        &mut self,
        call: &Call,
        indexes: &IndexCache,
        docs: &[Doc],
        is_hard: bool,
        edits: &mut Edits,
    ) -> Result<BTreeSet<Doc>> {
        let corpus = indexes.corpus(self.namespaces);
        let mut visited = BTreeSet::new();
        for doc in &with_drawn_facts(&corpus, docs)? {
            if visited.contains(doc) {
                continue;
            }
            let mut versions = versions(&corpus, *doc)?;
            if is_hard {
                // A tombstone is of the whole text. If the archive is away, the stub must do.
                archive::complete(call.host, versions.iter_mut().map(|(_, memory)| memory))?;
            }
            let newest = &versions[0].1;
            // The facts that go with a passage are a part of that one change.
            if docs.contains(doc) {
                edits.audit(newest, if is_hard { Change::Erased } else { Change::Forgotten }, None);
            }
            for (_, version) in versions.iter().rev() {
                self.add_words(call, &indexes.corpus(self.episodes), newest.id, version)?;
            }
            let derived = derived_from(&corpus, &versions)?.into_iter().flatten();
            self.memories.extend(versions.into_iter().chain(derived).filter(|(doc, _)| visited.insert(*doc)));
        }
        Ok(visited)
    }

    /// Takes a version's fingerprints. A stored fact quotes nothing, so it gets those of the sentences that it rewords.
    fn add_words(&mut self, call: &Call, episodes: &Corpus, newest: Id, version: &Memory) -> Result<()> {
        self.words.add(newest, version, call.now);
        if version.source.quote.is_none() {
            for (_, passage, sentences) in episodes::sources(episodes, version)? {
                sentences.in_text(&passage.text).into_iter().for_each(|it| self.words.add_source(newest, it, call.now));
            }
        }
        Ok(())
    }

    /// With its fingerprints, so that old turns cannot bring it back.
    fn commit_with(
        &self,
        call: &Call,
        mut transaction: Transaction,
        edits: Edits,
        unreached: Vec<String>,
    ) -> Result<api::Forgotten> {
        let mut forgotten = Fingerprints::read(call.host, self.audience)?;
        forgotten.value.record(&self.words, call.now);
        transaction.save(&forgotten);
        edits.write(call, &mut transaction)?;
        transaction.commit()?;
        let forgotten = self.memories.iter().map(|(_, memory)| memory.id.to_string()).collect();
        Ok(api::Forgotten { forgotten, candidates: Vec::new(), unreached })
    }
}
