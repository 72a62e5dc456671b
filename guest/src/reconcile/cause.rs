//! The background look that a chat model takes at a possible cause of a captured memory.
//!
//! The candidates of `mymem-store` go to the agent instead, but no agent sees those of capture.

use super::edits::Edits;
use super::relate::attach;
use crate::api::{LinkKind, Result, Stored};
use crate::call::Call;
use crate::index::{Corpus, IndexCache};
use crate::llm::reply;
use crate::model::{Link, Memory, Namespace};
use crate::queue::{self, Pair, Task};
use crate::store::Transaction;

pub const PROMPT: &str = include_str!("cause.prompt.txt");
/// A candidate that scores less shares few words with the memory, and was only said at about the same time.
const MIN_SCORE_TO_ASK: f64 = 0.32;

/// Queues a new memory with its likeliest causal candidate, if there is a model to look at them.
pub fn enqueue(
    call: &Call,
    transaction: &mut Transaction,
    corpus: &Corpus,
    new: Memory,
    stored: &Stored,
) -> Result<()> {
    let best = stored.candidates.iter().find(|found| found.kind == LinkKind::Causal && found.score >= MIN_SCORE_TO_ASK);
    if let Some(doc) = best.and_then(|best| corpus.find(best.id.parse().ok()?)) {
        let old = corpus.memory(doc)?;
        let pair = [old, new];
        queue::enqueue_upkeep(call, transaction, &pair, |excerpts| Task::Cause(Pair::of(&pair, excerpts)));
    }
    Ok(())
}

/// Links the two if the model says so, and both are still current.
pub fn apply(
    call: &Call,
    indexes: &mut IndexCache,
    transaction: &mut Transaction,
    namespace: &Namespace,
    &Pair { old, new, .. }: &Pair,
    answer: &str,
) -> Result<()> {
    let verdict = reply::object_with(answer, &["cause"])?;
    let (from, to) = match verdict["cause"].as_str().map(str::to_lowercase).as_deref() {
        Some("older") => (old, new),
        Some("newer") => (new, old),
        _ => return Ok(()),
    };
    let namespaces = std::slice::from_ref(namespace);
    indexes.load(namespaces)?;
    let corpus = indexes.corpus(namespaces);
    let mut edits = Edits::default();
    let current = |id| corpus.find(id).filter(|doc| corpus.row(*doc).is_current());
    let [Some(cause), Some(effect)] = [from, to].map(current) else { return Ok(()) };
    let link = Link { from, to, kind: LinkKind::Causal, weight: 1.0 };
    if attach(edits.change(&corpus, cause)?, link) {
        attach(edits.change(&corpus, effect)?, link);
    }
    edits.write(call, transaction)
}
