//! How events and new games are stored in batches. Each takes with it the job that it calls for.

use std::sync::Arc;

use super::StoredGame;
use super::cache::Cache;
use crate::domain::game::Game;
use crate::runtime::{Batch, Scheduler};
use crate::store::games::{self, Append, NewGame};
use crate::store::jobs::{self, Job};
use crate::store::{Lane, StoreError, Transaction};

/// Who hears of a commit.
#[derive(Clone)]
pub struct Listeners {
    pub cache: Arc<Cache>,
    pub scheduler: Arc<Scheduler>,
}

impl Listeners {
    fn tell(&self, stored: &Arc<StoredGame>, job: Option<&Job>) {
        self.cache.publish(stored);
        if let Some(job) = job {
            self.scheduler.notify(job);
        }
    }
}

pub struct NewEvent {
    pub rows: Append,
    pub after: Arc<StoredGame>,
    pub old_job: Option<Job>,
    pub job: Option<Job>,
}

pub struct Appends(pub Listeners);

impl Batch for Appends {
    type Write = Box<NewEvent>;
    /// Whether the game was still at the version before.
    type Stored = bool;

    const LANE: Lane = Lane::Moves;

    async fn store(
        &self,
        tx: &mut Transaction<'_>,
        writes: &[&Self::Write],
    ) -> Result<Vec<bool>, StoreError> {
        let rows: Vec<_> = writes.iter().map(|write| &write.rows).collect();
        let won = games::append(tx, &rows).await?;
        let (mut old_jobs, mut new_jobs) = (Vec::new(), Vec::new());
        for (write, _) in writes.iter().zip(&won).filter(|(_, won)| **won) {
            old_jobs.extend(&write.old_job);
            new_jobs.extend(&write.job);
        }
        jobs::remove(tx, &old_jobs).await?;
        jobs::put(tx, &new_jobs).await?;
        Ok(won)
    }

    fn publish(&self, write: &Self::Write, won: Result<&bool, &StoreError>) {
        match won {
            Ok(true) => self.0.tell(&write.after, write.job.as_ref()),
            Ok(false) => {}
            Err(_) => self.0.cache.evict(write.after.id),
        }
    }
}

pub struct Creation {
    pub rows: NewGame,
    pub game: Game,
    pub job: Option<Job>,
}

pub struct Creations(pub Listeners);

impl Batch for Creations {
    type Write = Box<Creation>;
    type Stored = Arc<StoredGame>;

    /// Not with the moves, because it waits for the lock on the counter of keys.
    const LANE: Lane = Lane::General;

    async fn store(
        &self,
        tx: &mut Transaction<'_>,
        writes: &[&Self::Write],
    ) -> Result<Vec<Self::Stored>, StoreError> {
        let rows: Vec<_> = writes.iter().map(|write| &write.rows).collect();
        let keys = games::insert(tx, &rows).await?;
        let new_jobs: Vec<_> = writes.iter().flat_map(|write| &write.job).collect();
        jobs::put(tx, &new_jobs).await?;
        let keyed = writes.iter().zip(keys);
        Ok(keyed
            .map(|(new, key)| Arc::new(StoredGame::new(new.rows.id, key, new.game.clone())))
            .collect())
    }

    fn publish(&self, write: &Self::Write, stored: Result<&Self::Stored, &StoreError>) {
        if let Ok(stored) = stored {
            self.0.tell(stored, write.job.as_ref());
        }
    }
}
