//! The home's `backups/` folder: the copies of the store that MyMem makes by itself, and so must also clear.

use super::catalog::Catalog;
use super::file::{BackupFile, unwritable};
use crate::store::Store;
use mymem_host::Fault;
use serde::Deserialize;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How long to wait for another process's backup.
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(20);
/// The file that notes how far the copies have followed the store.
pub const LEDGER: &str = "ledger.json";
const LOCK: &str = ".lock";
/// Its time is that of the last attempt at a backup.
const TRIED: &str = ".tried";

/// Why a copy was made.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// An automatic backup.
    Schedule,
    /// What the store held before a restore.
    Restore,
    /// What the store held before a repair.
    Repair,
    /// What the store held before a newer release first wrote to it.
    Upgrade,
    /// A SQLite file that was damaged or was another store's, as it was found. The others are backups.
    Damage,
}

const PREFIXES: [(Reason, &str); 5] = [
    (Reason::Schedule, "auto-"),
    (Reason::Restore, "before-restore-"),
    (Reason::Repair, "before-repair-"),
    (Reason::Upgrade, "before-upgrade-"),
    (Reason::Damage, "damaged-"),
];

/// The folder of automatic backups. It is created when first needed.
#[derive(Clone, PartialEq)]
pub struct BackupFolder(pub PathBuf);

/// What the ledger says of the store that the copies are of.
#[derive(Deserialize)]
pub struct Source {
    /// The name of its location.
    pub store: String,
    /// Its generation and sequence number at the last automatic backup.
    pub position: Option<(u64, u64)>,
    /// Some if it was encrypted.
    pub sealed: Option<u64>,
}

/// Only its holder adds or removes copies, so none that was begun before an erase appears after it.
pub struct LockedFolder<'a> {
    /// The folder that is locked.
    pub folder: &'a BackupFolder,
    _lock: File,
}

impl BackupFolder {
    /// The copies, in the order in which they were made. Files that the user put here under other names are not
    /// among them. Those that the catalog lacks come first, by the time in their names, but any from the future first
    /// of all.
    pub fn copies(&self) -> Vec<(Reason, PathBuf)> {
        let arrivals = Catalog::read(&self.0).arrivals;
        let now = timestamp();
        let known = |(name, path): (String, PathBuf)| {
            let (reason, rest) =
                PREFIXES.iter().find_map(|(reason, prefix)| Some((*reason, name.strip_prefix(prefix)?)))?;
            let time = rest.split_once("Z.").map(|(time, _)| time).filter(|time| time.len() == now.len())?;
            let order = (arrivals.iter().position(|known| *known == name), *time <= *now, time.to_owned());
            Some((order, reason, path))
        };
        let mut copies: Vec<_> = self.files().filter_map(known).collect();
        copies.sort_by(|left, right| left.0.cmp(&right.0));
        copies.into_iter().map(|(_, reason, path)| (reason, path)).collect()
    }

    /// The one to go back to. What a restore replaced was not wanted, so it comes last in line.
    pub fn newest(&self) -> Option<PathBuf> {
        let backups = self.copies().into_iter().filter(|(reason, _)| *reason != Reason::Damage);
        backups.max_by_key(|(reason, _)| *reason != Reason::Restore).map(|(_, path)| path)
    }

    /// None if the ledger is missing or damaged.
    pub fn source(&self) -> Option<Source> {
        serde_json::from_slice(&std::fs::read(self.0.join(LEDGER)).ok()?).ok()
    }

    /// The copies that were made for one reason, oldest first.
    pub fn made_for(&self, wanted: Reason) -> Vec<PathBuf> {
        self.copies().into_iter().filter(|(reason, _)| *reason == wanted).map(|(_, path)| path).collect()
    }

    /// Also clears the drafts of a process that was killed.
    pub fn lock(&self, timeout: Duration) -> Result<LockedFolder<'_>, Fault> {
        let failed = |error| unwritable(&self.0.display().to_string(), error);
        let lock = self.touch(LOCK).map_err(failed)?;
        if !mymem_files::wait_for_lock(timeout, || lock.try_lock()).map_err(failed)? {
            return Err(Fault::Storage(format!("another process is still making a backup in {}", self.0.display())));
        }
        mymem_files::remove_drafts(&self.0).map_err(failed)?;
        Ok(LockedFolder { folder: self, _lock: lock })
    }

    /// How long ago a command last left the automatic backup to another.
    pub fn since_last_attempt(&self) -> Option<Duration> {
        std::fs::metadata(self.0.join(TRIED)).ok()?.modified().ok()?.elapsed().ok()
    }

    /// Says whether it could be noted.
    pub fn record_attempt(&self) -> bool {
        self.touch(TRIED).and_then(|file| file.set_modified(std::time::SystemTime::now())).is_ok()
    }

    fn touch(&self, name: &str) -> std::io::Result<File> {
        mymem_files::create_private_folder(&self.0)?;
        mymem_files::touch_private(&self.0.join(name))
    }

    fn files(&self) -> impl Iterator<Item = (String, PathBuf)> + use<> {
        let entries = std::fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
    }
}

/// The file name of a copy.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The name for a backup of what can be read of a damaged file.
pub fn salvage_path(damaged: &Path) -> PathBuf {
    let name = name_of(damaged).replacen(prefix(Reason::Damage), prefix(Reason::Repair), 1);
    damaged.with_file_name(name).with_extension("mymem")
}

fn prefix(reason: Reason) -> &'static str {
    PREFIXES.iter().find(|(known, _)| *known == reason).map_or("", |(_, prefix)| prefix)
}

/// The present in UTC, as names have it.
fn timestamp() -> String {
    let time = jiff::Timestamp::from_millisecond(mymem_host::unix_time_ms()).unwrap_or_default();
    time.strftime("%Y%m%dT%H%M%S%.3f").to_string()
}

impl LockedFolder<'_> {
    /// The name for a copy that is made now. It is in the catalog before the file exists.
    pub fn path_for(&self, reason: Reason) -> Result<PathBuf, Fault> {
        let ending = if reason == Reason::Damage { "db" } else { "mymem" };
        let name = format!("{}{}Z.{ending}", prefix(reason), timestamp());
        self.edit_catalog(|catalog| catalog.arrivals.push(name.clone()))?;
        Ok(self.folder.0.join(name))
    }

    /// Exempts every copy that is here now from rotation.
    pub fn pin_all(&self) -> Result<(), Fault> {
        self.edit_catalog(|catalog| catalog.pinned.extend(catalog.arrivals.iter().cloned()))
    }

    /// The automatic backups that a new one of this store may push out, oldest first. Those of another store are pinned.
    pub fn rotation(&self, store_id: Option<String>) -> Result<Vec<PathBuf>, Fault> {
        if Catalog::read(&self.folder.0).store != store_id {
            self.edit_catalog(|catalog| {
                if std::mem::replace(&mut catalog.store, store_id).is_some() {
                    catalog.pinned.extend(catalog.arrivals.iter().cloned());
                }
            })?;
        }
        let pinned = Catalog::read(&self.folder.0).pinned;
        let mut rotating = self.folder.made_for(Reason::Schedule);
        rotating.retain(|path| !pinned.contains(&name_of(path)));
        Ok(rotating)
    }

    /// It is first brought level with the folder.
    fn edit_catalog(&self, edit: impl FnOnce(&mut Catalog)) -> Result<(), Fault> {
        let mut catalog = Catalog::read(&self.folder.0);
        catalog.arrivals = self.folder.copies().iter().map(|(_, path)| name_of(path)).collect();
        catalog.pinned.retain(|name| catalog.arrivals.contains(name));
        edit(&mut catalog);
        catalog.write(&self.folder.0)
    }

    /// Backs a store up, unless it is empty.
    pub fn save(&self, store: &mut dyn Store, reason: Reason) -> Result<Option<PathBuf>, Fault> {
        let mut file = BackupFile::new(&self.path_for(reason)?)?;
        store.dump(&mut file)?;
        Ok(file.kept())
    }

    /// Removes a SQLite file. Its log goes first, so that a kill leaves none behind alone.
    pub fn remove_with_log(&self, path: &Path) -> Result<(), Fault> {
        let files = ["db-wal", "db-shm", "db-journal", "db"].map(|ending| path.with_extension(ending));
        files.iter().filter(|file| file.exists()).try_for_each(|file| self.remove(file))
    }

    /// Removes a copy, durably.
    pub fn remove(&self, path: &Path) -> Result<(), Fault> {
        std::fs::remove_file(path)
            .map_err(|error| Fault::Storage(format!("cannot remove {}: {error}", path.display())))?;
        mymem_files::sync_parent_folder(path);
        Ok(())
    }
}
