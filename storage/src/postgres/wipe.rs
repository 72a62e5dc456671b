//! Takes deleted values out of the table's files, and verifies that they are gone.
//!
//! `VACUUM FULL` reports success in two cases where they stay. It skips a table that the role does not own, and it
//! copies every dead row that an open snapshot could still see.

use super::session::{PostgresError, Result, Session};
use mymem_host::Fault;
use std::time::{Duration, Instant};
use tokio_postgres::types::Type;

/// How long to wait for older transactions, and then for the table's lock, behind which everyone queues.
const TIMEOUT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(50);

const HELD: &str = "an open transaction or a replication slot in PostgreSQL still needs the old rows";
const NOT_OWNER: &str = "this role does not own the table mymem_records, so PostgreSQL keeps the old rows in its \
    files. Have the owner run `VACUUM FULL mymem_records`, or give the table to this role";

/// `record` is the key of a record that the deleting transaction wrote.
pub fn wipe_traces(session: &Session, record: &str) -> Result<()> {
    let select = "SELECT coalesce((SELECT xmin::text FROM mymem_records WHERE key = $1), xmin::text) FROM mymem_store";
    let deleter: String = session.one(select, &[(&record, Type::TEXT)])?.try_get(0)?;
    let started = Instant::now();
    while has_older_transaction(session, &deleter)? {
        if started.elapsed() >= TIMEOUT {
            return Err(unfinished(HELD));
        }
        std::thread::sleep(POLL);
    }
    // Another home, or the table's owner, may have done it.
    if is_rewritten_after(session, &deleter)? {
        return Ok(());
    }
    let former_file = file_node(session)?;
    session.run(&format!("SET lock_timeout = {}", TIMEOUT.as_millis()))?;
    session.run("VACUUM FULL mymem_records")?;
    if is_rewritten_after(session, &deleter)? {
        return Ok(());
    }
    Err(unfinished(if file_node(session)? == former_file { NOT_OWNER } else { HELD }))
}

fn unfinished(cause: &str) -> PostgresError {
    PostgresError::Other(Fault::Storage(cause.into()))
}

/// Spares a rewrite that would be in vain. A writer in any database holds back the snapshot of the rewrite itself.
fn has_older_transaction(session: &Session, deleter: &str) -> Result<bool> {
    let select = "SELECT EXISTS (SELECT FROM pg_stat_activity
        WHERE pid <> pg_backend_pid() AND backend_type IS DISTINCT FROM 'autovacuum worker'
        AND (age(backend_xid) >= age($1::xid) OR (datname = current_database() AND age(backend_xmin) >= age($1::xid))))";
    Ok(session.one(select, &[(&deleter, Type::TEXT)])?.try_get(0)?)
}

/// A rewrite sets `relfrozenxid` to the oldest transaction whose rows it had to keep. A plain vacuum may raise that
/// too, but only a rewrite also replaces the catalog's row for the TOAST table.
fn is_rewritten_after(session: &Session, deleter: &str) -> Result<bool> {
    let select = "SELECT age(heap.relfrozenxid) < age($1::xid) AND age(toast.xmin) < age($1::xid)
        FROM pg_class heap JOIN pg_class toast ON toast.oid = heap.reltoastrelid
        WHERE heap.oid = 'mymem_records'::regclass";
    Ok(session.one(select, &[(&deleter, Type::TEXT)])?.try_get(0)?)
}

fn file_node(session: &Session) -> Result<u32> {
    Ok(session.one("SELECT pg_relation_filenode('mymem_records')", &[])?.try_get(0)?)
}
