//! The background look that a chat model takes at two memories that rules could not tell apart.

use super::conflicts::{clear_conflict, mark_in_order};
use super::edits::Edits;
use super::versions::supersede;
use crate::api::{Result, State};
use crate::call::Call;
use crate::index::IndexCache;
use crate::llm::reply;
use crate::model::{Memory, ModelRelation, Namespace};
use crate::queue::{self, Pair, Task};
use crate::store::Transaction;
use crate::store::audit::Change;

pub const PROMPT: &str = include_str!("judge.prompt.txt");

/// Queues the older and the newer memory, if there is a model to look at them.
pub fn enqueue(call: &Call, transaction: &mut Transaction, pair: &[Memory; 2]) {
    queue::enqueue_upkeep(call, transaction, pair, |excerpts| Task::Judge(Pair::of(pair, excerpts)));
}

/// Acts on the model's answer, if both memories are still in force.
pub fn apply(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    namespace: &Namespace,
    pair: &Pair,
    answer: &str,
) -> Result<()> {
    let verdict = reply::object_with(answer, &["relation"])?;
    let namespaces = std::slice::from_ref(namespace);
    indexes.load(namespaces)?;
    let corpus = indexes.corpus(namespaces);
    let mut edits = Edits::default();
    let in_force = |id| corpus.find(id).filter(|doc| corpus.row(*doc).state_at(call.now) == Some(State::Current));
    let [Some(old), Some(new)] = [pair.old, pair.new].map(in_force) else { return Ok(()) };
    let mut newer = corpus.memory(new)?;
    match verdict["relation"].as_str().and_then(ModelRelation::from_name) {
        Some(ModelRelation::Replaces) if newer.supersedes.is_none() => {
            supersede(&corpus, &mut edits, pair.old, &mut newer)?;
            edits.audit(&newer, Change::Superseded, None);
        }
        // Rules have marked it already, and knew which came first.
        Some(ModelRelation::Replaces | ModelRelation::Contradicts) if newer.conflicts.contains(&pair.old) => {
            return Ok(());
        }
        Some(ModelRelation::Replaces | ModelRelation::Contradicts) => {
            mark_in_order(edits.change(&corpus, old)?, &mut newer)
        }
        _ if newer.conflicts.contains(&pair.old) => {
            clear_conflict(&corpus, &mut edits, old, new)?;
            return edits.write(call, transaction);
        }
        _ => return Ok(()),
    }
    *edits.change(&corpus, new)? = newer;
    edits.write(call, transaction)
}
