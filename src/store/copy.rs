//! Copies a whole stopped database into an empty one, SQLite or Postgres.

use std::sync::Arc;

use thiserror::Error;

use super::db::Statement;
use super::{Db, OpenError, StoreError, heartbeat};

/// Tables that have rows once a server has merely been started.
const BOOKKEEPING: [&str; 5] = ["servers", "outages", "cursors", "setup_codes", COUNTER];
/// It is written last. [`open`] refuses a database without its row, so a copy that stopped cannot pass for a whole one.
const COUNTER: &str = "game_counter";

#[derive(Debug, Error)]
pub enum CopyError {
    #[error("a server is using the {0}; stop it first")]
    InUse(&'static str),
    #[error("the target is not empty: its table {0} has rows")]
    NotEmpty(&'static str),
    #[error("{cause}, at the table {table}; the target is incomplete, so remove it and copy again")]
    Stopped { table: &'static str, cause: String },
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Opens the database at `url`, unless it is the target of a copy that did not finish.
pub async fn open(url: &str) -> Result<Arc<Db>, OpenError> {
    let db = Db::open(url).await?;
    let failed = OpenError::about("the database");
    let counter = db.rows(Statement::new("SELECT 1 FROM ").sql(COUNTER)).await;
    if counter.map_err(|error| failed(&error))?.is_empty() {
        db.close().await;
        return Err(failed(
            &"a `plyboard copy` into it did not finish; remove it and copy again",
        ));
    }
    Ok(db)
}

/// `report` hears of each table, with its number of rows, once it is copied and checked.
pub async fn copy(from: &Db, to: &Db, mut report: impl FnMut(&str, u64)) -> Result<(), CopyError> {
    for (db, role) in [(from, "source"), (to, "target")] {
        if heartbeat::is_served(db).await? {
            return Err(CopyError::InUse(role));
        }
    }
    // A source may share its database with other programs' tables, which the target lacks.
    let mut tables = to.tables().await?;
    let theirs = from.tables().await?;
    tables.retain(|table| theirs.iter().any(|other| other.name == table.name));
    tables.sort_by_key(|table| table.name == COUNTER);
    let (bookkeeping, data): (Vec<_>, Vec<_>) = tables
        .iter()
        .partition(|table| BOOKKEEPING.contains(&table.name));
    for table in data {
        if !table.is_empty(to).await? {
            return Err(CopyError::NotEmpty(table.name));
        }
    }
    let last_beat = heartbeat::last_beat(from).await?;
    for table in bookkeeping {
        table.clear(to).await?;
    }
    for table in &tables {
        let stopped = |cause: &dyn ToString| CopyError::Stopped {
            table: table.name,
            cause: cause.to_string(),
        };
        if heartbeat::last_beat(from)
            .await
            .map_err(|error| stopped(&error))?
            != last_beat
        {
            return Err(stopped(&"a server was started on the source"));
        }
        let read = table
            .read(from, Some(to))
            .await
            .map_err(|error| stopped(&error))?;
        if table
            .read(to, None)
            .await
            .map_err(|error| stopped(&error))?
            != read
        {
            return Err(stopped(&"what was written does not read back the same"));
        }
        report(table.name, read.rows);
    }
    Ok(())
}
