//! The background look that a chat model takes at a possible cause of a captured memory.
//!
//! The candidates of `mymem-store` go to the agent instead, but no agent sees those of capture.

use super::{Edits, attach};
use crate::Engine;
use crate::api::{LinkKind, Result, Stored};
use crate::capture::reply;
use crate::index::Corpus;
use crate::jobs::{self, Task};
use crate::model::{Id, Link, Memory, Place};
use crate::store::Transaction;

pub const PROMPT: &str = include_str!("cause.prompt.txt");
/// A candidate that scores less shares few words with the memory, and was only said at about the same time.
const WORTH_A_CALL: f64 = 0.32;

/// Queues a new memory with its likeliest causal candidate, if there is a model to look at them.
pub fn enqueue(
    engine: &Engine,
    transaction: &mut Transaction,
    corpus: &Corpus,
    new: Memory,
    stored: &Stored,
) -> Result<()> {
    let best = stored.candidates.iter().find(|found| found.kind == LinkKind::Causal && found.score >= WORTH_A_CALL);
    if let Some(doc) = best.and_then(|best| corpus.find(best.id.parse().ok()?)) {
        let old = corpus.memory(doc)?;
        jobs::enqueue_upkeep(engine, transaction, Task::Cause { old: old.id, new: new.id }, &[old, new]);
    }
    Ok(())
}

/// Links the two if the model says so, and both are still current.
pub fn apply(
    engine: &mut Engine,
    transaction: &mut Transaction,
    place: &Place,
    [old, new]: [Id; 2],
    answer: &str,
) -> Result<()> {
    let verdict = reply::object_with(answer, &["cause"])?;
    let (from, to) = match verdict["cause"].as_str().map(str::to_lowercase).as_deref() {
        Some("older") => (old, new),
        Some("newer") => (new, old),
        _ => return Ok(()),
    };
    let places = std::slice::from_ref(place);
    engine.load(places)?;
    let (corpus, mut edits) = (engine.corpus(places), Edits::default());
    let current = |id| corpus.find(id).filter(|doc| corpus.row(*doc).is_current());
    let [Some(cause), Some(effect)] = [from, to].map(current) else { return Ok(()) };
    let link = Link { from, to, kind: LinkKind::Causal, weight: 1.0 };
    if attach(edits.change(&corpus, cause)?, link) {
        attach(edits.change(&corpus, effect)?, link);
    }
    edits.write(engine, transaction)
}
