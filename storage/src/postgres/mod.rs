//! The record store on PostgreSQL. Each call has a deadline, and reconnects within it.

mod address;
mod session;
mod tables;
mod tls;
mod wipe;

pub use address::Address;

use crate::metadata;
use crate::store::{Records, Sink, Store, Traces};
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Value, Write};
use session::{PostgresError, Session};
use std::time::{Duration, Instant};
use tables::CommitId;

const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// A circuit breaker: after a call has waited in vain, those that queued behind it fail at once for this long.
const COOLDOWN: Duration = Duration::from_secs(1);
/// For one step of a backup or a restore, which may have to wait for a disk or a pipe.
const LONG_STEP_TIMEOUT: Duration = Duration::from_secs(600);
const BATCH_BYTES: usize = 4 << 20;

pub struct Postgres {
    address: Address,
    session: Option<Session>,
    last_commit: CommitId,
    state: State,
}

enum State {
    /// It has not connected yet, or was refused.
    Untried,
    /// The last call worked, so a failure is worth waiting out.
    Working,
    Unreachable {
        cause: String,
        cooldown_ends: Instant,
    },
}

impl Postgres {
    pub fn new(address: Address) -> Self {
        let writer =
            getrandom::u64().map_or(mymem_host::unix_time_ms() ^ i64::from(std::process::id()) << 40, |id| id as i64);
        Self { address, session: None, last_commit: CommitId { writer, number: 0 }, state: State::Untried }
    }

    /// Runs work that is safe to repeat, on a new connection if one is lost.
    fn retrying<T>(&mut self, mut work: impl FnMut(&mut Session) -> session::Result<T>) -> Result<T, Fault> {
        let started = Instant::now();
        if let State::Unreachable { cause, cooldown_ends } = &self.state
            && started < *cooldown_ends
        {
            return Err(self.explain(PostgresError::Unreachable(cause.clone())));
        }
        let deadline = started + self.address.timeout;
        loop {
            let error = match self.attempt(deadline, &mut work) {
                Ok(result) => {
                    self.state = State::Working;
                    return Ok(result);
                }
                Err(error) => error,
            };
            let has_time = Instant::now() + 2 * RETRY_PAUSE < deadline;
            self.state = match &error {
                PostgresError::Unreachable(_) if has_time && matches!(self.state, State::Working) => {
                    std::thread::sleep(RETRY_PAUSE);
                    continue;
                }
                PostgresError::Unreachable(cause) => State::Unreachable {
                    cause: cause.clone(),
                    cooldown_ends: if has_time { started } else { Instant::now() + COOLDOWN },
                },
                _ => State::Untried,
            };
            return Err(self.explain(error));
        }
    }

    fn attempt<T>(
        &mut self,
        deadline: Instant,
        work: impl FnOnce(&mut Session) -> session::Result<T>,
    ) -> session::Result<T> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => Session::connect(&self.address, deadline).and_then(|new| tables::prepare(&new).map(|()| new))?,
        };
        session.deadline = deadline;
        let result = work(&mut session)?;
        self.session = Some(session);
        Ok(result)
    }

    /// Runs work that may take long and cannot be repeated.
    fn run_long(&mut self, work: impl FnOnce(&mut Session) -> session::Result<()>) -> Result<(), Fault> {
        self.changes(None, 0)?;
        let outcome = self.attempt(Instant::now() + LONG_STEP_TIMEOUT, |session| {
            let limit = LONG_STEP_TIMEOUT.as_millis();
            session
                .run(&format!("SET statement_timeout = {limit}; SET idle_in_transaction_session_timeout = {limit}"))?;
            work(session)
        });
        // The next connection has the usual limits.
        self.session = None;
        outcome.map_err(|error| self.explain(error))
    }

    fn next_commit_id(&mut self) -> CommitId {
        self.last_commit.number += 1;
        self.last_commit
    }

    fn explain(&self, error: PostgresError) -> Fault {
        match error {
            PostgresError::Unreachable(cause) => Fault::Storage(format!("cannot reach {}: {cause}", self.address)),
            PostgresError::Refused(cause) => Fault::Storage(format!("cannot use {}: {cause}", self.address)),
            PostgresError::Other(fault) => fault,
        }
    }
}

impl RecordStore for Postgres {
    fn get(&mut self, keys: Vec<String>) -> Result<Vec<Option<Entry>>, Fault> {
        self.retrying(|session| tables::get(session, &keys))
    }

    fn scan(&mut self, start: String, end: String, limit: u32) -> Result<Vec<Entry>, Fault> {
        self.retrying(|session| tables::scan(session, &start, &end, limit))
    }

    /// A commit leaves its id in the same transaction. When its answer is lost, the next attempt waits for its
    /// turn, by when the first has ended one way or the other, and looks for that id.
    fn commit(&mut self, expect: Vec<Expectation>, writes: Vec<Write>, _erase: bool) -> Result<(), Fault> {
        let commit_id = self.next_commit_id();
        let is_in_doubt = std::cell::Cell::new(false);
        let work = |session: &mut Session| {
            tables::begin_write(session)?;
            let is_committed = is_in_doubt.get() && tables::is_committed(session, commit_id)?;
            is_in_doubt.set(is_committed);
            if is_committed || !tables::expectations_hold(session, &expect)? {
                return session.run("ROLLBACK").map(|()| is_committed);
            }
            tables::write(session, &writes, commit_id)?;
            is_in_doubt.set(true);
            session.run("COMMIT").map(|()| true)
        };
        let mut outcome = self.retrying(work);
        if outcome.is_err() && is_in_doubt.get() {
            // Waiting for the answer may have taken all of the time.
            self.state = State::Working;
            outcome = self.retrying(work);
        }
        match outcome {
            Ok(true) => Ok(()),
            Ok(false) => Err(Fault::Conflict),
            Err(Fault::Storage(cause)) if is_in_doubt.get() => Err(Fault::Storage(format!(
                "{cause}. The write was either kept whole or not at all; look before repeating it"
            ))),
            Err(fault) => Err(fault),
        }
    }

    fn changes(&mut self, since: Option<Position>, limit: u32) -> Result<ChangePage, Fault> {
        self.retrying(|session| tables::changes(session, since, limit))
    }
}

impl Store for Postgres {
    fn verify(&mut self) -> Result<String, Fault> {
        let (version, is_encrypted, records) = self.retrying(|session| tables::server_status(session))?;
        let tls = if is_encrypted { "over TLS" } else { "without TLS" };
        Ok(format!("{} answers {tls}; version {version}, {records} records", self.address))
    }

    fn is_unreachable(&self) -> bool {
        matches!(self.state, State::Unreachable { .. })
    }

    fn wipe_traces(&mut self, of: Traces) -> Result<Vec<String>, Fault> {
        let record = if of == Traces::Erased { metadata::ERASED } else { metadata::ENCRYPTION };
        self.run_long(|session| wipe::wipe_traces(session, record))?;
        Ok(vec!["PostgreSQL's write-ahead log, its replicas and its own backups".to_owned()])
    }

    fn dump(&mut self, sink: &mut dyn Sink) -> Result<(), Fault> {
        self.run_long(|session| {
            // The lock comes before the snapshot, so that no erase rewrites the table in between.
            session.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK mymem_records IN ACCESS SHARE MODE")?;
            dump_into(session, sink)?;
            session.run("COMMIT")
        })
    }

    fn replace(&mut self, old: &mut dyn Sink, new: Records) -> Result<(), Fault> {
        let commit_id = self.next_commit_id();
        self.run_long(|session| {
            tables::begin_write(session)?;
            dump_into(session, old)?;
            tables::clear(session)?;
            let mut batch = Vec::new();
            let mut bytes = 0;
            for record in new {
                let (key, value) = record?;
                bytes += key.len() + size(&value);
                batch.push(Write { key, value: Some(value) });
                if bytes >= BATCH_BYTES {
                    session.deadline = Instant::now() + LONG_STEP_TIMEOUT;
                    tables::write(session, &std::mem::take(&mut batch), commit_id)?;
                    bytes = 0;
                }
            }
            tables::write(session, &batch, commit_id)?;
            session.run("COMMIT")
        })
    }
}

fn dump_into(session: &mut Session, sink: &mut dyn Sink) -> session::Result<()> {
    let mut after = None;
    loop {
        let mut page = tables::page(session, after.as_deref())?;
        page.iter().try_for_each(|entry| sink.put(&entry.key, &entry.value))?;
        session.deadline = Instant::now() + LONG_STEP_TIMEOUT;
        match page.pop() {
            Some(last) => after = Some(last.key),
            None => return Ok(sink.finish()?),
        }
    }
}

fn size(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
    }
}
