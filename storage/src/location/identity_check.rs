//! A decorator that refuses every call once the store is no longer the one that the home has had.
//!
//! It checks on first use, and again after a failure, a restart of the feed, or a change to the file. In between, a
//! call costs one `stat`, and each commit expects the identity record.

use super::Location;
use super::loss::{self, Finding};
use super::registry::Registration;
use crate::metadata::{self, Metadata};
use crate::store::{FileChange, Records, Sink, Store, Traces};
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Write};

pub(super) struct IdentityCheck {
    store: Box<dyn Store>,
    location: Location,
    /// The identity record as it was found. None until the store has been checked.
    identity: Option<Identity>,
}

#[derive(Clone, Copy)]
struct Identity {
    /// 0 if there is no record.
    version: u64,
    has_id: bool,
}

impl Identity {
    fn of(metadata: &Metadata) -> Self {
        Self {
            version: metadata.identity.as_ref().map_or(0, |record| record.version),
            has_id: metadata.store_id().is_some(),
        }
    }

    fn expectation(self) -> Expectation {
        Expectation { key: metadata::IDENTITY.into(), version: self.version }
    }
}

impl IdentityCheck {
    pub(super) fn new(location: Location) -> Self {
        Self { store: location.open_unchecked(), location, identity: None }
    }

    fn check(&mut self) -> Result<Identity, Fault> {
        if let Some(identity) = self.identity {
            return Ok(identity);
        }
        let (mut metadata, registered) = match loss::examine(&self.location, &mut *self.store) {
            Ok(Finding::Own { metadata, registered }) => (*metadata, registered),
            Ok(Finding::Lost(loss)) => {
                self.store.abandon();
                return Err(loss.refusal(&self.location));
            }
            Err(Fault::Storage(cause)) if self.store.is_damaged() => {
                let restore = loss::restore_advice(&self.location);
                return Err(Fault::Storage(format!("{cause}. You can {restore}, or run `mymem start-afresh`")));
            }
            Err(fault) => return Err(fault),
        };
        // On a full or read-only disk these writes fail, and reading must go on. The next check tries again.
        if metadata.store_id().is_none() && !loss::is_blank(&mut *self.store)? {
            let _ = self.store.commit(vec![Identity::of(&metadata).expectation()], vec![new_identity()], false);
            metadata = Metadata::read(&mut *self.store)?;
        }
        if let (Some(id), Ok(key)) = (metadata.store_id(), metadata.key_id()) {
            let found = Registration { id, key };
            if registered.as_ref() != Some(&found) {
                let _ = self.location.register(found);
            }
        }
        Ok(*self.identity.insert(Identity::of(&metadata)))
    }

    fn watch_file(&mut self) -> FileChange {
        let change = self.store.file_change();
        if change != FileChange::None {
            self.identity = None;
        }
        change
    }

    fn checked<T>(&mut self, work: impl FnOnce(&mut dyn Store) -> Result<T, Fault>) -> Result<T, Fault> {
        self.check()?;
        work(&mut *self.store).inspect_err(|_| self.identity = None)
    }
}

fn new_identity() -> Write {
    let (key, value) = metadata::identity(&metadata::new_store_id());
    Write { key, value: Some(value) }
}

impl RecordStore for IdentityCheck {
    fn get(&mut self, keys: Vec<String>) -> Result<Vec<Option<Entry>>, Fault> {
        self.checked(|store| store.get(keys))
    }

    fn scan(&mut self, start: String, end: String, limit: u32) -> Result<Vec<Entry>, Fault> {
        self.checked(|store| store.scan(start, end, limit))
    }

    fn commit(&mut self, mut expect: Vec<Expectation>, mut writes: Vec<Write>, erase: bool) -> Result<(), Fault> {
        if self.watch_file() == FileChange::Replaced {
            // What the caller has read is of the former file.
            return self.check().and(Err(Fault::Conflict));
        }
        let identity = self.check()?;
        expect.push(identity.expectation());
        if !identity.has_id {
            writes.insert(0, new_identity());
        }
        self.checked(|store| store.commit(expect, writes, erase))?;
        if self.watch_file() == FileChange::Replaced {
            self.check()?;
            return Err(Fault::Storage(format!("{} was replaced during a write, which may be lost", self.location)));
        }
        if !identity.has_id {
            // This tells the home of the new id. The commit stands in any case.
            self.identity = None;
            let _ = self.check();
        }
        Ok(())
    }

    fn changes(&mut self, since: Option<Position>, limit: u32) -> Result<ChangePage, Fault> {
        // A file that was put back may be an older copy, whose feed only seems to continue.
        let is_replaced = self.watch_file() == FileChange::Replaced;
        let page = self.checked(|store| store.changes(since.filter(|_| !is_replaced), limit))?;
        if (since.is_some() && page.restart) || page.keys.iter().any(|key| key == metadata::IDENTITY) {
            self.identity = None;
            self.check()?;
        }
        Ok(page)
    }
}

impl Store for IdentityCheck {
    fn verify(&mut self) -> Result<String, Fault> {
        self.checked(|store| store.verify())
    }

    fn is_unreachable(&self) -> bool {
        self.store.is_unreachable()
    }

    fn is_damaged(&self) -> bool {
        self.store.is_damaged()
    }

    fn wipe_traces(&mut self, of: Traces) -> Result<Vec<String>, Fault> {
        self.checked(|store| store.wipe_traces(of))
    }

    fn dump(&mut self, sink: &mut dyn Sink) -> Result<(), Fault> {
        self.watch_file();
        self.checked(|store| store.dump(sink))
    }

    fn replace(&mut self, old: &mut dyn Sink, new: Records) -> Result<(), Fault> {
        self.checked(|store| store.replace(old, new))?;
        self.identity = None;
        Ok(())
    }
}
