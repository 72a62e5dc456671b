//! Finishes an erase: takes its words out of every copy in the home, and out of the store's files.

use super::Scheduler;
use super::ledger::Ledger;
use super::tombstones::Eraser;
use crate::failure::{Kind, Result};
use mymem_storage::backup::Overlay;
use mymem_storage::backup::{BackupFile, Writer, unwritable};
use mymem_storage::backup::{LOCK_TIMEOUT, LockedFolder, Reason};
use mymem_storage::metadata::Metadata;
use mymem_storage::{Salvage, Sink, Store, Traces};
use std::fs::File;
use std::io::Seek;
use std::path::Path;
use std::time::Duration;

/// How long the erase of anyone but the owner waits for its turn at the backups.
const GUEST_TIMEOUT: Duration = Duration::from_secs(2);

impl Scheduler {
    /// Removes what the owner's erase has left, and names where its words may remain.
    pub fn after_erase(&self) -> Vec<String> {
        let later = |place: &str, failure| vec![format!("{place}, until MyMem tries again: {failure}")];
        let mut store = self.location.open_raw();
        let backups = self.location.backups.lock(LOCK_TIMEOUT);
        let mut unreached = match backups.map_err(Into::into).and_then(|held| Ok((held, self.read_state(&mut *store)?)))
        {
            Err(failure) => later("the store's log and the automatic backups", failure),
            Ok((backups, (metadata, mut ledger))) => {
                let cleared = self.clear(&backups, &metadata, &mut ledger);
                let wiped = self.wipe(&backups, &mut *store, &metadata, &mut ledger);
                let copies = cleared.unwrap_or_else(|failure| later("the automatic backups", failure));
                [copies, wiped.unwrap_or_else(|failure| later("the store's log and free space", failure))].concat()
            }
        };
        unreached.extend(self.waiting_turns().chain(self.unreachable_copies(true)));
        unreached
    }

    /// The same for anyone else, who is told no path and no cause. Unless it is `allowed` now, the work stays owed.
    pub fn after_guests_erase(&self, is_allowed: bool) -> Vec<String> {
        let is_done = is_allowed && self.run_pending(GUEST_TIMEOUT).is_ok();
        let pending = (!is_done).then(|| "the store's log and the automatic backups, until MyMem tries again".into());
        pending.into_iter().chain(self.waiting_turns()).chain(self.unreachable_copies(true)).collect()
    }

    /// Applies the store's tombstones to each copy, and names those that it cannot. Each file is replaced in one step,
    /// and one that has the tombstones is passed over, so after a kill this goes on where it was.
    pub(super) fn clear(
        &self,
        backups: &LockedFolder,
        metadata: &Metadata,
        ledger: &mut Ledger,
    ) -> Result<Vec<String>> {
        let mut copies = backups.folder.copies();
        // The log of a damaged file shares its fate.
        copies.retain(|(_, path)| path.extension().is_some_and(|ending| ending == "mymem" || ending == "db"));
        let mut eraser = self.eraser();
        if !copies.is_empty() {
            eraser.gather(&self.location)?;
            eraser.start()?;
        }
        let mut unreached = Vec::new();
        let mut outcome = Ok(());
        ledger.uncleared.clear();
        for (reason, path) in copies {
            let cleared = match reason {
                Reason::Damage => clear_damaged_file(&mut eraser, backups, &path),
                _ => clear_backup(&mut eraser, &path),
            };
            match cleared {
                Ok(Cleared::Yes) => {}
                Ok(Cleared::Impossible(cause)) => {
                    unreached.push(format!("{}, which stays until you delete it: {cause}", path.display()));
                    ledger.uncleared.push(mymem_storage::backup::name_of(&path));
                }
                Err(failure) => outcome = Err(failure),
            }
        }
        if outcome.is_ok() {
            ledger.cleared.clone_from(&metadata.erased);
        }
        ledger.clearing_failure = outcome.as_ref().err().map(ToString::to_string);
        let written = ledger.write(backups);
        outcome.and(written).map(|()| unreached)
    }

    pub(super) fn wipe(
        &self,
        backups: &LockedFolder,
        store: &mut dyn Store,
        metadata: &Metadata,
        ledger: &mut Ledger,
    ) -> Result<Vec<String>> {
        let outcome: Result<_> = store.wipe_traces(Traces::Erased).map_err(Into::into);
        if outcome.is_ok() {
            ledger.wiped.clone_from(&metadata.erased);
        }
        ledger.wiping_failure = outcome.as_ref().err().map(ToString::to_string);
        let written = ledger.write(backups);
        outcome.and_then(|unreached| written.map(|()| unreached))
    }
}

/// A failure to write is an error instead, since trying again may help.
enum Cleared {
    Yes,
    Impossible(String),
}

fn clear_backup(eraser: &mut Eraser, path: &Path) -> Result<Cleared> {
    let file = File::open(path).map_err(|error| Kind::Storage.because(error));
    let backup = file.and_then(|file| Ok(Overlay::open("it", file)?));
    match backup.and_then(|backup| Ok((eraser.apply(&backup)?, backup))) {
        Err(failure) => return Ok(Cleared::Impossible(failure.message)),
        Ok((None, _)) => {}
        Ok((Some(_), backup)) => backup.write_back(path)?,
    }
    Ok(Cleared::Yes)
}

/// A damaged SQLite file cannot be edited. If its readable records hold the words, a backup of the others replaces it.
fn clear_damaged_file(eraser: &mut Eraser, backups: &LockedFolder, path: &Path) -> Result<Cleared> {
    let mut readable = salvage(path, &backups.folder.0)?;
    match eraser.apply(&readable) {
        Err(failure) => Ok(Cleared::Impossible(failure.message)),
        Ok(Some(applied)) if applied.is_changed => {
            readable.dump(&mut BackupFile::new(&mymem_storage::backup::salvage_path(path))?)?;
            backups.remove_with_log(path)?;
            Ok(Cleared::Yes)
        }
        Ok(_) => Ok(Cleared::Impossible("its records do not hold the words, but the rest cannot be searched".into())),
    }
}

/// The records pass through a backup that has no name, and so does not outlast this process.
fn salvage(path: &Path, folder: &Path) -> Result<Overlay> {
    let name = format!("a working copy in {}", folder.display());
    let mut file = tempfile::tempfile_in(folder).map_err(|error| unwritable(&name, error))?;
    let mut writer = Writer::new(name.clone(), &file)?;
    Salvage::of(path).try_for_each(|record| record.and_then(|(key, value)| writer.put(&key, &value)))?;
    writer.finish()?;
    drop(writer);
    file.rewind().map_err(|error| unwritable(&name, error))?;
    Ok(Overlay::open("it", file)?)
}
