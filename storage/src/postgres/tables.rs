//! The tables, and the statements on them.
//!
//! Writers take turns on the one row of `mymem_store`, so sequence numbers become visible in order.

use super::session::{PostgresError, Result, Session};
use crate::store::FEED_LENGTH;
use mymem_host::bindings::store::{ChangePage, Entry, Expectation, Position, Value, Write};
use tokio_postgres::Row;
use tokio_postgres::types::Type;

const SCHEMA_VERSION: i32 = 1;
/// The advisory lock, "MMEM", keeps servers that start together from creating the tables twice.
/// The planner's statistics would hold samples of the values, so there are none.
const SCHEMA: &str = r#"
    BEGIN;
    SELECT pg_advisory_xact_lock(1296909645);
    CREATE TABLE IF NOT EXISTS mymem_records (key text COLLATE "C" PRIMARY KEY, text text, bytes bytea, version bigint NOT NULL);
    CREATE TABLE IF NOT EXISTS mymem_changes (sequence bigint PRIMARY KEY, key text NOT NULL);
    CREATE TABLE IF NOT EXISTS mymem_writers (writer bigint PRIMARY KEY, commits bigint NOT NULL, at timestamptz NOT NULL);
    CREATE TABLE IF NOT EXISTS mymem_store (schema_version integer NOT NULL, generation bigint NOT NULL, sequence bigint NOT NULL);
    ALTER TABLE mymem_records ALTER text SET STATISTICS 0, ALTER bytes SET STATISTICS 0;
    INSERT INTO mymem_store SELECT 1, (random() * 1e15)::bigint,
        greatest(0, (SELECT max(version) FROM mymem_records), (SELECT max(sequence) FROM mymem_changes))
        WHERE NOT EXISTS (SELECT FROM mymem_store);
    COMMIT"#;

/// An idempotency key. It names one commit, so that it can be looked for when its answer was lost.
#[derive(Clone, Copy)]
pub struct CommitId {
    pub writer: i64,
    pub number: i64,
}

/// Creates the tables that are missing, and refuses those of a newer MyMem.
pub fn prepare(session: &Session) -> Result<()> {
    let select = "SELECT to_regclass('mymem_store') IS NOT NULL, current_setting('server_encoding'),
        num_nulls(to_regclass('mymem_records'), to_regclass('mymem_changes'), to_regclass('mymem_writers')) = 0";
    let found = session.one(select, &[])?;
    let encoding: &str = found.try_get(1)?;
    if !matches!(encoding, "UTF8" | "SQL_ASCII") {
        return Err(PostgresError::Refused(format!(
            "its encoding is {encoding}; create the database with ENCODING 'UTF8'"
        )));
    }
    let mut version: Option<i32> = None;
    if found.try_get(0)? {
        version = session.one("SELECT max(schema_version) FROM mymem_store", &[])?.try_get(0)?;
    }
    match version {
        Some(..=SCHEMA_VERSION) if found.try_get(2)? => Ok(()),
        Some(..=SCHEMA_VERSION) | None => session.run(SCHEMA),
        Some(version) => Err(PostgresError::Refused(format!(
            "it has schema version {version}, written by a newer MyMem; this one reads up to {SCHEMA_VERSION}. \
             Upgrade MyMem. Nothing was changed"
        ))),
    }
}

fn entry(row: &Row) -> Result<Entry> {
    let value = match row.try_get(1)? {
        Some(text) => Value::Text(text),
        None => Value::Bytes(row.try_get::<_, Option<_>>(2)?.unwrap_or_default()),
    };
    Ok(Entry { key: row.try_get(0)?, value, version: row.try_get::<_, i64>(3)? as u64 })
}

pub fn get(session: &Session, keys: &[String]) -> Result<Vec<Option<Entry>>> {
    let select = "SELECT key, text, bytes, version FROM mymem_records WHERE key = ANY($1) ORDER BY key";
    let rows = session.query(select, &[(&keys, Type::TEXT_ARRAY)])?;
    let find = |key: &String| rows.binary_search_by(|row| row.get::<_, &str>(0).cmp(key)).ok();
    keys.iter().map(|key| find(key).map(|index| entry(&rows[index])).transpose()).collect()
}

pub fn scan(session: &Session, start: &str, end: &str, limit: u32) -> Result<Vec<Entry>> {
    let select =
        "SELECT key, text, bytes, version FROM mymem_records WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3";
    let rows = session.query(select, &[(&start, Type::TEXT), (&end, Type::TEXT), (&i64::from(limit), Type::INT8)])?;
    rows.iter().map(entry).collect()
}

/// The next records of a dump.
pub fn page(session: &Session, after: Option<&str>) -> Result<Vec<Entry>> {
    let select =
        "SELECT key, text, bytes, version FROM mymem_records WHERE $1 IS NULL OR key > $1 ORDER BY key LIMIT 128";
    session.query(select, &[(&after, Type::TEXT)])?.iter().map(entry).collect()
}

pub fn changes(session: &Session, since: Option<Position>, limit: u32) -> Result<ChangePage> {
    // A server that has restarted may be a standby that lacks the last commits, so that is a new generation too.
    let select = "SELECT generation # (extract(epoch FROM pg_postmaster_start_time()) * 1e6)::bigint, sequence,
            ARRAY(SELECT key FROM mymem_changes c WHERE c.sequence > $1 AND c.sequence <= $1 + $2 ORDER BY c.sequence)
        FROM mymem_store";
    let after = since.map(|since| since.sequence.min(1 << 62) as i64);
    let row = session.one(select, &[(&after, Type::INT8), (&i64::from(limit), Type::INT8)])?;
    let generation = row.try_get::<_, i64>(0)? as u64;
    let latest = row.try_get::<_, i64>(1)? as u64;
    let keys: Vec<String> = row.try_get(2)?;
    // Numbers have no gaps, so a page that is short has been trimmed.
    let is_whole = |since: &Position| {
        since.generation == generation
            && latest.checked_sub(since.sequence).is_some_and(|left| left.min(limit.into()) == keys.len() as u64)
    };
    Ok(match since.filter(is_whole) {
        Some(since) => ChangePage {
            next: Position { generation, sequence: since.sequence + keys.len() as u64 },
            keys,
            restart: false,
        },
        None => ChangePage { keys: Vec::new(), next: Position { generation, sequence: latest }, restart: true },
    })
}

/// Begins a transaction, and waits until every earlier writer has ended.
pub fn begin_write(session: &Session) -> Result<()> {
    session.run("BEGIN; SELECT FROM mymem_store FOR UPDATE")
}

pub fn is_committed(session: &Session, commit_id: CommitId) -> Result<bool> {
    let select = "SELECT EXISTS (SELECT FROM mymem_writers WHERE writer = $1 AND commits = $2)";
    Ok(session.one(select, &[(&commit_id.writer, Type::INT8), (&commit_id.number, Type::INT8)])?.try_get(0)?)
}

pub fn expectations_hold(session: &Session, expect: &[Expectation]) -> Result<bool> {
    let (keys, versions): (Vec<&str>, Vec<i64>) = expect.iter().map(|it| (it.key.as_str(), it.version as i64)).unzip();
    let select = "SELECT NOT EXISTS (SELECT FROM unnest($1, $2) AS expected (key, version)
        WHERE version <> coalesce((SELECT version FROM mymem_records WHERE key = expected.key), 0))";
    Ok(session.one(select, &[(&keys, Type::TEXT_ARRAY), (&versions, Type::INT8_ARRAY)])?.try_get(0)?)
}

/// Applies writes in order, within a turn.
pub fn write(session: &Session, writes: &[Write], commit_id: CommitId) -> Result<()> {
    let keys: Vec<&str> = writes.iter().map(|write| write.key.as_str()).collect();
    let (texts, bytes): (Vec<Option<&str>>, Vec<Option<&[u8]>>) = writes
        .iter()
        .map(|write| match &write.value {
            Some(Value::Text(text)) => (Some(text.as_str()), None),
            Some(Value::Bytes(bytes)) => (None, Some(bytes.as_slice())),
            None => (None, None),
        })
        .unzip();
    let statement = "
        WITH before AS (SELECT sequence, sequence + cardinality($1) - $4 AS floor FROM mymem_store),
        writes AS (SELECT key, text, bytes, (SELECT sequence FROM before) + place AS version
            FROM unnest($1, $2, $3) WITH ORDINALITY AS given (key, text, bytes, place)),
        last AS (SELECT DISTINCT ON (key) * FROM writes ORDER BY key, version DESC),
        removed AS (DELETE FROM mymem_records WHERE key = ANY(ARRAY(SELECT key FROM last WHERE text IS NULL AND bytes IS NULL))),
        kept AS (INSERT INTO mymem_records SELECT * FROM last WHERE text IS NOT NULL OR bytes IS NOT NULL
            ON CONFLICT (key) DO UPDATE SET text = excluded.text, bytes = excluded.bytes, version = excluded.version),
        fed AS (INSERT INTO mymem_changes SELECT version, key FROM writes WHERE version > (SELECT floor FROM before)),
        trimmed AS (DELETE FROM mymem_changes
            WHERE sequence > (SELECT sequence - $4 FROM before) AND sequence <= (SELECT floor FROM before)),
        noted AS (INSERT INTO mymem_writers VALUES ($5, $6, now()) ON CONFLICT (writer) DO UPDATE SET commits = $6, at = now()),
        retired AS (DELETE FROM mymem_writers WHERE $6 = 1 AND writer <> $5 AND at < now() - interval '1 day')
        UPDATE mymem_store SET sequence = sequence + cardinality($1)";
    let parameters = [
        (&keys as _, Type::TEXT_ARRAY),
        (&texts as _, Type::TEXT_ARRAY),
        (&bytes as _, Type::BYTEA_ARRAY),
        (&FEED_LENGTH as _, Type::INT8),
        (&commit_id.writer as _, Type::INT8),
        (&commit_id.number as _, Type::INT8),
    ];
    session.query(statement, &parameters).map(drop)
}

/// Empties the store and starts a new generation, within a turn. Readers see the old one until it ends.
pub fn clear(session: &Session) -> Result<()> {
    session.run("DELETE FROM mymem_records; UPDATE mymem_store SET generation = (random() * 1e15)::bigint")
}

/// The server's version, whether the connection is encrypted, and how many records there are.
pub fn server_status(session: &Session) -> Result<(String, bool, i64)> {
    let select = "SELECT split_part(current_setting('server_version'), ' ', 1),
        EXISTS (SELECT FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl), (SELECT count(*) FROM mymem_records)";
    let row = session.one(select, &[])?;
    Ok((row.try_get(0)?, row.try_get(1)?, row.try_get(2)?))
}
