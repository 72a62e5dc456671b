//! What one instance can reach. Each capability is one imported interface of `wit/capabilities.wit`.

use crate::bindings::faults::Fault;
use crate::bindings::store::{ChangePage, Entry, Expectation, Host as RecordStore, Position, Write};
use crate::bindings::{self, log::Level};
use crate::broker::Exchange;
use crate::limits::Limiter;
use crate::manifest::Manifest;
use std::collections::VecDeque;
use std::time::{Instant, SystemTime};
use wasmtime::component::{HasSelf, Linker};

const REMEMBERED_WARNINGS: usize = 32;
const MAX_LOG_CHARACTERS: usize = 500;

/// Milliseconds since 1970.
pub fn unix_time_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

/// What stays the same while one call is repeated, so that a repeat makes the same requests.
pub(crate) struct CallState {
    now: i64,
    seed: u64,
    pub exchange: Exchange,
    /// Whether it has committed an erase.
    pub has_erased: bool,
}

impl CallState {
    pub fn new(exchange: Exchange) -> Self {
        let now = unix_time_ms();
        let seed = getrandom::u64().unwrap_or(now as u64 ^ u64::from(std::process::id()) << 40);
        Self { now, seed, exchange, has_erased: false }
    }
}

impl Default for CallState {
    /// For a call that needs no model and no archive.
    fn default() -> Self {
        Self::new(Exchange::default())
    }
}

/// The data of an instance's wasmtime store. A typed call passes it on, and has no need to look inside.
pub struct HostState<S> {
    pub(crate) records: S,
    pub(crate) call: CallState,
    pub(crate) limiter: Limiter,
    pub(crate) log: Log,
    started: Instant,
}

impl<S: RecordStore + 'static> HostState<S> {
    pub(crate) fn new(records: S, limiter: Limiter) -> Self {
        Self { records, call: CallState::default(), limiter, log: Log::default(), started: Instant::now() }
    }

    /// Links what the manifest grants. A component that imports anything else then fails to load.
    pub(crate) fn link(linker: &mut Linker<Self>, manifest: &Manifest) -> wasmtime::Result<()> {
        use bindings::{archive, clock, log, models, random, store};
        for capability in &manifest.capabilities {
            match capability.as_str() {
                "store" => store::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?,
                "models" => models::add_to_linker::<_, HasSelf<_>>(linker, |state| &mut state.call.exchange)?,
                "archive" => archive::add_to_linker::<_, HasSelf<_>>(linker, |state| &mut state.call.exchange)?,
                "clock" => clock::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?,
                "random" => random::add_to_linker::<_, HasSelf<_>>(linker, |state| &mut state.call)?,
                "log" => log::add_to_linker::<_, HasSelf<_>>(linker, |state| &mut state.log)?,
                unknown => wasmtime::bail!("the manifest grants {unknown:?}, which this host does not have"),
            }
        }
        Ok(())
    }
}

impl<S: RecordStore> RecordStore for HostState<S> {
    fn get(&mut self, keys: Vec<String>) -> Result<Vec<Option<Entry>>, Fault> {
        self.records.get(keys)
    }

    fn scan(&mut self, start: String, end: String, limit: u32) -> Result<Vec<Entry>, Fault> {
        self.records.scan(start, end, limit)
    }

    fn commit(&mut self, expect: Vec<Expectation>, writes: Vec<Write>, erase: bool) -> Result<(), Fault> {
        self.records.commit(expect, writes, erase)?;
        self.call.has_erased |= erase;
        Ok(())
    }

    fn changes(&mut self, since: Option<Position>, limit: u32) -> Result<ChangePage, Fault> {
        self.records.changes(since, limit)
    }
}

impl<S> bindings::clock::Host for HostState<S> {
    fn now(&mut self) -> i64 {
        self.call.now
    }

    fn ticks(&mut self) -> u64 {
        self.started.elapsed().as_micros() as u64
    }
}

impl bindings::random::Host for CallState {
    fn seed(&mut self) -> u64 {
        self.seed
    }
}

#[derive(Default)]
pub(crate) struct Log {
    /// Says where a panic was, which its trap does not.
    pub last_error: Option<String>,
    /// A damaged record would otherwise be named at every look for work.
    recent_warnings: VecDeque<String>,
}

impl bindings::log::Host for Log {
    fn write(&mut self, level: Level, message: String) {
        let printable = message.chars().filter(|character| !character.is_control());
        let line: String = printable.take(MAX_LOG_CHARACTERS).collect();
        match level {
            Level::Debug => log::debug!("{line}"),
            Level::Warn if self.recent_warnings.contains(&line) => {}
            Level::Warn => {
                log::warn!("{line}");
                self.recent_warnings.truncate(REMEMBERED_WARNINGS);
                self.recent_warnings.push_front(line);
            }
            Level::Error => self.last_error = Some(line),
        }
    }
}
