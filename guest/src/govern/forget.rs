//! Soft and hard deletion, which follow a memory into its versions and into what was derived from it.

use super::audit::Change;
use super::{Edits, Forgotten, versions};
use crate::access::Access;
use crate::api::{self, Fault, ForgetRequest, RecallRequest, Result};
use crate::index::{Corpus, Doc, Marker};
use crate::learn::scenes;
use crate::model::{Memory, Moment};
use crate::store::Transaction;
use crate::{Engine, capture, jobs, mmr, recall, reflect};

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
    let (corpus, mut edits, mut transaction) =
        (engine.corpus(&places), Edits::by(&access.agent), Transaction::new(engine));
    let (host, audience, is_hard) = (&*engine.host, &named.place.audience, request.hard == Some(true));
    let versions = versions(&corpus, corpus.find(named.id).ok_or(Fault::Conflict)?)?;
    let derived = derived_from(&corpus, &versions)?;

    let (mut all_forgotten, mut just_forgotten) = (Forgotten::read(host, audience)?, Forgotten::default());
    for (_, memory) in &versions {
        all_forgotten.value.add(memory, engine.now);
        just_forgotten.add(memory, engine.now);
    }
    let gone = [&versions[..], &derived].concat();
    for (doc, memory) in &gone {
        if is_hard {
            transaction.erase(&memory.place, doc.slot)?;
        } else {
            edits.change(&corpus, *doc)?.forgotten_at.get_or_insert(engine.now);
        }
    }
    if is_hard {
        detach(&corpus, &mut edits, &gone, &just_forgotten)?;
        scenes::scrub(
            host,
            &mut transaction,
            &named.place,
            &gone.iter().map(|(_, memory)| memory.id).collect::<Vec<_>>(),
        )?;
    }
    edits.audit(&versions[0].1, if is_hard { Change::Erased } else { Change::Forgotten }, None);
    transaction.save(&all_forgotten);
    for scrub in [reflect::scrub, mmr::scrub, capture::scrub, jobs::scrub] {
        scrub(host, &mut transaction, audience, &just_forgotten)?;
    }
    edits.write(engine, &mut transaction)?;
    transaction.commit()?;
    let forgotten = gone.iter().map(|(_, memory)| memory.id.to_string()).collect();
    Ok(api::Forgotten { forgotten, candidates: Vec::new() })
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
