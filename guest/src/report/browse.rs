//! Shows, lists and counts the caller's memories.

use crate::access::Access;
use crate::api::*;
use crate::call::Call;
use crate::cold::report;
use crate::conversation::{Activity, PromptLog};
use crate::episodes::{self, Purpose, View};
use crate::index::{Corpus, IndexCache, Row};
use crate::lifecycle::{self, Tier};
use crate::model::{Id, Link, Memory, Provenance, Timestamp};
use crate::queue::Job;
use crate::store::batch::group_of;
use crate::store::manifest::BatchManifest;
use crate::store::{self, audit, keys};
use crate::{archive, limits, reconcile, reflect};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// How many of a memory's first versions are traced to the passages that they came from.
const MAX_SOURCED: usize = 20;

pub fn show(call: &Call, indexes: &mut IndexCache, access: &Access, request: &MemoryRequest) -> Result<Shown> {
    let namespaces = access.collections(None)?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let doc = corpus.resolve(&request.memory_id)?;
    let mut versions = reconcile::versions(&corpus, doc)?;
    let failure = archive::complete(call.host, versions.iter_mut().map(|(_, memory)| memory))?;
    let facts = indexes.corpus(&access.readable(None)?);
    let mut notes = Vec::from_iter(archive::note(failure));
    for (_, memory) in versions.iter_mut().filter(|(_, it)| it.passage.is_some() && it.forgotten_at.is_none()) {
        let viewed = View::new(&facts, call.now, Purpose::RECORD).read(memory.clone())?;
        notes.extend(viewed.caveat.map(|caveat| format!("what it says is marked: {}", caveat.in_words())));
        *memory = viewed.passage;
    }
    let (_, memory) = versions.iter().find(|(version, _)| *version == doc).ok_or(Fault::Conflict)?;
    let manifest = BatchManifest::read(call.host, memory.namespace.key(), group_of(doc.slot))?;
    let others = versions.iter().filter(|(other, _)| *other != doc);
    let mut changes = audit::trail(call.host, std::slice::from_ref(&corpus.partition(doc).namespace))?;
    let ids: BTreeSet<Id> = versions.iter().map(|(_, version)| version.id).collect();
    changes.retain(|entry| ids.contains(&entry.memory));
    let notice = memory.dates_notice();
    let episodes = indexes.corpus(&access.episodes(None)?);
    let mut passages = usize::from(memory.passage.is_some());
    for (_, version) in versions.iter().rev().take(MAX_SOURCED).filter(|(_, it)| it.passage.is_none()) {
        passages += episodes::sources(&episodes, version)?.len();
    }
    let mut shown = Shown {
        memory: detail(&corpus, access, corpus.row(doc), memory, call.now),
        history: others.map(|(doc, memory)| detail(&corpus, access, corpus.row(*doc), memory, call.now)).collect(),
        changes: changes.iter().map(audit::Entry::view).collect(),
        temperature: manifest.temperature(doc.slot).name().into(),
        notes,
    };
    let is_linked = passages > 0 && memory.forgotten_at.is_none();
    shown.memory.figures.extend(is_linked.then(|| ("passages".into(), passages as f64)));
    call.notify_all(notice);
    Ok(shown)
}

pub fn audit(call: &Call, access: &Access, request: &AuditRequest) -> Result<Trail> {
    let limit = limits::count("limit", request.limit, 20, 2000)?;
    let trail = audit::trail(call.host, &access.collections(request.scope.as_deref())?)?;
    Ok(Trail { changes: trail.iter().take(limit).map(audit::Entry::view).collect() })
}

/// `readable` is all that the caller may read: a shared memory may be linked to one that they may not.
fn detail(readable: &Corpus, access: &Access, row: &Row, memory: &Memory, now: Timestamp) -> Detail {
    let Provenance { origin, agent, session, speaker, quote } = memory.source.clone();
    let is_in_force = |id: &&Id| readable.find(**id).is_some_and(|doc| readable.row(doc).is_current());
    let links = memory.links.iter().filter(|link| readable.find(link.other(memory.id)).is_some());
    let rounded = |value: f32| (f64::from(value) * 100.0).round() / 100.0;
    let ageing = [("freshness", lifecycle::freshness(row, now)), ("worth", lifecycle::effective_importance(row, now))];
    Detail {
        id: memory.id.to_string(),
        external_id: memory.external_reference(),
        summary: episodes::summary(memory),
        content: memory.text.clone(),
        category: memory.category,
        scope: memory.namespace.scope.clone(),
        audience: memory.namespace.audience.to_string(),
        state: memory.state_at(now),
        tier: lifecycle::tier_name(row, now).into(),
        layer: lifecycle::layer(row, now).into(),
        standing: memory.instructs(&access.agent),
        importance: memory.importance,
        confidence: memory.confidence,
        tags: memory.tags.clone(),
        entities: memory.entities.clone(),
        at: memory.at.to_string(),
        valid_from: memory.valid_from.to_string(),
        valid_until: memory.valid_until.map(|moment| moment.to_string()),
        supersedes: memory.supersedes.map(|id| id.to_string()),
        superseded_by: memory.superseded_by.map(|id| id.to_string()),
        conflicts: memory.conflicts.iter().filter(is_in_force).map(Id::to_string).collect(),
        members: memory.members.iter().map(Id::to_string).collect(),
        source: Source { origin: format!("{origin:?}").to_lowercase(), agent, session, speaker, quote },
        links: links.map(Link::edge).collect(),
        figures: memory
            .usage
            .figures()
            .into_iter()
            .chain(memory.pinned.then(|| ("pinned".into(), 1.0)))
            .chain(ageing.map(|(name, value)| (name.into(), rounded(value))))
            .collect(),
    }
}

pub fn list(call: &Call, indexes: &mut IndexCache, access: &Access, request: &ListRequest) -> Result<Listed> {
    let limit = limits::count("limit", request.limit, 20, 500)?;
    let offset = request.offset.unwrap_or(0) as usize;
    let namespaces = access.readable(request.scope.as_deref())?;
    let all_namespaces = access.readable(None)?;
    indexes.load(&all_namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let state = Some(request.state.unwrap_or(State::Current));
    let mut matching: Vec<_> = corpus
        .rows()
        .filter(|(_, row)| {
            row.state_at(call.now) == state && request.category.is_none_or(|wanted| wanted == row.category())
        })
        .map(|(doc, row)| Reverse((row.at, doc)))
        .collect();
    matching.sort_unstable();
    let page: Vec<_> = matching.iter().skip(offset).take(limit).map(|Reverse((_, doc))| *doc).collect();
    let mut records = corpus.memories(&page)?;
    let readable = indexes.corpus(&all_namespaces);
    let notes = archive::note(archive::complete(call.host, &mut records)?).into_iter().collect();
    let memories = page
        .iter()
        .zip(&records)
        .map(|(doc, memory)| detail(&readable, access, corpus.row(*doc), memory, call.now))
        .collect();
    Ok(Listed { memories, total: matching.len() as u32, notes })
}

pub fn stats(
    call: &Call,
    indexes: &mut IndexCache,
    prompts: &mut PromptLog,
    access: &Access,
    request: &StatsRequest,
) -> Result<Statistics> {
    let namespaces = access.readable(request.scope.as_deref())?;
    indexes.load(&namespaces)?;
    let corpus = indexes.corpus(&namespaces);
    let mut states = [0u32; 5];
    let mut categories = [0u32; 6];
    let mut scopes = vec![0u32; corpus.partitions.len()];
    let mut tiers = [0u32; 3];
    for (doc, row) in corpus.rows() {
        let state = row.state_at(call.now);
        states[state.map_or(0, |state| state as usize)] += 1;
        if state == Some(State::Current) {
            tiers[Tier::of(row, call.now) as usize] += 1;
            categories[row.category() as usize] += 1;
            scopes[doc.partition as usize] += 1;
        }
    }
    let mut activity = BTreeMap::new();
    let episodes = access.episodes(request.scope.as_deref())?;
    indexes.load(&episodes)?;
    let passages = indexes.corpus(&episodes).rows().filter(|(_, row)| row.is_current()).count();
    activity.insert("passages".into(), passages as u64);
    let notes = access.notes(request.scope.as_deref())?;
    indexes.load(&notes)?;
    activity.insert("notes".into(), indexes.corpus(&notes).rows().filter(|(_, row)| row.is_current()).count() as u64);
    let vectors = [&namespaces, &episodes, &notes].map(|namespaces| indexes.corpus(namespaces).embedded() as u64);
    activity.insert("vectors".into(), vectors.iter().sum());
    let corpus = indexes.corpus(&namespaces);
    let mut last_capture = None;
    if let Some(private) = access.private() {
        let known = Activity::read(call.host, &private)?.value;
        let jobs = store::all::<Job>(call.host, keys::JOBS)?;
        let waiting = jobs.iter().filter(|job| job.value.context.private == private).count();
        activity.extend(known.counts);
        activity.insert("waiting jobs".into(), waiting as u64);
        activity.insert("reflections".into(), reflect::read(call.host, &private)?.value.len() as u64);
        activity.extend(super::prompts::injected_characters(&prompts.read(call.host, &private)?.0.value));
        last_capture = known.last_capture.map(|moment| moment.to_string());
    }
    let (temperatures, storage) = report::figures(call.host, &corpus, call.now)?;
    Ok(Statistics {
        total: states[State::Current as usize],
        states: figures(["current", "superseded", "forgotten", "archived", "expired"], states),
        tiers: figures([Tier::Core, Tier::Working, Tier::Peripheral].map(Tier::name), tiers),
        temperatures,
        storage,
        categories: figures(Category::ALL.map(Category::name), categories),
        scopes: figures(corpus.partitions.iter().map(|partition| partition.namespace.scope.as_str()), scopes),
        activity: activity.into_iter().map(|(name, count)| (name, count as f64)).collect(),
        last_capture,
    })
}

fn figures<'a>(names: impl IntoIterator<Item = &'a str>, counts: impl IntoIterator<Item = u32>) -> Figures {
    names.into_iter().map(str::to_owned).zip(counts.into_iter().map(f64::from)).collect()
}
