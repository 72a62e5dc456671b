//! Upkeep of one place after it has gained memories: eviction, scenes and patterns.
//!
//! Rules do all of it at once. A chat model, if there is one, rewords the summaries later.

use super::{patterns, scenes};
use crate::Engine;
use crate::access::Access;
use crate::api::{Category, Compacted, Fault, Result, State, StatsRequest};
use crate::capture::reply;
use crate::govern::{Edits, lifecycle};
use crate::index::{Doc, Row};
use crate::jobs::{self, Task};
use crate::model::{Id, Place};
use crate::store::Transaction;
use crate::{limits, text};
use std::ops::Range;

pub const SUMMARY_PROMPT: &str = include_str!("summary.prompt.txt");
/// How far back `mymem-compact` looks.
const COMPACTED_SLOTS: u32 = 500;

/// Curates some slots of a loaded place. An import may be huge, so it starts scenes only when a person asks.
pub fn curate(
    engine: &mut Engine,
    transaction: &mut Transaction,
    place: &Place,
    slots: Range<u32>,
    with_imports: bool,
) -> Result<Compacted> {
    let (first_id, now) = (engine.new_id(), engine.now);
    let (corpus, mut edits) = (engine.corpus(std::slice::from_ref(place)), Edits::default());
    let mut done = Compacted {
        evicted: lifecycle::evict(&corpus, &mut edits, engine.config.capacity, now)? as u32,
        scenes: 0,
        patterns: 0,
    };
    if engine.config.learning && done.evicted == 0 {
        let is_new = |doc: &Doc| {
            let row = corpus.row(*doc);
            row.state_at(now) == Some(State::Current)
                && !row.has(Row::DERIVED)
                && (!row.has(Row::IMPORTED) || (with_imports && !scenes::is_transcript(row)))
        };
        let new = corpus.memories(&corpus.slots(slots).filter(is_new).collect::<Vec<_>>())?;
        let mut known = scenes::read(&*engine.host, place)?;
        for scene in scenes::gather(&corpus, &mut known.value, &new, now) {
            let members = corpus.memories(&scene.present(&corpus, now).0)?;
            jobs::enqueue_upkeep(
                engine,
                transaction,
                Task::Summarise { scene: Some(scene.id), members: scene.members },
                &members,
            );
            transaction.save(&known);
            done.scenes += 1;
        }
        for case in new.iter().rev().filter(|memory| memory.category == Category::Cases) {
            let cases = patterns::cluster(&corpus, case, now)?;
            if patterns::distil(&corpus, &mut edits, Id(first_id.0 ^ case.id.0), &cases, None, now)? {
                let members = cases.iter().map(|case| case.id).collect();
                jobs::enqueue_upkeep(engine, transaction, Task::Summarise { scene: None, members }, &cases);
                done.patterns += 1;
            }
        }
    }
    edits.write(engine, transaction)?;
    Ok(done)
}

pub fn compact(engine: &mut Engine, access: &Access, request: &StatsRequest) -> Result<Compacted> {
    let places = access.readable(request.scope.as_deref())?;
    engine.load(&places)?;
    let (mut transaction, mut total) = (Transaction::new(engine), Compacted { evicted: 0, scenes: 0, patterns: 0 });
    for place in &places {
        let end = engine.corpus(std::slice::from_ref(place)).newest(1).next().map_or(0, |doc| doc.slot + 1);
        let done = curate(engine, &mut transaction, place, end.saturating_sub(COMPACTED_SLOTS)..end, true)?;
        total = Compacted {
            evicted: total.evicted + done.evicted,
            scenes: total.scenes + done.scenes,
            patterns: total.patterns + done.patterns,
        };
    }
    transaction.commit()?;
    Ok(total)
}

/// Takes a model's wording for a scene or a pattern, unless its members have changed meanwhile.
pub fn take_summary(
    engine: &mut Engine,
    transaction: &mut Transaction,
    place: &Place,
    scene: Option<Id>,
    members: &[Id],
    answer: &str,
) -> Result<()> {
    let summary = read_summary(answer)?;
    let (places, id) = (std::slice::from_ref(place), engine.new_id());
    engine.load(places)?;
    let (corpus, mut edits) = (engine.corpus(places), Edits::default());
    let docs: Vec<Doc> =
        members.iter().filter_map(|id| corpus.find(*id)).filter(|doc| corpus.row(*doc).is_current()).collect();
    let mut known = scenes::read(&*engine.host, place)?;
    match known.value.iter_mut().find(|known| Some(known.id) == scene && known.members == members) {
        _ if docs.len() < members.len() => {}
        Some(scene) => {
            scene.summary = Some(summary);
            transaction.save(&known);
        }
        None if scene.is_none() => {
            patterns::distil(&corpus, &mut edits, id, &corpus.memories(&docs)?, Some(&summary), engine.now)?;
        }
        None => {}
    }
    edits.write(engine, transaction)
}

/// The summary in a model's answer.
pub fn read_summary(answer: &str) -> Result<String> {
    let object = serde_json::Value::Object(reply::object_with(answer, &["summary"])?);
    let summary = reply::field(&object, "summary").filter(|summary| !text::holds_secret(summary));
    let summary = summary.ok_or(Fault::Rejected("the chat model's summary is empty".into()))?;
    Ok(text::one_line(summary, limits::SUMMARY_CHARS))
}
