//! Long work, and the line that shows how far it has come.

use super::Context;
use crate::failure::Result;
use serde_json::Value;
use std::io::IsTerminal;

/// Does the waiting work, and warns of what cannot be done now.
pub fn maintain(context: &Context) -> Result<Value> {
    shown(|report| context.service.maintain(report))
}

/// As [`maintain`], without moving old memories.
pub fn flush(context: &Context) -> Result<Value> {
    shown(|report| context.service.flush(report))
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
}

impl Progress {
    pub fn new() -> Self {
        Self { is_shown: std::io::stderr().is_terminal() }
    }

    pub fn show(&self, state: &str) {
        if self.is_shown {
            eprint!("\r\x1b[2K{state}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show("");
    }
}
