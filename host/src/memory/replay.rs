//! Deterministic replay: one call is entered, set aside while a model works, and entered again from its start.
//!
//! An export that says `pending` or `again` has committed nothing that a repeat would do twice. Each repeat sees the
//! same time and seed, so it makes the same requests, and now finds their answers.

use super::Memory;
use crate::bindings::faults::Fault;
use crate::broker::Exchange;
use crate::capabilities::StoreConnector;
use crate::error::{Error, Result};
use crate::export::{Export, JsonExport};
use crate::imports::CallState;
use std::time::{Duration, Instant};

/// How often a call with no deadline renews its leases on jobs while it waits.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(4);
/// A request gives up at the deadline. Waiting this much longer lets its own account of why arrive first.
const DEADLINE_GRACE: Duration = Duration::from_millis(45);
/// Bounds a call that keeps asking to be repeated.
const MAX_CALL_DURATION: Duration = Duration::from_secs(600);
/// Beyond the manifest's rounds, in which requests fail at once and the call has to do without them.
const CLOSING_ROUNDS: u32 = 3;

/// The result of a call that has finished.
#[derive(Debug, Clone, PartialEq)]
pub struct Reply<T> {
    /// What the export returned.
    pub value: T,
    /// What the call has to tell its caller, such as that a secret was redacted. Each is one line.
    pub notices: Vec<String>,
    /// Whether it erased records, which copies of the store may still hold.
    pub has_erased: bool,
    /// How long it ran after its last wait for a model.
    pub last_run: Duration,
}

/// One call on its way. [`Memory::begin`] makes it.
pub struct Call<'a, C: StoreConnector, E> {
    memory: &'a Memory<C>,
    export: E,
    state: CallState,
    started: Instant,
    deadline: Option<Instant>,
    has_yielded: bool,
}

impl<'a, C: StoreConnector, E: Export<C::Store>> Call<'a, C, E> {
    pub(super) fn new(memory: &'a Memory<C>, export: E, exchange: Exchange, deadline: Option<Instant>) -> Self {
        Self { memory, export, state: CallState::new(exchange), started: Instant::now(), deadline, has_yielded: false }
    }

    /// Goes as far as it can without waiting. None means that [`Call::finish`] must do the rest.
    pub fn advance(&mut self) -> Result<Option<Reply<E::Output>>> {
        let entered = Instant::now();
        while self.started.elapsed() < MAX_CALL_DURATION {
            let finished = match self.enter() {
                Ok(finished) => Ok(finished),
                Err(Error::Fault(wait @ (Fault::Pending | Fault::Again | Fault::Conflict))) => Err(wait),
                Err(error) => return Err(error),
            };
            // A call may ask for something that it does not wait for, to have it ready for its next slice or the next call.
            self.state.exchange.send(self.deadline);
            match finished {
                Ok((value, notices)) => {
                    let has_erased = self.state.has_erased;
                    return Ok(Some(Reply { value, notices, has_erased, last_run: entered.elapsed() }));
                }
                Err(Fault::Pending) => return Ok(None),
                // An erase in slices may take long, so a caller that must not block gets the chance to move it aside.
                Err(_) if self.state.has_erased && !self.has_yielded => {
                    self.has_yielded = true;
                    return Ok(None);
                }
                Err(_) => {}
            }
        }
        Err(self.unfinished())
    }

    /// Runs the call to its end, waiting for the models and the archive as often as the manifest allows.
    pub fn finish(mut self) -> Result<Reply<E::Output>> {
        let model_rounds = self.memory.manifest.limits.model_rounds;
        for round in 1..=model_rounds + CLOSING_ROUNDS {
            self.await_answers();
            if round > model_rounds || self.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                self.state.exchange.close();
            }
            if let Some(reply) = self.advance()? {
                return Ok(reply);
            }
        }
        Err(self.unfinished())
    }

    /// The notices are read under the same lock, since the next call replaces them.
    fn enter(&mut self) -> Result<(E::Output, Vec<String>)> {
        let mut sandbox = self.memory.sandbox()?;
        let value = sandbox.enter(&self.export, &mut self.state)?;
        Ok((value, sandbox.notices()))
    }

    fn await_answers(&mut self) {
        for request in self.state.exchange.in_flight() {
            if let Some(deadline) = self.deadline {
                request.wait(deadline + DEADLINE_GRACE);
                continue;
            }
            while !request.wait(Instant::now() + HEARTBEAT_INTERVAL) {
                self.renew_leases();
            }
        }
        self.state.exchange.collect();
    }

    fn renew_leases(&self) {
        if let Err(error) = self.memory.begin(JsonExport::new("heartbeat", Vec::new()), None).advance() {
            log::warn!("a lease was not renewed: {error}");
        }
    }

    fn unfinished(&self) -> Error {
        Error::Unfinished(self.export.name().to_owned())
    }
}
