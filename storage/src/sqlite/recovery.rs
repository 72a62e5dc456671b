//! Puts a new file in place of one that is damaged, foreign or missing. The former one is set aside.

use super::{LOCK_TIMEOUT, Write, create_schema, entry, write};
use crate::store::Records;
use mymem_host::Fault;
use mymem_host::bindings::store::Value;
use rusqlite::{Connection, OpenFlags};
use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// No other MyMem process has the file open for as long as this lives.
pub struct FileReplacement<'a> {
    path: &'a Path,
    _folder: Option<File>,
}

impl<'a> FileReplacement<'a> {
    /// Waits until no other MyMem process has the file open.
    pub fn begin(path: &'a Path) -> Result<Self, Fault> {
        let folder = path.parent().and_then(|folder| File::open(folder).ok());
        if let Some(folder) = &folder
            && !mymem_files::wait_for_lock(LOCK_TIMEOUT, || folder.try_lock()).unwrap_or(true)
        {
            return Err(Fault::Storage(format!(
                "{} must be replaced, and another MyMem process still has it open. Stop the gateway and any MCP server or \
                 dashboard, and try again. Nothing was changed",
                path.display()
            )));
        }
        Ok(Self { path, _folder: folder })
    }

    /// The old file gets the name `aside` only once the new one is whole. With no records, nothing changes.
    pub fn replace(&self, records: Records, aside: &Path) -> Result<u64, Fault> {
        let failed =
            |error: &dyn std::fmt::Display| Fault::Storage(format!("cannot replace {}: {error}", self.path.display()));
        let draft = mymem_files::draft_of(aside).map_err(|error| failed(&error))?.into_temp_path();
        let mut connection = create_schema(&draft).map_err(|error| failed(&error))?;
        let mut count = 0;
        let transaction = connection.transaction().map_err(|error| failed(&error))?;
        for record in records {
            let (key, value) = record?;
            write(&transaction, &[Write { key, value: Some(value) }]).map_err(|error| failed(&error))?;
            count += 1;
        }
        transaction.commit().map_err(|error| failed(&error))?;
        connection.close().map_err(|(_, error)| failed(&error))?;
        if count > 0 {
            self.swap(&draft, aside).map_err(|error| failed(&error))?;
        }
        Ok(count)
    }

    /// At no moment is there no file, which another process would take for a new home.
    fn swap(&self, draft: &Path, aside: &Path) -> std::io::Result<()> {
        // With no file, or an empty one, there is nothing to keep, and a log that is left has nothing to apply to.
        let is_kept = fs::metadata(self.path).is_ok_and(|file| file.len() > 0);
        if is_kept {
            fs::hard_link(self.path, aside).or_else(|_| fs::copy(self.path, aside).map(drop))?;
        }
        let beside = |path: &Path, ending: &str| PathBuf::from(format!("{}{ending}", path.display()));
        for ending in ["-wal", "-shm", "-journal"].into_iter().filter(|ending| beside(self.path, ending).exists()) {
            let log = beside(self.path, ending);
            if is_kept { fs::rename(log, beside(aside, ending))? } else { fs::remove_file(log)? }
        }
        mymem_files::sync_parent_folder(aside);
        fs::rename(draft, self.path)?;
        mymem_files::sync_parent_folder(self.path);
        Ok(())
    }
}

/// Walks the table by rowid, without its index, and gallops over what cannot be read: the skip grows exponentially.
pub struct Salvage {
    /// None once it has ended.
    connection: Option<Connection>,
    after: i64,
    failures: i64,
    ready: VecDeque<(String, Value)>,
    /// Whether any records were lost.
    pub has_gaps: bool,
}

impl Salvage {
    /// The records of a file that can still be read.
    pub fn of(path: &Path) -> Self {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).ok();
        // With this, SQLite also reads a file that is shorter than its header says.
        let connection =
            connection.filter(|connection| connection.execute_batch("PRAGMA writable_schema = ON").is_ok());
        Self { has_gaps: connection.is_none(), connection, after: 0, failures: 1, ready: VecDeque::new() }
    }

    fn read_on(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        let query = "SELECT key, value, version, rowid FROM records WHERE rowid > ? ORDER BY rowid LIMIT 64";
        let mut select = connection.prepare_cached(query)?;
        for row in select.query_map([self.after], |row| Ok((entry(row)?, row.get::<_, i64>(3)?)))? {
            let (entry, row) = row?;
            self.after = row.max(self.after.saturating_add(1));
            self.failures = 1;
            self.ready.push_back((entry.key, entry.value));
        }
        Ok(())
    }
}

impl Iterator for Salvage {
    type Item = Result<(String, Value), Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        /// The skip doubles after every so many failures in a row, which bounds the work.
        const FAILURES_PER_DOUBLING: i64 = 256;
        while self.ready.is_empty() {
            let connection = self.connection.take()?;
            let goes_on = match self.read_on(&connection) {
                Ok(()) => !self.ready.is_empty(),
                Err(_) => {
                    self.has_gaps = true;
                    self.after = self.after.saturating_add(1 << (self.failures / FAILURES_PER_DOUBLING));
                    self.failures += 1;
                    self.failures < 40 * FAILURES_PER_DOUBLING
                }
            };
            self.connection = goes_on.then_some(connection);
        }
        self.ready.pop_front().map(Ok)
    }
}
