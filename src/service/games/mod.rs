//! Single games: storing them here, and loading them and what requests do in the files beside.

mod cache;
mod commits;
pub mod create;
pub mod edit;
mod fair_play;
pub mod feed;
mod load;
pub mod play;
pub mod rematch;
mod rulings;
mod stored;
mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, Semaphore};
use tokio::time::timeout;

pub use fair_play::FairPlay;
pub use stored::StoredGame;

use super::{Result, ServiceError};
use crate::domain::game::{Event, Game, GameId, Moment};
use crate::runtime::{Batch, Clock, Committer, Hub, Runtime};
use crate::store::games::{self, GameKey, Receipt, StoredEvent};
use crate::store::{Db, Lane, Readers, Transaction};
use cache::Cache;
use commits::{Appends, Context, Creation, Creations, NewEvent};

/// A read waits this long to learn whether a flag has fallen.
const LONGEST_WAIT_FOR_FLAG: Duration = Duration::from_secs(2);
const LONG_LOADS_AT_ONCE: usize = 2;

#[derive(Clone)]
pub struct Games {
    db: Arc<Db>,
    pub clock: Arc<Clock>,
    cache: Arc<Cache>,
    long_loads: Arc<Semaphore>,
    appends: Arc<Committer<Appends>>,
    creations: Arc<Committer<Creations>>,
    creator: Arc<Creations>,
    /// Is told when the outbox may have more, from here or from another server.
    pub(super) has_news: Arc<Notify>,
}

impl Games {
    pub(super) fn start(runtime: &Runtime) -> Arc<Games> {
        let (db, supervisor) = (&runtime.db, &runtime.supervisor);
        let context = Context {
            db: db.clone(),
            clock: runtime.clock.clone(),
            cache: Arc::new(Cache::new()),
            scheduler: runtime.scheduler.clone(),
            has_news: Arc::default(),
        };
        let games = Arc::new(Games {
            db: db.clone(),
            clock: runtime.clock.clone(),
            cache: context.cache.clone(),
            long_loads: Arc::new(Semaphore::new(LONG_LOADS_AT_ONCE)),
            appends: Committer::new(db.clone(), Lane::Moves, Appends(context.clone())),
            // Not with the moves, because it waits for the lock on the counter of keys.
            creations: Committer::new(db.clone(), Lane::General, Creations(context.clone())),
            creator: Arc::new(Creations(context.clone())),
            has_news: context.has_news.clone(),
        });
        // The same games by connections and a queue of their own, so that flags wait behind nothing.
        let flags = Arc::new(Games {
            db: db.through(Readers::Clocks),
            appends: Committer::new(db.clone(), Lane::Clocks, Appends(context)),
            ..Games::clone(&games)
        });
        supervisor.spawn("moves", &games.appends, Committer::run);
        supervisor.spawn("new games", &games.creations, Committer::run);
        supervisor.spawn("flag falls", &flags.appends, Committer::run);
        upkeep::start(runtime, &games, &flags);
        games
    }

    /// The game as it stands, with whatever time has done to it stored first, if that can be done now.
    pub async fn get(&self, id: GameId) -> Result<Arc<StoredGame>> {
        let stored = self.load(id).await?;
        if !self.is_overdue(&stored.game) {
            return Ok(stored);
        }
        match timeout(LONGEST_WAIT_FOR_FLAG, self.up_to_date(stored.clone())).await {
            Err(_) | Ok(Err(ServiceError::Unavailable(_))) => Ok(stored),
            Ok(judged) => judged,
        }
    }

    /// Fails unless the game exists, whether or not it can be loaded.
    pub async fn check_exists(&self, id: GameId) -> Result<()> {
        let key = games::key_of(&self.db, id).await?;
        key.map(drop).ok_or(ServiceError::NoSuchGame)
    }

    /// With a `version`, only if the game is still at it.
    pub async fn delete(self: Arc<Self>, id: GameId, version: Option<u32>) -> Result<()> {
        // A task of its own tells the watchers even if the request is dropped.
        let deleted = tokio::spawn(async move {
            let mut tx = self.db.begin(Lane::General).await?;
            if !games::delete(&mut tx, id, version).await? && version.is_some() {
                return Err(ServiceError::Changed);
            }
            tx.commit().await?;
            self.cache.publish_deletion(id);
            Ok(())
        });
        deleted.await?
    }

    /// Commits `tx` with these games deleted in it.
    pub(super) async fn commit_deleting(
        &self,
        mut tx: Transaction<'_>,
        keys: &[GameKey],
    ) -> Result<()> {
        let ids = games::delete_all(&mut tx, keys).await?;
        tx.commit().await?;
        ids.iter()
            .filter_map(|id| GameId::parse(id))
            .for_each(|id| self.cache.publish_deletion(id));
        Ok(())
    }

    pub(super) fn hub(&self) -> &Hub<StoredGame> {
        &self.cache.hub
    }

    pub(super) fn cached(&self) -> usize {
        self.cache.len()
    }

    pub(super) fn queued_writes(&self) -> usize {
        self.appends.queued() + self.creations.queued()
    }

    /// A count that rises whenever live games write.
    pub(super) fn batches(&self) -> u64 {
        self.appends.batches() + self.creations.batches()
    }

    fn is_overdue(&self, game: &Game) -> bool {
        game.overdue(self.clock.now(), &self.clock.outages())
            .is_some()
    }

    /// What time alone has done to `game` by `now`.
    ///
    /// A flag falls only once the time up to its deadline is settled, so neither a move that is held
    /// somewhere nor an outage that is still going on can cost a game.
    async fn overdue(&self, game: &Game, now: Moment) -> Result<Option<Event>> {
        let (now, mut settled) = (now.max(game.state().updated_at), None);
        loop {
            let deadline = game.true_deadline(now, &self.clock.outages());
            let Some(deadline) = deadline.filter(|&at| at <= now && Some(at) > settled) else {
                return Ok(game.overdue(now, &self.clock.outages()));
            };
            self.clock.settle(deadline).await?;
            settled = Some(deadline);
        }
    }

    /// Stores whatever time has done to the game.
    async fn up_to_date(&self, mut stored: Arc<StoredGame>) -> Result<Arc<StoredGame>> {
        while let Some(event) = self.overdue(&stored.game, self.clock.now()).await? {
            let latest = match self.append(&stored, event, None).await? {
                Some(after) => after,
                None => self.load(stored.id).await?,
            };
            if latest.version() == stored.version() {
                return Err(ServiceError::busy("other changes to this game"));
            }
            stored = latest;
        }
        Ok(stored)
    }

    async fn insert(&self, id: GameId, game: Game) -> Result<Arc<StoredGame>> {
        let creation = Box::new(Creation::new(&self.db, id, game));
        let stored = self.creations.submit(creation).await?;
        stored.ok_or_else(|| ServiceError::busy("other games of its bots"))
    }

    /// Commits `tx` with these new games in it, and tells whoever waits for them or for its news.
    pub(super) async fn commit_with(
        &self,
        mut tx: Transaction<'_>,
        new: Vec<(GameId, Game)>,
    ) -> Result<Vec<Arc<StoredGame>>> {
        let creation = |(id, game)| Box::new(Creation::new(&self.db, id, game));
        let creations = Vec::from_iter(new.into_iter().map(creation));
        let stored = self
            .creator
            .store(&mut tx, &Vec::from_iter(&creations))
            .await?;
        if stored.iter().any(Option::is_none) {
            return Err(ServiceError::busy("other games of its bots"));
        }
        tx.commit().await?;
        for (creation, stored) in creations.iter().zip(&stored) {
            self.creator.publish(creation, Ok(stored));
        }
        self.has_news.notify_one();
        Ok(stored.into_iter().flatten().collect())
    }

    /// Makes known a version that was stored other than by a move's path.
    pub(super) fn publish(&self, stored: &Arc<StoredGame>) {
        self.cache.publish(stored);
    }

    /// The game after `event`; none if it has left `before`'s version, or its row is locked.
    async fn append(
        &self,
        before: &Arc<StoredGame>,
        mut event: Event,
        receipt: Option<Receipt>,
    ) -> Result<Option<Arc<StoredGame>>> {
        if let Some(ruling) = before.game.ruling(&event.change)
            && let Some(draw) = rulings::proved(ruling).await?
        {
            event.change.end_in(draw);
        }
        let write = NewEvent::new(&self.db, before, StoredEvent { event, receipt })?;
        Ok(self.appends.submit(Box::new(write)).await?)
    }
}
