//! Connections. This is not sqlx's pool, which pings a released connection with no time limit and
//! makes every waiting request carry tens of kilobytes.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection as _, Executor, PgConnection, SqliteConnection};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::{Row, Statement};
use crate::store::{Result, StoreError};

/// How long a database may take over one statement before it counts as unreachable.
pub const STATEMENT_TIMEOUT: Duration = Duration::from_secs(10);
const POSTGRES_LIMITS: &str =
    "SET statement_timeout = '9s'; SET idle_in_transaction_session_timeout = '5s'";

#[derive(Clone)]
pub enum Address {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(Box<PgConnectOptions>),
}

enum Connection {
    Sqlite(SqliteConnection),
    Postgres(Box<PgConnection>),
}

pub struct Pool {
    pub address: Address,
    size: u32,
    /// One for each connection, given out in order of arrival.
    permits: Arc<Semaphore>,
    longest_wait: Duration,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    pub fn new(address: Address, size: u32, longest_wait: Duration) -> Arc<Pool> {
        Arc::new(Pool {
            address,
            size,
            permits: Arc::new(Semaphore::new(size as usize)),
            longest_wait,
            idle: Mutex::default(),
        })
    }

    /// Takes a connection and runs `first` on it, which must be safe to repeat.
    pub async fn lease(self: &Arc<Self>, first: Statement) -> Result<(Lease, Vec<Row>)> {
        let permit = timeout(self.longest_wait, self.permits.clone().acquire_owned()).await;
        let Ok(Ok(permit)) = permit else {
            return Err(StoreError::TOO_BUSY);
        };
        let mut lease = Lease {
            pool: self.clone(),
            connection: self.idle.lock().pop(),
            is_clean: true,
            permit: Some(permit),
        };
        // An idle Postgres connection may have outlived its server, and then so have the others.
        if matches!(lease.connection, Some(Connection::Postgres(_))) {
            match lease.run(first.clone()).await {
                Err(error) if error.is_unreachable() => self.idle.lock().clear(),
                done => return done.map(|rows| (lease, rows)),
            }
        }
        if lease.connection.is_none() {
            lease.connection = Some(in_time(connect(&self.address)).await?);
        }
        lease.run(first).await.map(|rows| (lease, rows))
    }

    /// Waits for the connections that are in use, and closes them all.
    pub async fn close(&self) {
        let _all = self.permits.acquire_many(self.size).await;
        self.permits.close();
        let idle = std::mem::take(&mut *self.idle.lock());
        for connection in idle {
            // Nothing is left to save, so a failure to say goodbye changes nothing.
            let _ = match connection {
                Connection::Sqlite(connection) => connection.close().await,
                Connection::Postgres(connection) => connection.close().await,
            };
        }
    }
}

/// A connection in use. It goes back to its pool when dropped, rolled back first if need be.
pub struct Lease {
    pool: Arc<Pool>,
    /// None once it is lost.
    connection: Option<Connection>,
    /// Whether no statement or transaction is under way.
    pub is_clean: bool,
    permit: Option<OwnedSemaphorePermit>,
}

impl Lease {
    pub async fn run(&mut self, statement: Statement) -> Result<Vec<Row>> {
        let was_clean = std::mem::replace(&mut self.is_clean, false);
        let rows = match &mut self.connection {
            Some(connection) => connection.run(statement).await,
            None => Err(StoreError::UNREACHABLE),
        };
        self.is_clean = was_clean;
        // A statement that timed out may still go through, and would then block every later one.
        if let Err(StoreError::Unavailable(_)) = rows {
            self.connection = None;
        }
        rows
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take() else {
            return;
        };
        if self.is_clean {
            self.pool.idle.lock().push(connection);
        } else if let Ok(runtime) = Handle::try_current() {
            let (pool, permit) = (self.pool.clone(), self.permit.take());
            runtime.spawn(async move {
                // Failing that, closing the connection rolls back too.
                if connection.run(Statement::new("ROLLBACK")).await.is_ok() {
                    pool.idle.lock().push(connection);
                }
                drop(permit);
            });
        }
    }
}

impl Connection {
    fn run(&mut self, statement: Statement) -> BoxFuture<'_, Result<Vec<Row>>> {
        match self {
            Connection::Sqlite(connection) => in_time(statement.fetch_sqlite(connection)),
            Connection::Postgres(connection) => in_time(statement.fetch_postgres(connection)),
        }
    }
}

async fn connect(address: &Address) -> sqlx::Result<Connection> {
    Ok(match address {
        Address::Sqlite(options) => Connection::Sqlite(options.connect().await?),
        Address::Postgres(options) => {
            let mut connection = options.connect().await?;
            connection.execute(POSTGRES_LIMITS).await?;
            Connection::Postgres(Box::new(connection))
        }
    })
}

/// Boxed, because the driver's futures take tens of kilobytes, which every open stream would carry.
pub fn in_time<'a, T>(
    work: impl Future<Output = sqlx::Result<T>> + Send + 'a,
) -> BoxFuture<'a, Result<T>> {
    Box::pin(async {
        let done = timeout(STATEMENT_TIMEOUT, work).await;
        Ok(done.map_err(|_| StoreError::TIMED_OUT)??)
    })
}
