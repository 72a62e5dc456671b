//! When background work is due, and when the host should call again.

use crate::api::Progress;
use crate::model::Timestamp;

/// Many jobs may wait for reasons that differ only in a time.
const MAX_REASONS: usize = 8;

/// The time of a background step, and what the steps with nothing to do are waiting for.
pub struct Schedule {
    pub now: Timestamp,
    /// Work counts as due unless it has failed since then.
    pub flush_since: Option<Timestamp>,
    /// When the host asked for old memories to be moved at once.
    pub cooling_since: Option<Timestamp>,
    /// Whether the next step must be on the same item, because this one only began its work.
    pub goes_on: bool,
    pub progress: Progress,
}

impl Schedule {
    pub fn new(now: Timestamp, flush_since: Option<Timestamp>, cooling_since: Option<Timestamp>) -> Self {
        let progress = Progress { did: None, held: false, wait_ms: None, waiting: Vec::new() };
        Self { now, flush_since, cooling_since, goes_on: false, progress }
    }

    /// One for the same request, that has found out nothing yet.
    pub fn blank(&self) -> Self {
        Self::new(self.now, self.flush_since, self.cooling_since)
    }

    /// Whether work that waits until `due` may run now. If not, the host is told when to come back.
    pub fn is_due(&mut self, due: Timestamp, failed_at: Option<Timestamp>) -> bool {
        let is_due = match self.flush_since {
            Some(since) => failed_at.is_none_or(|failed| failed < since),
            None => due <= self.now,
        };
        if !is_due {
            self.wake_at(due);
        }
        is_due
    }

    pub fn wake_at(&mut self, moment: Timestamp) {
        let wait = (moment.0 - self.now.0).clamp(0, u32::MAX.into()) as u32;
        self.progress.wait_ms = Some(self.progress.wait_ms.map_or(wait, |known| known.min(wait)));
    }

    pub fn waiting(&mut self, reason: String) {
        if self.progress.waiting.len() < MAX_REASONS && !self.progress.waiting.contains(&reason) {
            self.progress.waiting.push(reason);
        }
    }
}

/// Exponential backoff after a number of failures in a row: 2 seconds, doubling up to a minute.
pub fn retry_wait(failures: u32) -> i64 {
    (Timestamp::SECOND << failures.clamp(1, 6)).min(Timestamp::MINUTE)
}
