//! The record store on SQLite.

mod error;
mod file;
mod recovery;

pub use file::is_foreign;
pub use recovery::{FileReplacement, Salvage};

use crate::store::{FEED_LENGTH, FileChange, Records, Sink, Store, Traces};
use error::SqliteError;
use file::Stamp;
use mymem_host::Fault;
use mymem_host::RecordStore;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Value, Write};
use mymem_messages as messages;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The version of the tables. The format of what is in them is the component's concern.
const SCHEMA_VERSION: i64 = 1;
/// "MMEM"
const APPLICATION_ID: i64 = 0x4d4d_454d;
const SCHEMA: &str = "
    CREATE TABLE records (key TEXT PRIMARY KEY NOT NULL, value NOT NULL, version INTEGER NOT NULL);
    CREATE TABLE changes (sequence INTEGER PRIMARY KEY, key TEXT NOT NULL);
    CREATE TABLE store (generation INTEGER NOT NULL);
    INSERT INTO store VALUES (abs(random() / 2));";

const SETTINGS: &str = "
    PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216;";
/// SQLite would take a file shorter than its smallest page for a new database.
const MIN_FILE_BYTES: u64 = 512;
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// A larger file is rewritten by way of a temporary file, and not in memory.
const MAX_IN_MEMORY_REWRITE: u64 = 256 << 20;

pub struct Sqlite {
    path: PathBuf,
    connection: Option<Opened>,
    is_damaged: bool,
}

struct Opened {
    connection: Connection,
    /// Of the file that the connection has open.
    stamp: Stamp,
    /// A shared lock on the file's folder, which keeps a [`FileReplacement`] out.
    _folder_lock: Option<File>,
}

impl Sqlite {
    pub fn new(path: PathBuf) -> Self {
        Self { path, connection: None, is_damaged: false }
    }

    /// Runs work on the connection, which is opened on first use.
    fn with<T>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Fault> {
        let outcome = match self.connection.take().map_or_else(|| open(&self.path, "NORMAL"), Ok) {
            Ok(opened) => self.connection.insert(opened).run(work),
            // A full disk has no room for the log's index. A connection that shuts others out needs none, and can read.
            Err(error) if error.is_io_failure() && self.path.exists() => {
                open(&self.path, "EXCLUSIVE").and_then(|mut exclusive| exclusive.run(work))
            }
            Err(error) => Err(error),
        };
        self.is_damaged = matches!(outcome, Err(SqliteError::Damaged(_)));
        if self.is_damaged {
            self.connection = None;
        }
        outcome.map_err(|error| error.into_fault(&self.path))
    }
}

impl Opened {
    fn run<T>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, SqliteError> {
        work(&mut self.connection).map_err(|error| {
            // SQLite has no code for a missing table. It gives the generic one, so the schema is asked.
            let is_generic = matches!(error.sqlite_error_code(), None | Some(ErrorCode::Unknown));
            if is_generic && self.lacks_a_table() {
                SqliteError::Damaged("a table is missing".into())
            } else {
                error.into()
            }
        })
    }

    fn lacks_a_table(&self) -> bool {
        let query =
            "SELECT count(*) < 3 FROM sqlite_schema WHERE type = 'table' AND name IN ('records', 'changes', 'store')";
        self.connection.query_row(query, [], |row| row.get(0)).unwrap_or(false)
    }
}

fn open(path: &Path, locking_mode: &str) -> Result<Opened, SqliteError> {
    let stamp =
        Stamp::of(path).or_else(|_| create(path).and_then(|()| Stamp::of(path))).map_err(SqliteError::Folder)?;
    if stamp.length < MIN_FILE_BYTES {
        return Err(SqliteError::Damaged("the file was cut short".into()));
    }
    let folder_lock = lock_folder(path)?;
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(LOCK_TIMEOUT)?;
    connection.pragma_update(None, "locking_mode", locking_mode)?;
    check_header(&connection)?;
    connection.execute_batch(file::journal_settings(path))?;
    connection.execute_batch(SETTINGS)?;
    Ok(Opened { connection, stamp, _folder_lock: folder_lock })
}

/// Takes a shared lock on the file's folder. Not every system can lock one.
fn lock_folder(path: &Path) -> Result<Option<File>, SqliteError> {
    let Some(folder) = path.parent().and_then(|folder| File::open(folder).ok()) else { return Ok(None) };
    match mymem_files::wait_for_lock(LOCK_TIMEOUT, || folder.try_lock_shared()) {
        Ok(false) => Err(SqliteError::BeingReplaced),
        Ok(true) | Err(_) => Ok(Some(folder)),
    }
}

/// Refuses the database of another program, or of a newer MyMem.
fn check_header(connection: &Connection) -> Result<(), SqliteError> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    if pragma("application_id")? != APPLICATION_ID {
        return Err(SqliteError::Foreign);
    }
    match pragma("user_version")? {
        version if version > SCHEMA_VERSION => Err(SqliteError::Newer(version)),
        _ => Ok(()),
    }
}

/// The file appears whole or not at all, so an empty or partial one always means damage.
fn create(path: &Path) -> std::io::Result<()> {
    let draft = mymem_files::draft_of(path)?.into_temp_path();
    create_schema(&draft).map_err(std::io::Error::other)?;
    match draft.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != std::io::ErrorKind::AlreadyExists => Err(lost.error),
        _ => Ok(()),
    }
}

fn create_schema(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.execute_batch(&format!(
        "BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}; {SCHEMA} COMMIT;"
    ))?;
    connection.execute_batch(file::journal_settings(path))?;
    Ok(connection)
}

fn entry(row: &rusqlite::Row) -> rusqlite::Result<Entry> {
    let value = match row.get_ref(1)? {
        ValueRef::Blob(bytes) => Value::Bytes(bytes.to_vec()),
        ValueRef::Text(text) => {
            Value::Text(str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text).into(), str::to_owned))
        }
        _ => Value::Bytes(Vec::new()),
    };
    Ok(Entry { key: row.get(0)?, value, version: row.get::<_, i64>(2)? as u64 })
}

impl RecordStore for Sqlite {
    fn get(&mut self, keys: Vec<String>) -> Result<Vec<Option<Entry>>, Fault> {
        self.with(|connection| {
            let snapshot = connection.transaction()?;
            let mut select = snapshot.prepare_cached("SELECT key, value, version FROM records WHERE key = ?")?;
            keys.iter().map(|key| select.query_row([key], entry).optional()).collect()
        })
    }

    fn scan(&mut self, start: String, end: String, limit: u32) -> Result<Vec<Entry>, Fault> {
        self.with(|connection| {
            let query = "SELECT key, value, version FROM records WHERE key >= ? AND key < ? ORDER BY key";
            connection.prepare_cached(query)?.query_map((start, end), entry)?.take(limit as usize).collect()
        })
    }

    fn commit(&mut self, expect: Vec<Expectation>, writes: Vec<Write>, _erase: bool) -> Result<(), Fault> {
        let is_committed = self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for Expectation { key, version } in &expect {
                let mut select = transaction.prepare_cached("SELECT version FROM records WHERE key = ?")?;
                if select.query_row([key], |row| row.get(0)).optional()?.unwrap_or(0i64) as u64 != *version {
                    return Ok(false);
                }
            }
            write(&transaction, &writes)?;
            transaction.commit().map(|()| true)
        })?;
        if is_committed { Ok(()) } else { Err(Fault::Conflict) }
    }

    fn changes(&mut self, since: Option<Position>, limit: u32) -> Result<ChangePage, Fault> {
        self.with(|connection| {
            let snapshot = connection.transaction()?;
            let bounds = "SELECT generation, ifnull((SELECT min(sequence) FROM changes), 1) - 1,
                ifnull((SELECT max(sequence) FROM changes), 0) FROM store";
            let number = |row: &rusqlite::Row, index| row.get::<_, i64>(index).map(|number| number as u64);
            let (generation, oldest, latest) = snapshot
                .prepare_cached(bounds)?
                .query_row([], |row| Ok((number(row, 0)?, number(row, 1)?, number(row, 2)?)))?;
            let known =
                since.filter(|since| since.generation == generation && (oldest..=latest).contains(&since.sequence));
            let Some(Position { sequence, .. }) = known else {
                return Ok(ChangePage {
                    keys: Vec::new(),
                    next: Position { generation, sequence: latest },
                    restart: true,
                });
            };
            let mut select = snapshot.prepare_cached("SELECT key FROM changes WHERE sequence > ? ORDER BY sequence")?;
            let keys = select.query_map([sequence as i64], |row| row.get(0))?.take(limit as usize);
            let keys = keys.collect::<rusqlite::Result<Vec<String>>>()?;
            Ok(ChangePage {
                next: Position { generation, sequence: sequence + keys.len() as u64 },
                keys,
                restart: false,
            })
        })
    }
}

impl Store for Sqlite {
    /// Reads every page, and gives SQLite's first complaint.
    fn verify(&mut self) -> Result<String, Fault> {
        let verdict: String =
            self.with(|connection| connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0)))?;
        self.is_damaged = verdict != "ok";
        if self.is_damaged {
            let complaint = verdict.lines().last().unwrap_or_default();
            return Err(SqliteError::Damaged(complaint.into()).into_fault(&self.path));
        }
        Ok(messages::sqlite_intact(self.path.display()))
    }

    fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    fn file_change(&mut self) -> FileChange {
        let Some(opened) = &mut self.connection else { return FileChange::Written };
        let change = opened.stamp.renew(&self.path);
        match change {
            FileChange::None => {}
            // SQLite does not expect anyone else to write the file, and would go on with the pages that it has cached.
            FileChange::Written => drop(opened.connection.execute_batch("PRAGMA shrink_memory")),
            FileChange::Replaced => self.abandon(),
        }
        change
    }

    fn abandon(&mut self) {
        if let Some(opened) = self.connection.take() {
            // It fails only for an option that SQLite does not know.
            let _ = opened.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        }
    }

    /// Freed space is always zeroed. The rewrite clears the stray copies that SQLite leaves in a page when it moves rows.
    fn wipe_traces(&mut self, _: Traces) -> Result<Vec<String>, Fault> {
        let is_large = Stamp::of(&self.path).is_ok_and(|file| file.length > MAX_IN_MEMORY_REWRITE);
        let is_blocked: bool = self.with(|connection| {
            connection.pragma_update(None, "temp_store", if is_large { "FILE" } else { "MEMORY" })?;
            // The log is emptied even if the disk has no room for the rewrite.
            let rewritten = connection.execute_batch("VACUUM");
            let is_blocked = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
            rewritten.and(is_blocked)
        })?;
        if is_blocked {
            return Err(Fault::Storage("another program is reading the store".into()));
        }
        Ok(Vec::new())
    }

    fn dump(&mut self, sink: &mut dyn Sink) -> Result<(), Fault> {
        self.with(|connection| dump_into(connection, sink))?
    }

    fn replace(&mut self, old: &mut dyn Sink, new: Records) -> Result<(), Fault> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if let Err(fault) = dump_into(&transaction, old)? {
                return Ok(Err(fault));
            }
            transaction.execute_batch("DELETE FROM records; UPDATE store SET generation = abs(random() / 2)")?;
            for record in new {
                match record {
                    Ok((key, value)) => write(&transaction, &[Write { key, value: Some(value) }])?,
                    Err(fault) => return Ok(Err(fault)),
                }
            }
            transaction.commit().map(Ok)
        })?
    }
}

/// Applies writes in order, within a transaction.
fn write(connection: &Connection, writes: &[Write]) -> rusqlite::Result<()> {
    let mut sequence = 0;
    for Write { key, value } in writes {
        sequence = connection.prepare_cached("INSERT INTO changes (key) VALUES (?)")?.insert([key])?;
        let value = match value {
            Some(Value::Text(text)) => ValueRef::Text(text.as_bytes()),
            Some(Value::Bytes(bytes)) => ValueRef::Blob(bytes),
            None => {
                connection.prepare_cached("DELETE FROM records WHERE key = ?")?.execute([key])?;
                continue;
            }
        };
        let upsert = "INSERT INTO records VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?2, version = ?3";
        connection.prepare_cached(upsert)?.execute((key, value, sequence))?;
    }
    connection.prepare_cached("DELETE FROM changes WHERE sequence <= ?")?.execute([sequence - FEED_LENGTH]).map(drop)
}

/// One statement reads one moment. The inner result is the sink's.
fn dump_into(connection: &Connection, sink: &mut dyn Sink) -> rusqlite::Result<Result<(), Fault>> {
    for entry in connection.prepare("SELECT key, value, version FROM records ORDER BY key")?.query_map([], entry)? {
        let Entry { key, value, .. } = entry?;
        if let Err(fault) = sink.put(&key, &value) {
            return Ok(Err(fault));
        }
    }
    Ok(sink.finish())
}
