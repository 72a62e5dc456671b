//! Black-box tests: they run the built binary, with real SQLite files and scripted model servers on loopback.
#![allow(clippy::unwrap_used)]

mod cli;
mod faults;
mod formats;
mod harness;
mod models;
mod rpc;
mod server;
