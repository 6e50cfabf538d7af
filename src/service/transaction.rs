//! The one way to write. A transaction collects what it changed, and publishes that when it commits.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use tokio::sync::Notify;

use super::games::{Cache, StoredGame};
use super::hub::Hub;
use crate::domain::game::{GameId, Moment};
use crate::runtime::{Clock, Runtime, Scheduler};
use crate::store::games::GameKey;
use crate::store::jobs::{self, StoredJob};
use crate::store::log::{self, Entry};
use crate::store::{self, Db, Lane, StoreError};

/// Begins transactions, and holds all that must hear of a commit.
pub struct Transactions {
    pub db: Arc<Db>,
    pub clock: Arc<Clock>,
    /// It passes each version on to the hub.
    pub cache: Cache,
    scheduler: Arc<Scheduler>,
    /// Is told when the change log may have more, from here or from another server.
    pub has_entries: Notify,
}

impl Transactions {
    pub fn new(runtime: &Runtime, hub: Hub) -> Transactions {
        Transactions {
            db: runtime.db.clone(),
            clock: runtime.clock.clone(),
            cache: Cache::new(hub),
            scheduler: runtime.scheduler.clone(),
            has_entries: Notify::new(),
        }
    }

    pub async fn begin(&self) -> Result<Transaction<'_>, StoreError> {
        Ok(self.wrap(self.db.begin(Lane::General).await?))
    }

    /// For one that was begun on another lane.
    pub fn wrap<'a>(&'a self, sql: store::Transaction<'a>) -> Transaction<'a> {
        Transaction {
            sql,
            shared: self,
            changes: Changes::default(),
        }
    }

    fn publish(&self, changes: Changes) {
        for stored in &changes.games {
            let starts_turn = stored
                .last_event
                .as_ref()
                .is_none_or(|event| event.change.starts_turn());
            // The commit itself may have hung, with the new turn already running and nobody told.
            if let Some(clock) = &stored.game.state().clock
                && clock.deadline.is_some()
                && starts_turn
            {
                self.clock.note_stall(clock.credited_until);
            }
            self.cache.publish(stored);
        }
        for id in changes.edited {
            self.cache.mark_outdated(id);
        }
        for id in changes.deleted {
            self.cache.publish_deletion(id);
        }
        for job in &changes.scheduled {
            self.scheduler.notify(job);
        }
        if !changes.entries.is_empty() {
            self.has_entries.notify_one();
        }
    }
}

#[derive(Default)]
pub(super) struct Changes {
    /// New versions.
    pub games: Vec<Arc<StoredGame>>,
    /// These are read again when next needed, because an edited copy has annotations, which are never cached.
    pub edited: Vec<GameId>,
    pub deleted: Vec<GameId>,
    /// The games that a search would now judge differently, with their versions.
    pub searched: Vec<(GameKey, u32)>,
    entries: Vec<(Moment, Entry)>,
    pub scheduled: Vec<StoredJob>,
    cancelled: Vec<StoredJob>,
}

/// The store's functions take it as their own transaction. Dropping it rolls it back, and publishes nothing.
/// Its methods that change games are in `games/writes.rs`.
pub struct Transaction<'a> {
    sql: store::Transaction<'a>,
    pub(super) shared: &'a Transactions,
    pub(super) changes: Changes,
}

impl Transaction<'_> {
    /// Adds to the change log. Entries are numbered in the order of `at`.
    pub fn log(&mut self, at: Moment, entries: impl IntoIterator<Item = Entry>) {
        self.changes
            .entries
            .extend(entries.into_iter().map(|entry| (at, entry)));
    }

    /// It replaces any job of the same kind and subject.
    pub fn schedule(&mut self, job: StoredJob) {
        self.changes.scheduled.push(job);
    }

    pub fn cancel(&mut self, job: StoredJob) {
        self.changes.cancelled.push(job);
    }

    pub async fn commit(mut self) -> Result<(), StoreError> {
        let mut searched = std::mem::take(&mut self.changes.searched);
        searched.sort_unstable();
        for games in searched.chunk_by(|(one, _), (next, _)| one.block() == next.block()) {
            self.log(
                self.shared.clock.now(),
                [Entry::GamesChanged(games.to_vec())],
            );
        }
        let Transaction {
            mut sql,
            shared,
            changes,
        } = self;
        log::put(&mut sql, &changes.entries).await?;
        jobs::remove(&mut sql, &changes.cancelled).await?;
        jobs::put(&mut sql, &changes.scheduled).await?;
        if let Err(error) = sql.commit().await {
            // A commit whose answer was lost may still have happened.
            for stored in &changes.games {
                shared.cache.mark_outdated(stored.id);
            }
            return Err(error);
        }
        shared.publish(changes);
        Ok(())
    }
}

impl<'a> Deref for Transaction<'a> {
    type Target = store::Transaction<'a>;

    fn deref(&self) -> &Self::Target {
        &self.sql
    }
}

impl DerefMut for Transaction<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.sql
    }
}
