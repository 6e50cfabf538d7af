//! One connection, on which every wait has an end.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection as _, Executor, PgConnection, SqliteConnection,
};

use super::postgres_url::PostgresUrl;
use super::statement::{Done, Statement};
use crate::store::{Result, StoreError};

/// For a connection that may have gone silent, or its server away.
pub const PROBE_TIMEOUT: Duration = Duration::from_millis(1500);
pub const CONNECT_TIMEOUT: Duration = Duration::from_millis(2500);
pub const STATEMENT_TIMEOUT: Duration = Duration::from_secs(8);
/// About a millisecond of SQLite's work.
const STEPS_BETWEEN_LOOKS: i32 = 50_000;

/// A session's own settings, whatever the defaults are. The timeout for idling frees the locks of a
/// server that froze. Any `synchronous_commit` but `off` has a commit on disk before it is answered.
const SESSION: &str = "SET statement_timeout = '7s'; SET idle_in_transaction_session_timeout = '3s'; \
    SET default_transaction_isolation = 'read committed'; \
    SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)";

#[derive(Clone)]
pub enum Address {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres { url: Box<PostgresUrl>, server: i64 },
}

pub enum Connection {
    Sqlite {
        connection: SqliteConnection,
        /// A statement is interrupted once this is dropped.
        _is_wanted: Arc<()>,
    },
    Postgres(Box<PgConnection>),
}

impl Connection {
    pub async fn open(address: &Address) -> Result<Connection> {
        match address {
            Address::Sqlite(options) => within(STATEMENT_TIMEOUT, open_sqlite(options)).await,
            Address::Postgres { url, server } => {
                let opened = within(CONNECT_TIMEOUT, open_postgres(url, *server)).await;
                opened.map_err(|error| match error {
                    StoreError::Unavailable(_) => error,
                    _ => StoreError::UNREACHABLE,
                })
            }
        }
    }

    pub fn run(&mut self, statement: Statement, limit: Duration) -> BoxFuture<'_, Result<Done>> {
        match self {
            Connection::Sqlite { connection, .. } => {
                within(limit, statement.fetch_sqlite(connection))
            }
            Connection::Postgres(connection) => within(limit, statement.fetch_postgres(connection)),
        }
    }

    /// Nothing is left to save, so a failure to say goodbye changes nothing.
    pub async fn close(self) {
        let _ = match self {
            Connection::Sqlite { connection, .. } => connection.close().await,
            Connection::Postgres(connection) => connection.close().await,
        };
    }
}

async fn open_sqlite(options: &SqliteConnectOptions) -> sqlx::Result<Connection> {
    let (mut connection, _is_wanted) = (options.connect().await?, Arc::new(()));
    let wanted = Arc::downgrade(&_is_wanted);
    let goes_on = move || wanted.strong_count() > 0;
    (connection.lock_handle().await?).set_progress_handler(STEPS_BETWEEN_LOOKS, goes_on);
    Ok(Connection::Sqlite {
        connection,
        _is_wanted,
    })
}

/// Checks each connection, because after a failover the same address may lead to a standby.
pub async fn connect_postgres(url: &PostgresUrl) -> sqlx::Result<PgConnection> {
    let mut connection = url.options.connect().await?;
    if let Some(check) = url.session_check
        && !(sqlx::query_scalar::<_, bool>(check).fetch_one(&mut connection)).await?
    {
        let cause = "it is read-only, which target_session_attrs rules out";
        return Err(sqlx::Error::Configuration(cause.into()));
    }
    Ok(connection)
}

async fn open_postgres(url: &PostgresUrl, server: i64) -> sqlx::Result<Connection> {
    let mut connection = connect_postgres(url).await?;
    // The lock tells the other servers that this one is still connected.
    let set_up = format!("{SESSION}; SELECT pg_advisory_lock_shared({server})");
    connection.execute(AssertSqlSafe(set_up)).await?;
    Ok(Connection::Postgres(Box::new(connection)))
}

/// Boxed, because the driver's futures take tens of kilobytes, which every open stream would carry.
pub fn within<'a, T>(
    limit: Duration,
    work: impl Future<Output = sqlx::Result<T>> + Send + 'a,
) -> BoxFuture<'a, Result<T>> {
    Box::pin(async move {
        let done = tokio::time::timeout(limit, work).await;
        Ok(done.map_err(|_| StoreError::TIMED_OUT)??)
    })
}
