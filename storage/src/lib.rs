//! MyMem's `store` and `archive` capabilities. Nothing here knows what a record or an object means.
//!
//! A [`Location`] names a store on SQLite or PostgreSQL, and is a [`StoreConnector`](mymem_host::StoreConnector) for
//! `mymem-host`. The connection that it gives the component has three layers: encryption, a check that the store is
//! still the same one, and the backend.

pub mod archive;
pub mod backup;
pub mod encryption;
mod location;
pub mod metadata;
mod postgres;
mod sqlite;
mod store;

pub use location::{Backend, EncryptingStore, Location, Registration, loss};
pub use postgres::Address as PostgresAddress;
pub use sqlite::{FileReplacement, Salvage};
pub use store::{FileChange, Records, Sink, Store, Traces};

#[cfg(test)]
mod tests;
