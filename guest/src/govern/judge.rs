//! Conflicts, and the background look that a chat model takes at a close call of `mymem-store`.

use super::audit::Change;
use super::{Advice, Edits, supersede};
use crate::Engine;
use crate::api::{Result, State};
use crate::capture::reply;
use crate::jobs::{self, Task};
use crate::model::{Id, Memory, Place};
use crate::store::Transaction;

pub const PROMPT: &str = include_str!("judge.prompt.txt");
/// What the older side of a conflict keeps of its confidence, which ranking reads.
pub(super) const DOUBTED: f64 = 0.4;
const MOST_CONFLICTS: usize = 8;

/// Both stay, and the older one is ranked down.
pub fn mark_conflict(stored: &mut Memory, new: &mut Memory) {
    let (stored_id, new_id) = (stored.id, new.id);
    for (memory, other) in [(&mut *stored, new_id), (&mut *new, stored_id)] {
        memory.conflicts.retain(|known| *known != other);
        memory.conflicts.insert(0, other);
        memory.conflicts.truncate(MOST_CONFLICTS);
    }
    let older = if stored.at > new.at { new } else { stored };
    older.confidence = older.confidence.min(DOUBTED);
}

/// Queues the older and the newer memory, if there is a model to look at them.
pub fn enqueue(engine: &Engine, transaction: &mut Transaction, pair: &[Memory; 2]) {
    jobs::enqueue_upkeep(engine, transaction, Task::Judge { old: pair[0].id, new: pair[1].id }, pair);
}

/// Acts on the model's answer, if both memories are still in force.
pub fn apply(
    engine: &mut Engine,
    transaction: &mut Transaction,
    place: &Place,
    ids: [Id; 2],
    answer: &str,
) -> Result<()> {
    let verdict = reply::object_with(answer, &["relation"])?;
    let places = std::slice::from_ref(place);
    engine.load(places)?;
    let (corpus, mut edits) = (engine.corpus(places), Edits::default());
    let in_force = |id| corpus.find(id).filter(|doc| corpus.row(*doc).state_at(engine.now) == Some(State::Current));
    let [Some(old), Some(new)] = ids.map(in_force) else { return Ok(()) };
    let mut newer = corpus.memory(new)?;
    match verdict["relation"].as_str().and_then(Advice::from_name) {
        Some(Advice::Replaces) if newer.supersedes.is_none() => {
            supersede(&corpus, &mut edits, ids[0], &mut newer)?;
            edits.audit(&newer, Change::Superseded, None);
        }
        Some(Advice::Replaces | Advice::Contradicts) => mark_conflict(edits.change(&corpus, old)?, &mut newer),
        _ if newer.conflicts.contains(&ids[0]) => {
            newer.conflicts.retain(|other| *other != ids[0]);
            let older = edits.change(&corpus, old)?;
            older.conflicts.retain(|other| *other != ids[1]);
            if older.conflicts.is_empty() {
                older.confidence = older.confidence.max(newer.confidence);
            }
        }
        _ => return Ok(()),
    }
    *edits.change(&corpus, new)? = newer;
    edits.write(engine, transaction)
}
