//! The database, whichever it is. Nothing here knows what is stored.

#[macro_use]
mod row;
mod checkpoints;
mod notices;
mod open;
mod pool;
mod statement;
#[cfg(test)]
pub mod testing;
mod transaction;

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use open::OpenError;
pub(super) use row::{Column, FromRow, Record, Row, Value};
pub(super) use statement::Statement;
pub use transaction::Transaction;

use super::Result;
use pool::Pool;

/// Postgres has a connection for each, so that a wait for a lock in one holds up no other. SQLite
/// has one lock, so they take one connection in order of arrival.
#[derive(Clone, Copy, Debug)]
pub enum Lane {
    Moves,
    Heartbeat,
    General,
}

pub struct Db {
    readers: Arc<Pool>,
    /// By [`Lane`].
    writers: [Arc<Pool>; 3],
    /// Tells this server from the others on the same database.
    pub(super) server: i64,
    /// Set by a write that found no room, until one is seen to have it.
    pub(super) disk_was_full: AtomicBool,
    checkpoints: checkpoints::Checkpoints,
    /// Keeps a second server off a SQLite file for as long as this one can write.
    _lock: Option<File>,
}

impl Db {
    pub async fn begin(&self, lane: Lane) -> Result<Transaction<'_>> {
        Transaction::begin(self, &self.writers[lane as usize]).await
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.checkpoints.finish().await;
        for pool in &self.writers {
            pool.close().await;
        }
    }

    /// Counts games that were just imported. SQLite then copies its log beside the writer.
    pub fn note_import(&self, games: usize) {
        if let pool::Address::Sqlite(options) = &self.writers[Lane::General as usize].address {
            self.checkpoints.note(games, options);
        }
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.readers.address, pool::Address::Postgres(_))
    }

    pub(super) async fn rows(&self, select: Statement) -> Result<Vec<Row>> {
        // A planner setting lasts until its transaction ends, so it needs one.
        if select.is_by_index() && self.is_postgres() {
            let mut transaction = Transaction::begin(self, &self.readers).await?;
            let rows = transaction.run(select).await?;
            return transaction.commit().await.map(|()| rows);
        }
        Ok(self.readers.lease(select).await?.1)
    }
}
