//! The record store, on SQLite or PostgreSQL. Nothing here knows what a record means.

pub mod backup;
mod location;
mod postgres;
mod sqlite;

pub use super::wit::store::{ChangePage, Entry, Expectation, Host as RecordStore, Position, Value, Write};
pub use location::Location;

use super::Fault;

/// A process that falls further behind than this reloads its indexes.
const FEED_LENGTH: i64 = if cfg!(test) { 8 } else { 20_000 };

/// What the component may do with a store, and what only the host does.
///
/// A store connects on first use, so a request that is refused earlier leaves no trace.
pub trait Store: RecordStore + Send {
    /// Tests the store as deeply as it can, and says what it found.
    fn verify(&mut self) -> Result<String, Fault>;

    /// Whether the last failure may pass by itself, as when a server is starting.
    fn is_away(&self) -> bool {
        false
    }

    /// Hands over every record in key order, as they were at one moment. Others go on writing.
    fn dump(&mut self, sink: &mut dyn Sink) -> Result<(), Fault>;

    /// Dumps the records into `old`, and puts `new` in their place, all at once or not at all. No write comes
    /// in between. The generation changes, and every record gets a version that no earlier one had.
    fn replace(&mut self, old: &mut dyn Sink, new: Records) -> Result<(), Fault>;
}

/// Keys with their values. An error ends whatever is reading them.
pub type Records<'a> = &'a mut dyn Iterator<Item = Result<(String, Value), Fault>>;

/// Takes the records of a dump.
pub trait Sink {
    fn put(&mut self, key: &str, value: &Value) -> Result<(), Fault>;

    /// Comes after the last record. Once it returns, they must be durable.
    fn finish(&mut self) -> Result<(), Fault>;
}

#[cfg(test)]
mod tests;
