//! Upkeep of one namespace after it has gained memories: eviction, scenes and patterns.
//!
//! Rules do all of it at once. A chat model, if there is one, rewords the summaries later.

use super::{evict, patterns, scenes};
use crate::access::Access;
use crate::api::{Category, Compacted, Result, State, StatsRequest};
use crate::call::Call;
use crate::index::{Corpus, Doc, IndexCache, Row};
use crate::llm::reply::read_summary;
use crate::model::{Id, Memory, Namespace};
use crate::queue::{self, Task};
use crate::reconcile::Edits;
use crate::store::Transaction;
use std::ops::Range;

pub const SUMMARY_PROMPT: &str = include_str!("summary.prompt.txt");
/// How far back `mymem-compact` looks.
const COMPACTED_SLOTS: u32 = 500;

/// Curates some slots of a loaded namespace. An import may be huge, so it starts scenes only when a person asks.
pub fn curate(
    call: &Call,
    indexes: &IndexCache,
    transaction: &mut Transaction,
    namespace: &Namespace,
    slots: Range<u32>,
    with_imports: bool,
) -> Result<Compacted> {
    let seed = call.new_id();
    let corpus = indexes.corpus(std::slice::from_ref(namespace));
    let mut edits = Edits::default();
    let evicted = evict::evict(&corpus, &mut edits, call.config.capacity, call.now)? as u32;
    let mut done = Compacted { evicted, scenes: 0, patterns: 0 };
    if call.config.learning && evicted == 0 {
        let is_new = |doc: &Doc| {
            let row = corpus.row(*doc);
            row.state_at(call.now) == Some(State::Current)
                && !row.has(Row::DERIVED)
                && (!row.has(Row::IMPORTED) || (with_imports && !row.is_transcript()))
        };
        let new = corpus.memories(&corpus.slots(slots).filter(is_new).collect::<Vec<_>>())?;
        done.scenes = update_scenes(call, &corpus, transaction, namespace, &new)?;
        done.patterns = distil_patterns(call, &corpus, transaction, &mut edits, seed, &new)?;
    }
    edits.write(call, transaction)?;
    Ok(done)
}

/// Brings the scenes of some new memories up to date, and counts those that changed.
fn update_scenes(
    call: &Call,
    corpus: &Corpus,
    transaction: &mut Transaction,
    namespace: &Namespace,
    new: &[Memory],
) -> Result<u32> {
    let mut known = scenes::read(call.host, namespace)?;
    let changed = scenes::gather(corpus, &mut known.value, new, call.now);
    for scene in &changed {
        let members = corpus.memories(&scene.present(corpus, call.now).0)?;
        let task = |excerpts| Task::Summarise { scene: Some(scene.id), members: scene.members.clone(), excerpts };
        queue::enqueue_upkeep(call, transaction, &members, task);
    }
    if !changed.is_empty() {
        transaction.save(&known);
    }
    Ok(changed.len() as u32)
}

/// Adds the patterns that some new cases complete, and counts them. Their ids are derived from `seed`.
fn distil_patterns(
    call: &Call,
    corpus: &Corpus,
    transaction: &mut Transaction,
    edits: &mut Edits,
    seed: Id,
    new: &[Memory],
) -> Result<u32> {
    let mut count = 0;
    for case in new.iter().rev().filter(|memory| memory.category == Category::Cases) {
        let cases = patterns::cluster(corpus, case, call.now)?;
        if patterns::distil(corpus, edits, Id(seed.0 ^ case.id.0), &cases, None, call.now)? {
            let members = cases.iter().map(|case| case.id).collect();
            queue::enqueue_upkeep(call, transaction, &cases, |excerpts| Task::Summarise {
                scene: None,
                members,
                excerpts,
            });
            count += 1;
        }
    }
    Ok(count)
}

pub fn compact(call: &Call, indexes: &mut IndexCache, access: &Access, request: &StatsRequest) -> Result<Compacted> {
    let namespaces = access.readable(request.scope.as_deref())?;
    indexes.load(&namespaces)?;
    let mut transaction = call.transaction();
    let mut total = Compacted { evicted: 0, scenes: 0, patterns: 0 };
    for namespace in &namespaces {
        let end = indexes.corpus(std::slice::from_ref(namespace)).newest(1).next().map_or(0, |doc| doc.slot + 1);
        let done = curate(call, indexes, &mut transaction, namespace, end.saturating_sub(COMPACTED_SLOTS)..end, true)?;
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
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    namespace: &Namespace,
    scene: Option<Id>,
    members: &[Id],
    answer: &str,
) -> Result<()> {
    let summary = read_summary(answer)?;
    let namespaces = std::slice::from_ref(namespace);
    let id = call.new_id();
    indexes.load(namespaces)?;
    let corpus = indexes.corpus(namespaces);
    let mut edits = Edits::default();
    let docs: Vec<Doc> =
        members.iter().filter_map(|id| corpus.find(*id)).filter(|doc| corpus.row(*doc).is_current()).collect();
    let mut known = scenes::read(call.host, namespace)?;
    match known.value.iter_mut().find(|known| Some(known.id) == scene && known.members == members) {
        _ if docs.len() < members.len() => {}
        Some(scene) => {
            scene.summary = Some(summary);
            transaction.save(&known);
        }
        None if scene.is_none() => {
            patterns::distil(&corpus, &mut edits, id, &corpus.memories(&docs)?, Some(&summary), call.now)?;
        }
        None => {}
    }
    edits.write(call, transaction)
}
