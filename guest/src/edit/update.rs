//! Corrections. New words make a new version, and the old one is kept.

use super::{changed, edits_of, next_version, save};
use crate::access::Access;
use crate::api::{Changed, Fault, Feedback, MemoryRequest, Purpose, Result, ReviseRequest, UpdateRequest, Updated};
use crate::call::Call;
use crate::embedding::Embedder;
use crate::index::{Corpus, Doc, IndexCache};
use crate::limits;
use crate::model::{Collection, Id, Memory};
use crate::reconcile::{Edits, versions};
use crate::store::audit::{Change, Settings};
use crate::text::Redactor;
use mymem_messages as messages;

/// A memory before a correction, and the id of its latest version if that changed anything.
type Corrected = (Id, Option<Id>);

pub fn update(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    access: &Access,
    request: &UpdateRequest,
) -> Result<Updated> {
    let UpdateRequest { memory_id, text, importance, category, feedback } = request.clone();
    if text.is_none() && importance.is_none() && category.is_none() && feedback.is_none() {
        return Err(Fault::Invalid(messages::nothing_to_change()));
    }
    let request = ReviseRequest { memory_id, text, importance, category, tags: None, entities: None };
    let (old, new) = correct(call, indexes, embedder, access, &request, feedback)?;
    let new = new.unwrap_or(old);
    Ok(Updated { id: new.to_string(), supersedes: (new != old).then(|| old.to_string()) })
}

pub fn revise(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    access: &Access,
    request: &ReviseRequest,
) -> Result<Changed> {
    correct(call, indexes, embedder, access, request, None).map(|(_, new)| changed(call.change, new))
}

fn correct(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    access: &Access,
    request: &ReviseRequest,
    feedback: Option<Feedback>,
) -> Result<Corrected> {
    let words = request.text.as_deref().map(|text| limits::text("text", text, limits::TEXT_CHARS)).transpose()?;
    let importance = request.importance.map(|value| limits::fraction("importance", value)).transpose()?;
    let mut redactor = Redactor::default();
    let mut labels = |name: &str, given: &Option<Vec<String>>, limit| -> Result<Option<Vec<String>>> {
        let names = given.as_ref().map(|given| limits::names(name, given, limit)).transpose()?;
        Ok(names.map(|names| names.iter().map(|name| redactor.redact(name)).collect()))
    };
    let tags = labels("tags", &request.tags, limits::TAGS)?;
    let entities = labels("entities", &request.entities, limits::ENTITIES)?;
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let (doc, old) = changeable(&corpus, &request.memory_id)?;
    if words.is_some() || request.category.is_some() || tags.is_some() || entities.is_some() {
        require_fact(&old)?;
    }
    let importance = importance.unwrap_or(old.importance);
    let category = request.category.unwrap_or(old.category);
    let mut edits = edits_of(access);
    if let Some(feedback) = feedback {
        edits.change(&corpus, doc)?.usage.take_feedback(feedback, call.now);
    }
    let words = words.filter(|words| *words != old.text);
    let (tags, entities) = (tags.filter(|it| *it != old.tags), entities.filter(|it| *it != old.entities));
    if words.is_none() && tags.is_none() && entities.is_none() {
        let settings = Settings { importance, category, ..Settings::of(&old) };
        adjust(&corpus, &mut edits, doc, settings, Change::Adjusted)?;
        edits.commit(call)?;
        return Ok((old.id, (settings != Settings::of(&old)).then_some(old.id)));
    }

    let namespace = access.writable(Some(&old.namespace.scope))?;
    let mut new = match words {
        // A secret that the owner keeps on purpose may be corrected too.
        Some(words) if old.secret => next_version::reworded(call, access, &old, namespace, words, category),
        Some(words) => {
            let words = save::fit_to_keep(call, &mut redactor, words)?;
            next_version::reworded(call, access, &old, namespace, &words, category)
        }
        None => Memory { id: call.new_id(), valid_from: call.now, links: Vec::new(), category, ..old.clone() },
    };
    save::tell_of_secrets(call, &redactor);
    new = Memory { importance, tags: tags.unwrap_or(new.tags), entities: entities.unwrap_or(new.entities), ..new };
    let vector = embedder.embed_one(call, &old.mask_if_secret(&new.text), Purpose::Passage)?.ready();
    next_version::follow(&corpus, &mut edits, &old, &mut new, next_version::is_news(access))?;
    let id = new.id;
    edits.add(new, vector, Change::Superseded);
    edits.commit(call).map(|()| (old.id, Some(id)))
}

/// Restores an old version, as a change of its own.
pub fn revive(call: &Call, indexes: &mut IndexCache, access: &Access, request: &MemoryRequest) -> Result<Changed> {
    let namespaces = access.readable(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let doc = corpus.resolve(&request.memory_id)?;
    let (newest_doc, newest) = changeable(&corpus, &versions(&corpus, doc)?[0].1.id.to_string())?;
    if newest_doc == doc {
        return Ok(changed(call.change, None));
    }
    let mut edits = Edits::by(&access.agent);
    let new = next_version::revive(call, &corpus, &mut edits, doc, &newest)?;
    edits.audit(&new, Change::Superseded, None);
    edits.commit(call).map(|()| changed(call.change, [new.id]))
}

pub fn promote(call: &Call, indexes: &mut IndexCache, access: &Access, request: &MemoryRequest) -> Result<Updated> {
    shelve(call, indexes, access, request, Change::Promoted)
}

pub fn unpin(call: &Call, indexes: &mut IndexCache, access: &Access, request: &MemoryRequest) -> Result<Updated> {
    shelve(call, indexes, access, request, Change::Adjusted)
}

pub fn archive(call: &Call, indexes: &mut IndexCache, access: &Access, request: &MemoryRequest) -> Result<Updated> {
    shelve(call, indexes, access, request, Change::Archived)
}

fn shelve(
    call: &Call,
    indexes: &mut IndexCache,
    access: &Access,
    request: &MemoryRequest,
    change: Change,
) -> Result<Updated> {
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut edits = Edits::by(&access.agent);
    let (doc, memory) = changeable(&corpus, &request.memory_id)?;
    require_fact(&memory)?;
    let archived = change == Change::Archived || (change == Change::Adjusted && memory.archived);
    let settings = Settings { pinned: change == Change::Promoted, archived, ..Settings::of(&memory) };
    adjust(&corpus, &mut edits, doc, settings, change)?;
    edits.commit(call)?;
    Ok(Updated { id: memory.id.to_string(), supersedes: None })
}

/// Changes a memory's settings in place. The audit trail keeps the old ones.
pub fn adjust(corpus: &Corpus, edits: &mut Edits, doc: Doc, settings: Settings, change: Change) -> Result<()> {
    let memory = edits.change(corpus, doc)?;
    let was = Settings::of(memory);
    Settings {
        importance: memory.importance,
        category: memory.category,
        pinned: memory.pinned,
        archived: memory.archived,
    } = settings;
    if was != settings {
        let memory = memory.clone();
        edits.audit(&memory, change, Some(was));
    }
    Ok(())
}

pub fn changeable(corpus: &Corpus, id: &str) -> Result<(Doc, Memory)> {
    let doc = corpus.resolve(id)?;
    let memory = corpus.memory(doc)?;
    if memory.forgotten_at.is_some() {
        return Err(Fault::Invalid(messages::cannot_change_forgotten(memory.id)));
    }
    if memory.superseded_by.is_some() {
        let newest = versions(corpus, doc)?[0].1.id;
        return Err(Fault::Invalid(messages::memory_replaced(memory.id, newest)));
    }
    Ok((doc, memory))
}

/// A passage stays as it was said, and a note as its file has it.
pub fn require_fact(memory: &Memory) -> Result<()> {
    match (memory.namespace.collection, &memory.place) {
        (Collection::Episodes, _) => Err(Fault::Invalid(messages::cannot_change_passage(memory.id))),
        (Collection::Notes, Some(place)) => {
            Err(Fault::Invalid(messages::cannot_change_note(memory.id, &place.file, place.first_line)))
        }
        _ => Ok(()),
    }
}
