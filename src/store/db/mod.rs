//! The database, whichever it is. Nothing here knows what is stored.

#[macro_use]
mod row;
mod backup;
mod checkpoints;
mod connection;
mod migrations;
mod notices;
mod open;
mod pool;
mod postgres;
mod postgres_url;
mod sqlite;
mod statement;
mod tables;
#[cfg(test)]
pub mod testing;
mod transaction;

use std::fs::File;
use std::ops::DerefMut;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use backup::{Backup, copy_sqlite};
pub use open::DEFAULT_URL;
pub use row::Column;
pub(super) use row::{FromRow, Record, Row, Value};
pub(super) use statement::Statement;
pub use transaction::{Lock, Transaction};

use super::Result;
use checkpoints::Checkpoints;
use connection::Address;
use pool::Pool;

/// Postgres has a connection for each, so that a wait for a lock in one holds up no other. SQLite
/// has one lock, so they take one connection in order of arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Moves,
    /// The heartbeat and flag falls.
    Clocks,
    General,
}

/// Each has connections of its own, so that a crowd in one holds up no other.
#[derive(Clone, Copy, Debug)]
pub enum Readers {
    General,
    Clocks,
    Searches,
    Webhooks,
}

#[derive(Clone)]
pub struct Db {
    /// By [`Readers`].
    readers: [Arc<Pool>; 4],
    reading: Readers,
    /// By [`Lane`].
    writers: [Arc<Pool>; 3],
    /// Tells this server from the others on the same database.
    pub(super) server: i64,
    /// Set by a write that found no room, until one is seen to have it.
    pub(super) disk_was_full: Arc<AtomicBool>,
    /// For SQLite alone.
    checkpoints: Option<Arc<Checkpoints>>,
    /// Keeps a second server off a SQLite file for as long as this one can write.
    _lock: Option<Arc<File>>,
}

impl Db {
    /// The same database, read through other connections.
    pub fn through(&self, reading: Readers) -> Arc<Db> {
        Arc::new(Db {
            reading,
            ..self.clone()
        })
    }

    pub async fn begin(&self, lane: Lane) -> Result<Transaction<'_>> {
        // Every query of a move goes by an index, and to say so at once spares a round trip.
        Transaction::begin(self, &self.writers[lane as usize], lane == Lane::Moves).await
    }

    pub async fn close(&self) {
        for pool in &self.readers {
            pool.close().await;
        }
        if let Some(checkpoints) = &self.checkpoints {
            checkpoints.finish().await;
        }
        for pool in &self.writers {
            pool.close().await;
        }
    }

    /// Counts games that were just imported. SQLite then copies its log beside the writer.
    pub async fn note_import(&self, games: usize) {
        if let Some(checkpoints) = &self.checkpoints {
            checkpoints.note(games);
        }
        self.trim_log().await;
    }

    /// Empties SQLite's log if it has grown long.
    pub async fn trim_log(&self) {
        if let Some(checkpoints) = &self.checkpoints {
            let searches = &self.readers[Readers::Searches as usize];
            let writer = &self.writers[Lane::General as usize];
            checkpoints.trim(searches, writer).await;
        }
    }

    /// Empties SQLite's log, however short it is.
    pub async fn empty_log(&self) {
        if let Some(checkpoints) = &self.checkpoints {
            let searches = &self.readers[Readers::Searches as usize];
            let writer = &self.writers[Lane::General as usize];
            checkpoints.empty(searches, writer).await;
        }
    }

    fn reader(&self) -> &Arc<Pool> {
        &self.readers[self.reading as usize]
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.reader().address, Address::Postgres { .. })
    }

    pub(super) async fn rows(&self, select: Statement) -> Result<Vec<Row>> {
        // A planner setting lasts until its transaction ends, so it needs one.
        if select.is_by_index() && self.is_postgres() {
            let mut transaction = Transaction::begin(self, self.reader(), true).await?;
            let rows = transaction.run(select).await?;
            return transaction.commit().await.map(|()| rows);
        }
        Ok(self.reader().lease(select).await?.1.rows)
    }
}

/// Where a query can be read: on a connection of its own, or inside a transaction.
pub trait Source: Send {
    fn select(&mut self, select: Statement) -> impl Future<Output = Result<Vec<Row>>> + Send;
}

impl Source for &Db {
    async fn select(&mut self, select: Statement) -> Result<Vec<Row>> {
        self.rows(select).await
    }
}

impl Source for &mut Transaction<'_> {
    async fn select(&mut self, select: Statement) -> Result<Vec<Row>> {
        self.run(select).await
    }
}

/// For a type that wraps a transaction.
impl<'a, T: DerefMut<Target = Transaction<'a>> + Send> Source for &mut T {
    async fn select(&mut self, select: Statement) -> Result<Vec<Row>> {
        self.run(select).await
    }
}
