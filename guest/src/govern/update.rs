//! Corrections, which keep the old version, and their undoing.

use super::{Edits, Forgotten, relate};
use crate::access::Access;
use crate::api::{Fault, Feedback, LinkKind, MemoryRequest, Purpose, Result, UpdateRequest, Updated};
use crate::index::{Corpus, Doc};
use crate::model::{Id, Link, Memory, Origin, Provenance};
use crate::store::Transaction;
use crate::{Engine, limits};

pub fn update(engine: &mut Engine, access: &Access, request: &UpdateRequest) -> Result<Updated> {
    let statement = request.text.as_deref().map(|text| limits::text("text", text, limits::TEXT_CHARS)).transpose()?;
    let importance = request.importance.map(|value| limits::fraction("importance", value)).transpose()?;
    if statement.is_none() && importance.is_none() && request.category.is_none() && request.feedback.is_none() {
        return Err(Fault::Invalid("nothing to change: give text, importance, category or feedback".into()));
    }
    let places = access.readable(None)?;
    engine.load(&places)?;
    let (doc, old) = changeable(&engine.corpus(&places), &request.memory_id)?;
    let statement = statement.filter(|statement| *statement != old.text);
    let vector = match statement {
        Some(statement) => {
            access.writable(Some(&old.place.scope))?;
            engine.embed_one(statement, Purpose::Passage)?.ready()
        }
        None => None,
    };
    let (id, now) = (engine.new_id(), engine.now);
    let (corpus, mut edits) = (engine.corpus(&places), Edits::default());
    let memory = edits.change(&corpus, doc)?;
    match request.feedback {
        Some(Feedback::Helpful) => memory.helpful += 1,
        Some(Feedback::Irrelevant) => memory.irrelevant += 1,
        Some(Feedback::Wrong) => memory.wrong += 1,
        None => {}
    }
    let (importance, category) = (importance.unwrap_or(old.importance), request.category.unwrap_or(old.category));
    let mut updated = Updated { id: old.id.to_string(), supersedes: None };
    if let Some(statement) = statement {
        let (agent, session) = (access.agent.clone(), access.session.clone());
        let source = Provenance { origin: Origin::Tool, agent, session, quote: None, ..old.source.clone() };
        // A corrected event still happened when it did. Corrected knowledge dates from now.
        let at = if category.channel() == crate::api::Channel::Experience { old.at } else { now };
        let mut new = Memory {
            external_id: old.external_id.clone(),
            importance,
            tags: old.tags.clone(),
            entities: old.entities.clone(),
            valid_from: now,
            ..Memory::new(id, old.place.clone(), statement, category, at, source)
        };
        supersede(&corpus, &mut edits, doc, &mut new)?;
        edits.added.push((new, vector));
        updated = Updated { id: id.to_string(), supersedes: Some(updated.id) };
    } else {
        (memory.importance, memory.category) = (importance, category);
    }
    let mut transaction = Transaction::new(engine);
    edits.write(&mut transaction, engine.library.space())?;
    transaction.commit()?;
    Ok(updated)
}

fn changeable(corpus: &Corpus, id: &str) -> Result<(Doc, Memory)> {
    let doc = corpus.resolve(id)?;
    let memory = corpus.memory(doc)?;
    if memory.forgotten_at.is_some() {
        return Err(Fault::Invalid(format!("memory {} is forgotten; `mymem undo` restores it", memory.id)));
    }
    if memory.superseded_by.is_some() {
        let newest = versions(corpus, doc)?[0].1.id;
        return Err(Fault::Invalid(format!("memory {} was replaced by {newest}; use that id", memory.id)));
    }
    Ok((doc, memory))
}

/// Retires a memory in favour of a new one, which inherits its confirmed links.
pub(super) fn supersede(corpus: &Corpus, edits: &mut Edits, old: Doc, new: &mut Memory) -> Result<()> {
    let retired = edits.change(corpus, old)?;
    (retired.superseded_by, retired.valid_until) = (Some(new.id), Some(new.valid_from));
    new.supersedes = Some(retired.id);
    let (old_id, links) = (retired.id, retired.links.clone());
    for link in links.into_iter().filter(|link| link.kind != LinkKind::Semantic) {
        let Some(other) = corpus.find(link.other(old_id)) else { continue };
        let renamed = |end: Id| if end == old_id { new.id } else { end };
        let link = Link { from: renamed(link.from), to: renamed(link.to), ..link };
        if relate::attach(edits.change(corpus, other)?, link) {
            relate::attach(new, link);
        }
    }
    Ok(())
}

/// Every version of a memory, newest first.
pub fn versions(corpus: &Corpus, doc: Doc) -> Result<Vec<(Doc, Memory)>> {
    let mut versions = vec![(doc, corpus.memory(doc)?)];
    let steps: [fn(&Memory) -> Option<Id>; 2] = [|memory| memory.superseded_by, |memory| memory.supersedes];
    for step in steps {
        versions.reverse();
        while let Some(next) = step(&versions[0].1).and_then(|id| corpus.find(id)) {
            if versions.iter().any(|(known, _)| *known == next) {
                break;
            }
            versions.insert(0, (next, corpus.memory(next)?));
        }
    }
    versions.reverse();
    Ok(versions)
}

pub fn undo(engine: &mut Engine, access: &Access, request: &MemoryRequest) -> Result<Updated> {
    let places = access.readable(None)?;
    engine.load(&places)?;
    let (id, now) = (engine.new_id(), engine.now);
    let (corpus, mut edits, mut transaction) = (engine.corpus(&places), Edits::default(), Transaction::new(engine));
    let versions = versions(&corpus, corpus.resolve(&request.memory_id)?)?;
    let (doc, newest) = &versions[0];
    let updated = if newest.forgotten_at.is_some() {
        for (doc, _) in &versions {
            edits.change(&corpus, *doc)?.forgotten_at = None;
        }
        let mut forgotten = Forgotten::read(&*engine.host, &newest.place.audience)?;
        versions.iter().for_each(|(_, memory)| forgotten.value.withdraw(memory.id));
        transaction.save(&forgotten);
        Updated { id: newest.id.to_string(), supersedes: None }
    } else {
        // Going back is a change like any other, so history stays true and the undo can be undone.
        let nothing = || Fault::Invalid(format!("memory {} has no earlier version, and is not forgotten", newest.id));
        let (_, earlier) = versions.get(1).ok_or_else(nothing)?;
        let mut restored = Memory {
            id,
            valid_from: now,
            valid_until: None,
            superseded_by: None,
            links: Vec::new(),
            ..earlier.clone()
        };
        supersede(&corpus, &mut edits, *doc, &mut restored)?;
        edits.added.push((restored, corpus.vectors(&[versions[1].0])?.pop().flatten()));
        Updated { id: id.to_string(), supersedes: Some(newest.id.to_string()) }
    };
    edits.write(&mut transaction, engine.library.space())?;
    transaction.commit()?;
    Ok(updated)
}
