//! What the host lends the component. Each capability is one imported interface of `wit/capabilities.wit`.

pub mod archive;
pub mod broker;
mod models;
pub mod store;

use crate::manifest::Manifest;
use bindings::mymem::memory as wit;
use broker::Exchange;
use std::collections::VecDeque;
use std::time::{Instant, SystemTime};
use store::Guarded;
use wasmtime::StoreLimits;
use wasmtime::component::{HasSelf, Linker};

pub use wit::faults::Fault;

mod bindings {
    wasmtime::component::bindgen!({ path: "../wit", world: "capabilities", additional_derives: [PartialEq] });
}

const REMEMBERED_WARNINGS: usize = 32;

/// What a capability lets a component do, for the doctor.
pub fn describe(capability: &str) -> &'static str {
    match capability {
        "store" => "read and write MyMem's records",
        "models" => "send text to the configured models",
        "archive" => "keep old memories in the configured folder or bucket",
        "clock" => "read the time",
        "random" => "get a seed",
        "log" => "write a diagnostic line",
        _ => "unknown",
    }
}

/// What stays the same while one call is repeated.
pub struct Call {
    now: i64,
    seed: u64,
    pub exchange: Exchange,
    /// Whether it has committed an erase.
    pub has_erased: bool,
}

impl Call {
    pub fn new(exchange: Exchange) -> Self {
        let now = now();
        Self {
            now,
            seed: getrandom::u64().unwrap_or(now as u64 ^ u64::from(std::process::id()) << 40),
            exchange,
            has_erased: false,
        }
    }
}

/// Milliseconds since 1970.
pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

/// Everything that one instance can reach.
pub struct Capabilities {
    pub store: Guarded,
    pub call: Call,
    pub limits: StoreLimits,
    pub log: Log,
    started: Instant,
}

impl Capabilities {
    pub fn new(store: Guarded, limits: StoreLimits) -> Self {
        Self { store, call: Call::new(Exchange::default()), limits, log: Log::default(), started: Instant::now() }
    }

    /// Links what the manifest grants. A component that imports anything else then fails to load.
    pub fn link(linker: &mut Linker<Self>, manifest: &Manifest) -> wasmtime::Result<()> {
        for capability in &manifest.capabilities {
            match capability.as_str() {
                "store" => wit::store::add_to_linker::<_, HasSelf<_>>(linker, |all| &mut all.store)?,
                "models" => wit::models::add_to_linker::<_, HasSelf<_>>(linker, |all| &mut all.call.exchange)?,
                "archive" => wit::archive::add_to_linker::<_, HasSelf<_>>(linker, |all| &mut all.call.exchange)?,
                "clock" => wit::clock::add_to_linker::<_, HasSelf<_>>(linker, |all| all)?,
                "random" => wit::random::add_to_linker::<_, HasSelf<_>>(linker, |all| &mut all.call)?,
                "log" => wit::log::add_to_linker::<_, HasSelf<_>>(linker, |all| &mut all.log)?,
                unknown => wasmtime::bail!("the manifest grants {unknown:?}, which this host does not have"),
            }
        }
        Ok(())
    }
}

impl wit::clock::Host for Capabilities {
    fn now(&mut self) -> i64 {
        self.call.now
    }

    fn ticks(&mut self) -> u64 {
        self.started.elapsed().as_micros() as u64
    }
}

impl wit::random::Host for Call {
    fn seed(&mut self) -> u64 {
        self.seed
    }
}

#[derive(Default)]
pub struct Log {
    /// Says where a panic was, which its trap does not.
    pub last_error: Option<String>,
    /// The latest warnings. A damaged record would otherwise be named at every look for work.
    said: VecDeque<String>,
}

impl wit::log::Host for Log {
    fn write(&mut self, level: wit::log::Level, message: String) {
        let line: String = message.chars().filter(|character| !character.is_control()).take(500).collect();
        match level {
            wit::log::Level::Debug if std::env::var_os("MYMEM_DEBUG").is_none() => {}
            wit::log::Level::Debug => crate::warn(line),
            wit::log::Level::Warn if self.said.contains(&line) => {}
            wit::log::Level::Warn => {
                crate::warn(&line);
                self.said.truncate(REMEMBERED_WARNINGS);
                self.said.push_front(line);
            }
            wit::log::Level::Error => self.last_error = Some(line),
        }
    }
}
