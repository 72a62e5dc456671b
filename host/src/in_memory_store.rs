//! The smallest complete [`RecordStore`], for trials and tests.

use crate::bindings::faults::Fault;
use crate::bindings::store::{ChangePage, Entry, Expectation, Host as RecordStore, Position, Write};
use crate::capabilities::StoreConnector;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A store that lasts as long as the process. Its clones share their records, so it is also its own connector.
#[derive(Clone, Default)]
pub struct InMemoryStore(Arc<Mutex<Records>>);

#[derive(Default)]
struct Records {
    entries: BTreeMap<String, Entry>,
    /// The key of every write. The write with sequence number 1 comes first.
    feed: Vec<String>,
}

/// Two are equal if they share their records.
impl PartialEq for InMemoryStore {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl StoreConnector for InMemoryStore {
    type Store = Self;

    fn connect(&self) -> Self {
        self.clone()
    }
}

impl RecordStore for InMemoryStore {
    fn get(&mut self, keys: Vec<String>) -> Result<Vec<Option<Entry>>, Fault> {
        let records = self.0.lock();
        Ok(keys.iter().map(|key| records.entries.get(key).cloned()).collect())
    }

    fn scan(&mut self, start: String, end: String, limit: u32) -> Result<Vec<Entry>, Fault> {
        let records = self.0.lock();
        let in_range = records.entries.range(start..).take_while(|(key, _)| **key < end);
        Ok(in_range.take(limit as usize).map(|(_, entry)| entry.clone()).collect())
    }

    fn commit(&mut self, expect: Vec<Expectation>, writes: Vec<Write>, _erase: bool) -> Result<(), Fault> {
        let mut records = self.0.lock();
        let version_of = |key: &str| records.entries.get(key).map_or(0, |entry| entry.version);
        if expect.iter().any(|expected| version_of(&expected.key) != expected.version) {
            return Err(Fault::Conflict);
        }
        for Write { key, value } in writes {
            records.feed.push(key.clone());
            let version = records.feed.len() as u64;
            match value {
                Some(value) => records.entries.insert(key.clone(), Entry { key, value, version }),
                None => records.entries.remove(&key),
            };
        }
        Ok(())
    }

    fn changes(&mut self, since: Option<Position>, limit: u32) -> Result<ChangePage, Fault> {
        let records = self.0.lock();
        let position = |sequence: usize| Position { generation: 0, sequence: sequence as u64 };
        let Some(seen) = since.map(|since| since.sequence as usize).filter(|seen| *seen <= records.feed.len()) else {
            return Ok(ChangePage { keys: Vec::new(), next: position(records.feed.len()), restart: true });
        };
        let keys: Vec<String> = records.feed[seen..].iter().take(limit as usize).cloned().collect();
        Ok(ChangePage { next: position(seen + keys.len()), keys, restart: false })
    }
}
