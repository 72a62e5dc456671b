//! A circuit breaker. It spares recall from waiting, turn after turn, for a service that does not answer.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A failure quicker than this costs less to repeat than a missed recovery would.
const COSTLY_FAILURE: Duration = Duration::from_millis(250);
const PROBE_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct CircuitBreaker(Mutex<Option<Outage>>);

struct Outage {
    cause: String,
    next_probe: Instant,
}

/// The circuit is open, so an interactive call fails at once.
pub struct Open {
    pub cause: String,
    /// Whether this caller should start a probe.
    pub should_probe: bool,
}

impl CircuitBreaker {
    /// Admits an interactive call unless the service is out. A probe may take as long as `budget`.
    pub fn admit(&self, now: Instant, budget: Duration) -> Result<(), Open> {
        let mut outage = self.0.lock();
        let Some(outage) = outage.as_mut() else { return Ok(()) };
        let should_probe = now >= outage.next_probe;
        if should_probe {
            outage.next_probe = now + budget + PROBE_INTERVAL;
        }
        Err(Open { cause: outage.cause.clone(), should_probe })
    }

    pub fn answered(&self) {
        *self.0.lock() = None;
    }

    pub fn failed(&self, cause: &str, started: Instant, now: Instant) {
        if now - started >= COSTLY_FAILURE {
            *self.0.lock() = Some(Outage { cause: cause.to_owned(), next_probe: now + PROBE_INTERVAL });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn one_probe_at_a_time_follows_a_costly_failure() {
        let breaker = CircuitBreaker::default();
        let start = Instant::now();
        let probe_at = |seconds| breaker.admit(start + SECOND * seconds, SECOND).err().map(|open| open.should_probe);
        breaker.failed("refused", start, start);
        assert_eq!(probe_at(0), None);
        breaker.failed("hung", start, start + SECOND);
        assert_eq!(
            [probe_at(1), probe_at(3), probe_at(3), probe_at(6)],
            [Some(false), Some(true), Some(false), Some(true)]
        );
        breaker.answered();
        assert_eq!(probe_at(6), None);
    }
}
