//! Opens the database that a URL names, and brings its schema up to date.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqlSafeStr};
use thiserror::Error;

use super::Db;
use super::pool::{Address, Pool, STATEMENT_TIMEOUT};

/// The files of `migrations/ENGINE`, in order. A released one is never edited: its checksum is stored.
macro_rules! migrations {
    ($engine:literal) => {
        migrations!($engine: "0001_games", "0002_jobs")
    };
    ($engine:literal: $($file:literal),*) => {
        migrator(&[$(($file, include_str!(concat!("../../../migrations/", $engine, "/", $file, ".sql")))),*])
    };
}

const READERS: u32 = 6;
/// A request that waits longer than this for a reader, or for SQLite's lock, is turned away.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// Longer, because the writer ahead may itself be waiting for that lock.
const LONGEST_WAIT_FOR_WRITER: Duration = Duration::from_secs(3);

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

impl Db {
    pub async fn open(url: &str) -> Result<Arc<Db>, OpenError> {
        let malformed = |error: sqlx::Error| OpenError::Url(error.to_string());
        let (reading, writers, lock) = match url.split_once(':') {
            Some(("sqlite", _)) => {
                open_sqlite(SqliteConnectOptions::from_str(url).map_err(malformed)?, url).await?
            }
            Some(("postgres" | "postgresql", _)) => {
                open_postgres(PgConnectOptions::from_str(url).map_err(malformed)?).await?
            }
            _ => return Err(OpenError::Url("it begins with neither".into())),
        };
        Ok(Arc::new(Db {
            readers: Pool::new(reading, READERS, LONGEST_WAIT),
            writers,
            server: rand::random(),
            disk_was_full: Default::default(),
            checkpoints: Default::default(),
            _lock: lock,
        }))
    }
}

/// Where to read, a pool for each lane, and SQLite's lock file.
type Opened = (Address, [Arc<Pool>; 3], Option<File>);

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
    migrations!("sqlite")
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

    let writer = Pool::new(
        Address::Sqlite(Box::new(writing)),
        1,
        LONGEST_WAIT_FOR_WRITER,
    );
    let reading = Address::Sqlite(Box::new(options.pragma("query_only", "ON")));
    Ok((reading, std::array::from_fn(|_| writer.clone()), Some(lock)))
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

    let connecting = tokio::time::timeout(STATEMENT_TIMEOUT, options.connect()).await;
    let mut first = connecting
        .map_err(|_| failed(&database)("it did not answer"))?
        .map_err(failed(&database))?;
    migrations!("postgres")
        .run_direct(None, &mut first, false)
        .await
        .map_err(not_migrated(&database))?;
    first.close().await.map_err(failed(&database))?;

    let address = Address::Postgres(Box::new(options));
    let writers = std::array::from_fn(|_| Pool::new(address.clone(), 1, LONGEST_WAIT_FOR_WRITER));
    Ok((address, writers, None))
}

/// Not `sqlx::migrate!`, which compiles both drivers a second time and misses a new file.
fn migrator(files: &[(&'static str, &'static str)]) -> Migrator {
    let migration = |(&(file, sql), version): (&(&'static str, &'static str), i64)| {
        let name = file.split_once('_').map_or(file, |(_, name)| name);
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            sql.into_sql_str(),
            false,
        )
    };
    Migrator::with_migrations(files.iter().zip(1..).map(migration).collect())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::db::{Statement, testing};

    #[test]
    fn every_migration_file_is_listed() {
        for (engine, migrator) in [
            ("sqlite", migrations!("sqlite")),
            ("postgres", migrations!("postgres")),
        ] {
            let folder = format!("{}/migrations/{engine}", env!("CARGO_MANIFEST_DIR"));
            assert_eq!(
                std::fs::read_dir(folder).unwrap().count(),
                migrator.iter().count()
            );
        }
    }

    #[tokio::test]
    #[ignore = "needs PLYBOARD_TEST_POSTGRES"]
    async fn both_schemas_have_the_same_tables_columns_and_indexes() {
        let queries = [
            "SELECT t.name || '.' || c.name || ' ' || replace(lower(c.type), 'integer', 'bigint') || ' ' || \
             CASE WHEN c.\"notnull\" OR c.pk THEN 'NO' ELSE 'YES' END AS item \
             FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' \
             UNION SELECT name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL",
            "SELECT table_name || '.' || column_name || ' ' || data_type || ' ' || is_nullable AS item \
             FROM information_schema.columns WHERE table_schema = 'public' UNION SELECT indexname::text \
             FROM pg_indexes WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint)",
        ];
        let mut schemas = Vec::new();
        for ((db, _home), query) in testing::databases().await.into_iter().zip(queries) {
            let rows = db.rows(Statement::new(query)).await.unwrap();
            let mut items: Vec<String> = rows.iter().map(|row| row.get("item").unwrap()).collect();
            items.retain(|item| !item.starts_with("_sqlx"));
            items.sort();
            schemas.push(items);
        }
        assert!(schemas[0].contains(&"games.id text NO".into()));
        assert_eq!(schemas[0], schemas[1]);
    }
}
