//! Enforces the manifest's limits on an instance's memory and time, and tells which limit a trap was.

use crate::error::TrapCause;
use crate::manifest::Limits;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;
use wasmtime::{Engine, ResourceLimiter, Trap};

/// How often the engine's epoch advances, and so how often a running call's deadline is looked at.
const EPOCH_INTERVAL: Duration = Duration::from_millis(250);
/// The toolchain makes a few core instances and tables for one component.
const MAX_INSTANCES: usize = 32;
const MAX_TABLES: usize = 32;
const MAX_TABLE_ELEMENTS: usize = 100_000;

/// Drives wasmtime's epoch interruption from a thread. That sleeps while no call runs, and ends with the last clone.
#[derive(Clone)]
pub struct EpochTimer {
    running_calls: Arc<AtomicUsize>,
    wake: SyncSender<()>,
}

impl EpochTimer {
    pub fn start(engine: &Engine) -> Self {
        let (wake, woken) = sync_channel(1);
        let timer = Self { running_calls: Arc::default(), wake };
        let (engine, running_calls) = (engine.clone(), Arc::clone(&timer.running_calls));
        std::thread::spawn(move || {
            while running_calls.load(Ordering::SeqCst) > 0 || woken.recv().is_ok() {
                std::thread::sleep(EPOCH_INTERVAL);
                engine.increment_epoch();
            }
        });
        timer
    }

    /// Keeps the epoch advancing for as long as `call` runs.
    pub fn during<T>(&self, call: impl FnOnce() -> T) -> T {
        self.running_calls.fetch_add(1, Ordering::SeqCst);
        // A full channel already holds a wake-up.
        let _ = self.wake.try_send(());
        let result = call();
        self.running_calls.fetch_sub(1, Ordering::SeqCst);
        result
    }
}

/// How many epochs one entry into the component may take. The first of them may be nearly over.
pub fn epochs_per_call(limits: &Limits) -> u64 {
    limits.call_ms.div_ceil(EPOCH_INTERVAL.as_millis() as u64) + 1
}

/// `panic` is what the component logged just before it trapped.
pub fn cause_of(trap: &wasmtime::Error, limits: &Limits, panic: Option<String>) -> TrapCause {
    if let Some(cause) = trap.downcast_ref::<TrapCause>() {
        return cause.clone();
    }
    if trap.downcast_ref::<Trap>() == Some(&Trap::Interrupt) {
        return TrapCause::Timeout(limits.call_ms);
    }
    let root = trap.root_cause().to_string();
    // wasmtime keeps the type of this one error private. If its wording changes, the user sees that wording instead.
    if root.contains("too much data") {
        return TrapCause::ReplyLimit(limits.reply_bytes);
    }
    TrapCause::Other(panic.unwrap_or(root))
}

/// Traps an instance that grows too large. The size limit is for each memory, so there may be only one, and tables
/// must not stand in for more.
pub struct Limiter {
    pub memory_bytes: usize,
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        if desired > self.memory_bytes {
            return Err(TrapCause::MemoryLimit(self.memory_bytes).into());
        }
        Ok(true)
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(error)
    }

    fn table_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        if desired > MAX_TABLE_ELEMENTS {
            return Err(TrapCause::TableLimit(MAX_TABLE_ELEMENTS).into());
        }
        Ok(true)
    }

    fn table_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(error)
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }

    fn memories(&self) -> usize {
        1
    }
}
