//! Reads the audit trail as changes: which entries belong together, which were undone, and which depend on others.

use crate::access::Access;
use crate::api::{ChangeLog, ChangesRequest, LoggedChange, Result};
use crate::call::Call;
use crate::index::{Corpus, IndexCache};
use crate::model::{Id, Namespace, Zone};
use crate::reconcile::versions;
use crate::store::audit::{self, Change, Entry, Via};
use crate::store::imports::{self, Import};
use crate::{episodes, limits, text};
use mymem_messages as messages;
use std::collections::{BTreeMap, BTreeSet};

const QUOTED_CHARS: usize = 80;

pub struct Log {
    /// Newest first.
    pub entries: Vec<Entry>,
    are_undone: Vec<bool>,
}

impl Log {
    pub fn read(call: &Call, namespaces: &[Namespace]) -> Result<Self> {
        let mut entries = audit::trail(call.host, namespaces)?;
        // A move is in the trails of both of its ends.
        let mut moves = BTreeSet::new();
        entries.retain(|entry| entry.route.is_none() || moves.insert((entry.id(), entry.memory)));

        let mut reverted: BTreeSet<(Id, Id)> = BTreeSet::new();
        let mut taken_back: BTreeSet<Id> = BTreeSet::new();
        let mut restored: BTreeSet<Id> = BTreeSet::new();
        let mut are_undone = Vec::with_capacity(entries.len());
        for entry in &entries {
            let is_over = match entry.change {
                Change::Forgotten | Change::Evicted => restored.contains(&entry.memory),
                // The chat model's verdict on a new fact goes with that fact.
                Change::Superseded if entry.by.is_none() => taken_back.contains(&entry.memory),
                _ => false,
            };
            let is_undone = is_over || reverted.contains(&(entry.id(), entry.memory));
            are_undone.push(is_undone);
            reverted.extend(entry.reverts.map(|change| (change, entry.memory)));
            taken_back.extend(entry.reverts.filter(|_| entry.change == Change::Superseded).map(|_| entry.memory));
            restored.extend((entry.change == Change::Restored && !is_undone).then_some(entry.memory));
        }
        Ok(Self { entries, are_undone })
    }

    /// The entries that are in force: they are no undo, and have not been undone. Newest first.
    pub fn live(&self) -> impl Iterator<Item = &Entry> {
        let all = self.entries.iter().zip(&self.are_undone);
        all.filter(|(entry, is_undone)| !**is_undone && entry.reverts.is_none()).map(|(entry, _)| entry)
    }

    /// A later entry that rests on one of some entries of one change.
    pub fn dependant(&self, corpus: &Corpus, entries: &[&Entry]) -> Result<Option<&Entry>> {
        let Some(oldest) = entries.last() else { return Ok(None) };
        let by_memory: BTreeMap<Id, &Entry> = entries.iter().map(|entry| (entry.memory, *entry)).collect();
        let later = self.live().take_while(|entry| !std::ptr::eq(*entry, *oldest));
        for entry in later.filter(|entry| entry.id() != oldest.id() && is_built_on(entry)) {
            let mut earlier = version_ids(corpus, entry.memory)?.into_iter().filter_map(|id| by_memory.get(&id));
            if earlier.any(|earlier| depends(entry, earlier)) {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// The changes that have an admitted entry, newest first.
    pub fn changes(&self, corpus: &Corpus, limit: usize, admits: impl Fn(&Entry) -> bool) -> Result<Vec<LoggedChange>> {
        let mut order: Vec<Id> = Vec::new();
        let mut wanted: BTreeMap<Id, Vec<(&Entry, bool)>> = BTreeMap::new();
        for entry in self.entries.iter().filter(|entry| admits(entry)) {
            if order.len() < limit && wanted.insert(entry.id(), Vec::new()).is_none() {
                order.push(entry.id());
            }
        }
        for (entry, is_undone) in self.entries.iter().zip(&self.are_undone) {
            wanted.entry(entry.id()).and_modify(|parts| parts.push((entry, *is_undone)));
        }
        order.iter().filter_map(|id| wanted.get(id)).map(|parts| view(corpus, parts)).collect()
    }

    /// One change in words, such as `3fa9… (forgotten, 500 memories, 2031-03-04 09:00)`.
    pub fn describe(&self, corpus: &Corpus, zone: &Zone, change: Id) -> Result<String> {
        let found = self.changes(corpus, 1, |entry| entry.id() == change)?;
        Ok(found.first().map_or(change.to_string(), |change| describe(zone, change)))
    }
}

pub fn describe(zone: &Zone, change: &LoggedChange) -> String {
    let what = match &change.summary {
        Some(summary) if change.count == 1 => format!("“{}”", text::shorten(summary, QUOTED_CHARS)),
        _ => counted(change.count as usize),
    };
    let time = change.at.parse().map(|at| zone.local(at).strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default();
    messages::change_in_words(&change.change, &change.action, what, time)
}

pub fn counted(count: usize) -> String {
    if count == 1 { messages::one_memory() } else { messages::count_of_memories(count) }
}

/// The ids of every version of a memory, or only its own if it is gone.
pub fn version_ids(corpus: &Corpus, id: Id) -> Result<Vec<Id>> {
    corpus.find(id).map_or(Ok(vec![id]), |doc| Ok(versions(corpus, doc)?.iter().map(|(_, it)| it.id).collect()))
}

/// Whether an entry made a memory or a version of one.
pub fn is_new_words(entry: &Entry) -> bool {
    matches!(entry.change, Change::Created | Change::Conflict | Change::Derived | Change::Superseded | Change::Merged)
}

/// A deletion or a look needs nothing of what came before it.
pub fn is_built_on(entry: &Entry) -> bool {
    entry.was.is_some() || entry.route.is_some() || entry.rival.is_some() || is_new_words(entry)
}

fn depends(later: &Entry, earlier: &Entry) -> bool {
    let fields = |entry: &Entry| entry.was.map(|was| entry.set.map_or([true; 3], |set| set.differences(was)));
    let share_a_field = || fields(later).zip(fields(earlier)).is_some_and(|(a, b)| (0..a.len()).any(|i| a[i] && b[i]));
    match earlier.change {
        _ if later.by.is_none() && later.memory == earlier.memory && is_new_words(later) => false,
        Change::Created | Change::Conflict | Change::Derived => true,
        // The version before has its own importance and category.
        Change::Superseded | Change::Merged => is_new_words(later) || fields(later).is_some_and(|[a, b, _]| a || b),
        Change::Restored if earlier.was.is_none() => is_new_words(later),
        Change::Reconciled => is_new_words(later) || later.change == Change::Archived,
        Change::Moved => later.change == Change::Moved,
        _ => share_a_field(),
    }
}

/// `parts` are the entries of one change, newest first, each with whether it was undone.
fn view(corpus: &Corpus, parts: &[(&Entry, bool)]) -> Result<LoggedChange> {
    let (newest, first) = (parts[0].0, parts[parts.len() - 1].0);
    let memory = corpus.find(first.memory).map(|doc| corpus.memory(doc)).transpose()?;
    let is_mixed = parts.iter().any(|(entry, _)| entry.change != first.change);
    Ok(LoggedChange {
        change: first.id().to_string(),
        at: newest.at.to_string(),
        action: match first.via {
            _ if first.reverts.is_some() && first.change != Change::Restored => Change::Reverted.name(),
            Some(Via::Capture) if is_mixed => "captured".into(),
            _ => first.change.name(),
        },
        by: first.by.clone(),
        via: first.via.map(|via| format!("{via:?}").to_lowercase()),
        count: parts.iter().map(|(entry, _)| entry.memory).collect::<BTreeSet<_>>().len() as u32,
        id: first.memory.to_string(),
        summary: memory.as_ref().map(episodes::summary),
        is_undone: parts.iter().all(|(_, is_undone)| *is_undone),
        reverts: first.reverts.map(|change| change.to_string()),
    })
}

/// An import is the owner's, and belongs to the agent that made it.
pub fn imports_of(call: &Call, access: &Access) -> Result<Vec<Import>> {
    let all = if access.is_owner() { imports::read(call.host)?.value.imports } else { Vec::new() };
    Ok(all.into_iter().rev().filter(|import| import.by == access.agent).collect())
}

pub fn view_of_import(import: &Import) -> LoggedChange {
    LoggedChange {
        change: import.id.to_string(),
        at: import.at.to_string(),
        action: "imported".into(),
        by: Some(import.by.clone()),
        via: None,
        count: import.count() as u32,
        id: import.id.to_string(),
        summary: None,
        is_undone: import.undone_at.is_some(),
        reverts: None,
    }
}

pub fn list_changes(
    call: &Call,
    indexes: &mut IndexCache,
    access: &Access,
    request: &ChangesRequest,
) -> Result<ChangeLog> {
    let limit = limits::count("limit", request.limit, 20, 2000)?;
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let named = request.memory_id.as_deref().map(|id| corpus.resolve(id)).transpose()?;
    let ids = named.map(|doc| version_ids(&corpus, Id(corpus.row(doc).id))).transpose()?;
    let admits = |entry: &Entry| ids.as_ref().is_none_or(|ids| ids.contains(&entry.memory));
    let mut changes = Log::read(call, &namespaces)?.changes(&corpus, limit, admits)?;
    for import in imports_of(call, access)?.iter().rev().filter(|_| ids.is_none()) {
        let is_later = |change: &LoggedChange| change.at.parse().is_ok_and(|at| import.at < at);
        changes.insert(changes.iter().take_while(|change| is_later(change)).count(), view_of_import(import));
    }
    changes.truncate(limit);
    Ok(ChangeLog { changes })
}
