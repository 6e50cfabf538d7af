//! Makes a SQLite file ready.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection};

use super::checkpoints::Checkpoints;
use super::migrations;
use crate::store::OpenError;

const LONGEST_WAIT_FOR_LOCK: Duration = Duration::from_secs(2);
const TABLES: &str = "SELECT name FROM sqlite_schema \
    WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1";

pub struct Opened {
    pub reading: SqliteConnectOptions,
    pub writing: SqliteConnectOptions,
    pub checkpoints: Checkpoints,
    pub lock: File,
}

pub async fn open(url: &str) -> Result<Opened, OpenError> {
    let options = url.parse::<SqliteConnectOptions>();
    let options = options.map_err(|error| OpenError::Url(error.to_string()))?;
    let path = options.get_filename().to_owned();
    if url.contains(":memory:") || url.contains("mode=memory") || path.as_os_str().is_empty() {
        return Err(OpenError::Url(
            "it names no file, and games in memory would be lost".into(),
        ));
    }
    let database = format!("the SQLite file {}", path.display());
    let failed = |error: sqlx::Error| OpenError::about(&database)(&error);
    let lock = lock_beside(&path, &database)?;
    // On macOS a plain sync leaves the data in the drive's cache.
    let options = options
        .busy_timeout(LONGEST_WAIT_FOR_LOCK)
        .synchronous(SqliteSynchronous::Full)
        .pragma("fullfsync", "ON")
        .disable_statement_logging();

    // SQLite would let everybody read a file that it creates. Its log takes the file's mode.
    match private_file().create_new(true).open(&path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            return Err(OpenError::about(&database)(&error));
        }
        created => drop(created),
    }

    // The modes of the file and its journal change only once it is known to be ours, so that any other is left as it was.
    let creating = options.clone().create_if_missing(true);
    let mut first = creating.connect().await.map_err(failed)?;
    let tables = sqlx::query_scalar(TABLES).fetch_all(&mut first).await;
    let tables = tables.map_err(failed)?;
    let migrated = migrations::run(migrations::for_sqlite(), &mut first, &tables, &database).await;
    let closed = first.close().await;
    migrated.and(closed.map_err(failed))?;
    for file in ["", "-wal", "-shm", ".lock"].map(|ending| beside(&path, ending)) {
        if let Err(error) = make_private(&file)
            && error.kind() != ErrorKind::NotFound
        {
            // Only its owner can change that, and they chose to let this user write to it.
            tracing::warn!(%error, "every user can read {}", file.display());
        }
    }
    let writing = (options.clone())
        .journal_mode(SqliteJournalMode::Wal)
        // A batch has statements for each number of rows. With 160, compiling them again took 4% of a move.
        .statement_cache_capacity(512)
        .pragma("cache_size", "-8192")
        // Otherwise what was deleted stays readable in the file until its space is used again.
        .pragma("secure_delete", "ON")
        .pragma("temp_store", "MEMORY")
        .pragma("wal_autocheckpoint", "4000")
        .pragma("journal_size_limit", "33554432");
    let second = writing.connect().await.map_err(failed)?;
    second.close().await.map_err(failed)?;
    Ok(Opened {
        reading: options.pragma("query_only", "ON"),
        checkpoints: Checkpoints::new(writing.clone(), beside(&path, "-wal")),
        writing,
        lock,
    })
}

fn private_file() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true);
    options
}

/// Takes a file that is open to everybody back to its owner. One that is shared with a group alone
/// was set so on purpose, and stays so.
fn make_private(file: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::fs::{Permissions, set_permissions};
        use std::os::unix::fs::PermissionsExt;
        let mode = file.metadata()?.permissions().mode();
        if mode & 0o007 != 0 {
            set_permissions(file, Permissions::from_mode(mode & 0o700))?;
        }
    }
    Ok(())
}

/// The file whose name is the database's with this ending.
fn beside(database: &Path, ending: &str) -> PathBuf {
    let real = database.canonicalize().unwrap_or_else(|_| database.into());
    let mut name = real.into_os_string();
    name.push(ending);
    name.into()
}

/// The system frees the lock when the process ends, however it ends.
fn lock_beside(path: &Path, database: &str) -> Result<File, OpenError> {
    let failed = OpenError::about(database);
    if path.is_dir() {
        return Err(failed(&"it is a folder"));
    }
    let file = private_file().create(true).open(beside(path, ".lock"));
    let file = file.map_err(|error| failed(&error))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(database.into())),
        Err(TryLockError::Error(error)) => Err(failed(&error)),
    }
}
