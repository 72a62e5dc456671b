//! Spreads a model's work over the cores, and lets what someone waits for go first.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::RwLock;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::tokenizer::Sequence;

/// Enough rows for matrix products to run at full speed, and few enough to stay in the cache.
const TOKENS_PER_PASS: usize = 192;

/// Read-locked while urgent work runs.
static URGENT_WORK: RwLock<()> = RwLock::new(());
static URGENT_LANES: LazyLock<Result<Vec<ThreadPool>, String>> = LazyLock::new(lanes);
static BACKGROUND_LANES: LazyLock<Result<Vec<ThreadPool>, String>> = LazyLock::new(lanes);

#[derive(Clone, Copy, PartialEq)]
pub enum Priority {
    /// A prompt waits for it.
    Urgent,
    Background,
}

impl Priority {
    /// Background work waits here until no urgent work runs.
    pub fn give_way(self) {
        if self == Self::Background {
            drop(URGENT_WORK.write());
        }
    }

    /// Gives `forward` the sequences in passes, several at a time, and joins its results in order.
    pub fn run<T: Send>(
        self,
        sequences: &[Sequence],
        forward: impl Fn(&[Sequence]) -> Result<Vec<T>, String> + Sync,
    ) -> Result<Vec<T>, String> {
        let (lanes, _urgent) = match self {
            Self::Urgent => (&URGENT_LANES, Some(URGENT_WORK.read_recursive())),
            Self::Background => (&BACKGROUND_LANES, None),
        };
        let lanes = lanes.as_ref()?;
        let passes = split_into_passes(sequences, lanes.len());
        let next = AtomicUsize::new(0);
        let take_passes = || {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            taken.map_while(|index| Some((index, forward(passes.get(index)?)))).collect::<Vec<_>>()
        };
        let mut done = on_each(&lanes[..lanes.len().min(passes.len())], &take_passes);
        done.sort_by_key(|(index, _)| *index);
        let results: Vec<Vec<T>> = done.into_iter().map(|(_, result)| result).collect::<Result<_, _>>()?;
        Ok(results.into_iter().flatten().collect())
    }
}

/// A pool of one thread for each core. In a larger pool, rten would split each small product between threads, which
/// costs more than it saves.
fn lanes() -> Result<Vec<ThreadPool>, String> {
    let lane = |_| ThreadPoolBuilder::new().num_threads(1).build().map_err(|error| error.to_string());
    (0..rayon::current_num_threads()).map(lane).collect()
}

/// Runs `work` on all the lanes at once.
fn on_each<T: Send>(lanes: &[ThreadPool], work: &(impl Fn() -> Vec<T> + Sync)) -> Vec<T> {
    let Some((lane, others)) = lanes.split_first() else { return Vec::new() };
    let mut own = Vec::new();
    let mut results = lane.in_place_scope(|scope| {
        scope.spawn(|_| own = work());
        on_each(others, work)
    });
    results.append(&mut own);
    results
}

/// Groups sequences into forward passes of about equal size. A small job is still spread over all threads.
fn split_into_passes(sequences: &[Sequence], threads: usize) -> Vec<&[Sequence]> {
    let total: usize = sequences.iter().map(|sequence| sequence.tokens.len()).sum();
    let pass_tokens = total.div_ceil(total.div_ceil(TOKENS_PER_PASS * threads).max(1) * threads);
    let mut passes = Vec::new();
    let mut start = 0;
    let mut tokens = 0;
    for (index, sequence) in sequences.iter().enumerate() {
        tokens += sequence.tokens.len();
        if tokens >= pass_tokens || index + 1 == sequences.len() {
            passes.push(&sequences[start..=index]);
            start = index + 1;
            tokens = 0;
        }
    }
    passes
}
