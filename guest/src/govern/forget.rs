//! Soft and hard deletion, which follow a memory into its versions and into what was derived from it.

use super::{Edits, Forgotten, versions};
use crate::access::Access;
use crate::api::{self, Fault, ForgetRequest, RecallRequest, Result};
use crate::index::{Corpus, Doc, Marker};
use crate::model::{Memory, Moment};
use crate::store::Transaction;
use crate::{Engine, capture, jobs, recall, reflect};

pub fn forget(engine: &mut Engine, access: &Access, request: &ForgetRequest) -> Result<api::Forgotten> {
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let id = match (given(&request.memory_id), given(&request.query)) {
        (Some(id), _) => id,
        (None, Some(query)) => {
            let search = RecallRequest { scope: request.scope.clone(), ..recall::plain_request(&query) };
            let candidates = recall::recall(engine, access, &search)?.memories;
            return Ok(api::Forgotten { forgotten: Vec::new(), candidates });
        }
        (None, None) => return Err(Fault::Invalid("give memoryId to forget a memory, or query to find its id".into())),
    };
    let (wanted, places) = (access.readable(request.scope.as_deref())?, access.readable(None)?);
    engine.load(&places)?;
    let named = engine.corpus(&wanted).memory(engine.corpus(&wanted).resolve(&id)?)?;
    let (corpus, mut edits, mut transaction) = (engine.corpus(&places), Edits::default(), Transaction::new(engine));
    let versions = versions(&corpus, corpus.find(named.id).ok_or(Fault::Conflict)?)?;

    let mut all_forgotten = Forgotten::read(&*engine.host, &named.place.audience)?;
    let mut just_forgotten = Forgotten::default();
    for (doc, memory) in &versions {
        all_forgotten.value.add(memory, engine.now);
        just_forgotten.add(memory, engine.now);
        if request.hard == Some(true) {
            transaction.erase(&memory.place, doc.slot)?;
        } else {
            edits.change(&corpus, *doc)?.forgotten_at.get_or_insert(engine.now);
        }
    }
    if request.hard == Some(true) {
        detach(&corpus, &mut edits, &versions, &just_forgotten)?;
    }
    transaction.save(&all_forgotten);
    let audience = &named.place.audience;
    reflect::scrub(&*engine.host, &mut transaction, audience, &just_forgotten)?;
    capture::scrub(&*engine.host, &mut transaction, audience, &just_forgotten)?;
    jobs::scrub(&*engine.host, &mut transaction, audience, &just_forgotten)?;
    edits.write(&mut transaction, None)?;
    transaction.commit()?;
    let forgotten = versions.iter().map(|(_, memory)| memory.id.to_string()).collect();
    Ok(api::Forgotten { forgotten, candidates: Vec::new() })
}

/// Takes erased memories out of the others: their links, and quotes drawn from the same sentence.
fn detach(corpus: &Corpus, edits: &mut Edits, erased: &[(Doc, Memory)], forgotten: &Forgotten) -> Result<()> {
    let survives = |doc: &Doc| erased.iter().all(|(gone, _)| gone != doc);
    for (doc, memory) in erased {
        for (other, _) in corpus.links(*doc).filter(|(other, _)| survives(other)) {
            edits.change(corpus, other)?.links.retain(|link| link.from != memory.id && link.to != memory.id);
        }
        if memory.source.quote.is_none() {
            continue;
        }
        let siblings = corpus.marked(Marker::Conversation(corpus.row(*doc).conversation));
        for sibling in siblings.filter(|sibling| survives(sibling) && corpus.row(*sibling).at == memory.at.0) {
            let quote = corpus.memory(sibling)?.source.quote;
            if quote.is_some_and(|quote| forgotten.covers(&quote, Moment(0))) {
                edits.change(corpus, sibling)?.source.quote = None;
            }
        }
    }
    Ok(())
}
