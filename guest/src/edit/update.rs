//! Corrections. New words make a new version, and the old one is kept.

use super::save;
use crate::access::Access;
use crate::api::{Category, Channel, Fault, MemoryRequest, Purpose, Result, UpdateRequest, Updated};
use crate::call::Call;
use crate::embedding::Embedder;
use crate::index::{Corpus, Doc, IndexCache};
use crate::limits;
use crate::model::{Collection, Memory, Namespace, Origin, Provenance, scope};
use crate::reconcile::{Edits, Statement, supersede, versions};
use crate::store::audit::{Change, Settings};
use crate::text::Redactor;
use mymem_messages as messages;

pub fn update(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    access: &Access,
    request: &UpdateRequest,
) -> Result<Updated> {
    let words = request.text.as_deref().map(|text| limits::text("text", text, limits::TEXT_CHARS)).transpose()?;
    let importance = request.importance.map(|value| limits::fraction("importance", value)).transpose()?;
    if words.is_none() && importance.is_none() && request.category.is_none() && request.feedback.is_none() {
        return Err(Fault::Invalid(messages::nothing_to_change()));
    }
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let (doc, old) = changeable(&indexes.corpus(&namespaces), &request.memory_id)?;
    if words.is_some() || request.category.is_some() {
        require_fact(&old)?;
    }
    let importance = importance.unwrap_or(old.importance);
    let category = request.category.unwrap_or(old.category);
    let mut edits = Edits::by(&access.agent);
    if let Some(feedback) = request.feedback {
        edits.change(&indexes.corpus(&namespaces), doc)?.usage.take_feedback(feedback, call.now);
    }
    let Some(words) = words.filter(|words| *words != old.text) else {
        let settings = Settings { importance, category, ..Settings::of(&old) };
        adjust(&indexes.corpus(&namespaces), &mut edits, doc, settings, Change::Adjusted)?;
        edits.commit(call)?;
        return Ok(Updated { id: old.id.to_string(), supersedes: None });
    };
    let namespace = access.writable(Some(&old.namespace.scope))?;
    // A secret that the owner keeps on purpose may be corrected too.
    let mut redactor = Redactor::default();
    let words = &if old.secret { words.to_owned() } else { save::fit_to_keep(call, &mut redactor, words)? };
    save::tell_of_secrets(call, &redactor);
    let vector = embedder.embed_one(call, &old.mask_if_secret(words), Purpose::Passage)?.ready();
    let mut new = Memory { importance, ..next_version(call, access, &old, namespace, words, category) };
    supersede(&indexes.corpus(&namespaces), &mut edits, old.id, &mut new)?;
    let updated = Updated { id: new.id.to_string(), supersedes: Some(old.id.to_string()) };
    edits.add(new, vector, Change::Superseded);
    edits.commit(call)?;
    Ok(updated)
}

/// The version that follows a memory, with new words.
fn next_version(
    call: &Call,
    access: &Access,
    old: &Memory,
    namespace: Namespace,
    words: &str,
    category: Category,
) -> Memory {
    let agent = access.agent.clone();
    let session = access.session.clone();
    let source = Provenance { origin: Origin::Tool, agent, session, speaker: old.source.speaker.clone(), quote: None };
    let new = Memory {
        external_id: old.external_id.clone(),
        tags: old.tags.clone(),
        entities: old.entities.clone(),
        standing: old.standing && old.namespace.scope == scope::HABITS,
        ..Memory::new(call.new_id(), namespace, words, category, call.now, source)
    };
    let mut new = Statement::new(new, &access.zone).memory;
    new.standing &= access.automation.is_none();
    // In a group, whoever corrects a memory cannot make it a standing order of another speaker.
    new.standing &= !access.is_group() || new.source.speaker == access.speaker();
    if category.channel() == Channel::Experience {
        // A corrected event still happened when it did.
        new.at = old.at;
    }
    new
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
fn require_fact(memory: &Memory) -> Result<()> {
    match (memory.namespace.collection, &memory.place) {
        (Collection::Episodes, _) => Err(Fault::Invalid(messages::cannot_change_passage(memory.id))),
        (Collection::Notes, Some(place)) => {
            Err(Fault::Invalid(messages::cannot_change_note(memory.id, &place.file, place.first_line)))
        }
        _ => Ok(()),
    }
}
