//! Black-box tests: they run the built binary, with real SQLite files and scripted model servers on loopback.
#![allow(clippy::unwrap_used)]

mod cli;
mod faults;
mod formats;
mod handoffs;
mod harness;
mod local_models;
mod models;
mod openclaw;
mod recall;
mod rpc;
mod scale;
mod server;
