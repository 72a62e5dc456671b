//! Turns encryption on and off. The records change in one transaction, and the copies of them follow.

use super::scheduler::Scheduler;
use crate::failure::{Kind, Result};
use crate::home::Home;
use crate::spool;
use mymem_host::Fault;
use mymem_host::bindings::store::Value;
use mymem_storage::backup::{BackupFile, Reader, Writer, unwritable};
use mymem_storage::backup::{LOCK_TIMEOUT, LockedFolder, Reason};
use mymem_storage::encryption::{self, Key, Rekey, RekeyingSink};
use mymem_storage::metadata::Metadata;
use mymem_storage::{Location, Sink, Store, Traces};
use std::fs::File;
use std::io::Seek;
use std::path::Path;

pub struct Outcome {
    /// None if encryption is off.
    pub key: Option<Key>,
    /// Whether the store was not so before.
    pub is_new: bool,
    /// Where copies may remain as they were.
    pub unreached: Vec<String>,
}

/// The key is the configured one, or else the store's own, or else a new one.
pub fn turn_on(scheduler: &Scheduler, wants_new_key: bool) -> Result<Outcome> {
    let keyring = &scheduler.location.keyring;
    switch(scheduler, |current| {
        Ok(Some(match (keyring.configured(), current) {
            _ if keyring.is_key_file_missing() => keyring.create()?,
            (Some(_), _) if wants_new_key => {
                return Err(Kind::Failed.because("the config names the key; to change it, see docs/encryption.md"));
            }
            (Some(configured), _) => configured?,
            (None, Some(current)) if !wants_new_key => current.clone(),
            (None, _) => keyring.create()?,
        }))
    })
}

pub fn turn_off(scheduler: &Scheduler) -> Result<Outcome> {
    switch(scheduler, |_| Ok(None))
}

fn switch(scheduler: &Scheduler, choose: impl FnOnce(Option<&Key>) -> Result<Option<Key>>) -> Result<Outcome> {
    let location = &scheduler.location;
    let mut store = scheduler.location.open_raw();
    store.verify()?;
    let backups = location.backups.lock(LOCK_TIMEOUT)?;
    let metadata = Metadata::read(&mut *store)?;
    let named = metadata.key_id().ok().flatten();
    // If the record is lost, the records still name their key.
    let first = store.scan(String::new(), "~".into(), 8)?;
    let id = named.clone().or_else(|| first.iter().find_map(|entry| encryption::key_id_on(&entry.value)));
    if id.is_none() {
        metadata.key_id()?;
    }
    let current = id.map(|id| location.keyring.find(&id, location)).transpose()?;
    let key = choose(current.as_ref())?;
    let change = Rekey { from: current.as_ref(), to: key.as_ref() };
    let is_new = change.is_needed() || named != key.as_ref().map(Key::id);
    if is_new {
        rewrite(&mut *store, &metadata, change, &location.backups.0)?;
    }
    let unfinished =
        |failure| Kind::Storage.because(format!("the store is done, but not its copies: {failure}. Run this again"));
    let unreached = scheduler.follow_key(&backups, &mut *store).map_err(unfinished)?;
    let unreached = [unreached, scheduler.unreachable_copies(key.is_some())].concat();
    Ok(Outcome { key, is_new, unreached })
}

/// The changed records pass through a backup that has no name, and so does not outlast this process.
fn rewrite(store: &mut dyn Store, metadata: &Metadata, change: Rekey, folder: &Path) -> Result<()> {
    let name = format!("a working copy in {}", folder.display());
    let file = tempfile::tempfile_in(folder).map_err(|error| unwritable(&name, error))?;
    let read_back = || {
        (&file).rewind().map_err(|error| unwritable(&name, error))?;
        Reader::new(name.clone(), &file)
    };
    let mut new = std::iter::once_with(read_back).flat_map(|reader| -> Box<dyn Iterator<Item = _>> {
        match reader {
            Ok(reader) => Box::new(reader),
            Err(fault) => Box::new(std::iter::once(Err::<(String, Value), Fault>(fault))),
        }
    });
    Ok(store.replace(&mut RekeyingSink::new(change, metadata, &mut Writer::new(name.clone(), &file)?), &mut new)?)
}

/// Brings all that is outside the records to the store's key, and names what it cannot. Doing it twice is harmless.
pub(super) fn rekey_copies(
    location: &Location,
    backups: &LockedFolder,
    store: &mut dyn Store,
    key: Option<&Key>,
) -> Result<Vec<String>> {
    let home = Home::locate(location.backups.0.parent().map(Path::to_owned))?;
    let mut unreached = spool::follow_key(&home, location, key)?;
    for (reason, path) in backups.folder.copies() {
        let name = path.display().to_string();
        let file = File::open(&path).ok().filter(|_| reason != Reason::Damage);
        let Some(((_, from), file)) = file.and_then(|file| Some((super::verify(location, &name, &file).ok()?, file)))
        else {
            unreached.push(format!("{name}, which is damaged or needs another key"));
            continue;
        };
        let change = Rekey { from: from.as_ref(), to: key };
        if change.is_needed() {
            let mut changed = BackupFile::new(&path)?;
            // The loop closes the file, which Windows would not replace while it is open.
            for record in change.apply(Reader::new(name, file)?) {
                record.and_then(|(key, value)| changed.put(&key, &value))?;
            }
            changed.finish()?;
        }
    }
    if key.is_some() {
        unreached.extend(store.wipe_traces(Traces::Replaced)?);
    }
    Ok(unreached)
}
