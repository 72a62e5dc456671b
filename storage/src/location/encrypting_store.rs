//! The store as the component has it: values are sealed and opened on the way, and the host's marks are kept.

use super::Location;
use crate::backup::{LOCK_TIMEOUT, Reason};
use crate::encryption::{self, Key};
use crate::marks::{self, Marks};
use crate::store::Store;
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Value, Write};

pub struct EncryptingStore {
    store: Box<dyn Store>,
    location: Location,
    /// As last read. Each commit expects them, so no value is ever written under the wrong key, or under none.
    marks: Option<Marks>,
    key: Option<Key>,
    /// Whether `marks` and `key` may be relied on.
    is_current: bool,
}

impl EncryptingStore {
    pub(super) fn new(location: Location) -> Self {
        Self { store: location.open_raw(), location, marks: None, key: None, is_current: false }
    }

    /// None if the store has not been used.
    pub fn marks(&self) -> Option<&Marks> {
        self.marks.as_ref()
    }

    pub fn is_away(&self) -> bool {
        self.store.is_away()
    }

    fn refresh(&mut self) -> Result<(), Fault> {
        self.is_current = false;
        let marks = Marks::read(&mut *self.store)?;
        if marks.key_id()? != self.key.as_ref().map(Key::id) {
            self.key = self.location.key_of(&marks)?;
        }
        (self.marks, self.is_current) = (Some(marks), true);
        Ok(())
    }

    fn ensure_current(&mut self) -> Result<(), Fault> {
        if self.is_current { Ok(()) } else { self.refresh() }
    }

    /// Opens what was just read. A value that does not open is damaged, unless the key has changed meanwhile.
    fn open<'a>(&mut self, entries: impl Iterator<Item = &'a mut Entry>) -> Result<(), Fault> {
        let (key_id, mut is_checked) = (self.key.as_ref().map(Key::id), false);
        for entry in entries.filter(|entry| !marks::is_mark(&entry.key)) {
            let stored = std::mem::replace(&mut entry.value, Value::Bytes(Vec::new()));
            entry.value = match encryption::open(self.key.as_ref(), &entry.key, stored) {
                Ok(value) => value,
                Err(stored) => {
                    if !std::mem::replace(&mut is_checked, true) {
                        self.refresh()?;
                    }
                    match self.key.as_ref().map(Key::id) {
                        id if id != key_id => return Err(Fault::Again),
                        None => return Err(marks::lost()),
                        Some(_) => encryption::open_or_flag(self.key.as_ref(), &entry.key, stored),
                    }
                }
            };
        }
        Ok(())
    }

    /// Readies the store for this release's first write, which may migrate it, and gives the marks to add.
    fn take_over(&mut self) -> Result<Vec<(String, Value)>, Fault> {
        let mut added = vec![marks::release()];
        if !self.store.is_empty()? {
            let backups = self.location.backups.lock(LOCK_TIMEOUT)?;
            // Another process may have done all of this while this one waited.
            if Marks::read(&mut *self.store)?.are_older() {
                backups.save(&mut *self.store, Reason::Upgrade)?;
            }
        } else if self.key.is_none()
            && let Some(key) = self.location.keyring.configured()
        {
            self.is_current = false;
            added.push(marks::encryption(&self.key.insert(key?).id()));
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
        if writes.iter().any(|write| marks::is_mark(&write.key)) {
            return Err(Fault::Denied("the records under host/ are the host's".into()));
        }
        self.ensure_current()?;
        expect.extend(self.marks.iter().flat_map(Marks::expectations));
        let is_upgrade = self.marks.as_ref().is_some_and(Marks::are_older) && !self.location.is_backup();
        let mut added = if is_upgrade { self.take_over()? } else { Vec::new() };
        added
            .extend(erase.then(|| {
                marks::erased(&format!("{}-{:x}", mymem_host::unix_time_ms(), getrandom::u64().unwrap_or(0)))
            }));
        let changes_marks = !added.is_empty();
        let seal = |Write { key, value }| {
            Ok(Write { value: value.map(|value| encryption::seal(self.key.as_ref(), &key, value)).transpose()?, key })
        };
        let added = added.into_iter().map(|(key, value)| Ok(Write { key, value: Some(value) }));
        let writes = added.chain(writes.into_iter().map(seal)).collect::<Result<_, Fault>>()?;
        self.store.commit(expect, writes, erase).inspect_err(|_| self.is_current = false)?;

        if changes_marks {
            // The commit stands. If this fails, the next call meets the same cause.
            let _ = self.refresh();
        }
        Ok(())
    }

    fn changes(&mut self, since: Option<Position>, limit: u32) -> Result<ChangePage, Fault> {
        let page = self.store.changes(since, limit)?;
        self.is_current &= !page.restart && !page.keys.iter().any(|key| marks::is_mark(key));
        self.ensure_current().map(|()| page)
    }
}
