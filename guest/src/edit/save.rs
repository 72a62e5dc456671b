//! An explicit save: `mymem-store`, and `keep-secret`.

use crate::access::Access;
use crate::api::{Category, Fault, Purpose, Result, StoreRequest, Stored};
use crate::call::Call;
use crate::embedding::Embedder;
use crate::index::IndexCache;
use crate::language::{self, guess_category, reach};
use crate::limits;
use crate::model::{Memory, Origin, Provenance};
use crate::reconcile::{Statement, close_call, reconcile};
use crate::text::{self, Redactor};
use mymem_messages as messages;

pub fn store(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    access: &Access,
    request: &StoreRequest,
) -> Result<Stored> {
    let mut redactor = Redactor::default();
    let mut redacted = request.clone();
    redacted.text = fit_to_keep(call, &mut redactor, &request.text)?;
    redacted.tags = limits::names("tags", &request.tags, limits::TAGS)?;
    redacted.entities = limits::names("entities", &request.entities, limits::ENTITIES)?;
    for label in redacted.tags.iter_mut().chain(&mut redacted.entities) {
        *label = redactor.redact(label);
    }
    tell_of_secrets(call, &redactor);
    save(call, indexes, embedder, access, &redacted, false)
}

pub fn keep_secret(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    access: &Access,
    request: &StoreRequest,
) -> Result<Stored> {
    access.require_owner("keep a secret")?;
    save(call, indexes, embedder, access, request, true)
}

/// A tool's text without its private spans and its secrets.
pub fn fit_to_keep(call: &Call, redactor: &mut Redactor, given: &str) -> Result<String> {
    let words = limits::text("text", given, limits::TEXT_CHARS)?;
    let public = language::without_private(words);
    if public.trim().is_empty() {
        return Err(Fault::Invalid("all of the text is marked <private>, so nothing was kept".into()));
    }
    call.notify_all((public.len() < words.len()).then(messages::private_left_out));
    Ok(text::shorten(&redactor.redact(public.trim()), limits::TEXT_CHARS))
}

pub fn tell_of_secrets(call: &Call, redactor: &Redactor) {
    match redactor.count {
        0 => {}
        1 => call.notify(messages::secret_redacted(text::REDACTED)),
        count => call.notify(messages::secrets_redacted(count, text::REDACTED)),
    }
}

fn save(
    call: &Call,
    indexes: &mut IndexCache,
    embedder: &mut Embedder,
    access: &Access,
    request: &StoreRequest,
    is_secret: bool,
) -> Result<Stored> {
    let words = limits::text("text", &request.text, limits::TEXT_CHARS)?;
    let habits = access.habits().filter(|habits| request.scope.as_ref().is_none_or(|named| *named == habits.scope));
    let habits = habits.filter(|_| reach::is_general_habit(words));
    let is_habit = habits.is_some();
    let namespace = habits.map_or_else(|| access.writable(request.scope.as_deref()), Ok)?;
    let category =
        request.category.unwrap_or_else(|| if is_habit { Category::Preferences } else { guess_category(words) });
    let source = Provenance {
        origin: Origin::Tool,
        agent: access.agent.clone(),
        session: access.session.clone(),
        speaker: access.speaker(),
        quote: None,
    };
    let memory = Memory {
        importance: limits::fraction("importance", request.importance.unwrap_or(Memory::DEFAULT_IMPORTANCE))?,
        tags: limits::names("tags", &request.tags, limits::TAGS)?,
        entities: limits::names("entities", &request.entities, limits::ENTITIES)?,
        secret: is_secret,
        standing: is_habit,
        ..Memory::new(call.new_id(), namespace.clone(), words, category, call.now, source)
    };
    let namespaces = [namespace];
    indexes.load(&namespaces)?;
    let vector = embedder.embed_one(call, &memory.mask_if_secret(words), Purpose::Passage)?.ready();
    let mut statement = Statement { vector, ..Statement::new(memory, &access.zone) };
    // No person takes part in an automated turn.
    statement.memory.standing &= access.automation.is_none();
    let mut edits = super::edits_of(access);
    let mut transaction = call.transaction();
    let reconciled = reconcile(&indexes.corpus(&namespaces), &mut edits, statement, call.now)?;
    if let Some(pair) = &reconciled.close_call {
        close_call::enqueue(call, &mut transaction, pair);
    }
    edits.write(call, &mut transaction)?;
    transaction.commit()?;
    Ok(reconciled.stored)
}
