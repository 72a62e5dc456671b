//! Moves memories between the owner's scopes. Each keeps its id, its dates and its versions.

use crate::access::Access;
use crate::api::{Fault, MoveRequest, Moved, Result, State, Undone};
use crate::archive::{self, purge};
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::learn::scenes;
use crate::limits::{self, check_scope};
use crate::model::{Audience, Id, Memory, Namespace, scope};
use crate::reconcile::{Edits, conflicts, derived_from, versions};
use crate::store::Transaction;
use crate::store::audit::{self, Route};
use crate::{reflect, report, text};
use mymem_messages as messages;
use std::collections::{BTreeMap, BTreeSet};

/// In one commit.
const MAX_MOVED: usize = 1000;

pub fn move_memories(call: &Call, indexes: &mut IndexCache, access: &Access, request: &MoveRequest) -> Result<Moved> {
    access.require_owner("move memories")?;
    let to = owners_namespace(&request.to)?;
    let sources = match &request.from {
        Some(from) => vec![owners_namespace(from)?],
        None if request.memory_ids.is_empty() => access.private().into_iter().collect(),
        None => indexes.namespaces()?.filter(|it| it.audience == Audience::Owner && it.is_facts()).cloned().collect(),
    };
    if request.memory_ids.is_empty() && sources.contains(&to) {
        return Err(Fault::Invalid(format!("they are in {} already", to.scope)));
    }
    let both = with_episodes(&sources);
    indexes.load(&[both.clone(), with_episodes(std::slice::from_ref(&to))].concat())?;
    // A whole scope or session takes its conversations along. Chosen facts go alone.
    let corpus =
        indexes.corpus(if request.memory_ids.is_empty() && request.query.is_none() { &both } else { &sources });
    let mut docs = select(&corpus, request)?;
    docs.retain(|doc| corpus.partition(*doc).namespace.scope != to.scope);
    let left = docs.len().saturating_sub(MAX_MOVED) as u32;
    docs.truncate(MAX_MOVED);
    let (passages, facts): (Vec<Doc>, Vec<Doc>) = docs.iter().partition(|doc| corpus.row(**doc).has(Row::PASSAGE));
    let memories = report::cards(&corpus, &facts, call.now)?;
    call.notify_all(
        (!passages.is_empty()).then(|| format!("{} passages of conversations go with them", passages.len())),
    );
    let leaves_passages = passages.is_empty() && corpus.memories(&facts)?.iter().any(|it| it.source.quote.is_some());
    call.notify_all(leaves_passages.then(messages::conversations_stay));

    let mut transaction = call.transaction();
    let reflections = match (&sources[..], &request.query) {
        ([from], None) if request.memory_ids.is_empty() => {
            reflect::move_notes(call.host, &mut transaction, from, &to, request.session.as_deref())?
        }
        _ => 0,
    };
    let change = super::change_id(call, request.change.as_deref())?;
    if request.dry_run != Some(true) {
        relocate(call, indexes, Edits::by(&access.agent).in_one_change(change), &corpus, &docs, &to, transaction)?;
    }
    Ok(Moved { memories, reflections, left, change: change.to_string() })
}

/// Takes back the entries of a move.
pub fn move_back(
    call: &Call,
    indexes: &mut IndexCache,
    route: &Route,
    entries: &[&audit::Entry],
    mut edits: Edits,
) -> Result<Undone> {
    let namespaces = [owners_namespace(&route.to)?, owners_namespace(&route.from)?];
    indexes.load(&with_episodes(&namespaces))?;
    let corpus = indexes.corpus(&with_episodes(&namespaces[..1]));
    let docs: Vec<Doc> = entries.iter().filter_map(|entry| corpus.find(entry.memory)).collect();
    let gone = || Fault::NotFound(format!("what was moved is no longer in {}", route.to));
    let first = corpus.memory(*docs.last().ok_or_else(gone)?)?;
    // The move back marks an entry as undone only if its memory is still there, and is still the latest version.
    let back = Route { from: route.to.clone(), to: route.from.clone() };
    for entry in entries {
        if corpus
            .find(entry.memory)
            .map(|doc| corpus.memory(doc))
            .transpose()?
            .is_none_or(|it| it.superseded_by.is_some())
        {
            edits.audit_moved(&Memory { id: entry.memory, ..first.clone() }, &back);
        }
    }
    relocate(call, indexes, edits, &corpus, &docs, &namespaces[1], call.transaction())?;
    call.notify(messages::moved_back(&route.from));
    Ok(Undone { id: first.id.to_string(), summary: first.summary(), action: audit::Change::Reverted.name() })
}

fn with_episodes(facts: &[Namespace]) -> Vec<Namespace> {
    facts.iter().cloned().chain(facts.iter().map(Namespace::episodes)).collect()
}

fn owners_namespace(name: &str) -> Result<Namespace> {
    let name = check_scope(name)?;
    if scope::is_pattern(name) {
        return Err(Fault::Invalid(format!("scope {name:?} is a pattern; name one scope")));
    }
    Ok(Namespace::new(name, Audience::Owner))
}

/// The newest version of each memory that the request chooses.
fn select(corpus: &Corpus, request: &MoveRequest) -> Result<Vec<Doc>> {
    let has_filter = request.query.is_some() || request.session.is_some() || request.all == Some(true);
    if request.memory_ids.is_empty() != has_filter {
        return Err(Fault::Invalid("choose the memories either by their ids, or with query, session or all".into()));
    }
    if request.memory_ids.len() > MAX_MOVED {
        return Err(Fault::Invalid(format!("one call moves at most {MAX_MOVED} memories")));
    }
    if !has_filter {
        let newest = |id: &String| Ok(versions(corpus, corpus.resolve(id)?)?[0].0);
        return Ok(request.memory_ids.iter().map(newest).collect::<Result<BTreeSet<_>>>()?.into_iter().collect());
    }
    let query = request.query.as_deref().map(|query| limits::text("query", query, limits::QUERY_CHARS)).transpose()?;
    let session =
        request.session.as_deref().map(|start| limits::text("session", start, limits::ID_CHARS)).transpose()?;
    let terms = query.map(text::terms);
    let has_words = |doc: Doc| {
        terms
            .as_ref()
            .is_none_or(|terms| !terms.is_empty() && terms.iter().all(|term| corpus.count(doc, *term).is_some()))
    };
    let mut docs = Vec::new();
    for (doc, row) in corpus.rows() {
        if row.state() == Some(State::Superseded) || row.has(Row::DERIVED) || !has_words(doc) {
            continue;
        }
        let memory = corpus.memory(doc)?;
        let is_of_session = |start| memory.source.session.as_ref().is_some_and(|session| session.starts_with(start));
        if memory.superseded_by.is_none() && session.is_none_or(is_of_session) {
            docs.push(doc);
        }
    }
    Ok(docs)
}

/// Writes every version of some memories to a loaded namespace, and takes them out of their own.
fn relocate(
    call: &Call,
    indexes: &IndexCache,
    mut edits: Edits,
    corpus: &Corpus,
    docs: &[Doc],
    to: &Namespace,
    mut transaction: Transaction,
) -> Result<()> {
    let mut moving = BTreeMap::new();
    for doc in docs {
        let versions = versions(corpus, *doc)?;
        let newest = &versions[0].1;
        edits.audit_moved(newest, &Route { from: newest.namespace.scope.clone(), to: to.scope.clone() });
        moving.extend(versions);
    }
    let mut moving = Vec::from_iter(moving);
    let ids: BTreeSet<Id> = moving.iter().map(|(_, memory)| memory.id).collect();
    if let Some(cause) = archive::complete(call.host, moving.iter_mut().map(|(_, memory)| memory))? {
        return Err(Fault::Unavailable(format!("nothing was moved, since the archive is out of reach: {cause}")));
    }
    for (_, memory) in &mut moving {
        part_from_rivals(corpus, &mut edits, memory, &ids)?;
    }

    // A pattern would go on telling them in the old scope. Curation derives it again from what is left.
    let derived = derived_from(corpus, &moving)?.into_iter().flatten().filter(|(_, memory)| !ids.contains(&memory.id));
    let derived: Vec<_> = derived.collect();
    let leaving: Vec<(u32, &Memory)> = moving.iter().chain(&derived).map(|(doc, memory)| (doc.slot, memory)).collect();
    for (slot, memory) in &leaving {
        transaction.erase(&memory.namespace, *slot)?;
    }
    purge::schedule(call, &mut transaction, &leaving)?;
    for partition in moving.iter().map(|(doc, _)| doc.partition).collect::<BTreeSet<_>>() {
        scenes::scrub(call.host, &mut transaction, &corpus.partitions[partition as usize].namespace, &ids)?;
    }

    let destination = indexes.corpus(&with_episodes(std::slice::from_ref(to)));
    for (_, memory) in moving {
        if destination.find(memory.id).is_some() {
            return Err(Fault::Invalid(format!("{} has a copy of {} already; forget one", to.scope, memory.id)));
        }
        transaction.insert(&rehomed(memory, to))?;
    }
    edits.write(call, &mut transaction)?;
    transaction.commit()
}

/// Facts of two projects do not disagree, so the conflicts with what stays behind are over.
fn part_from_rivals(corpus: &Corpus, edits: &mut Edits, memory: &mut Memory, moving: &BTreeSet<Id>) -> Result<()> {
    let staying: Vec<Id> = memory.conflicts.iter().filter(|rival| !moving.contains(rival)).copied().collect();
    for rival in staying {
        conflicts::withdraw_doubt(memory, rival);
        if let Some(doc) = corpus.find(rival) {
            conflicts::withdraw_doubt(edits.change(corpus, doc)?, memory.id);
        }
    }
    Ok(())
}

fn rehomed(mut memory: Memory, to: &Namespace) -> Memory {
    let to = to.with(memory.namespace.collection);
    let from = std::mem::replace(&mut memory.namespace, to.clone());
    if !memory.former_scopes.contains(&from.scope) {
        memory.former_scopes.push(from.scope);
    }
    memory.stub = None;
    // An instruction binds the agent that it belongs to, which is now the scope's.
    if let Some(agent) = scope::agent_of(&to.scope) {
        agent.clone_into(&mut memory.source.agent);
    }
    memory
}
