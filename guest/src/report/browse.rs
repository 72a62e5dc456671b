//! Shows, lists and counts the caller's memories.

use crate::access::Access;
use crate::api::*;
use crate::capture::Activity;
use crate::jobs::Job;
use crate::store::{self, keys};
use crate::{Engine, govern, limits, reflect};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub fn show(engine: &mut Engine, access: &Access, request: &MemoryRequest) -> Result<Shown> {
    let places = access.readable(None)?;
    engine.load(&places)?;
    let corpus = engine.corpus(&places);
    let doc = corpus.resolve(&request.memory_id)?;
    let others = govern::versions(&corpus, doc)?.into_iter().filter(|(other, _)| *other != doc);
    let mut shown =
        Shown { memory: corpus.memory(doc)?.detail(), history: others.map(|(_, memory)| memory.detail()).collect() };
    std::iter::once(&mut shown.memory).chain(&mut shown.history).for_each(|detail| hide_foreign_links(&corpus, detail));
    Ok(shown)
}

/// A shared memory may be linked to one in a scope that this caller cannot read.
fn hide_foreign_links(corpus: &crate::index::Corpus, detail: &mut Detail) {
    let is_readable = |id: &String| id.parse().is_ok_and(|id| corpus.find(id).is_some());
    detail.links.retain(|link| is_readable(&link.from) && is_readable(&link.to));
}

pub fn list(engine: &mut Engine, access: &Access, request: &ListRequest) -> Result<Listed> {
    let (limit, offset) = (limits::count("limit", request.limit, 20, 500)?, request.offset.unwrap_or(0) as usize);
    let (places, all_places) = (access.readable(request.scope.as_deref())?, access.readable(None)?);
    engine.load(&all_places)?;
    let corpus = engine.corpus(&places);
    let state = Some(request.state.unwrap_or(State::Current));
    let mut matching: Vec<_> = corpus
        .rows()
        .filter(|(_, row)| row.state() == state && request.category.is_none_or(|wanted| wanted == row.category()))
        .map(|(doc, row)| Reverse((row.at, doc)))
        .collect();
    matching.sort_unstable();
    let page: Vec<_> = matching.iter().skip(offset).take(limit).map(|Reverse((_, doc))| *doc).collect();
    let mut memories: Vec<_> = corpus.memories(&page)?.iter().map(|memory| memory.detail()).collect();
    memories.iter_mut().for_each(|detail| hide_foreign_links(&engine.corpus(&all_places), detail));
    Ok(Listed { memories, total: matching.len() as u32 })
}

pub fn stats(engine: &mut Engine, access: &Access, request: &StatsRequest) -> Result<Statistics> {
    let places = access.readable(request.scope.as_deref())?;
    engine.load(&places)?;
    let corpus = engine.corpus(&places);
    let (mut states, mut categories, mut scopes) = ([0u32; 3], [0u32; 6], vec![0u32; corpus.partitions.len()]);
    for (doc, row) in corpus.rows() {
        states[row.state().map_or(0, |state| state as usize)] += 1;
        if row.is_current() {
            categories[row.category() as usize] += 1;
            scopes[doc.partition as usize] += 1;
        }
    }
    let mut activity = BTreeMap::from([("vectors".to_owned(), corpus.embedded() as u64)]);
    let mut last_capture = None;
    if let Some(private) = access.private() {
        let known = Activity::read(&*engine.host, &private)?.value;
        let jobs = store::all::<Job>(&*engine.host, keys::JOBS)?;
        let waiting = jobs.iter().filter(|job| job.value.setting.private == private).count();
        activity.extend(known.counts);
        activity.insert("waiting jobs".into(), waiting as u64);
        activity.insert("reflections".into(), reflect::read(&*engine.host, &private)?.value.len() as u64);
        last_capture = known.last_capture.map(|moment| moment.to_string());
    }
    Ok(Statistics {
        total: states[State::Current as usize],
        states: figures(["current", "superseded", "forgotten"], states),
        categories: figures(Category::ALL.map(Category::name), categories),
        scopes: figures(corpus.partitions.iter().map(|partition| partition.place.scope.as_str()), scopes),
        activity: activity.into_iter().map(|(name, count)| (name, count as f64)).collect(),
        last_capture,
    })
}

fn figures<'a>(names: impl IntoIterator<Item = &'a str>, counts: impl IntoIterator<Item = u32>) -> Figures {
    names.into_iter().map(str::to_owned).zip(counts.into_iter().map(f64::from)).collect()
}
