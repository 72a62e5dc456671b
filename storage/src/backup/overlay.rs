//! A backup, opened as a store with a copy-on-write overlay. Values stay in its file until they are read, and writes stay in memory.

use super::file::{BackupFile, Header, Reader};
use crate::metadata;
use crate::store::{Records, Sink, Store, Traces};
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Value, Write};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

/// The version of every record in the file. Writes count on from it.
const FIRST_VERSION: u64 = 1;
const DUMP_PAGE: u32 = 64;

/// Its clones share their records.
#[derive(Clone)]
pub struct Overlay {
    /// What errors call it.
    pub name: String,
    /// When the backup was made, and by which release.
    pub header: Header,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    file: Option<File>,
    records: BTreeMap<String, Record>,
    feed: Vec<String>,
}

enum Record {
    InFile { offset: u64, length: usize, is_text: bool },
    Written { value: Value, version: u64 },
}

impl PartialEq for Overlay {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.state, &other.state)
    }
}

impl Overlay {
    /// Reads the whole file, and fails unless its checksum matches.
    pub fn open(name: &str, file: File) -> Result<Self, Fault> {
        let mut reader = Reader::new(name.into(), &file)?;
        let mut records = BTreeMap::new();
        while let Some((key, value)) = reader.next().transpose()? {
            let (length, is_text) = match value {
                Value::Text(text) => (text.len(), true),
                Value::Bytes(bytes) => (bytes.len(), false),
            };
            records.insert(key, Record::InFile { offset: reader.position - length as u64, length, is_text });
        }
        let header = reader.header;
        let state = State { file: Some(file), records, feed: Vec::new() };
        Ok(Self { name: name.into(), header, state: Arc::new(Mutex::new(state)) })
    }

    /// Saves it in the place of the file that it was opened from. Its clones can no longer read that file.
    pub fn write_back(self, path: &Path) -> Result<(), Fault> {
        let mut replacement = BackupFile::with_header(path, &self.header)?;
        self.records().try_for_each(|record| record.and_then(|(key, value)| replacement.put(&key, &value)))?;
        // Windows does not replace a file that is open.
        self.state.lock().file = None;
        replacement.finish()
    }

    /// One with no records and no file.
    pub fn empty() -> Self {
        Self { name: "a new store".into(), header: Header::now(), state: Arc::default() }
    }

    /// Whether it has a record with this key.
    pub fn has(&self, key: &str) -> bool {
        self.state.lock().records.contains_key(key)
    }

    /// How many of the records are the component's.
    pub fn count(&self) -> u64 {
        self.state.lock().records.keys().filter(|key| !metadata::is_metadata(key)).count() as u64
    }

    /// Every record, in key order.
    pub fn records(&self) -> impl Iterator<Item = Result<(String, Value), Fault>> + use<> {
        let mut overlay = self.clone();
        let mut start = Some(String::new());
        let pages = std::iter::from_fn(move || {
            let page = overlay.scan(start.take()?, char::MAX.into(), DUMP_PAGE);
            start = page.as_ref().ok().and_then(|page| page.last()).map(|last| format!("{}\0", last.key));
            Some(page)
        });
        pages.flat_map(|page| match page {
            Ok(entries) => entries.into_iter().map(|entry| Ok((entry.key, entry.value))).collect(),
            Err(fault) => vec![Err(fault)],
        })
    }

    fn unreadable(&self, error: io::Error) -> Fault {
        Fault::Storage(format!("cannot read {}: {error}", self.name))
    }
}

impl State {
    fn entry(&self, key: &str, record: &Record) -> io::Result<Entry> {
        let value = match record {
            Record::Written { value, .. } => value.clone(),
            Record::InFile { offset, length, is_text } => {
                let mut file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
                let mut bytes = vec![0; *length];
                file.seek(SeekFrom::Start(*offset))?;
                file.read_exact(&mut bytes)?;
                if *is_text {
                    Value::Text(String::from_utf8(bytes).map_err(io::Error::other)?)
                } else {
                    Value::Bytes(bytes)
                }
            }
        };
        Ok(Entry { key: key.to_owned(), value, version: record.version() })
    }

    fn sequence(&self) -> u64 {
        FIRST_VERSION + self.feed.len() as u64
    }
}

impl Record {
    fn version(&self) -> u64 {
        if let Self::Written { version, .. } = self { *version } else { FIRST_VERSION }
    }
}

impl RecordStore for Overlay {
    fn get(&mut self, keys: Vec<String>) -> Result<Vec<Option<Entry>>, Fault> {
        let state = self.state.lock();
        let entries = keys.iter().map(|key| state.records.get(key).map(|record| state.entry(key, record)).transpose());
        entries.collect::<io::Result<_>>().map_err(|error| self.unreadable(error))
    }

    fn scan(&mut self, start: String, end: String, limit: u32) -> Result<Vec<Entry>, Fault> {
        let state = self.state.lock();
        let found = state.records.range(start..).take_while(|(key, _)| **key < end).take(limit as usize);
        let entries = found.map(|(key, record)| state.entry(key, record));
        entries.collect::<io::Result<_>>().map_err(|error| self.unreadable(error))
    }

    fn commit(&mut self, expect: Vec<Expectation>, writes: Vec<Write>, _erase: bool) -> Result<(), Fault> {
        let mut state = self.state.lock();
        if expect.iter().any(|expected| state.records.get(&expected.key).map_or(0, Record::version) != expected.version)
        {
            return Err(Fault::Conflict);
        }
        for Write { key, value } in writes {
            state.feed.push(key.clone());
            let version = state.sequence();
            match value {
                Some(value) => state.records.insert(key, Record::Written { value, version }),
                None => state.records.remove(&key),
            };
        }
        Ok(())
    }

    fn changes(&mut self, since: Option<Position>, limit: u32) -> Result<ChangePage, Fault> {
        let state = self.state.lock();
        let position = |sequence| Position { generation: 0, sequence };
        let unseen = since.and_then(|since| state.feed.get(since.sequence.checked_sub(FIRST_VERSION)? as usize..));
        let Some((since, unseen)) = since.zip(unseen) else {
            return Ok(ChangePage { keys: Vec::new(), next: position(state.sequence()), restart: true });
        };
        let keys: Vec<String> = unseen.iter().take(limit as usize).cloned().collect();
        Ok(ChangePage { next: position(since.sequence + keys.len() as u64), keys, restart: false })
    }
}

impl Store for Overlay {
    fn verify(&mut self) -> Result<String, Fault> {
        Ok(format!("{} matched its checksum when it was opened", self.name))
    }

    /// A dump holds no old value, so only the file that it came from does.
    fn wipe_traces(&mut self, _: Traces) -> Result<Vec<String>, Fault> {
        Ok(vec![self.name.clone()])
    }

    fn dump(&mut self, sink: &mut dyn Sink) -> Result<(), Fault> {
        self.records().try_for_each(|record| record.and_then(|(key, value)| sink.put(&key, &value)))?;
        sink.finish()
    }

    fn replace(&mut self, _: &mut dyn Sink, _: Records) -> Result<(), Fault> {
        Err(Fault::Denied(format!("{} is a backup, and nothing is restored into one", self.name)))
    }
}
