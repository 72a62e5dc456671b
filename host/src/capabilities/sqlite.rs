//! The record store on SQLite.

use super::wit::store::{ChangePage, Entry, Expectation, Position, Value, Write};
use super::{Fault, RecordStore};
use crate::home;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior};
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

/// A process that falls further behind than this reloads its indexes.
const FEED_LENGTH: i64 = if cfg!(test) { 8 } else { 20_000 };
/// SQLite would take a file shorter than its smallest page for a new database.
const SMALLEST_FILE: u64 = 512;
const LOCK_WAIT: Duration = Duration::from_secs(10);
/// Freed space is always zeroed. An erase also rewrites a file of up to this size, which clears the stray copies
/// that SQLite can leave inside a page when it moves rows.
const REWRITE_BYTES: u64 = 256 << 20;

/// It opens its file on first use, so a request that is refused earlier leaves no trace.
pub struct Sqlite {
    path: PathBuf,
    connection: Option<Connection>,
}

impl Sqlite {
    pub fn new(path: PathBuf) -> Self {
        Self { path, connection: None }
    }

    /// Reads every page, and gives SQLite's first complaint.
    pub fn verify(&mut self) -> Result<(), Fault> {
        let verdict: String =
            self.with(|connection| connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        if verdict == "ok" { Ok(()) } else { Err(damaged(&self.path, &verdict)) }
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Fault> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            None => self.connection.insert(open(&self.path)?),
        };
        work(connection).map_err(|error| explain(&self.path, &error))
    }

    fn wipe_traces(&mut self) -> Result<(), Fault> {
        let is_small = std::fs::metadata(&self.path).is_ok_and(|file| file.len() <= REWRITE_BYTES);
        let is_blocked: bool = self.with(|connection| {
            if is_small {
                connection.execute_batch("VACUUM")?;
            }
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))
        })?;
        if is_blocked { Err(Fault::Storage("another program is reading the store".into())) } else { Ok(()) }
    }
}

fn open(path: &Path) -> Result<Connection, Fault> {
    let folder = path.parent().unwrap_or(path).display();
    let unusable = |error: std::io::Error| Fault::Storage(format!("cannot use the home folder {folder}: {error}"));
    match std::fs::metadata(path) {
        Ok(file) if file.len() < SMALLEST_FILE => return Err(damaged(path, "the file was cut short")),
        Ok(_) => {}
        Err(_) => create(path).map_err(unusable)?,
    }
    let failed = |error| explain(path, &error);
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags).map_err(failed)?;
    connection.busy_timeout(LOCK_WAIT).map_err(failed)?;
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0)).map_err(failed);
    let (application, version) = (pragma("application_id")?, pragma("user_version")?);
    if application != APPLICATION_ID {
        return Err(Fault::Storage(format!("{} is not a MyMem store; choose another home folder", path.display())));
    }
    if version > SCHEMA_VERSION {
        return Err(Fault::Storage(format!(
            "{} has schema version {version}, written by a newer MyMem; this one reads up to {SCHEMA_VERSION}. \
             Upgrade MyMem. Nothing was changed",
            path.display()
        )));
    }
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
        PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216;";
    connection.execute_batch(settings).map_err(failed)?;
    Ok(connection)
}

/// The file appears whole or not at all, so an empty or partial one always means damage.
fn create(path: &Path) -> std::io::Result<()> {
    let draft = home::draft_of(path)?.into_temp_path();
    let setup = format!(
        "BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}; {SCHEMA} COMMIT;
         PRAGMA journal_mode = WAL;"
    );
    Connection::open(&draft).and_then(|connection| connection.execute_batch(&setup)).map_err(std::io::Error::other)?;
    match draft.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != std::io::ErrorKind::AlreadyExists => Err(lost.error),
        _ => Ok(()),
    }
}

fn damaged(path: &Path, cause: &str) -> Fault {
    Fault::Storage(format!(
        "the store {} is damaged ({cause}), and was left as it is. Put back a copy, or move it away to start afresh",
        path.display()
    ))
}

fn explain(path: &Path, error: &rusqlite::Error) -> Fault {
    let advice = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => return damaged(path, &error.to_string()),
        Some(ErrorCode::DatabaseBusy) => "; another process has held it for too long",
        Some(ErrorCode::DiskFull) => "; free some disk space",
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            "; this user needs permission to read and write it and its folder"
        }
        _ => "",
    };
    Fault::Storage(format!("cannot use the store {}: {error}{advice}", path.display()))
}

fn entry(row: &rusqlite::Row) -> rusqlite::Result<Entry> {
    let value = match row.get_ref(1)? {
        ValueRef::Blob(bytes) => Value::Bytes(bytes.to_vec()),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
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

    fn commit(&mut self, expect: Vec<Expectation>, writes: Vec<Write>, erase: bool) -> Result<(), Fault> {
        let is_committed = self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for Expectation { key, version } in &expect {
                let mut select = transaction.prepare_cached("SELECT version FROM records WHERE key = ?")?;
                if select.query_row([key], |row| row.get(0)).optional()?.unwrap_or(0i64) as u64 != *version {
                    return Ok(false);
                }
            }
            let mut sequence = 0;
            for Write { key, value } in &writes {
                sequence = transaction.prepare_cached("INSERT INTO changes (key) VALUES (?)")?.insert([key])?;
                let value = match value {
                    Some(Value::Text(text)) => ValueRef::Text(text.as_bytes()),
                    Some(Value::Bytes(bytes)) => ValueRef::Blob(bytes),
                    None => {
                        transaction.prepare_cached("DELETE FROM records WHERE key = ?")?.execute([key])?;
                        continue;
                    }
                };
                let upsert =
                    "INSERT INTO records VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?2, version = ?3";
                transaction.prepare_cached(upsert)?.execute((key, value, sequence))?;
            }
            transaction.prepare_cached("DELETE FROM changes WHERE sequence <= ?")?.execute([sequence - FEED_LENGTH])?;
            transaction.commit().map(|()| true)
        })?;
        if !is_committed {
            return Err(Fault::Conflict);
        }
        if erase && let Err(Fault::Storage(cause)) = self.wipe_traces() {
            return Err(Fault::Storage(format!("it was deleted, but a copy may remain in the store's log: {cause}")));
        }
        Ok(())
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

#[cfg(test)]
mod tests {
    use super::*;

    fn two_connections() -> (tempfile::TempDir, Sqlite, Sqlite) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("memory.db");
        (folder, Sqlite::new(path.clone()), Sqlite::new(path))
    }

    fn put(key: &str) -> Write {
        Write { key: key.into(), value: Some(Value::Text(format!("value of {key}"))) }
    }

    fn keys(store: &mut Sqlite, limit: u32) -> Vec<String> {
        store.scan("a".into(), "d".into(), limit).unwrap().into_iter().map(|entry| entry.key).collect()
    }

    #[test]
    fn scans_are_ordered_bounded_and_see_other_connections() {
        let (_folder, mut first, mut second) = two_connections();
        first.commit(vec![], ["d", "b", "a", "c"].map(put).into(), false).unwrap();
        first.commit(vec![], vec![Write { key: "b".into(), value: None }], false).unwrap();
        assert_eq!(keys(&mut second, 9), ["a", "c"]);
        assert_eq!(keys(&mut second, 1), ["a"]);
    }

    #[test]
    fn nothing_is_written_when_an_expectation_fails() {
        let (_folder, mut first, mut second) = two_connections();
        let expect = |version| vec![Expectation { key: "a".into(), version }];
        first.commit(expect(0), vec![put("a")], false).unwrap();
        assert!(matches!(second.commit(expect(0), vec![put("b"), put("a")], false), Err(Fault::Conflict)));
        assert_eq!(keys(&mut first, 9), ["a"]);
        let version = second.get(vec!["a".into()]).unwrap().remove(0).unwrap().version;
        second.commit(expect(version), vec![put("b")], false).unwrap();
        assert_eq!(keys(&mut first, 9), ["a", "b"]);
    }

    #[test]
    fn the_feed_restarts_a_reader_that_fell_behind_or_is_from_another_store() {
        let (_folder, mut writer, mut reader) = two_connections();
        let start = reader.changes(None, 9).unwrap().next;
        writer.commit(vec![], ["b", "a", "c"].map(put).into(), false).unwrap();
        let page = reader.changes(Some(start), 2).unwrap();
        assert_eq!((page.keys, page.restart), (vec!["b".to_owned(), "a".to_owned()], false));
        assert_eq!(reader.changes(Some(page.next), 2).unwrap().keys, ["c"]);
        assert!(reader.changes(Some(Position { generation: start.generation + 1, ..start }), 9).unwrap().restart);
        writer.commit(vec![], ["a"; 8].map(put).into(), false).unwrap();
        assert!(reader.changes(Some(page.next), 9).unwrap().restart);
    }
}
