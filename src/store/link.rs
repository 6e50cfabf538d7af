//! The connection through which a server writes.

use std::fs::File;

use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection, SqliteConnection};

use super::checkpoints::Checkpoints;
use super::{Row, Statement, StoreError, patiently};

/// Every query here is written for one plan: an index and nested loops. Statistics lag behind a
/// table that is filling fast, so the planner is not left the choice.
const POSTGRES_SETTINGS: &str = "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; \
    SET jit = off; SET random_page_cost = 1.1; SET plan_cache_mode = force_custom_plan; \
    SET statement_timeout = '9s'; SET idle_in_transaction_session_timeout = '5s'";

pub(super) async fn prepare_postgres(connection: &mut PgConnection) -> Result<(), sqlx::Error> {
    sqlx::Executor::execute(connection, POSTGRES_SETTINGS)
        .await
        .map(drop)
}

pub(super) enum Address {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(Box<PgConnectOptions>),
}

enum Link {
    Sqlite(SqliteConnection),
    Postgres(Box<PgConnection>),
}

/// Makes all of one server's changes. More connections would only queue for SQLite's one lock.
pub struct Writer {
    address: Address,
    link: Option<Link>,
    checkpoints: Checkpoints,
    pub(super) origin: u64,
    /// Set by a write that found no room, until one is seen to have it.
    pub(super) disk_was_full: bool,
    /// Keeps a second server off a SQLite file for as long as this one can write.
    _lock: Option<File>,
}

impl Writer {
    pub(super) fn new(address: Address, origin: u64, lock: Option<File>) -> Writer {
        Writer {
            address,
            link: None,
            checkpoints: Checkpoints::default(),
            origin,
            disk_was_full: false,
            _lock: lock,
        }
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.address, Address::Postgres(_))
    }

    pub(super) fn note_import(&mut self, games: usize) {
        if let Address::Sqlite(options) = &self.address {
            self.checkpoints.note(games, options);
        }
    }

    pub async fn close(&mut self) {
        self.checkpoints.finish().await;
        // Nothing is left to save, so a failure to say goodbye changes nothing.
        let _ = match self.link.take() {
            Some(Link::Sqlite(connection)) => connection.close().await,
            Some(Link::Postgres(connection)) => connection.close().await,
            None => Ok(()),
        };
    }

    /// Starts a transaction, on a new connection if the last one was lost.
    pub(super) async fn begin(&mut self) -> Result<(), StoreError> {
        // A Postgres connection may have died while it was idle; SQLite would only wait twice.
        let may_be_stale = self.link.is_some() && self.is_postgres();
        match self.try_to_begin().await {
            Err(_) if may_be_stale => self.try_to_begin().await,
            begun => begun,
        }
    }

    async fn try_to_begin(&mut self) -> Result<(), StoreError> {
        if self.link.is_none() {
            self.link = Some(patiently(connect(&self.address)).await?);
        }
        let begin = if self.is_postgres() {
            "BEGIN"
        } else {
            "BEGIN IMMEDIATE"
        };
        let begun = self.run(Statement::new(begin)).await;
        // One that timed out may still go through, and would then block every later one.
        begun.map(drop).inspect_err(|_| self.link = None)
    }

    /// Commits if `outcome` is a success, and otherwise rolls back.
    pub(super) async fn finish<T>(
        &mut self,
        outcome: Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let committed = match outcome {
            Ok(value) => self.run(Statement::new("COMMIT")).await.map(|_| value),
            failed => failed,
        };
        self.disk_was_full |= committed.as_ref().is_err_and(StoreError::is_full_disk);
        let link_is_sound = match &committed {
            Ok(_) => true,
            Err(StoreError::Unavailable(_)) => false,
            Err(_) => self.run(Statement::new("ROLLBACK")).await.is_ok(),
        };
        if !link_is_sound {
            self.link = None;
        }
        committed
    }

    /// Runs one statement as a transaction of its own.
    pub(super) async fn run_alone(&mut self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        self.begin().await?;
        let rows = self.run(statement).await;
        self.finish(rows).await
    }

    pub(super) async fn run(&mut self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        match &mut self.link {
            Some(Link::Sqlite(connection)) => patiently(statement.fetch_sqlite(connection)).await,
            Some(Link::Postgres(connection)) => {
                patiently(statement.fetch_postgres(connection)).await
            }
            None => Err(StoreError::Unavailable("it cannot be reached")),
        }
    }
}

async fn connect(address: &Address) -> Result<Link, sqlx::Error> {
    Ok(match address {
        Address::Sqlite(options) => Link::Sqlite(options.connect().await?),
        Address::Postgres(options) => {
            let mut connection = options.connect().await?;
            prepare_postgres(&mut connection).await?;
            Link::Postgres(Box::new(connection))
        }
    })
}
