//! An archive in a folder.

use super::{ObjectStore, Outcome, read_bounded};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::Instant;

/// Each object is a file below this path.
pub struct Folder(pub PathBuf);

impl Folder {
    /// None for what does not exist. A folder that is missing altogether may be on a disk that is not there now,
    /// so it is not taken for an empty one.
    fn found<T>(&self, outcome: io::Result<T>) -> Outcome<Option<T>> {
        match outcome {
            Err(_) if !self.0.is_dir() => Err("there is no such folder".into()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some).map_err(|error| error.to_string()),
        }
    }
}

impl ObjectStore for Folder {
    fn get(&self, name: &str, _: Instant) -> Outcome<Option<Vec<u8>>> {
        self.found(File::open(self.0.join(name)))?.map(read_bounded).transpose()
    }

    fn put(&self, name: &str, content: &[u8], _: Instant) -> Outcome<()> {
        let above = self.0.parent().unwrap_or(&self.0);
        if !above.is_dir() {
            return Err(format!("there is no folder {}; create it, or mount its disk", above.display()));
        }
        let path = self.0.join(name);
        mymem_files::write_private(&path, content).map_err(|error| error.to_string())?;
        path.ancestors().take_while(|name| *name != above).for_each(mymem_files::sync_parent_folder);
        Ok(())
    }

    fn delete(&self, name: &str, _: Instant) -> Outcome<()> {
        self.found(fs::remove_file(self.0.join(name))).map(drop)
    }

    /// A hard delete asks for this, so it also removes drafts that a killed process left. A write that loses its
    /// draft fails, and is made again.
    fn list(&self, folder: &str, _: Instant) -> Outcome<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.found(fs::read_dir(self.0.join(folder)))?.into_iter().flatten() {
            let entry = entry.map_err(|error| error.to_string())?;
            match entry.file_name().to_string_lossy() {
                name if mymem_files::is_draft(&name) => drop(self.found(fs::remove_file(entry.path()))?),
                name => names.push(format!("{folder}{name}")),
            }
        }
        Ok(names)
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(formatter)
    }
}
