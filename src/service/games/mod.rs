//! Single games: loading and storing them here, and what requests do with them in the files beside.

mod cache;
mod commits;
pub mod create;
pub mod feed;
pub mod play;
mod stored;
mod upkeep;

use std::sync::Arc;

pub use stored::StoredGame;

use super::{Result, ServiceError, jobs, off_thread};
use crate::domain::game::{Event, Game, GameId, Moment};
use crate::runtime::{Clock, Committer, Hub, Runtime};
use crate::store::games::{self, Append, GameKey, NewGame, Receipt, StoredEvent};
use crate::store::{Db, Lane};
use cache::Cache;
use commits::{Appends, Creation, Creations, Listeners, NewEvent};

pub struct Games {
    db: Arc<Db>,
    pub clock: Arc<Clock>,
    cache: Arc<Cache>,
    appends: Arc<Committer<Appends>>,
    creations: Arc<Committer<Creations>>,
}

impl Games {
    pub(super) fn start(runtime: &Runtime) -> Arc<Games> {
        let (db, cache) = (&runtime.db, Arc::new(Cache::new()));
        let listeners = Listeners {
            cache: cache.clone(),
            scheduler: runtime.scheduler.clone(),
        };
        let games = Arc::new(Games {
            db: db.clone(),
            clock: runtime.clock.clone(),
            cache,
            appends: Committer::new(db.clone(), Appends(listeners.clone())),
            creations: Committer::new(db.clone(), Creations(listeners)),
        });
        runtime
            .supervisor
            .spawn("moves", &games.appends, Committer::run);
        runtime
            .supervisor
            .spawn("new games", &games.creations, Committer::run);
        upkeep::start(runtime, &games);
        games
    }

    /// The game as it stands, with whatever time has done to it stored first.
    pub async fn get(&self, id: GameId) -> Result<Arc<StoredGame>> {
        let mut stored = self.load(id).await?;
        while let (_, Some(event)) = self.overdue(&stored.game).await? {
            stored = self.append_or_reload(&stored, event).await?;
        }
        Ok(stored)
    }

    /// Fails unless the game exists, whether or not it can be loaded.
    pub async fn key_of(&self, id: GameId) -> Result<GameKey> {
        games::key_of(&self.db, id)
            .await?
            .ok_or(ServiceError::NoSuchGame)
    }

    pub async fn delete(self: Arc<Self>, id: GameId, key: GameKey) -> Result<()> {
        // A task of its own tells the watchers even if the request is dropped.
        let deleted = tokio::spawn(async move {
            let mut tx = self.db.begin(Lane::General).await?;
            games::delete(&mut tx, id, key).await?;
            tx.commit().await?;
            self.cache.publish_deletion(id);
            Ok(())
        });
        deleted.await?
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

    /// The game's latest stored version.
    pub(super) async fn load(&self, id: GameId) -> Result<Arc<StoredGame>> {
        let loaded = match self.cache.get(id) {
            Some(cached) => self.caught_up(cached.game).await,
            None => self.replayed(id, u32::MAX).await,
        };
        match &loaded {
            Ok(stored) => self.cache.publish(stored),
            Err(ServiceError::NoSuchGame) => self.cache.publish_deletion(id),
            Err(_) => {}
        }
        loaded
    }

    /// `latest` as it was at an earlier `version`.
    async fn as_of(&self, latest: Arc<StoredGame>, version: u32) -> Result<Arc<StoredGame>> {
        if latest.version() == version {
            return Ok(latest);
        }
        self.replayed(latest.id, version).await
    }

    async fn replayed(&self, id: GameId, version: u32) -> Result<Arc<StoredGame>> {
        let rows = games::with_id(&self.db, id)
            .await?
            .ok_or(ServiceError::NoSuchGame)?;
        let replayed = off_thread(rows.size(), move || StoredGame::replay(rows, version));
        Ok(Arc::new(replayed.await??))
    }

    async fn caught_up(&self, mut stored: Arc<StoredGame>) -> Result<Arc<StoredGame>> {
        let version = games::version(&self.db, stored.key).await?;
        let Some(version) = version.filter(|&version| version >= stored.version()) else {
            // It was deleted, and perhaps imported again; or the database was put back to a backup.
            self.cache.publish_deletion(stored.id);
            return self.replayed(stored.id, u32::MAX).await;
        };
        if version > stored.version() {
            let events = games::events(&self.db, stored.key, stored.version(), version).await?;
            for event in events.ok_or(ServiceError::NoSuchGame)? {
                Arc::make_mut(&mut stored).apply(event)?;
            }
        }
        Ok(stored)
    }

    /// The moment at which to judge `game`, and what time alone has done to it by then.
    ///
    /// A flag falls only once the database has been reached after the deadline, so an outage that
    /// is still going on can never cost a game.
    async fn overdue(&self, game: &Game) -> Result<(Moment, Option<Event>)> {
        let now = self.clock.now().max(game.state().updated_at);
        if let Some(deadline) = game.deadline().filter(|&deadline| deadline <= now) {
            self.clock.beat(deadline).await?;
        }
        Ok((now, game.overdue(now, &self.clock.outages())))
    }

    /// As [`Games::overdue`], before a move: every outage must be known before its time is charged.
    pub(super) async fn overdue_for_move(&self, game: &Game) -> Result<(Moment, Option<Event>)> {
        if game
            .state()
            .clock
            .as_ref()
            .is_some_and(|clock| clock.deadline.is_some())
        {
            self.clock.learn_outages().await?;
        }
        self.overdue(game).await
    }

    async fn insert(&self, id: GameId, game: Game) -> Result<Arc<StoredGame>> {
        let creation = Creation {
            rows: NewGame::created(id, game.setup(), game.state()),
            job: jobs::called_for(&self.db, id, &game),
            game,
        };
        Ok(self.creations.submit(Box::new(creation)).await?)
    }

    /// The game after `event`; none if it has left `before`'s version.
    async fn append(
        &self,
        before: &StoredGame,
        event: Event,
        receipt: Option<Receipt>,
    ) -> Result<Option<Arc<StoredGame>>> {
        let (id, event, mut after) = (before.id, StoredEvent { event, receipt }, before.clone());
        after.apply(event.clone())?;
        let after = Arc::new(after);
        let write = NewEvent {
            rows: Append::new(id, before.key, &event, &after.game),
            old_job: jobs::called_for(&self.db, id, &before.game),
            job: jobs::called_for(&self.db, id, &after.game),
            after: after.clone(),
        };
        Ok(self.appends.submit(Box::new(write)).await?.then_some(after))
    }

    /// The game after `event`, or else after the change that beat it.
    pub(super) async fn append_or_reload(
        &self,
        before: &StoredGame,
        event: Event,
    ) -> Result<Arc<StoredGame>> {
        if let Some(after) = self.append(before, event, None).await? {
            return Ok(after);
        }
        let stored = self.load(before.id).await?;
        if stored.version() == before.version() {
            return Err(ServiceError::busy("other changes to this game"));
        }
        Ok(stored)
    }
}
