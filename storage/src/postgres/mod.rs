//! The record store on PostgreSQL. Each call has a deadline, and reconnects within it.

mod address;
mod session;
mod tables;
mod tls;
mod wipe;

pub use address::Address;

use crate::marks;
use crate::store::{Records, Sink, Store, Traces};
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Value, Write};
use session::{Session, Trouble};
use std::time::{Duration, Instant};
use tables::Receipt;

const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// After a call has waited in vain, those that queued behind it fail at once for this long.
const REST: Duration = Duration::from_secs(1);
/// For one step of a backup or a restore, which may have to wait for a disk or a pipe.
const BULK_STEP: Duration = Duration::from_secs(600);
const BATCH_BYTES: usize = 4 << 20;

pub struct Postgres {
    address: Address,
    session: Option<Session>,
    last_commit: Receipt,
    state: State,
}

enum State {
    /// It has not connected yet, or was refused.
    Untried,
    /// The last call worked, so a failure is worth waiting out.
    Working,
    Away {
        cause: String,
        rests_until: Instant,
    },
}

impl Postgres {
    pub fn new(address: Address) -> Self {
        let writer =
            getrandom::u64().map_or(mymem_host::unix_time_ms() ^ i64::from(std::process::id()) << 40, |id| id as i64);
        Self { address, session: None, last_commit: Receipt { writer, number: 0 }, state: State::Untried }
    }

    /// Runs work that is safe to repeat, on a new connection if one is lost.
    fn retrying<T>(&mut self, mut work: impl FnMut(&mut Session) -> session::Result<T>) -> Result<T, Fault> {
        let started = Instant::now();
        if let State::Away { cause, rests_until } = &self.state
            && started < *rests_until
        {
            return Err(self.explain(Trouble::Away(cause.clone())));
        }
        let deadline = started + self.address.timeout;
        loop {
            let trouble = match self.attempt(deadline, &mut work) {
                Ok(result) => {
                    self.state = State::Working;
                    return Ok(result);
                }
                Err(trouble) => trouble,
            };
            let has_time = Instant::now() + 2 * RETRY_PAUSE < deadline;
            self.state = match &trouble {
                Trouble::Away(_) if has_time && matches!(self.state, State::Working) => {
                    std::thread::sleep(RETRY_PAUSE);
                    continue;
                }
                Trouble::Away(cause) => State::Away {
                    cause: cause.clone(),
                    rests_until: if has_time { started } else { Instant::now() + REST },
                },
                _ => State::Untried,
            };
            return Err(self.explain(trouble));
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
    fn in_bulk(&mut self, work: impl FnOnce(&mut Session) -> session::Result<()>) -> Result<(), Fault> {
        self.changes(None, 0)?;
        let outcome = self.attempt(Instant::now() + BULK_STEP, |session| {
            let limit = BULK_STEP.as_millis();
            session
                .run(&format!("SET statement_timeout = {limit}; SET idle_in_transaction_session_timeout = {limit}"))?;
            work(session)
        });
        // The next connection has the usual limits.
        self.session = None;
        outcome.map_err(|trouble| self.explain(trouble))
    }

    fn next_receipt(&mut self) -> Receipt {
        self.last_commit.number += 1;
        self.last_commit
    }

    fn explain(&self, trouble: Trouble) -> Fault {
        match trouble {
            Trouble::Away(cause) => Fault::Storage(format!("cannot reach {}: {cause}", self.address)),
            Trouble::Refused(cause) => Fault::Storage(format!("cannot use {}: {cause}", self.address)),
            Trouble::Other(fault) => fault,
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

    /// A commit leaves its receipt in the same transaction. When its answer is lost, the next attempt waits for its
    /// turn, by when the first has ended one way or the other, and looks for the receipt.
    fn commit(&mut self, expect: Vec<Expectation>, writes: Vec<Write>, _erase: bool) -> Result<(), Fault> {
        let (receipt, is_in_doubt) = (self.next_receipt(), std::cell::Cell::new(false));
        let work = |session: &mut Session| {
            tables::take_turn(session)?;
            let has_landed = is_in_doubt.get() && tables::has_landed(session, receipt)?;
            is_in_doubt.set(has_landed);
            if has_landed || !tables::holds(session, &expect)? {
                return session.run("ROLLBACK").map(|()| has_landed);
            }
            tables::write(session, &writes, receipt)?;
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
        let (version, is_encrypted, records) = self.retrying(|session| tables::survey(session))?;
        let tls = if is_encrypted { "over TLS" } else { "without TLS" };
        Ok(format!("{} answers {tls}; version {version}, {records} records", self.address))
    }

    fn is_away(&self) -> bool {
        matches!(self.state, State::Away { .. })
    }

    fn wipe_traces(&mut self, of: Traces) -> Result<Vec<String>, Fault> {
        let mark = if of == Traces::Erased { marks::ERASED } else { marks::ENCRYPTION };
        self.in_bulk(|session| wipe::wipe_traces(session, mark))?;
        Ok(vec!["PostgreSQL's write-ahead log, its replicas and its own backups".to_owned()])
    }

    fn dump(&mut self, sink: &mut dyn Sink) -> Result<(), Fault> {
        self.in_bulk(|session| {
            // The lock comes before the snapshot, so that no erase rewrites the table in between.
            session.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK mymem_records IN ACCESS SHARE MODE")?;
            copy_out(session, sink)?;
            session.run("COMMIT")
        })
    }

    fn replace(&mut self, old: &mut dyn Sink, new: Records) -> Result<(), Fault> {
        let receipt = self.next_receipt();
        self.in_bulk(|session| {
            tables::take_turn(session)?;
            copy_out(session, old)?;
            tables::clear(session)?;
            let (mut batch, mut bytes) = (Vec::new(), 0);
            for record in new {
                let (key, value) = record?;
                bytes += key.len() + size(&value);
                batch.push(Write { key, value: Some(value) });
                if bytes >= BATCH_BYTES {
                    session.deadline = Instant::now() + BULK_STEP;
                    tables::write(session, &std::mem::take(&mut batch), receipt)?;
                    bytes = 0;
                }
            }
            tables::write(session, &batch, receipt)?;
            session.run("COMMIT")
        })
    }
}

fn copy_out(session: &mut Session, sink: &mut dyn Sink) -> session::Result<()> {
    let mut after = None;
    loop {
        let mut page = tables::page(session, after.as_deref())?;
        page.iter().try_for_each(|entry| sink.put(&entry.key, &entry.value))?;
        session.deadline = Instant::now() + BULK_STEP;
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
