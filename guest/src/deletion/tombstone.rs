//! A tombstone: the lasting record of an erase, which holds ids and hashes, and no words.
//!
//! It is committed with the erase. So a copy of the store that has it is rid of the words, and whatever such a copy
//! says on the matter was said again afterwards. A copy that lacks it has the erase replayed by `forget`.

use super::fingerprints::Fingerprints;
use super::withheld::{self, Item};
use crate::Host;
use crate::api::Result;
use crate::call::Call;
use crate::index::{Corpus, Doc, Marker, Row};
use crate::model::{Audience, Id, Memory, Namespace, Origin, Sentences, Timestamp, is_default};
use crate::store::{self, Transaction, keys};
use crate::text::{Term, Wording, hash};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Version 2 adds the sentences of passages.
pub const VERSION: u32 = 2;
/// An erase with more fingerprints than this leaves several tombstones, so that no record is huge.
const MAX_FINGERPRINTS: usize = 256;

/// The value of a [`keys::erased`] record.
pub type ErasedAt = Timestamp;

#[derive(Debug, Serialize, Deserialize)]
pub struct Tombstone {
    version: u32,
    id: Id,
    pub at: Timestamp,
    pub audience: Audience,
    /// As far as the erase went.
    #[serde(rename = "places")]
    pub namespaces: Vec<Namespace>,
    /// The erased versions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub memories: BTreeSet<Id>,
    /// The hashes of their texts, by which they are known under another id.
    #[serde(default, skip_serializing_if = "is_default")]
    statements: BTreeSet<Id>,
    /// The hashes of their words alone, by which they are known in a note or another system's export.
    #[serde(default, skip_serializing_if = "is_default")]
    gists: BTreeSet<Id>,
    /// Memories with one of those texts that were not erased.
    #[serde(default, skip_serializing_if = "is_default")]
    duplicates: BTreeSet<Id>,
    /// The keys of the erased records, by which they are known if they are damaged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub records: Vec<String>,
    /// By the id of a passage, the sentences that were taken out of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sentences: BTreeMap<Id, Sentences>,
    /// The hashes of the messages that lost a whole passage, by which they are known in an import.
    #[serde(default, skip_serializing_if = "is_default")]
    pub messages: BTreeSet<Id>,
    pub words: Fingerprints,
}

impl Tombstone {
    /// One that names nothing yet. The slices of an erase share a seed and a time, so `first` tells theirs apart.
    pub fn new(call: &Call, audience: &Audience, namespaces: &[Namespace], first: Id) -> Self {
        let id = Id(hash(&[&call.host.seed().to_string(), &call.now.0.to_string(), &first.to_string()]));
        Self::blank(id, call.now, audience, namespaces)
    }

    fn blank(id: Id, at: Timestamp, audience: &Audience, namespaces: &[Namespace]) -> Self {
        Self {
            version: VERSION,
            id,
            at,
            audience: audience.clone(),
            namespaces: namespaces.to_vec(),
            memories: BTreeSet::new(),
            statements: BTreeSet::new(),
            gists: BTreeSet::new(),
            duplicates: BTreeSet::new(),
            records: Vec::new(),
            sentences: BTreeMap::new(),
            messages: BTreeSet::new(),
            words: Fingerprints::default(),
        }
    }

    pub fn describe(&mut self, corpus: &Corpus, erased: &[(Doc, Memory)]) {
        for (doc, memory) in erased {
            self.memories.insert(memory.id);
            match &memory.passage {
                Some(passage) => _ = self.messages.insert(passage.message),
                None => {
                    self.statements.insert(statement(memory));
                    self.gists.extend(gist(&memory.text));
                }
            }
            self.records.push(keys::memory(memory.namespace.key(), doc.slot));
            for scope in memory.former_scopes.iter().cloned() {
                let former = Namespace { scope, ..memory.namespace.clone() };
                if !self.namespaces.contains(&former) {
                    self.namespaces.push(former);
                }
            }
        }
        let same_text = self.with_same_text(corpus).into_iter().map(|doc| Id(corpus.row(doc).id));
        self.duplicates = same_text.filter(|id| !self.memories.contains(id)).collect();
    }

    /// Gives it its fingerprints, and those that do not fit to further tombstones.
    pub fn with_words(mut self, words: &Fingerprints) -> Vec<Self> {
        let mut chunks = words.chunks(MAX_FINGERPRINTS);
        self.words = chunks.next().unwrap_or_default();
        let part = |(number, words): (u64, Fingerprints)| {
            let id = Id(self.id.0.wrapping_add(number));
            Self { words, ..Self::blank(id, self.at, &self.audience, &self.namespaces) }
        };
        let mut parts: Vec<Self> = (1..).zip(chunks).map(part).collect();
        parts.push(self);
        parts
    }

    pub fn key(&self) -> String {
        keys::tombstone(&self.audience, self.id)
    }

    /// With a record for each id and statement, so that an import looks up its lines and reads no tombstone.
    pub fn write(&self, transaction: &mut Transaction) {
        transaction.put(self.key(), self);
        for hash in self.memories.iter().chain(&self.statements).chain(&self.gists).chain(&self.messages) {
            transaction.put::<ErasedAt>(keys::erased(&self.audience, *hash), &self.at);
        }
    }

    /// The memories of a copy of the store that it stands for.
    pub fn find_in(&self, corpus: &Corpus) -> Vec<Doc> {
        let mut docs = self.with_same_text(corpus);
        docs.retain(|doc| corpus.row(*doc).valid_from <= self.at.0);
        docs.retain(|doc| !self.duplicates.contains(&Id(corpus.row(*doc).id)));
        docs.extend(self.memories.iter().filter_map(|id| corpus.find(*id)));
        docs
    }

    fn with_same_text(&self, corpus: &Corpus) -> Vec<Doc> {
        let mut docs = Vec::new();
        for statement in &self.statements {
            corpus.postings(Term(statement.0), |doc, _, _| docs.push(doc));
        }
        docs.retain(|doc| corpus.row(*doc).state().is_some() && !corpus.row(*doc).has(Row::PASSAGE));
        docs
    }
}

/// The hash under which the index knows a memory's whole text, whatever its case, spacing and final stop.
fn statement(memory: &Memory) -> Id {
    Id(Marker::Statement(&memory.text).term().0)
}

/// The hash of a text's words, without punctuation or the date with which a Markdown export ends an item.
fn gist(wording: &str) -> Option<Id> {
    let undated = match wording.rsplit_once(" (") {
        Some((before, date)) if date.get(..10).is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok()) => before,
        _ => wording,
    };
    let wording = Wording::new(undated);
    let words: Vec<&str> = wording.words().collect();
    (!words.is_empty()).then(|| Id(hash(&words)))
}

/// The hashes under which a memory to import may have been erased. A note's item may be led by its heading.
fn hashes(memory: &Memory) -> Vec<Id> {
    let mut hashes = vec![statement(memory)];
    if memory.source.origin == Origin::Import {
        hashes.extend(gist(&memory.text));
        let item = memory.place.as_ref().map(|_| memory.lead_and_body().1);
        hashes.extend(item.or(memory.text.split_once(": ").map(|(_, item)| item)).and_then(gist));
    }
    hashes
}

/// For each memory to import, whether it was erased in its audience, by its id or as the same statement.
/// One that the user stored again after the erase does not count. It makes one read, however many tombstones there are.
pub fn erased_among(host: &dyn Host, memories: &[&Memory]) -> Result<Vec<bool>> {
    let keys_of = |memory: &&Memory| {
        let all = [memory.id].into_iter().chain(hashes(memory));
        all.map(|hash| keys::erased(&memory.namespace.audience, hash)).collect::<Vec<_>>()
    };
    let keys: Vec<Vec<String>> = memories.iter().map(keys_of).collect();
    let mut found = host.get(&keys.concat())?.into_iter();
    let is_erased = |(memory, keys): (&&Memory, &Vec<String>)| {
        let entries: Vec<_> = found.by_ref().take(keys.len()).collect();
        let mut times =
            entries[1..].iter().flatten().filter_map(|entry| store::decode_or_warn::<ErasedAt>(host, entry));
        entries[0].is_some() || times.any(|at| memory.source.origin == Origin::Import || memory.valid_from <= at)
    };
    Ok(memories.iter().zip(&keys).map(is_erased).collect())
}

/// The fingerprints in each audience's tombstones, read when they are first needed.
#[derive(Default)]
pub struct ErasedWords(BTreeMap<String, Fingerprints>);

impl ErasedWords {
    pub fn of(&mut self, host: &dyn Host, audience: &Audience) -> Result<&Fingerprints> {
        let prefix = keys::tombstones(audience);
        if !self.0.contains_key(&prefix) {
            let mut words = Fingerprints::default();
            store::all::<Tombstone>(host, &prefix)?.iter().for_each(|tombstone| words.extend(&tombstone.value.words));
            self.0.insert(prefix.clone(), words);
        }
        Ok(&self.0[&prefix])
    }

    /// A reflection or handoff without the lines that tell what was erased after it was written. None if none is left.
    pub fn filter<T: Item>(&mut self, host: &dyn Host, audience: &Audience, item: &T) -> Result<Option<T>> {
        let words = self.of(host, audience)?;
        let keeps = |item: &T, line: &[&str]| !line.iter().any(|wording| words.covers(wording, item.at()));
        Ok(withheld::filter(std::slice::from_ref(item), keeps).pop())
    }
}
