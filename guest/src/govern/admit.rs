//! The one way in for a new statement, from the tool or from capture.

use super::{Edits, guess_category, relate};
use crate::access::Access;
use crate::api::{Action, Purpose, Result, StoreRequest, Stored};
use crate::index::{Corpus, Marker, Vector};
use crate::model::{Memory, Origin, Provenance};
use crate::store::Transaction;
use crate::{Engine, limits, text};

pub fn store(engine: &mut Engine, access: &Access, request: &StoreRequest) -> Result<Stored> {
    let statement = limits::text("text", &request.text, limits::TEXT_CHARS)?;
    let place = access.writable(request.scope.as_deref())?;
    let category = request.category.unwrap_or_else(|| guess_category(statement));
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
        ..Memory::new(engine.new_id(), place.clone(), statement, category, engine.now, source)
    };
    let places = [place];
    engine.load(&places)?;
    let vector = engine.embed_one(statement, Purpose::Passage)?.ready();
    let (corpus, mut edits) = (engine.corpus(&places), Edits::default());
    let stored = admit(&corpus, &mut edits, memory, vector)?;
    let mut transaction = Transaction::new(engine);
    edits.write(&mut transaction, engine.library.space())?;
    transaction.commit()?;
    Ok(stored)
}

/// Decides what becomes of a statement, given the memories of its place.
pub fn admit(corpus: &Corpus, edits: &mut Edits, mut memory: Memory, vector: Option<Vector>) -> Result<Stored> {
    let settled = |id: crate::model::Id, action| Ok(Stored { id: id.to_string(), action, candidates: Vec::new() });
    let words = text::canonical(&memory.text);
    if let Some((twin, _)) = edits.added.iter().find(|(added, _)| text::canonical(&added.text) == words) {
        return settled(twin.id, Action::Skipped);
    }
    if let Some(twin) = corpus.marked(Marker::Statement(&memory.text)).find(|doc| corpus.row(*doc).is_current()) {
        let id = crate::model::Id(corpus.row(twin).id);
        if memory.source.origin == Origin::Tool {
            return settled(id, Action::Skipped);
        }
        edits.change(corpus, twin)?.support += 1;
        return settled(id, Action::Supported);
    }
    let candidates = relate::introduce(corpus, edits, &mut memory, vector.as_ref())?;
    let stored = Stored { id: memory.id.to_string(), action: Action::Created, candidates };
    edits.added.push((memory, vector));
    Ok(stored)
}
