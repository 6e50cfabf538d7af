use std::fmt::Display;

use thiserror::Error;

use crate::domain::game::Damaged;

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

impl OpenError {
    /// Makes failures of the database that is described so.
    pub(super) fn about(database: &str) -> impl Fn(&dyn Display) -> OpenError {
        move |cause| OpenError::Failed {
            database: database.into(),
            cause: cause.to_string().replace('\n', " "),
        }
    }
}

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum StoreError {
    /// Trying again later may work. The cause is safe to show to anyone.
    #[error("the database is unavailable: {0}")]
    Unavailable(&'static str),
    /// Another transaction got in the way, and trying again at once should work.
    #[error("the transaction clashed with another")]
    Clash,
    /// Holds the constraint, as this database names it.
    #[error("the unique constraint {0} was violated")]
    Duplicate(String),
    #[error(
        "The database's encoding cannot hold some of this text. Its operator must move it to UTF8."
    )]
    Unencodable,
    #[error(transparent)]
    Damaged(#[from] Damaged),
    #[error("the database failed: {0}")]
    Failed(String),
}

/// A unique constraint, by its name in each database.
#[derive(Clone, Copy)]
pub struct Constraint {
    pub sqlite: &'static str,
    pub postgres: &'static str,
}

impl StoreError {
    pub const TOO_BUSY: StoreError = StoreError::Unavailable("it is too busy or cannot be reached");
    pub(super) const UNREACHABLE: StoreError = StoreError::Unavailable(UNREACHABLE);
    pub const TIMED_OUT: StoreError = StoreError::Unavailable("it did not answer in time");
    pub(super) const DISK_FULL: StoreError = StoreError::Unavailable(DISK_FULL);

    pub fn violates(&self, Constraint { sqlite, postgres }: Constraint) -> bool {
        matches!(self, StoreError::Duplicate(name) if name == sqlite || name == postgres)
    }

    pub(super) fn is_unreachable(&self) -> bool {
        [StoreError::UNREACHABLE, StoreError::TIMED_OUT].contains(self)
    }
}

/// The database's own message. sqlx would add a line number of Postgres's source code to it.
pub(super) fn message_of(error: &sqlx::Error) -> String {
    match error.as_database_error() {
        Some(cause) => cause.message().to_owned(),
        None => error.to_string(),
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> StoreError {
        use sqlx::Error::*;
        let known = match &error {
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | WorkerCrashed => {
                Some(StoreError::UNREACHABLE)
            }
            ColumnDecode { .. } => Some(Damaged(error.to_string()).into()),
            Database(cause) if cause.is_unique_violation() => {
                // SQLite's message is "UNIQUE constraint failed: table.column".
                let name = cause.constraint().or(cause.message().split(": ").nth(1));
                name.map(|name| StoreError::Duplicate(name.into()))
            }
            Database(cause) => cause.code().and_then(|code| {
                match cause.try_downcast_ref::<sqlx::sqlite::SqliteError>() {
                    Some(_) => from_sqlite_code(code.parse().ok()?),
                    None => from_sqlstate(&code),
                }
            }),
            _ => None,
        };
        tracing::debug!(%error, "database error");
        known.unwrap_or_else(|| StoreError::Failed(message_of(&error)))
    }
}

const UNREACHABLE: &str = "it cannot be reached";
const DISK_FULL: &str = "its disk is full";
const READ_ONLY: &str = "it is read-only";

fn from_sqlite_code(extended: u32) -> Option<StoreError> {
    Some(StoreError::Unavailable(match extended & 0xff {
        5 | 6 => "another program has it locked",
        8 => READ_ONLY,
        10 => "its disk is full or failing",
        13 => DISK_FULL,
        7 | 14 => "the server is short of memory or open files",
        _ => return None,
    }))
}

fn from_sqlstate(code: &str) -> Option<StoreError> {
    Some(StoreError::Unavailable(match (code, code.get(..2)?) {
        ("40001" | "40P01", _) => return Some(StoreError::Clash),
        ("22P05", _) => return Some(StoreError::Unencodable),
        ("53100", _) => DISK_FULL,
        ("25006", _) => READ_ONLY,
        ("57014" | "55P03", _) | (_, "53") => "it is too busy",
        (_, "08" | "25" | "57" | "58") => UNREACHABLE,
        _ => return None,
    }))
}
