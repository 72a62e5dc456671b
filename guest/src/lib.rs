//! MyMem's memory core: every decision about what to keep, merge, rank, inject or forget.
//!
//! It does no I/O, and knows nothing of OpenClaw, MCP, files or URLs. All it can reach is a [`Host`].
//! `docs/architecture.md` maps the folders.
//!
//! A module imports only from the lines above its own. `tests/product/layers.rs` holds the code to this table.
//!
//! ```text
//! api text                                   the WIT's types; plain operations on text
//! host limits
//! model                                      stored values
//! config
//! access language store                      who may read what; rules that read language; records
//! index                                      BM25 and nearest-neighbour search
//! call lifecycle                             what every operation is given; decay and tiers
//! deletion embedding llm
//! conversation handoff
//! queue                                      durable jobs with typed payloads
//! archive reconcile                          how a statement stands to the stored ones
//! episodes                                   what was said, as passages
//! search
//! agenda cold history intents learn profile reflect team
//! capture                                    the hooks that end a turn or a conversation
//! registry                                   every family of records, for forgetting, export and repair
//! quarantine
//! forget mistakes repair transfer            operations that span the layers above
//! inject notes
//! report worker
//! edit
//! command
//! engine                                     owns the state, and hands each operation its parts
//! glue
//! ```

mod access;
mod agenda;
pub mod api;
mod archive;
mod call;
mod capture;
mod cold;
mod command;
mod config;
mod conversation;
mod deletion;
mod edit;
mod embedding;
mod engine;
mod episodes;
mod forget;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
#[cfg(target_arch = "wasm32")]
mod glue;
mod handoff;
mod history;
mod host;
mod index;
mod inject;
mod intents;
mod language;
mod learn;
mod lifecycle;
mod limits;
mod llm;
mod mistakes;
mod model;
mod notes;
mod profile;
mod quarantine;
mod queue;
mod reconcile;
mod reflect;
mod registry;
mod repair;
mod report;
mod search;
mod store;
mod team;
#[cfg(any(test, fuzzing))]
#[cfg_attr(fuzzing, allow(dead_code))]
#[allow(clippy::unwrap_used)]
mod testing;
#[cfg(test)]
mod tests;
mod text;
mod transfer;
mod worker;

pub use engine::Engine;
pub use host::Host;

#[cfg(all(target_arch = "wasm32", not(target_feature = "simd128")))]
compile_error!("build the component with -Ctarget-feature=+simd128, as host/component/build.rs does");
