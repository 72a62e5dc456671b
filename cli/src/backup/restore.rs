//! Puts a backup, or nothing, in place of a store that may be sound, damaged or lost.

use super::rekey;
use super::scheduler::Scheduler;
use super::tombstones::RecordSet;
use crate::failure::{Kind, Result};
use mymem_host::Fault;
use mymem_host::bindings::store::{Value, Write};
use mymem_storage::backup::Overlay;
use mymem_storage::backup::{BackupFile, inspect};
use mymem_storage::backup::{LOCK_TIMEOUT, LockedFolder, Reason};
use mymem_storage::encryption::{Key, Rekey, RekeyingSink};
use mymem_storage::loss::{self, Finding, Loss};
use mymem_storage::metadata::{self, Metadata};
use mymem_storage::{FileReplacement, Location, Registration, Sink};
use std::fs::File;
use std::path::PathBuf;

/// The records that name the store's folders in the archive: `archive`, and those under `archive/`.
const ARCHIVE_FOLDERS: &str = "archive";

/// What a restore did.
pub struct Restored {
    pub records: u64,
    /// How many of the backup's memories were left out, because they have been erased since.
    pub erased: u64,
    /// A backup of what the store held, unless it was empty, or else the file that was set aside.
    pub replaced: Option<PathBuf>,
    pub key: Option<Key>,
}

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Sound,
    Damaged,
    Lost(Loss),
}

impl Condition {
    fn of(location: &Location) -> Result<Self> {
        let mut store = location.open_unchecked();
        let condition = loss::examine(location, &mut *store).and_then(|finding| match finding {
            Finding::Own { .. } => store.verify().map(|_| Self::Sound),
            Finding::Lost(loss) => Ok(Self::Lost(loss)),
        });
        Ok(condition.or_else(|fault| if store.is_damaged() { Ok(Self::Damaged) } else { Err(fault) })?)
    }

    /// Whether the SQLite file cannot be written to, and a new one must take its place.
    fn needs_new_file(self) -> bool {
        matches!(self, Self::Damaged | Self::Lost(Loss::Missing | Loss::FileReplaced))
    }
}

/// Puts a backup in place of all that the store holds. If either is encrypted, the store is so afterwards.
pub fn restore(scheduler: &Scheduler, name: &str, file: File) -> Result<Restored> {
    let location = &scheduler.location;
    let mut backup = Overlay::open(name, file)?;
    let backup_metadata = Metadata::read(&mut backup)?;
    // A missing key is reported before anything is touched.
    location.of_backup(&backup).key_of(&backup_metadata)?;
    let condition = Condition::of(location)?;
    if condition != Condition::Sound && backup.count() == 0 {
        return Err(Kind::Failed.because(format!("{name} is empty. Nothing was changed")));
    }
    let id = location.registration()?.map(|registered| registered.id).or(backup_metadata.store_id());
    put_in_place(scheduler, condition, backup, id)
}

/// Accepts the loss of the store, and goes on with an empty one, or with the other store that is in its place.
/// The backups of the lost one are exempt from rotation from then on.
pub fn start_afresh(scheduler: &Scheduler) -> Result<Restored> {
    let location = &scheduler.location;
    let mut condition = Condition::of(location)?;
    if condition == Condition::Sound {
        return Err(Kind::Failed
            .because(format!("{location} is neither lost nor damaged, so there is no need to. Nothing was changed")));
    }
    location.backups.lock(LOCK_TIMEOUT)?.pin_all()?;
    if matches!(condition, Condition::Lost(Loss::FileReplaced | Loss::RecordsReplaced)) {
        let verified = location.open_unchecked().verify();
        if verified.is_ok() || location.file().is_none() {
            return adopt(scheduler);
        }
        condition = Condition::Damaged;
    }
    // Other homes may share a database, and a new id has each of them decide for itself.
    let id = location.registration()?.map(|registered| registered.id).filter(|_| location.file().is_some());
    put_in_place(scheduler, condition, Overlay::empty(), id)
}

/// Makes the store that is there the home's.
fn adopt(scheduler: &Scheduler) -> Result<Restored> {
    let location = &scheduler.location;
    let was_encrypted = former_key_id(location)?.is_some();
    let mut store = location.open_unchecked();
    let metadata = Metadata::read(&mut *store)?;
    let mut key = location.key_of(&metadata)?;
    let id = metadata.store_id().unwrap_or_else(metadata::new_store_id);
    let (name, record) = metadata::identity(&id);
    store.commit(Vec::new(), vec![Write { key: name, value: Some(record) }], false)?;
    location.register(Registration { id, key: metadata.key_id()? })?;
    if was_encrypted && key.is_none() {
        key = rekey::turn_on(scheduler, false)?.key;
    }
    Ok(Restored { records: 0, erased: 0, replaced: None, key })
}

/// `id` is for a store that has none of its own.
fn put_in_place(
    scheduler: &Scheduler,
    condition: Condition,
    mut backup: Overlay,
    id: Option<String>,
) -> Result<Restored> {
    let location = &scheduler.location;
    let backups = location.backups.lock(LOCK_TIMEOUT)?;
    let mut store = location.open_unchecked();
    let new_file = location.file().filter(|_| condition.needs_new_file());
    let metadata = if new_file.is_some() { Metadata::default() } else { Metadata::read(&mut *store)? };
    let is_in_use = condition == Condition::Sound && !store.is_empty()?;

    let store_key = location.key_of(&metadata)?;
    let backup_key = location.of_backup(&backup).key_of(&Metadata::read(&mut backup)?)?;
    let key = match &store_key {
        Some(key) => Some(key.clone()),
        None if is_in_use => backup_key.clone(),
        None => key_for_new_store(location, backup_key.clone())?,
    };
    let records = backup.count();
    let erased = carry_over(scheduler, &backups, &backup, is_in_use)?;

    let id = metadata.store_id().or(id).unwrap_or_else(metadata::new_store_id);
    let rekey = Rekey { from: backup_key.as_ref(), to: key.as_ref() };
    let new = &mut rekey.apply(with_own_metadata(&backup, &metadata, &id));
    let replaced = match new_file {
        Some(path) => {
            let aside = backups.path_for(Reason::Damage)?;
            FileReplacement::begin(path)?.replace(new, &aside)?;
            aside.exists().then_some(aside)
        }
        None => {
            let mut old = BackupFile::new(&backups.path_for(Reason::Restore)?)?;
            let mut changing =
                RekeyingSink::new(Rekey { from: store_key.as_ref(), to: key.as_ref() }, &metadata, &mut old);
            store
                .replace(&mut NoNewErase { expected: metadata.erased.clone(), seen: None, sink: &mut changing }, new)?;
            old.kept()
        }
    };
    location.register(Registration { id, key: key.as_ref().map(Key::id) })?;
    drop(backups);
    scheduler.run_pending_or_warn();
    Ok(Restored { records, erased, replaced, key: key.clone() })
}

/// A backup's records. The identity and the erases that count are the store's, not those from before the backup.
fn with_own_metadata(
    backup: &Overlay,
    metadata: &Metadata,
    id: &str,
) -> impl Iterator<Item = std::result::Result<(String, Value), Fault>> + use<> {
    let own = metadata.erased.as_deref().map(metadata::erased).into_iter().chain([metadata::identity(id)]);
    let is_replaced = |key: &str| [metadata::ERASED, metadata::IDENTITY].contains(&key);
    let kept = backup.records().filter(move |record| !matches!(record, Ok((key, _)) if is_replaced(key)));
    kept.chain(own.map(Ok))
}

/// Brings into a backup what must outlast a restore: the erases, and the names of the archive's folders, without which
/// a later erase would not find the objects that were written after the backup. Counts the erased memories.
fn carry_over(scheduler: &Scheduler, backups: &LockedFolder, backup: &Overlay, is_in_use: bool) -> Result<u64> {
    let location = &scheduler.location;
    let mut eraser = scheduler.eraser();
    let mut folders = RecordSet::default();
    let mut gather = |source: &Location| eraser.gather(source).and_then(|()| folders.gather(source, ARCHIVE_FOLDERS));
    if is_in_use {
        gather(location)?;
    } else {
        // Each erase has reached the automatic backups, so they know what the lost store knew.
        for (_, path) in backups.folder.copies().into_iter().filter(|(reason, _)| *reason != Reason::Damage) {
            let name = path.display().to_string();
            let opened = File::open(&path).map_err(|error| Kind::Storage.because(error));
            let gathered = opened.and_then(|file| gather(&location.of_backup(&Overlay::open(&name, file)?)));
            gathered.unwrap_or_else(|failure| crate::warn(format!("cannot look for erases in {name}: {failure}")));
        }
    }
    if scheduler.archive.is_some() {
        folders.add_to(location, backup)?;
    }
    Ok(eraser.apply(backup)?.map_or(0, |applied| applied.memories))
}

/// A home that was encrypted stays so, with a new key if the former one is gone too.
fn key_for_new_store(location: &Location, backup_key: Option<Key>) -> Result<Option<Key>> {
    let former_id = former_key_id(location)?;
    let former = former_id.as_ref().and_then(|id| location.keyring.find(id, location).ok());
    Ok(match (former.or(backup_key), location.keyring.configured()) {
        (Some(key), _) => Some(key),
        (None, Some(configured)) => Some(configured?),
        (None, None) if former_id.is_some() => Some(location.keyring.create()?),
        (None, None) => None,
    })
}

/// The key that the home's store last had, by the registry or else by the newest backup.
fn former_key_id(location: &Location) -> Result<Option<String>> {
    if let Some(registered) = location.registration()? {
        return Ok(registered.key);
    }
    let newest = location.backups.newest().and_then(|path| File::open(path).ok());
    Ok(match newest.and_then(|file| inspect("", file).ok()) {
        Some(contents) => contents.key_id,
        // The ledger knows that there was a key, but not which.
        None => location.backups.source().and_then(|source| source.sealed).map(|_| String::new()),
    })
}

/// Optimistic concurrency: fails a dump in which the store has an erase that came after its tombstones were read.
struct NoNewErase<'a> {
    expected: Option<String>,
    seen: Option<String>,
    sink: &'a mut dyn Sink,
}

impl Sink for NoNewErase<'_> {
    fn put(&mut self, key: &str, value: &Value) -> std::result::Result<(), Fault> {
        if key == metadata::ERASED {
            self.seen = Some(metadata::erase_token(value));
        }
        self.sink.put(key, value)
    }

    fn finish(&mut self) -> std::result::Result<(), Fault> {
        if self.seen != self.expected {
            return Err(Fault::Storage(
                "another process has just erased a memory; try again. Nothing was changed".into(),
            ));
        }
        self.sink.finish()
    }
}
