//! Single games. This file stores them, and the files beside it load them and carry out requests.

mod cache;
pub mod create;
pub mod edit;
mod fair_play;
pub mod feed;
pub mod gifts;
mod load;
pub mod play;
pub mod rematch;
mod rulings;
mod stored;
mod upkeep;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::timeout;

pub(super) use cache::Cache;
pub use fair_play::FairPlay;
pub use stored::StoredGame;
pub(super) use writes::NewEvent;

use super::hub::Hub;
use super::{Identity, Presence, Result, ServiceError, Transactions};
use crate::domain::account::AccountName;
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Event, Game, GameId, Moment};
use crate::domain::rules::{Outcome, Reason};
use crate::runtime::{Clock, Committer, Runtime};
use crate::store::games::{self, Receipt, StoredEvent};
use crate::store::requester::Requester;
use crate::store::{Db, Lane, Readers};
use writes::{Appends, Creation, Creations};

/// A read waits this long to learn whether a flag has fallen.
const LONGEST_WAIT_FOR_FLAG: Duration = Duration::from_secs(2);
const LONG_LOADS_AT_ONCE: usize = 2;

#[derive(Clone)]
pub struct Games {
    db: Arc<Db>,
    pub clock: Arc<Clock>,
    transactions: Arc<Transactions>,
    pub(super) presence: Arc<Presence>,
    long_loads: Arc<Semaphore>,
    appends: Arc<Committer<Appends>>,
    creations: Arc<Committer<Creations>>,
}

impl Games {
    pub(super) fn start(
        runtime: &Runtime,
        transactions: &Arc<Transactions>,
        presence: Arc<Presence>,
    ) -> Arc<Games> {
        let (db, supervisor) = (&runtime.db, &runtime.supervisor);
        let games = Arc::new(Games {
            db: db.clone(),
            clock: runtime.clock.clone(),
            transactions: transactions.clone(),
            presence,
            long_loads: Arc::new(Semaphore::new(LONG_LOADS_AT_ONCE)),
            appends: Committer::new(db.clone(), Lane::Moves, Appends(transactions.clone())),
            // Not with the moves, because it waits for the lock on the counter of keys.
            creations: Committer::new(db.clone(), Lane::General, Creations(transactions.clone())),
        });
        // The same games by connections and a queue of their own, so that flags wait behind nothing.
        let flags = Arc::new(Games {
            db: db.through(Readers::Clocks),
            appends: Committer::new(db.clone(), Lane::Clocks, Appends(transactions.clone())),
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
    pub async fn delete(&self, id: GameId, by: Identity, version: Option<u32>) -> Result<()> {
        let mut tx = self.transactions.begin().await?;
        if tx.delete(id, version).await? {
            tx.audit(by, AdminAction::GameDeleted, Subject::Game(id))
                .await?;
        } else if version.is_some() {
            return Err(ServiceError::Changed);
        }
        Ok(tx.commit().await?)
    }

    /// The account that created or imported the game, challenged to it or organised it.
    pub async fn creator(&self, stored: &StoredGame) -> Result<Option<AccountName>> {
        let creator = games::creator(&self.db, stored.key).await?;
        Ok(creator.or(stored.game.header().importer))
    }

    fn cache(&self) -> &Cache {
        &self.transactions.cache
    }

    pub(super) fn hub(&self) -> &Hub {
        &self.cache().hub
    }

    pub(super) fn cached(&self) -> usize {
        self.cache().len()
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

    async fn insert(&self, id: GameId, game: Game, owner: Requester) -> Result<Arc<StoredGame>> {
        let creation = Creation::new(id, game, owner);
        Ok(self.creations.submit(Box::new(creation)).await??)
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
        if let Some(winner) = before.game.unproven_winner(&event.change)
            && !Box::pin(rulings::has_come(&self.presence, &before.game, winner)).await?
        {
            event.change.end_in(Outcome::NoResult(Reason::Forfeit));
        }
        let write = NewEvent::new(before, StoredEvent { event, receipt })?;
        Ok(self.appends.submit(Box::new(write)).await?)
    }
}
