//! Opens the database that a URL names, and brings its schema up to date.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, SqlSafeStr};
use thiserror::Error;
use tokio::sync::Semaphore;

use super::link::{Address, prepare_postgres};
use super::{LONGEST_WAIT, PATIENCE, Pool, Store, Writer};

/// In order. A released migration is never edited: its checksum is stored.
const MIGRATIONS: [(&str, &str); 1] = [("games", include_str!("../../migrations/0001_games.sql"))];

const READERS: u32 = 6;

/// No variant holds the URL, which may have a password in it.
#[derive(Debug, Error)]
pub enum OpenError {
    #[error("DATABASE_URL must be sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE: {0}")]
    Url(String),
    #[error("another Plyboard server is using {0}; several servers need Postgres")]
    InUse(String),
    #[error(
        "{database} has schema version {found}, newer than this Plyboard knows; run a newer release"
    )]
    NewerSchema { database: String, found: i64 },
    #[error("cannot open {database} (DATABASE_URL): {cause}")]
    Failed { database: String, cause: String },
}

pub async fn open(url: &str) -> Result<(Store, Writer), OpenError> {
    let malformed = |error: sqlx::Error| OpenError::Url(error.to_string());
    let (pool, address, lock) = match url.split_once(':') {
        Some(("sqlite", _)) => {
            open_sqlite(SqliteConnectOptions::from_str(url).map_err(malformed)?, url).await?
        }
        Some(("postgres" | "postgresql", _)) => {
            open_postgres(PgConnectOptions::from_str(url).map_err(malformed)?).await?
        }
        _ => return Err(OpenError::Url("it begins with neither".into())),
    };
    let origin = rand::random();
    let turns = Semaphore::new(READERS as usize);
    Ok((
        Store {
            pool,
            turns,
            origin,
        },
        Writer::new(address, origin, lock),
    ))
}

type Opened = (Pool, Address, Option<File>);

async fn open_sqlite(options: SqliteConnectOptions, url: &str) -> Result<Opened, OpenError> {
    let path = options.get_filename().to_owned();
    if url.contains(":memory:") || url.contains("mode=memory") || path.as_os_str().is_empty() {
        return Err(OpenError::Url(
            "it names no file, and games in memory would be lost".into(),
        ));
    }
    let database = format!("the SQLite file {}", path.display());
    let lock = lock_beside(&path, &database)?;
    let options = options
        .busy_timeout(LONGEST_WAIT)
        .synchronous(SqliteSynchronous::Full)
        .disable_statement_logging();

    // The journal mode changes only once the file is known to be ours, so that any other is left as it was.
    let mut first = options
        .clone()
        .create_if_missing(true)
        .connect()
        .await
        .map_err(failed(&database))?;
    let for_sqlite = |sql: &str| {
        sql.replace("BIGINT", "INTEGER")
            .replace("/* sqlite: ", "")
            .replace(" */", "")
    };
    migrator(for_sqlite)
        .run_direct(None, &mut first, false)
        .await
        .map_err(not_migrated(&database))?;
    first.close().await.map_err(failed(&database))?;
    let writing = (options
        .clone()
        .journal_mode(SqliteJournalMode::Wal)
        .statement_cache_capacity(160))
    .pragma("cache_size", "-8192")
    .pragma("temp_store", "MEMORY")
    .pragma("wal_autocheckpoint", "4000")
    .pragma("journal_size_limit", "33554432");
    writing
        .connect()
        .await
        .map_err(failed(&database))?
        .close()
        .await
        .map_err(failed(&database))?;

    let pool = SqlitePoolOptions::new()
        .max_connections(READERS)
        .acquire_timeout(LONGEST_WAIT);
    let pool = pool
        .test_before_acquire(false)
        .connect_lazy_with(options.pragma("query_only", "ON"));
    Ok((
        Pool::Sqlite(pool),
        Address::Sqlite(Box::new(writing)),
        Some(lock),
    ))
}

/// The system frees the lock when the process ends, however it ends.
fn lock_beside(path: &Path, database: &str) -> Result<File, OpenError> {
    if path.is_dir() {
        return Err(failed(database)("it is a folder"));
    }
    let mut name = path
        .canonicalize()
        .unwrap_or_else(|_| path.to_owned())
        .into_os_string();
    name.push(".lock");
    let file = File::options()
        .create(true)
        .append(true)
        .open(PathBuf::from(name))
        .map_err(failed(database))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(database.into())),
        Err(TryLockError::Error(error)) => Err(failed(database)(error)),
    }
}

async fn open_postgres(options: PgConnectOptions) -> Result<Opened, OpenError> {
    let name = options.get_database().unwrap_or(options.get_username());
    let database = format!(
        "the Postgres database {name} at {}:{}",
        options.get_host(),
        options.get_port()
    );
    let options = options
        .application_name("plyboard")
        .disable_statement_logging();

    let connecting = tokio::time::timeout(PATIENCE, options.connect()).await;
    let mut first = connecting
        .map_err(|_| failed(&database)("it did not answer"))?
        .map_err(failed(&database))?;
    migrator(str::to_owned)
        .run_direct(None, &mut first, false)
        .await
        .map_err(not_migrated(&database))?;
    first.close().await.map_err(failed(&database))?;

    let pool = PgPoolOptions::new()
        // One more for LISTEN.
        .max_connections(READERS + 1)
        .acquire_timeout(LONGEST_WAIT)
        .after_connect(|connection, _| Box::pin(prepare_postgres(connection)))
        // A connection that was just used needs no ping; one that sat idle may have outlived its server.
        .test_before_acquire(false)
        .before_acquire(|connection, usage| {
            Box::pin(async move {
                Ok(usage.idle_for < Duration::from_millis(250) || connection.ping().await.is_ok())
            })
        })
        .connect_lazy_with(options.clone());
    Ok((
        Pool::Postgres(pool),
        Address::Postgres(Box::new(options)),
        None,
    ))
}

fn migrator(in_dialect: impl Fn(&str) -> String) -> Migrator {
    let migration = |((name, sql), version): ((&'static str, &str), i64)| {
        // A checkout with Windows line ends must give the same checksum.
        let sql = AssertSqlSafe(in_dialect(&sql.replace('\r', ""))).into_sql_str();
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    };
    Migrator::with_migrations(MIGRATIONS.into_iter().zip(1..).map(migration).collect())
}

fn failed<E: ToString>(database: &str) -> impl Fn(E) -> OpenError {
    move |cause| OpenError::Failed {
        database: database.into(),
        cause: cause.to_string().replace('\n', " "),
    }
}

fn not_migrated(database: &str) -> impl Fn(MigrateError) -> OpenError {
    move |error| match error {
        MigrateError::VersionMissing(found) => OpenError::NewerSchema {
            database: database.into(),
            found,
        },
        MigrateError::VersionMismatch(_) => {
            failed(database)("its schema was not made by a release of Plyboard")
        }
        MigrateError::Execute(cause) => failed(database)(cause),
        other => failed(database)(other),
    }
}
