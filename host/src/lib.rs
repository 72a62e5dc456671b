//! Runs MyMem's memory component in a sandbox, for a Rust program to embed.
//!
//! The component makes every decision about what to keep, rank, inject or forget. This crate carries calls in and
//! capabilities out. It enforces the [manifest](manifest), repeats a call that had to wait for a model, and starts a
//! new instance after a trap.
//!
//! 1. Compile a [`Component`].
//! 2. Make a [`Memory`] of it with a store: [`InMemoryStore`], one from `mymem-storage`, or your own [`RecordStore`].
//! 3. If you have [`Models`] or an [`Archive`], lend them with [`Memory::lend`].
//! 4. Call any export of `wit/memory.wit`, with Rust types ([`Memory::call`]) or with JSON ([`Memory::call_json`]).
//!
//! ```
//! use mymem_host::bindings::types::{Caller, StatsRequest};
//! use mymem_host::{Component, InMemoryStore, Memory};
//! use serde_json::json;
//!
//! let component = Component::compile_cached(mymem_component::BYTES, mymem_component::HASH)?;
//! let memory = Memory::new(&component, InMemoryStore::default())?;
//!
//! let caller = json!({"agent": "main", "owner": true, "chat": "direct"});
//! memory.call_json("mymem-store", vec![caller, json!({"text": "I take my coffee black"})])?;
//!
//! let caller = Caller::owner("main");
//! let request = StatsRequest { scope: None };
//! let statistics = memory.call(|api, store| api.call_mymem_stats(store, &caller, &request))?.value;
//! assert_eq!(statistics.total, 1);
//! # Ok::<(), mymem_host::Error>(())
//! ```
//!
//! The component's warnings go to the [`log`] crate.

pub mod bindings;
mod broker;
mod cache;
mod capabilities;
mod component;
mod error;
mod export;
mod imports;
mod in_memory_store;
mod instance;
mod json;
mod limits;
pub mod manifest;
mod memory;
mod messages;
mod sandbox;

pub use bindings::faults::Fault;
pub use bindings::store::Host as RecordStore;
pub use capabilities::{Archive, MAX_OBJECT_BYTES, ModelRole, Models, StoreConnector, is_object_name};
pub use component::Component;
pub use error::{Error, Result, TrapCause};
pub use export::{Export, JsonExport, TypedExport};
pub use imports::{HostState, unix_time_ms};
pub use in_memory_store::InMemoryStore;
pub use json::Strictness;
pub use memory::{Call, Memory, Reply};
pub use messages::{CodedMessage, MessageSink, MessageValue};

#[cfg(test)]
mod tests;
