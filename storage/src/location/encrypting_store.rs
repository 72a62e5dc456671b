//! The store as the component has it: values are sealed and opened on the way, and the host's metadata is kept.

use super::Location;
use crate::backup::{LOCK_TIMEOUT, Reason};
use crate::encryption::{self, Key};
use crate::metadata::{self, Metadata};
use crate::store::Store;
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Value, Write};

/// The connection that the component gets. It encrypts values transparently if the store has a key.
pub struct EncryptingStore {
    store: Box<dyn Store>,
    location: Location,
    /// As last read. Each commit expects them, so no value is ever written under the wrong key, or under none.
    metadata: Option<Metadata>,
    key: Option<Key>,
    /// Whether `metadata` and `key` may be relied on.
    is_current: bool,
}

impl EncryptingStore {
    pub(super) fn new(location: Location) -> Self {
        Self { store: location.open_raw(), location, metadata: None, key: None, is_current: false }
    }

    /// None if the store has not been used.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.metadata.as_ref()
    }

    /// Whether the last failure may pass by itself, as when a server is starting.
    pub fn is_unreachable(&self) -> bool {
        self.store.is_unreachable()
    }

    fn refresh(&mut self) -> Result<(), Fault> {
        self.is_current = false;
        let metadata = Metadata::read(&mut *self.store)?;
        if metadata.key_id()? != self.key.as_ref().map(Key::id) {
            self.key = self.location.key_of(&metadata)?;
        }
        self.metadata = Some(metadata);
        self.is_current = true;
        Ok(())
    }

    fn ensure_current(&mut self) -> Result<(), Fault> {
        if self.is_current { Ok(()) } else { self.refresh() }
    }

    /// Opens what was just read. A value that does not open is damaged, unless the key has changed meanwhile.
    fn open<'a>(&mut self, entries: impl Iterator<Item = &'a mut Entry>) -> Result<(), Fault> {
        let key_id = self.key.as_ref().map(Key::id);
        let mut is_checked = false;
        for entry in entries.filter(|entry| !metadata::is_metadata(&entry.key)) {
            let stored = std::mem::replace(&mut entry.value, Value::Bytes(Vec::new()));
            entry.value = match encryption::open(self.key.as_ref(), &entry.key, stored) {
                Ok(value) => value,
                Err(stored) => {
                    if !std::mem::replace(&mut is_checked, true) {
                        self.refresh()?;
                    }
                    match self.key.as_ref().map(Key::id) {
                        id if id != key_id => return Err(Fault::Again),
                        None => return Err(metadata::lost()),
                        Some(_) => encryption::open_or_flag(self.key.as_ref(), &entry.key, stored),
                    }
                }
            };
        }
        Ok(())
    }

    /// The host's records that must go with the next commit.
    fn metadata_to_add(&mut self, erase: bool) -> Result<Vec<(String, Value)>, Fault> {
        let is_upgrade =
            self.metadata.as_ref().is_some_and(Metadata::is_from_older_release) && !self.location.is_backup();
        let mut added = if is_upgrade { self.prepare_upgrade()? } else { Vec::new() };
        if erase {
            let token = format!("{}-{:x}", mymem_host::unix_time_ms(), getrandom::u64().unwrap_or(0));
            added.push(metadata::erased(&token));
        }
        Ok(added)
    }

    /// Readies the store for this release's first write, which may migrate it, and gives the metadata to add.
    fn prepare_upgrade(&mut self) -> Result<Vec<(String, Value)>, Fault> {
        let mut added = vec![metadata::release()];
        if !self.store.is_empty()? {
            let backups = self.location.backups.lock(LOCK_TIMEOUT)?;
            // Another process may have done all of this while this one waited.
            if Metadata::read(&mut *self.store)?.is_from_older_release() {
                backups.save(&mut *self.store, Reason::Upgrade)?;
            }
        } else if self.key.is_none()
            && let Some(key) = self.location.keyring.configured()
        {
            self.is_current = false;
            added.push(metadata::encryption(&self.key.insert(key?).id()));
        }
        Ok(added)
    }
}

impl RecordStore for EncryptingStore {
    fn get(&mut self, keys: Vec<String>) -> Result<Vec<Option<Entry>>, Fault> {
        self.ensure_current()?;
        let mut entries = self.store.get(keys)?;
        self.open(entries.iter_mut().flatten()).map(|()| entries)
    }

    fn scan(&mut self, start: String, end: String, limit: u32) -> Result<Vec<Entry>, Fault> {
        self.ensure_current()?;
        let mut entries = self.store.scan(start, end, limit)?;
        self.open(entries.iter_mut()).map(|()| entries)
    }

    fn commit(&mut self, mut expect: Vec<Expectation>, writes: Vec<Write>, erase: bool) -> Result<(), Fault> {
        if writes.iter().any(|write| metadata::is_metadata(&write.key)) {
            return Err(Fault::Denied("the records under host/ are the host's".into()));
        }
        self.ensure_current()?;
        expect.extend(self.metadata.iter().flat_map(Metadata::expectations));
        let added = self.metadata_to_add(erase)?;
        let changes_metadata = !added.is_empty();
        let seal = |Write { key, value }| {
            Ok(Write { value: value.map(|value| encryption::seal(self.key.as_ref(), &key, value)).transpose()?, key })
        };
        let added = added.into_iter().map(|(key, value)| Ok(Write { key, value: Some(value) }));
        let writes = added.chain(writes.into_iter().map(seal)).collect::<Result<_, Fault>>()?;
        self.store.commit(expect, writes, erase).inspect_err(|_| self.is_current = false)?;

        if changes_metadata {
            // The commit stands. If this fails, the next call meets the same cause.
            let _ = self.refresh();
        }
        Ok(())
    }

    fn changes(&mut self, since: Option<Position>, limit: u32) -> Result<ChangePage, Fault> {
        let page = self.store.changes(since, limit)?;
        self.is_current &= !page.restart && !page.keys.iter().any(|key| metadata::is_metadata(key));
        self.ensure_current().map(|()| page)
    }
}
