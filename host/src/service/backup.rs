//! Backup and restore. They copy records unread, so they need no component and work with any kind of store.

use crate::capabilities::store::backup::{MAGIC, Reader, Writer, unwritable};
use crate::capabilities::store::{Location, Sink, Value};
use crate::capabilities::{self, Fault};
use crate::config::Sources;
use crate::failure::{Kind, Result};
use crate::home;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// What a restore did.
pub struct Restored {
    pub records: u64,
    pub location: Location,
    /// A backup of what the store held, unless it was empty.
    pub replaced: Option<PathBuf>,
}

fn location(sources: &Sources) -> Result<Location> {
    Location::from_config(&sources.read()?, &sources.home)
}

/// Writes a backup, and says how many records it holds. It replaces no file but an earlier backup.
pub fn save(sources: &Sources, path: &Path) -> Result<u64> {
    let (location, mut start) = (location(sources)?, Vec::new());
    if path.exists() {
        let mut read = || File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start);
        if !path.is_file() || read().is_err() || !MAGIC.as_bytes().starts_with(&start) {
            return Err(Kind::Failed
                .because(format!("{} exists and is not a MyMem backup; choose another name", path.display())));
        }
    }
    let mut file = BackupFile::new(path)?;
    file.is_kept_when_empty = start.is_empty();
    location.open().dump(&mut file)?;
    if file.draft.is_some() {
        return Err(
            Kind::Failed.because(format!("{location} is empty, so the backup {} was left as it is", path.display()))
        );
    }
    Ok(file.writer.records)
}

pub fn stream(sources: &Sources, name: &str, output: impl Write) -> Result<()> {
    Ok(location(sources)?.open().dump(&mut Writer::new(name.into(), output)?)?)
}

/// Reads a whole backup, and says how many records it holds.
pub fn verify(name: &str, file: &File) -> Result<u64> {
    Ok(Reader::new(name.into(), file)?.try_fold(0, |count, record| record.map(|_| count + 1))?)
}

/// Puts a backup in place of all that the store holds.
pub fn restore(sources: &Sources, name: &str, mut file: &File) -> Result<Restored> {
    let (location, records) = (location(sources)?, verify(name, file)?);
    file.rewind().map_err(|error| Kind::Failed.because(format!("cannot read {name} twice: {error}")))?;
    let path = sources.home.backups().join(format!("before-restore-{}.mymem", capabilities::now()));
    let mut old = BackupFile::new(&path)?;
    location.open().replace(&mut old, &mut Reader::new(name.into(), file)?)?;
    Ok(Restored { records, location, replaced: old.draft.is_none().then_some(path) })
}

/// A backup that gets its name once it is whole and on the disk.
struct BackupFile {
    path: PathBuf,
    /// None once it has its name.
    draft: Option<(File, TempPath)>,
    writer: Writer<File>,
    is_kept_when_empty: bool,
}

impl BackupFile {
    fn new(path: &Path) -> std::result::Result<Self, Fault> {
        let name = path.display().to_string();
        let draft = home::draft_of(path).map_err(|error| unwritable(&name, error))?.into_parts();
        let output = draft.0.try_clone().map_err(|error| unwritable(&name, error))?;
        Ok(Self {
            path: path.to_owned(),
            draft: Some(draft),
            writer: Writer::new(name, output)?,
            is_kept_when_empty: false,
        })
    }
}

impl Sink for BackupFile {
    fn put(&mut self, key: &str, value: &Value) -> std::result::Result<(), Fault> {
        self.writer.put(key, value)
    }

    fn finish(&mut self) -> std::result::Result<(), Fault> {
        self.writer.finish()?;
        let is_kept = self.writer.records > 0 || self.is_kept_when_empty;
        let Some((file, draft)) = self.draft.take_if(|_| is_kept) else { return Ok(()) };
        let named = file.sync_all().and_then(|()| draft.persist(&self.path).map_err(|failed| failed.error));
        named.map_err(|error| unwritable(&self.path.display().to_string(), error))?;
        // So that the name lasts too. Not every system can sync a folder.
        let folder = std::path::absolute(&self.path).ok().and_then(|path| File::open(path.parent()?).ok());
        folder.into_iter().for_each(|folder| drop(folder.sync_all()));
        Ok(())
    }
}
