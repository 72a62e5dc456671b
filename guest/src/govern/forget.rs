//! Soft and hard deletion, which follow a memory into its versions and into what was derived from it.

use super::audit::Change;
use super::{Edits, Forgotten, versions};
use crate::access::Access;
use crate::api::{self, Fault, ForgetRequest, RecallRequest, Result};
use crate::index::{Corpus, Doc, Marker};
use crate::learn::scenes;
use crate::model::{Id, Memory, Moment, Place};
use crate::repair::aside;
use crate::store::Transaction;
use crate::{Engine, capture, cold, jobs, mmr, recall, reflect};

pub fn forget(engine: &mut Engine, access: &Access, request: &ForgetRequest) -> Result<api::Forgotten> {
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let id = match (given(&request.memory_id), given(&request.query)) {
        (Some(id), _) => id,
        (None, Some(query)) => {
            let search = RecallRequest { scope: request.scope.clone(), ..recall::plain_request(&query) };
            let candidates = recall::recall(engine, access, &search)?.memories;
            return Ok(api::Forgotten { forgotten: Vec::new(), candidates, unreached: Vec::new() });
        }
        (None, None) => return Err(Fault::Invalid("give memoryId to forget a memory, or query to find its id".into())),
    };
    let (wanted, places) = (access.readable(request.scope.as_deref())?, access.readable(None)?);
    engine.load(&places)?;
    let named = match engine.corpus(&wanted).resolve(&id) {
        Err(fault) if request.hard == Some(true) && access.is_owner() => {
            return aside::erase(engine, &id)?.ok_or(fault);
        }
        doc => Id(engine.corpus(&wanted).row(doc?).id),
    };
    let doc = engine.corpus(&places).find(named).ok_or(Fault::Conflict)?;
    remove(engine, &places, &[doc], request.hard == Some(true), Edits::by(&access.agent))
}

/// Forgets or erases memories of one place, in one commit. `places` are loaded, and are as far as it follows them.
pub fn remove(
    engine: &Engine,
    places: &[Place],
    docs: &[Doc],
    is_hard: bool,
    mut edits: Edits,
) -> Result<api::Forgotten> {
    let (corpus, host, mut transaction) = (engine.corpus(places), &*engine.host, Transaction::new(engine));
    let place = &corpus.partition(*docs.first().ok_or(Fault::Conflict)?).place;
    let (mut all_forgotten, mut just_forgotten) = (Forgotten::read(host, &place.audience)?, Forgotten::default());
    let mut gone: Vec<(Doc, Memory)> = Vec::new();
    for doc in docs {
        if gone.iter().any(|(known, _)| known == doc) {
            continue;
        }
        let versions = versions(&corpus, *doc)?;
        for (_, memory) in &versions {
            all_forgotten.value.add(memory, engine.now);
            just_forgotten.add(memory, engine.now);
        }
        edits.audit(&versions[0].1, if is_hard { Change::Erased } else { Change::Forgotten }, None);
        let derived = derived_from(&corpus, &versions)?;
        gone.extend(versions.into_iter().chain(derived));
    }
    for (doc, memory) in &gone {
        if is_hard {
            transaction.erase(&memory.place, doc.slot)?;
        } else {
            edits.change(&corpus, *doc)?.forgotten_at.get_or_insert(engine.now);
        }
    }
    let mut unreached = Vec::new();
    if is_hard {
        detach(&corpus, &mut edits, &mut transaction, &gone, &just_forgotten)?;
        scenes::scrub(host, &mut transaction, place, &gone.iter().map(|(_, memory)| memory.id).collect::<Vec<_>>())?;
        let erased: Vec<_> = gone.iter().map(|(doc, memory)| (doc.slot, memory)).collect();
        unreached = cold::purge::request(engine, &mut transaction, &erased)?;
        let erased: Vec<_> = gone.iter().map(|(_, memory)| memory).collect();
        unreached.extend(aside::scrub(host, &mut transaction, places, &erased)?);
    }
    transaction.save(&all_forgotten);
    for scrub in [reflect::scrub, mmr::scrub, capture::scrub, jobs::scrub] {
        scrub(host, &mut transaction, &place.audience, &just_forgotten)?;
    }
    edits.write(engine, &mut transaction)?;
    transaction.commit()?;
    let forgotten = gone.iter().map(|(_, memory)| memory.id.to_string()).collect();
    Ok(api::Forgotten { forgotten, candidates: Vec::new(), unreached })
}

/// Every version of each memory that was derived from some others.
fn derived_from(corpus: &Corpus, sources: &[(Doc, Memory)]) -> Result<Vec<(Doc, Memory)>> {
    let mut derived: Vec<(Doc, Memory)> = Vec::new();
    for doc in sources.iter().flat_map(|(_, source)| corpus.marked(Marker::Member(source.id))) {
        if derived.iter().all(|(known, _)| *known != doc) {
            derived.extend(versions(corpus, doc)?);
        }
    }
    Ok(derived)
}

/// Takes erased memories out of the others: their links, and quotes drawn from the same sentence.
fn detach(
    corpus: &Corpus,
    edits: &mut Edits,
    transaction: &mut Transaction,
    erased: &[(Doc, Memory)],
    forgotten: &Forgotten,
) -> Result<()> {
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
                transaction.unpack(&corpus.partition(sibling).place, sibling.slot)?;
            }
        }
    }
    Ok(())
}
