//! The `mymem` binary: the command line, RPC, MCP and the dashboard, on top of `mymem-host`.
//!
//! It holds no memory policy. `docs/architecture.md` maps the folders.

mod agents;
mod backup;
mod bulk;
mod check;
mod component;
mod config;
mod dispatch;
mod doctor;
mod encoding;
mod failure;
mod frontends;
mod home;
mod logging;
mod models;
mod notes;
mod openclaw;
mod projects;
mod service;
mod settings_file;
mod sources;
mod spool;
mod sqlite_rows;

use logging::warn;

fn main() -> std::process::ExitCode {
    logging::install();
    frontends::cli::main()
}
