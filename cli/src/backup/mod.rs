//! Copies of the store: making and restoring them, and having them follow an erase or a change of key.

mod checks;
mod erase;
mod ledger;
pub mod rekey;
pub mod restore;
mod scheduler;
mod tombstones;

pub use scheduler::{Scheduler, Trigger};

use crate::failure::{Kind, Result};
use mymem_storage::Location;
use mymem_storage::backup::{BackupFile, MAGIC, Writer, inspect};
use mymem_storage::encryption::Key;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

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
    let records = file.records();
    let path = path.display();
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
