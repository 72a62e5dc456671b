//! One connection, as blocking calls that end by a deadline.

use super::Address;
use mymem_host::Fault;
use std::error::Error as _;
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row};

/// How long a closing connection may take to say goodbye, which keeps a complaint out of the server's log.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(50);

pub type Result<T> = std::result::Result<T, PostgresError>;
pub type Parameters<'a> = &'a [(&'a (dyn ToSql + Sync), Type)];

/// After any of these the connection is dropped, which rolls back what it had begun.
pub enum PostgresError {
    /// It may pass: the server is down, starting, slow or full.
    Unreachable(String),
    Refused(String),
    /// From whatever gives or takes the records.
    Other(Fault),
}

impl From<Fault> for PostgresError {
    fn from(fault: Fault) -> Self {
        Self::Other(fault)
    }
}

impl From<tokio_postgres::Error> for PostgresError {
    fn from(error: tokio_postgres::Error) -> Self {
        let may_pass = match (error.code(), error.source().and_then(|source| source.downcast_ref::<std::io::Error>())) {
            // Connection, rollback and operator classes; too many clients, a lock, a standby, an idle transaction.
            (Some(code), _) => ["08", "40", "57", "53300", "55P03", "25006", "25P03"]
                .iter()
                .any(|start| code.code().starts_with(start)),
            // A certificate that is refused comes as invalid data.
            (None, Some(cause)) => cause.kind() != std::io::ErrorKind::InvalidData,
            (None, None) => error.is_closed() || error.source().is_none(),
        };
        if may_pass { Self::Unreachable(describe(&error)) } else { Self::Refused(describe(&error)) }
    }
}

/// Leaves out a server's details, which can quote a row.
pub fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

pub struct Session {
    // The client goes first, and that tells the driver's task to close.
    client: Client,
    driver: Driver,
    pub deadline: Instant,
}

impl Session {
    pub fn connect(address: &Address, deadline: Instant) -> Result<Self> {
        let tls = address.trust.connector().map_err(|cause| PostgresError::Refused(cause.to_string()))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let mut driver = Driver {
            runtime: Some(runtime.map_err(|error| PostgresError::Unreachable(error.to_string()))?),
            task: None,
        };
        let (client, connection) = driver.wait(deadline, address.config.connect(tls))?;
        // Its own error is also given to whichever call was waiting.
        driver.task = driver.runtime.as_ref().map(|runtime| runtime.spawn(async { drop(connection.await) }));
        let session = Self { client, driver, deadline };
        // The server keeps the same limit, so a process that freezes does not keep the others' lock.
        session.run(&format!(
            "SET statement_timeout = {0}; SET idle_in_transaction_session_timeout = {0};
             SET default_transaction_isolation = 'read committed';
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
            address.timeout.as_millis()
        ))?;
        Ok(session)
    }

    /// Runs statements that take no parameters.
    pub fn run(&self, statements: &str) -> Result<()> {
        self.driver.wait(self.deadline, self.client.batch_execute(statements))
    }

    pub fn query(&self, statement: &str, parameters: Parameters) -> Result<Vec<Row>> {
        self.driver.wait(self.deadline, self.client.query_typed(statement, parameters))
    }

    pub fn one(&self, statement: &str, parameters: Parameters) -> Result<Row> {
        let missing = || PostgresError::Refused("the table mymem_store has lost its row".into());
        self.query(statement, parameters)?.pop().ok_or_else(missing)
    }
}

/// Runs only during a call, on the caller's thread.
struct Driver {
    runtime: Option<Runtime>,
    task: Option<JoinHandle<()>>,
}

impl Driver {
    fn wait<T>(
        &self,
        deadline: Instant,
        work: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>,
    ) -> Result<T> {
        let bounded = async { tokio::time::timeout_at(deadline.into(), work).await.ok() };
        let outcome = self.runtime.as_ref().and_then(|runtime| runtime.block_on(bounded));
        Ok(outcome.ok_or_else(|| PostgresError::Unreachable("it did not answer within storage.timeoutMs".into()))??)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let Some(runtime) = self.runtime.take() else { return };
        let task = self.task.take();
        // On a thread of its own, since the one that drops a store may be running a server's tasks.
        let closing = std::thread::spawn(move || {
            if let Some(task) = task {
                runtime.block_on(async { drop(tokio::time::timeout(CLOSE_TIMEOUT, task).await) });
            }
            // A name lookup may still hang.
            runtime.shutdown_background();
        });
        let _ = closing.join();
    }
}
