//! The durable job queue, with its leases, retries and budgets. `worker` runs the jobs.

pub mod attempts;
pub mod budget;
mod jobs;
pub mod lease;
mod schedule;
mod stored;
mod task;

pub use jobs::{
    BATCH_CHARS, Failure, Job, SET_ASIDE, chunks, enqueue, enqueue_imported, enqueue_review, enqueue_upkeep, hasten,
    scrub, withdraw,
};
pub use schedule::{Schedule, retry_wait};
pub use task::{Digest, Pair, Review, Task};
