//! Diagnostics on standard error. Standard output belongs to results.

use log::{Level, LevelFilter, Log, Metadata, Record};
use std::io::{IsTerminal, Write};

/// Writes one line. A closed standard error is no reason to stop.
pub fn warn(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "mymem: {message}");
}

/// Shows what MyMem's libraries and the component log. `MYMEM_DEBUG` adds the component's debug lines.
pub fn install() {
    if log::set_logger(&StderrLogger).is_ok() {
        let is_debugging = std::env::var_os("MYMEM_DEBUG").is_some();
        log::set_max_level(if is_debugging { LevelFilter::Debug } else { LevelFilter::Info });
    }
}

struct StderrLogger;

impl Log for StderrLogger {
    /// Other crates may log a URL or a statement. Notes on progress are only for a person who is waiting.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("mymem") && (metadata.level() != Level::Info || std::io::stderr().is_terminal())
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            warn(record.args());
        }
    }

    fn flush(&self) {}
}
