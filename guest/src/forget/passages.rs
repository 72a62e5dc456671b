//! Follows a deletion into the episodes. A passage loses only the sentences that tell what was deleted.

use std::collections::{BTreeMap, BTreeSet};

use super::Deletion;
use super::mentions::{Finder, Mentions};
use crate::api::Result;
use crate::call::Call;
use crate::deletion::Tombstone;
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::model::{Id, Memory, Namespace, Origin, Sentences, scope};
use crate::store::Transaction;

/// Loads the episodes that may tell some memories of loaded namespaces. They are those of the same namespaces, of the
/// scopes that the memories have been in, and of the other agents that may read them.
pub fn load_reach(
    call: &Call,
    indexes: &mut IndexCache,
    namespaces: &[Namespace],
    docs: &[Doc],
) -> Result<Vec<Namespace>> {
    let memories = indexes.corpus(namespaces).memories(docs)?;
    let may_tell = |episodes: &Namespace, memory: &Memory| {
        let readable = scope::agent_of(&episodes.scope).map(|agent| call.config.scopes_of(agent)).unwrap_or_default();
        episodes.audience == memory.namespace.audience
            && (namespaces.iter().any(|namespace| namespace.scope == episodes.scope)
                || memory.former_scopes.contains(&episodes.scope)
                || readable.iter().any(|listed| scope::covers(listed, &memory.namespace.scope)))
    };
    let all = indexes.namespaces()?.filter(|namespace| namespace.is_episodes());
    let reach: Vec<Namespace> = all.filter(|it| memories.iter().any(|memory| may_tell(it, memory))).cloned().collect();
    indexes.load(&reach)?;
    Ok(reach)
}

fn find(indexes: &IndexCache, deletion: &Deletion) -> Result<Mentions> {
    let episodes = indexes.corpus(deletion.episodes);
    if episodes.is_empty() {
        return Ok(Mentions::new());
    }
    let facts: Vec<Namespace> = deletion.namespaces.iter().filter(|it| it.is_facts()).cloned().collect();
    let facts = indexes.corpus(&facts);
    let mut finder = Finder { episodes: &episodes, facts: &facts, deleted: &deletion.ids(), found: Mentions::new() };
    let memories = deletion.memories.iter().map(|(_, memory)| memory).chain(&deletion.unstored);
    for memory in memories.filter(|memory| memory.source.origin != Origin::Derived) {
        finder.add(memory)?;
    }
    Ok(finder.found)
}

/// Each passage notes which deletion hides which of its sentences, so undos may come in any order.
pub fn hide(indexes: &IndexCache, transaction: &mut Transaction, deletion: &Deletion) -> Result<()> {
    for (doc, (mut memory, sentences)) in find(indexes, deletion)? {
        memory.passage.iter_mut().for_each(|passage| passage.hidden.extend(sentences.clone()));
        transaction.replace(doc.slot, &memory)?;
    }
    Ok(())
}

/// Shows again the sentences that the deletion of some memories hid.
pub fn reveal(episodes: &Corpus, transaction: &mut Transaction, restored: &BTreeSet<Id>) -> Result<()> {
    for (doc, mut memory) in hidden_by(episodes, restored)? {
        memory.passage.iter_mut().for_each(|passage| passage.hidden.retain(|id, _| !restored.contains(id)));
        transaction.replace(doc.slot, &memory)?;
    }
    Ok(())
}

fn hidden_by(episodes: &Corpus, memories: &BTreeSet<Id>) -> Result<Vec<(Doc, Memory)>> {
    let docs: Vec<Doc> = episodes.rows().filter(|(_, row)| row.has(Row::HAS_HIDDEN)).map(|(doc, _)| doc).collect();
    let is_hidden =
        |memory: &Memory| memory.passage.iter().flat_map(|it| it.hidden.keys()).any(|id| memories.contains(id));
    let all = docs.iter().copied().zip(episodes.memories(&docs)?);
    Ok(all.filter(|(_, memory)| is_hidden(memory) && !memories.contains(&memory.id)).collect())
}

/// The passages that a hard delete takes sentences out of.
#[derive(Default)]
pub struct Redactions(BTreeMap<Doc, (Memory, Sentences)>);

impl Redactions {
    /// What tells the deleted memories now, and what an earlier soft delete of them hid.
    pub fn of(indexes: &IndexCache, deletion: &Deletion) -> Result<Self> {
        let mut redactions = Self::default();
        let ids = deletion.ids();
        for (doc, (memory, by_memory)) in find(indexes, deletion)? {
            by_memory.values().for_each(|sentences| redactions.add(doc, &memory, sentences));
        }
        for (doc, memory) in hidden_by(&indexes.corpus(deletion.episodes), &ids)? {
            let hidden = memory.passage.iter().flat_map(|passage| &passage.hidden);
            hidden
                .filter(|(id, _)| ids.contains(id))
                .for_each(|(_, sentences)| redactions.add(doc, &memory, sentences));
        }
        Ok(redactions)
    }

    /// The same redactions in a copy of the store, but for the passages that are erased whole.
    pub fn replayed(corpus: &Corpus, tombstones: &[Tombstone], erased: &BTreeSet<Id>) -> Result<Self> {
        let mut redactions = Self::default();
        for (id, sentences) in tombstones.iter().flat_map(|tombstone| &tombstone.sentences) {
            if let Some(doc) = corpus.find(*id).filter(|_| !erased.contains(id)) {
                redactions.add(doc, &corpus.memory(doc)?, sentences);
            }
        }
        Ok(redactions)
    }

    fn add(&mut self, doc: Doc, passage: &Memory, sentences: &Sentences) {
        self.0.entry(doc).or_insert_with(|| (passage.clone(), Sentences::default())).1.extend(sentences);
    }

    pub fn slots(&self) -> impl Iterator<Item = (u32, &Memory)> {
        self.0.iter().map(|(doc, (passage, _))| (doc.slot, passage))
    }

    /// `erased` is the memories whose soft deletes, if any, are now beyond an undo.
    pub fn write(&self, call: &Call, transaction: &mut Transaction, erased: &BTreeSet<Id>) -> Result<()> {
        for (doc, (whole, sentences)) in &self.0 {
            let Some(mut rest) = remainder(whole, sentences) else {
                transaction.erase(&whole.namespace, doc.slot)?;
                continue;
            };
            // It counts as used, and so stays out of the archive until the purge of its old line is over.
            if rest.stub.take().is_some() {
                rest.usage.used_at = Some(call.now);
            }
            if let Some(passage) = &mut rest.passage {
                passage.redacted = true;
                passage.hidden.retain(|id, _| !erased.contains(id));
            }
            transaction.redact(doc.slot, &rest)?;
        }
        Ok(())
    }

    pub fn describe(&self, tombstone: &mut Tombstone) {
        for (whole, sentences) in self.0.values() {
            if remainder(whole, sentences).is_some() {
                tombstone.sentences.insert(whole.id, sentences.clone());
            } else {
                tombstone.memories.insert(whole.id);
                tombstone.messages.extend(whole.passage.as_ref().map(|passage| passage.message));
            }
            if !tombstone.namespaces.contains(&whole.namespace) {
                tombstone.namespaces.push(whole.namespace.clone());
            }
        }
    }
}

/// None if nothing is left of a passage, or if only its summary is at hand.
fn remainder(whole: &Memory, sentences: &Sentences) -> Option<Memory> {
    let text = sentences.remove_from(&whole.text);
    (!text.is_empty() && !whole.is_abridged()).then(|| Memory { text, ..whole.clone() })
}
