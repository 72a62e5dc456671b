//! Long work, and the line that shows how far it has come.

use super::Context;
use crate::failure::Result;
use serde_json::Value;
use std::cell::Cell;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// Does the waiting work, and warns of what cannot be done now.
pub fn maintain(context: &Context) -> Result<Value> {
    shown(|report| context.service.maintain(report))
}

/// As [`maintain`], without moving old memories.
pub fn flush(context: &Context) -> Result<Value> {
    shown(|report| context.service.flush(report))
}

/// As [`flush`], without embedding.
pub fn flush_without_vectors(context: &Context) -> Result<Value> {
    shown(|report| context.service.flush_without_vectors(report))
}

fn shown(work: impl FnOnce(&dyn Fn(&str)) -> Result<Value>) -> Result<Value> {
    let progress = Progress::new();
    let result = work(&|did| progress.show(did))?;
    drop(progress);
    result["waiting"].as_array().into_iter().flatten().filter_map(Value::as_str).for_each(crate::warn);
    Ok(result)
}

/// One line on a terminal that rewrites itself, and is cleared at the end.
pub struct Progress {
    is_shown: bool,
    /// When it last wrote to a log, if it does so.
    logged: Option<Cell<Instant>>,
}

impl Progress {
    pub fn new() -> Self {
        Self { is_shown: std::io::stderr().is_terminal(), logged: None }
    }

    /// Where there is no terminal, this one writes a line every few seconds.
    pub fn logged() -> Self {
        let mut progress = Self::new();
        progress.logged = Some(Cell::new(Instant::now()));
        progress
    }

    pub fn show(&self, state: &str) {
        if self.is_shown {
            eprint!("\r\x1b[2K{state}");
        } else if let Some(logged) = self.logged.as_ref().filter(|last| last.get().elapsed() >= LOG_INTERVAL) {
            logged.set(Instant::now());
            crate::warn(state);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.logged = None;
        self.show("");
    }
}
