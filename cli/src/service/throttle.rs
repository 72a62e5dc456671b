//! Bounds the share of a server's time that goes to finishing erases, which rewrites the store and every backup.
//!
//! It is a leaky bucket of working time. Erases that find it full are finished together, once it has drained.

use parking_lot::Mutex;
use std::time::{Duration, Instant};

/// One part in this many of the time may go to the work.
const DRAIN_FACTOR: u32 = 50;
/// So much work may be done without a pause.
const BURST: Duration = Duration::from_secs(3);

/// Holds the time at which the bucket is empty.
#[derive(Default)]
pub struct Throttle(Mutex<Option<Instant>>);

impl Throttle {
    /// Runs work, telling it whether it is allowed now, and counts the time if so.
    pub fn run<T>(&self, work: impl FnOnce(bool) -> T) -> T {
        let started = Instant::now();
        let is_allowed = self.allows(started);
        let outcome = work(is_allowed);
        if is_allowed {
            self.charge(started, started.elapsed());
        }
        outcome
    }

    fn allows(&self, now: Instant) -> bool {
        self.0.lock().is_none_or(|empty_at| empty_at < now + BURST * DRAIN_FACTOR)
    }

    fn charge(&self, now: Instant, spent: Duration) {
        let mut empty_at = self.0.lock();
        *empty_at = Some(empty_at.map_or(now, |at| at.max(now)) + spent * DRAIN_FACTOR);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_requests_get_a_burst_and_then_a_fiftieth_of_the_time() {
        let throttle = Throttle::default();
        let start = Instant::now();
        let mut allowed = Vec::new();
        for second in 0..1000 {
            let now = start + Duration::from_secs(second);
            if throttle.allows(now) {
                throttle.charge(now, Duration::from_secs(1));
                allowed.push(second);
            }
        }
        assert_eq!((&allowed[..6], allowed.len()), (&[0, 1, 2, 3, 51, 101][..], 23));
    }
}
