//! What every kind of store can do, beyond what the component asks of it.

use crate::metadata;
use mymem_host::bindings::store::Value;
use mymem_host::{Fault, RecordStore};

/// A process that falls further behind than this reloads its indexes.
pub const FEED_LENGTH: i64 = if cfg!(test) { 8 } else { 20_000 };

/// What the component may do with a store, and what only the host does.
///
/// A store connects on first use, so a request that is refused earlier leaves no trace. Its `commit` ignores
/// `erase`: removing the traces takes long and involves the backups, so the service does it once the call has ended.
pub trait Store: RecordStore + Send {
    /// Tests the store as deeply as it can, and says what it found.
    fn verify(&mut self) -> Result<String, Fault>;

    /// Whether the last failure may pass by itself, as when a server is starting.
    fn is_unreachable(&self) -> bool {
        false
    }

    /// Whether the last failure was a damaged file.
    fn is_damaged(&self) -> bool {
        false
    }

    /// What has become of its file since this was last asked. It lets go of a file that was replaced.
    fn file_change(&mut self) -> FileChange {
        FileChange::None
    }

    /// Lets go of a file that is no longer the store's, and writes nothing more to it.
    fn abandon(&mut self) {}

    /// Whether it holds no record of the component's.
    fn is_empty(&mut self) -> Result<bool, Fault> {
        Ok(self.scan(String::new(), "~".into(), 8)?.iter().all(|entry| metadata::is_metadata(&entry.key)))
    }

    /// Takes old values out of its files, and names the places that it never can reach.
    /// It fails if any old value stays in the files.
    fn wipe_traces(&mut self, of: Traces) -> Result<Vec<String>, Fault>;

    /// Hands over every record in key order, as they were at one moment. Others go on writing.
    fn dump(&mut self, sink: &mut dyn Sink) -> Result<(), Fault>;

    /// Dumps the records into `old`, and puts `new` in their place, all at once or not at all. No write comes
    /// in between. The generation changes, and every record gets a version that no earlier one had.
    fn replace(&mut self, old: &mut dyn Sink, new: Records) -> Result<(), Fault>;
}

/// What has become of a store's file.
#[derive(Clone, Copy, PartialEq)]
pub enum FileChange {
    /// It is as it was.
    None,
    /// As a checkpoint does, and also a copy that is made over it.
    Written,
    /// Its name is gone or is another file's, or it was truncated.
    Replaced,
}

/// Which old values a store is to be rid of.
#[derive(Clone, Copy, PartialEq)]
pub enum Traces {
    /// Those of the latest erase, and of earlier ones.
    Erased,
    /// All that it held before [`Store::replace`].
    Replaced,
}

/// Keys with their values. An error ends whatever is reading them.
pub type Records<'a> = &'a mut dyn Iterator<Item = Result<(String, Value), Fault>>;

/// Takes the records of a dump.
pub trait Sink {
    /// Takes one record.
    fn put(&mut self, key: &str, value: &Value) -> Result<(), Fault>;

    /// Comes after the last record. Once it returns, they must be durable.
    fn finish(&mut self) -> Result<(), Fault>;
}
