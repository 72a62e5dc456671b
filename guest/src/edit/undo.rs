//! Reverts a change by making the opposite one, which is a compensating transaction. Each undo goes one step further back.

use super::log::{self, Log, is_new_words, version_ids};
use super::restore::restore;
use super::update::adjust;
use super::{MAX_AT_ONCE, next_version, relocate, undo_import};
use crate::access::Access;
use crate::api::{Fault, Result, UndoRequest, Undone};
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::model::{Id, Memory, Namespace, SHORT_ID};
use crate::reconcile::{Edits, conflicts, versions};
use crate::store::audit::{Change, Entry, Settings};
use crate::store::imports::Import;
use crate::text::{self, hash};
use crate::{episodes, forget};
use mymem_messages as messages;
use std::collections::{BTreeMap, BTreeSet};

/// The shortest start of a change's id that names it.
const MIN_PREFIX_CHARS: usize = 6;
const MAX_LISTED: usize = 8;
const LISTED_CHARS: usize = 60;

enum Target {
    Import(Import),
    Change(Id),
    /// What one change did to the versions of one memory.
    Part(Id, Vec<Id>),
    /// A memory whose changes the trail does not reach back to.
    Unlogged(Doc),
}

pub fn undo(call: &Call, indexes: &mut IndexCache, access: &Access, request: &UndoRequest) -> Result<Undone> {
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let log = Log::read(call, &namespaces)?;
    let imports = log::imports_of(call, access)?;
    let target = match request.memory_id.as_deref().map(str::trim) {
        Some(id) => named(&indexes.corpus(&namespaces), &log, imports, id)?,
        None => latest(&log, imports, &access.agent)?,
    };
    let undo = Undo { call, access, namespaces: &namespaces, log: &log };
    match target {
        Target::Import(import) => undo_import::undo(call, indexes, access, &import),
        Target::Change(change) => undo.change(indexes, change, None),
        Target::Part(change, versions) => undo.change(indexes, change, Some(&versions)),
        Target::Unlogged(doc) => undo.unlogged(indexes, doc),
    }
}

fn latest(log: &Log, imports: Vec<Import>, agent: &str) -> Result<Target> {
    let entry = log.live().find(|entry| entry.by.as_deref() == Some(agent));
    let import = imports.into_iter().find(|import| import.undone_at.is_none());
    match import.filter(|import| entry.is_none_or(|entry| entry.at < import.at)) {
        Some(import) => Ok(Target::Import(import)),
        None => {
            entry.map(|entry| Target::Change(entry.id())).ok_or_else(|| Fault::NotFound(messages::nothing_to_undo()))
        }
    }
}

fn named(corpus: &Corpus, log: &Log, imports: Vec<Import>, given: &str) -> Result<Target> {
    let doc = match corpus.resolve(given) {
        Ok(doc) => doc,
        Err(Fault::NotFound(cause)) => {
            let prefix = given.to_ascii_lowercase();
            let is_meant = |id: Id| prefix.len() >= MIN_PREFIX_CHARS && id.to_string().starts_with(&prefix);
            let import = imports.into_iter().find(|import| is_meant(import.id)).map(Target::Import);
            let change = || log.entries.iter().map(Entry::id).find(|id| is_meant(*id)).map(Target::Change);
            return import.or_else(change).ok_or(Fault::NotFound(cause));
        }
        Err(fault) => return Err(fault),
    };
    let versions = versions(corpus, doc)?;
    let ids: Vec<Id> = versions.iter().map(|(_, version)| version.id).collect();
    let is_forgotten = versions[0].1.forgotten_at.is_some();
    let is_meant = |entry: &&Entry| ids.contains(&entry.memory) && (is_deletion(entry) || !is_forgotten);
    match log.live().find(is_meant) {
        Some(entry) if hides_sentences(corpus, log, entry.id()) => Ok(Target::Change(entry.id())),
        Some(entry) => Ok(Target::Part(entry.id(), ids)),
        None if is_forgotten || log.entries.iter().all(|entry| !ids.contains(&entry.memory)) => {
            Ok(Target::Unlogged(doc))
        }
        None => Err(Fault::NotFound(messages::nothing_to_undo())),
    }
}

fn is_deletion(entry: &Entry) -> bool {
    matches!(entry.change, Change::Forgotten | Change::Evicted)
}

/// A request to forget a subject may hide single sentences of passages. Those come back only with the whole change.
fn hides_sentences(corpus: &Corpus, log: &Log, change: Id) -> bool {
    let deleted = log.live().filter(|entry| entry.id() == change && is_deletion(entry));
    let mut rows = deleted.filter_map(|entry| corpus.find(entry.memory)).map(|doc| corpus.row(doc));
    rows.any(|row| row.has(Row::PASSAGE) && row.is_current())
}

struct Undo<'a> {
    call: &'a Call<'a>,
    access: &'a Access,
    namespaces: &'a [Namespace],
    log: &'a Log,
}

impl Undo<'_> {
    /// Reverts the next entries of a change, and asks to be called again while some are left.
    fn change(&self, indexes: &mut IndexCache, change: Id, only: Option<&[Id]>) -> Result<Undone> {
        let corpus = indexes.corpus(self.namespaces);
        let words = self.log.describe(&corpus, &self.access.zone, change)?;
        let entries = self.left_of(&corpus, change, only, &words)?;
        let id = if only.is_some() { self.call.change } else { Id(hash(&["undo", &change.to_string()])) };
        let has_begun = self.log.entries.iter().any(|entry| entry.id() == id);
        if !has_begun && let Some(later) = self.log.dependant(&corpus, &entries)? {
            let later = self.log.describe(&corpus, &self.access.zone, later.id())?;
            return Err(Fault::Denied(messages::undo_blocked(words, later)));
        }

        // One commit takes entries of one kind.
        let first = entries[0];
        let with_sentences = hides_sentences(&corpus, self.log, change).then_some(change);
        let alike = entries.iter().filter(|it| is_deletion(it) == is_deletion(first) && it.route == first.route);
        let page: Vec<&Entry> = alike.copied().take(with_sentences.map_or(MAX_AT_ONCE, |_| usize::MAX)).collect();
        let is_last = page.len() == entries.len();
        let listed = if is_last && only.is_none() { self.listed(&corpus, change)? } else { None };
        let edits = Edits::by(&self.access.agent).in_one_change(id).reverting(change);
        let undone = match &first.route {
            Some(route) => relocate::move_back(self.call, indexes, route, &page, edits)?,
            None if is_deletion(first) => {
                let docs: Vec<Doc> = page.iter().filter_map(|entry| corpus.find(entry.memory)).collect();
                self.bring_back(indexes, &docs, with_sentences, edits)?
            }
            None => self.take_back(indexes, &page, edits)?,
        };
        if !is_last {
            return Err(Fault::Again);
        }
        self.call.notify(if only.is_some() { messages::undid_part(words) } else { messages::undid(words) });
        Ok(Undone { summary: listed.unwrap_or(undone.summary), ..undone })
    }

    /// The first memories of a change that has several, each with its id, so that any of them can be brought back.
    fn listed(&self, corpus: &Corpus, change: Id) -> Result<Option<String>> {
        let mut seen = BTreeSet::new();
        let of_change = self.log.entries.iter().rev().filter(|entry| entry.id() == change);
        let ids: Vec<Id> = of_change.map(|entry| entry.memory).filter(|id| seen.insert(*id)).collect();
        let docs: Vec<Doc> = ids.iter().filter_map(|id| corpus.find(*id)).take(MAX_LISTED).collect();
        let line = |memory: &Memory| {
            format!("{:.SHORT_ID$} {}", memory.id.to_string(), text::shorten(&episodes::summary(memory), LISTED_CHARS))
        };
        let mut lines: Vec<String> = corpus.memories(&docs)?.iter().map(line).collect();
        lines.extend((ids.len() > docs.len()).then(|| format!("… (+{})", ids.len() - docs.len())));
        Ok((ids.len() > 1).then(|| lines.join("; ")))
    }

    /// The entries of a change that are still to be undone. There is at least one.
    fn left_of(&self, corpus: &Corpus, change: Id, only: Option<&[Id]>, words: &str) -> Result<Vec<&Entry>> {
        let is_meant = |entry: &&Entry| entry.id() == change && only.is_none_or(|ids| ids.contains(&entry.memory));
        let mut entries: Vec<&Entry> = self.log.live().filter(is_meant).collect();
        let refusal = match entries.first() {
            Some(entry) if entry.change == Change::Erased => return Err(Fault::NotFound(messages::erase_is_final())),
            Some(_) => messages::undo_target_gone(words),
            None if self.log.entries.iter().filter(is_meant).any(|it| it.reverts.is_some()) => messages::undo_of_undo(),
            None => messages::already_undone(words),
        };
        entries.retain(|entry| entry.route.is_some() || corpus.find(entry.memory).is_some());
        if entries.is_empty() { Err(Fault::NotFound(refusal)) } else { Ok(entries) }
    }

    fn bring_back(
        &self,
        indexes: &mut IndexCache,
        docs: &[Doc],
        change: Option<Id>,
        mut edits: Edits,
    ) -> Result<Undone> {
        let corpus = indexes.corpus(self.namespaces);
        let mut memories = corpus.memories(docs)?;
        // The trail may name a version that has been replaced since.
        memories.iter().filter(|it| it.superseded_by.is_some()).for_each(|it| edits.audit(it, Change::Restored, None));
        let mut first = memories.pop().ok_or(Fault::Conflict)?;
        first.passage.iter_mut().for_each(|passage| passage.hidden.retain(|id, _| Some(*id) != change));
        restore(self.call, indexes, self.namespaces, self.log, docs, change, edits)?;
        Ok(Undone { id: first.id.to_string(), summary: episodes::summary(&first), action: Change::Restored.name() })
    }

    /// Reverts entries that are neither a deletion nor a move. They are newest first.
    fn take_back(&self, indexes: &mut IndexCache, entries: &[&Entry], mut edits: Edits) -> Result<Undone> {
        let corpus = indexes.corpus(self.namespaces);
        let mut by_memory: BTreeMap<Id, Vec<&Entry>> = BTreeMap::new();
        for entry in entries {
            by_memory.entry(version_ids(&corpus, entry.memory)?[0]).or_default().push(entry);
        }
        let mut removed = Vec::new();
        let mut undone = None;
        for (newest, entries) in by_memory {
            let doc = corpus.find(newest).ok_or(Fault::Conflict)?;
            let (outcome, is_removed) = self.take_back_one(&corpus, &mut edits, doc, &entries)?;
            removed.extend(is_removed.then_some(doc));
            undone = Some(outcome);
        }
        if removed.is_empty() {
            edits.commit(self.call)?;
        } else {
            forget::remove(self.call, indexes, self.namespaces, &removed, false, edits)?;
        }
        undone.ok_or(Fault::Conflict)
    }

    /// Reverts what one change did to one memory, whose latest version is `doc`. Says whether it must also be deleted.
    fn take_back_one(
        &self,
        corpus: &Corpus,
        edits: &mut Edits,
        doc: Doc,
        entries: &[&Entry],
    ) -> Result<(Undone, bool)> {
        let version = |id: Id| corpus.memory(corpus.find(id).ok_or(Fault::Conflict)?);
        let oldest = entries[entries.len() - 1];
        let mut newest = corpus.memory(doc)?;
        let replaced =
            version(oldest.memory)?.supersedes.and_then(|id| corpus.find(id)).filter(|_| is_new_words(oldest));
        let goes =
            (is_new_words(oldest) && replaced.is_none()) || (oldest.change == Change::Restored && oldest.was.is_none());
        let is_removed = goes && newest.forgotten_at.is_none();
        // Where the deletion of that version will not mark the entry as undone.
        for entry in entries.iter().filter(|entry| !is_removed || entry.memory != newest.id) {
            let change = if replaced.is_some() { Change::Superseded } else { Change::Reverted };
            edits.audit(&version(entry.memory)?, change, None);
        }
        let mut settings = Settings::of(&newest);
        for (entry, was) in entries.iter().filter_map(|entry| Some((entry, entry.was?))) {
            settings = settings.without(was, entry.set.unwrap_or(settings));
        }
        if let Some(earlier) = replaced {
            newest = next_version::revive(self.call, corpus, edits, earlier, &newest)?;
        } else if settings != Settings::of(&newest) {
            adjust(corpus, edits, doc, settings, Change::Reverted)?;
        }
        for rival in entries.iter().filter_map(|entry| corpus.find(entry.rival?)) {
            let mut own = edits.change(corpus, doc)?.clone();
            conflicts::mark_conflict(edits.change(corpus, rival)?, &mut own);
            *edits.change(corpus, doc)? = own;
        }
        let action = if goes { Change::Forgotten } else { Change::Reverted }.name();
        Ok((Undone { id: newest.id.to_string(), summary: episodes::summary(&newest), action }, is_removed))
    }

    /// What the memory itself shows: that it was deleted, that it replaced a version, or only that it was made.
    fn unlogged(&self, indexes: &mut IndexCache, doc: Doc) -> Result<Undone> {
        let corpus = indexes.corpus(self.namespaces);
        let (doc, newest) = versions(&corpus, doc)?.swap_remove(0);
        let edits = Edits::by(&self.access.agent).reverting(newest.id);
        if newest.forgotten_at.is_some() {
            return self.bring_back(indexes, &[doc], None, edits);
        }
        self.take_back(indexes, &[&edits.entry(&newest, Change::Created)], edits)
    }
}
