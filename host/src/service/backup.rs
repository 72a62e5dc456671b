//! Backup and restore. They copy records unread, so they need no component and work with any kind of store.

use super::keeper::Keeper;
use crate::capabilities::store::backup::{BackupFile, MAGIC, Reader, Writer, inspect};
use crate::capabilities::store::backups::{self, Occasion};
use crate::capabilities::store::encryption::{Change, Changing, Key};
use crate::capabilities::store::marks::{self, Marks};
use crate::capabilities::store::{Location, Rescue};
use crate::failure::{Kind, Result};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

/// What a restore did.
pub struct Restored {
    pub records: u64,
    /// A backup of what the store held, unless it was empty, or else the damaged file.
    pub replaced: Option<PathBuf>,
    pub is_encrypted: bool,
}

/// Writes a backup, and says how many records it holds. It replaces no file but an earlier backup.
pub fn save(location: &Location, path: &Path) -> Result<u64> {
    let mut start = Vec::new();
    if path.exists() {
        let mut read = || File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start);
        if !path.is_file() || read().is_err() || !MAGIC.as_bytes().starts_with(&start) {
            return Err(Kind::Failed
                .because(format!("{} exists and is not a MyMem backup; choose another name", path.display())));
        }
    }
    let mut file = BackupFile::new(path)?;
    file.is_kept_when_empty = start.is_empty();
    location.open_raw().dump(&mut file)?;
    let (records, path) = (file.records(), path.display());
    let refusal = || Kind::Failed.because(format!("{location} is empty, so the backup {path} was left as it is"));
    file.kept().map(|_| records).ok_or_else(refusal)
}

pub fn stream(location: &Location, name: &str, output: impl Write) -> Result<()> {
    Ok(location.open_raw().dump(&mut Writer::new(name.into(), output)?)?)
}

/// Reads a whole backup, and gives its count of records and its key. The file is then at its start again.
pub fn verify(location: &Location, name: &str, mut file: &File) -> Result<(u64, Option<Key>)> {
    let contents = inspect(name, file)?;
    file.rewind().map_err(|error| Kind::Failed.because(format!("cannot read {name} twice: {error}")))?;
    Ok((contents.records, contents.key_id.map(|id| location.keyring.find(&id, &name)).transpose()?))
}

/// Puts a backup in place of all that the store holds. If either is encrypted, the store is so afterwards.
pub fn restore(keeper: &Keeper, name: &str, file: &File) -> Result<Restored> {
    let location = &keeper.location;
    let ((records, backup_key), mut store) = (verify(location, name, file)?, location.open_raw());
    let is_damaged = store.verify().is_err() && store.is_damaged();
    if !is_damaged {
        // Done later, it would take the copy that is made here.
        keeper.catch_up();
    }
    let backups = location.backups.lock(backups::PATIENCE)?;
    let marks = Marks::read(&mut *store).or_else(|fault| if is_damaged { Ok(Marks::default()) } else { Err(fault) })?;
    let store_key = location.key_of(&marks)?;
    let key = match store_key.as_ref().or(backup_key.as_ref()) {
        None if is_damaged || store.is_empty()? => location.keyring.configured().transpose()?,
        key => key.cloned(),
    };
    // The erases that count are the store's, not those from before the backup.
    let new = Reader::new(name.into(), file)?.filter(|record| !matches!(record, Ok((key, _)) if key == marks::ERASED));
    let new = new.chain(marks.erased.as_deref().map(|token| Ok(marks::erased(token))));
    let new = &mut Change { from: backup_key.as_ref(), to: key.as_ref() }.apply(new);
    let replaced = match location.file().filter(|_| is_damaged) {
        Some(_) if records == 0 => return Err(Kind::Failed.because(format!("{name} is empty. Nothing was changed"))),
        Some(path) => {
            drop(store);
            let aside = backups.path_for(Occasion::Damage);
            Rescue::begin(path)?.replace(new, &aside)?;
            Some(aside)
        }
        None => {
            let mut old = BackupFile::new(&backups.path_for(Occasion::Restore))?;
            let change = Change { from: store_key.as_ref(), to: key.as_ref() };
            store.replace(&mut Changing::new(change, &marks, &mut old), new)?;
            old.kept()
        }
    };
    drop(backups);
    keeper.catch_up();
    Ok(Restored { records, replaced, is_encrypted: key.is_some() })
}
