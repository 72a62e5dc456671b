//! The home's `backups/` folder: the copies of the store that MyMem makes by itself, and so must also clear.

use super::Store;
use super::backup::{BackupFile, unwritable};
use crate::capabilities::{self, Fault};
use crate::home;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How long to wait for another process's backup.
pub const PATIENCE: Duration = Duration::from_secs(20);
const LOCK: &str = ".lock";
/// Its time is that of the last attempt at a backup.
const TRIED: &str = ".tried";

/// Why a copy was made.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Schedule,
    Restore,
    Repair,
    Upgrade,
    /// A SQLite file, as it was found. The others are backups.
    Damage,
}

const PREFIXES: [(Occasion, &str); 5] = [
    (Occasion::Schedule, "auto-"),
    (Occasion::Restore, "before-restore-"),
    (Occasion::Repair, "before-repair-"),
    (Occasion::Upgrade, "before-upgrade-"),
    (Occasion::Damage, "damaged-"),
];

#[derive(Clone, PartialEq)]
pub struct Backups(pub PathBuf);

/// Only its holder adds or removes copies, so none that was begun before an erase appears after it.
pub struct Locked<'a> {
    pub folder: &'a Backups,
    _lock: File,
}

impl Backups {
    /// The copies, oldest first. Files that the user put here under other names are not among them.
    pub fn copies(&self) -> Vec<(Occasion, PathBuf)> {
        let known = |(name, path): (String, PathBuf)| {
            let (occasion, time) =
                PREFIXES.iter().find_map(|(occasion, prefix)| Some((*occasion, name.strip_prefix(prefix)?)))?;
            let is_ours = time.split_once("Z.").is_some_and(|(time, _)| time.len() == "20310304T090000.000".len());
            is_ours.then(|| (time.to_owned(), occasion, path))
        };
        let mut copies: Vec<_> = self.files().filter_map(known).collect();
        copies.sort_by(|left, right| left.0.cmp(&right.0));
        copies.into_iter().map(|(_, occasion, path)| (occasion, path)).collect()
    }

    pub fn made_for(&self, wanted: Occasion) -> Vec<PathBuf> {
        self.copies().into_iter().filter(|(occasion, _)| *occasion == wanted).map(|(_, path)| path).collect()
    }

    /// Also clears the drafts of a process that was killed.
    pub fn lock(&self, patience: Duration) -> Result<Locked<'_>, Fault> {
        let failed = |error| unwritable(&self.0.display().to_string(), error);
        let lock = self.touch(LOCK).map_err(failed)?;
        if !home::wait_for_lock(patience, || lock.try_lock()).map_err(failed)? {
            return Err(Fault::Storage(format!("another process is still making a backup in {}", self.0.display())));
        }
        home::remove_drafts(&self.0).map_err(failed)?;
        Ok(Locked { folder: self, _lock: lock })
    }

    /// How long ago a command last left the automatic backup to another.
    pub fn since_tried(&self) -> Option<Duration> {
        std::fs::metadata(self.0.join(TRIED)).ok()?.modified().ok()?.elapsed().ok()
    }

    /// Says whether it could be noted.
    pub fn note_try(&self) -> bool {
        self.touch(TRIED).and_then(|file| file.set_modified(std::time::SystemTime::now())).is_ok()
    }

    fn touch(&self, name: &str) -> std::io::Result<File> {
        home::create_private_folder(&self.0)?;
        home::touch_private(&self.0.join(name))
    }

    fn files(&self) -> impl Iterator<Item = (String, PathBuf)> + use<> {
        let entries = std::fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
    }
}

impl Locked<'_> {
    /// The name for a copy that is made now.
    pub fn path_for(&self, occasion: Occasion) -> PathBuf {
        let prefix = PREFIXES.iter().find(|(known, _)| *known == occasion).map_or("", |(_, prefix)| prefix);
        let time = jiff::Timestamp::from_millisecond(capabilities::now()).unwrap_or_default();
        let ending = if occasion == Occasion::Damage { "db" } else { "mymem" };
        self.folder.0.join(format!("{prefix}{}.{ending}", time.strftime("%Y%m%dT%H%M%S%.3fZ")))
    }

    /// Backs a store up, unless it is empty.
    pub fn save(&self, store: &mut dyn Store, occasion: Occasion) -> Result<Option<PathBuf>, Fault> {
        let mut file = BackupFile::new(&self.path_for(occasion))?;
        store.dump(&mut file)?;
        Ok(file.kept())
    }

    pub fn remove(&self, path: &Path) -> Result<(), Fault> {
        std::fs::remove_file(path)
            .map_err(|error| Fault::Storage(format!("cannot remove {}: {error}", path.display())))?;
        home::sync_name(path);
        Ok(())
    }
}
