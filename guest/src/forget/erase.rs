//! Hard deletion: takes memories and their words out of every record, and leaves a tombstone.

use super::Deletion;
use super::passages::Redactions;
use crate::api::{self, Result};
use crate::archive::purge;
use crate::call::Call;
use crate::deletion::Tombstone;
use crate::deletion::withheld::Scrub;
use crate::index::{Corpus, Doc, IndexCache, Marker, Row};
use crate::model::{Audience, Id, Memory, Namespace, Timestamp};
use crate::quarantine;
use crate::reconcile::Edits;
use crate::registry::{self, Removal};
use crate::store::{self, Head, Transaction, keys};
use std::collections::{BTreeMap, BTreeSet};

/// Says what it could not reach.
pub fn erase(
    call: &Call,
    indexes: &IndexCache,
    transaction: &mut Transaction,
    edits: &mut Edits,
    deletion: &Deletion,
) -> Result<Vec<String>> {
    let ids = deletion.ids();
    let missing = missing_versions(deletion, &ids);
    let damaged = erase_records(call, indexes, transaction, edits, deletion, &(&ids | &missing))?;
    let redactions = Redactions::of(indexes, deletion)?;
    redactions.write(call, transaction, &ids)?;
    let slots: Vec<_> = deletion.slots().into_iter().chain(redactions.slots()).collect();
    let mut unreached = purge::request(call, transaction, &slots)?;
    if !missing.is_subset(&damaged.erased_ids) {
        unreached.push("another version of it, which is missing or damaged; run `mymem doctor`".to_owned());
    }
    unreached.extend(damaged.unreached);

    let mut tombstone =
        Tombstone::new(call, deletion.audience, deletion.namespaces, ids.first().copied().unwrap_or_default());
    tombstone.describe(&indexes.corpus(deletion.namespaces), &deletion.memories);
    redactions.describe(&mut tombstone);
    tombstone.memories.extend(missing);
    tombstone.records.extend(damaged.erased_keys);
    tombstone.with_words(&deletion.words).iter().for_each(|part| part.write(transaction));
    Ok(unreached)
}

/// Erases what `doctor --repair` set aside under an id. None if it set nothing aside.
pub fn erase_set_aside(call: &Call, given: &str) -> Result<Option<api::Forgotten>> {
    let Ok(id) = given.trim().to_ascii_lowercase().parse() else { return Ok(None) };
    let mut transaction = call.transaction();
    let records = quarantine::erase(call.host, &mut transaction, id)?;
    if records.is_empty() {
        return Ok(None);
    }
    // A backup from before the damage holds the memory whole, in the namespace that its key names.
    let mut namespaces: Vec<Namespace> = Vec::new();
    for (_, namespace, _) in records.iter().filter_map(|key| keys::parse_slot(key)) {
        namespaces.extend(store::get::<Head>(call.host, &keys::head(namespace))?.value.map(|head| head.namespace));
    }
    let audience = namespaces.first().map_or(&Audience::Owner, |namespace| &namespace.audience);
    let mut tombstone = Tombstone::new(call, audience, &namespaces, id);
    tombstone.memories.insert(id);
    tombstone.records.extend(records);
    tombstone.write(&mut transaction);
    transaction.commit()?;
    Ok(Some(api::Forgotten { forgotten: vec![id.to_string()], candidates: Vec::new(), unreached: Vec::new() }))
}

/// The part of an erase that is the same in the store and in a backup. `ids` also has memories that cannot be read.
pub fn erase_records(
    call: &Call,
    indexes: &IndexCache,
    transaction: &mut Transaction,
    edits: &mut Edits,
    deletion: &Deletion,
    ids: &BTreeSet<Id>,
) -> Result<quarantine::Scrubbed> {
    let corpus = indexes.corpus(deletion.namespaces);
    for (doc, memory) in &deletion.memories {
        transaction.erase(&memory.namespace, doc.slot)?;
    }
    drop_links(&corpus, edits, deletion, ids)?;
    drop_shared_quotes(&corpus, edits, transaction, deletion, ids)?;
    let removal = Removal {
        audience: deletion.audience,
        namespaces: deletion.namespaces,
        ids,
        scrub: Scrub::Erase(&deletion.words),
    };
    registry::scrub(call.host, transaction, &removal)?;
    quarantine::scrub(call, transaction, &[deletion.namespaces, deletion.episodes].concat(), ids, &deletion.words)
}

impl Deletion<'_> {
    pub(super) fn ids(&self) -> BTreeSet<Id> {
        self.memories.iter().map(|(_, memory)| memory).chain(&self.unstored).map(|memory| memory.id).collect()
    }

    pub(super) fn slots(&self) -> Vec<(u32, &Memory)> {
        self.memories.iter().map(|(doc, memory)| (doc.slot, memory)).collect()
    }
}

/// The versions that the erased ones name, and that could not be read.
fn missing_versions(deletion: &Deletion, erased: &BTreeSet<Id>) -> BTreeSet<Id> {
    let named = deletion.memories.iter().flat_map(|(_, memory)| [memory.supersedes, memory.superseded_by]);
    named.flatten().filter(|id| !erased.contains(id)).collect()
}

fn drop_links(corpus: &Corpus, edits: &mut Edits, deletion: &Deletion, erased: &BTreeSet<Id>) -> Result<()> {
    let linked = deletion.memories.iter().flat_map(|(doc, _)| corpus.links(*doc)).map(|(other, _)| other);
    let survivors: BTreeSet<Doc> = linked.filter(|other| !erased.contains(&Id(corpus.row(*other).id))).collect();
    for doc in survivors {
        edits.change(corpus, doc)?.links.retain(|link| !erased.contains(&link.from) && !erased.contains(&link.to));
    }
    Ok(())
}

/// Two memories that were drawn from one sentence both quote it.
fn drop_shared_quotes(
    corpus: &Corpus,
    edits: &mut Edits,
    transaction: &mut Transaction,
    deletion: &Deletion,
    erased: &BTreeSet<Id>,
) -> Result<()> {
    let mut times_by_conversation: BTreeMap<u32, BTreeSet<i64>> = BTreeMap::new();
    for (doc, memory) in deletion.memories.iter().filter(|(_, memory)| memory.source.quote.is_some()) {
        times_by_conversation.entry(corpus.row(*doc).conversation).or_default().insert(memory.at.0);
    }
    for (conversation, times) in times_by_conversation {
        for sibling in corpus.marked(Marker::Conversation(conversation)) {
            let row = corpus.row(sibling);
            if erased.contains(&Id(row.id)) || row.has(Row::PASSAGE) || !times.contains(&row.at) {
                continue;
            }
            if corpus.memory(sibling)?.source.quote.is_some_and(|quote| deletion.words.covers(&quote, Timestamp(0))) {
                edits.change(corpus, sibling)?.source.quote = None;
                transaction.unpack(&corpus.partition(sibling).namespace, sibling.slot)?;
            }
        }
    }
    Ok(())
}
