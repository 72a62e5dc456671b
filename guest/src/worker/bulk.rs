//! Notices when another process writes in bulk, as an import does.
//!
//! A commit would then wait for the store, and every recall would wait behind it. So the background only follows the
//! feed, often, which leaves a recall little to catch up on.

use crate::model::Timestamp;

/// It takes this many changes within [`WINDOW`], and ends once a whole one has passed without.
const CHANGES: u64 = 100;
const WINDOW: i64 = Timestamp::SECOND / 2;
/// Processes that all write a lot must not leave upkeep to each other for ever.
const TIMEOUT: i64 = 10 * Timestamp::MINUTE;
pub const POLL_MS: i64 = 4;

#[derive(Default)]
pub struct BulkWriteDetector {
    /// The count of others' changes as the current window began, and when that was.
    window: (u64, Timestamp),
    since: Timestamp,
    until: Timestamp,
}

impl BulkWriteDetector {
    /// `changes` is how many others have made so far.
    pub fn observe(&mut self, changes: u64, now: Timestamp) {
        let is_bulk = changes.saturating_sub(self.window.0) >= CHANGES;
        if is_bulk {
            self.since = if self.is_on(now) { self.since } else { now };
            self.until = now.plus(WINDOW);
        }
        if is_bulk || changes < self.window.0 || self.window.1.plus(WINDOW) <= now {
            self.window = (changes, now);
        }
    }

    pub fn is_on(&self, now: Timestamp) -> bool {
        (self.since..self.until).contains(&now)
    }

    pub fn puts_off_upkeep(&self, now: Timestamp) -> bool {
        self.is_on(now) && now < self.since.plus(TIMEOUT)
    }
}
