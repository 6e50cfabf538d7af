//! Reviews finished games in the background, and reads what the reviews found.

mod insights;
mod plan;
mod queue;
mod summary;
mod tries;
mod work;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

pub use insights::{Mistake, MistakeCursor};
pub use queue::ReviewCounts;
pub(super) use summary::summarise;
pub use tries::Attempt;

use super::hub::Topic;
use super::jobs::{self, Job, ReviewBatch, ReviewSingles};
use super::{
    Analyser, Core, Games, Identity, Result, Search, ServiceError, StoredGame, Transaction,
    Transactions, permit, spawn_blocking_if_long,
};
use crate::domain::game::{GameId, Moment};
use crate::domain::review::{Review, ReviewStatus};
use crate::store::jobs::StoredJob;
use crate::store::requester::Requester;
use crate::store::reviews::queue::Queue;
use crate::store::reviews::{self, StoredReview};
use crate::store::{Db, Lock, Readers};

const READS_AT_ONCE: usize = 2;

pub struct Reviews {
    db: Arc<Db>,
    /// For reads over many games, which must not take the connections that play needs.
    reader: Arc<Db>,
    transactions: Arc<Transactions>,
    games: Arc<Games>,
    analyser: Arc<Analyser>,
    search: Arc<Search>,
    /// Each such read holds the keys of all reviewed games, and shares its connections with plain lists.
    reads: Semaphore,
}

impl Reviews {
    pub(super) fn start(core: &Core, analyser: Arc<Analyser>, search: Arc<Search>) -> Arc<Reviews> {
        let reviews = Arc::new(Reviews {
            db: core.runtime.db.clone(),
            reader: core.runtime.db.through(Readers::Searches),
            transactions: core.transactions.clone(),
            games: core.games.clone(),
            analyser,
            search,
            reads: Semaphore::new(READS_AT_ONCE),
        });
        jobs::register(&core.runtime, &reviews, Reviews::next_single);
        jobs::register(&core.runtime, &reviews, Reviews::next_in_batch);
        jobs::register(&core.runtime, &reviews, Reviews::fill_in_performances);
        reviews
    }

    /// The requester whose queues the caller uses.
    pub fn requester(by: Identity, address: Option<IpAddr>) -> Requester {
        match by.account() {
            None if by.is_admin() => Requester::AdminKey,
            account => Requester::new(account, address),
        }
    }

    /// Queues a review unless the game has one that is up to date. `force` queues one regardless.
    /// An earlier review stays as it is until the new one is done.
    pub async fn queue(
        &self,
        stored: &StoredGame,
        requester: &Requester,
        force: bool,
    ) -> Result<StoredReview> {
        let mut tx = self.begin().await?;
        self.add_one(&mut tx, stored, requester, force).await?;
        // Read before the job can start, so that the answer shows the review as this call queued it.
        let review = reviews::load(&mut tx, stored.id, Some(requester)).await?;
        tx.commit().await?;
        review.ok_or(ServiceError::NoSuchGame)
    }

    /// The game's finished review, or else the one that is under way.
    pub async fn get(&self, stored: Arc<StoredGame>) -> Result<Review> {
        self.get_for(stored, None).await
    }

    /// Like [`Reviews::get`], where having none is no error.
    pub async fn find(&self, stored: Arc<StoredGame>) -> Result<Option<Review>> {
        match self.get(stored).await {
            Err(ServiceError::NoReview) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Like [`Reviews::get`], except that whoever has asked for a new review is shown that one.
    pub async fn get_for(
        &self,
        stored: Arc<StoredGame>,
        requester: Option<&Requester>,
    ) -> Result<Review> {
        let review = reviews::load(&*self.db, stored.id, requester).await?;
        self.summarise(stored, review.ok_or(ServiceError::NoReview)?)
            .await
    }

    pub async fn summarise(
        &self,
        stored: Arc<StoredGame>,
        mut review: StoredReview,
    ) -> Result<Review> {
        if review.status == ReviewStatus::Queued {
            review.engine = self.analyser.analyst(stored.game.kind()).name().into();
        }
        spawn_blocking_if_long(review.findings.len(), move || {
            summarise(&stored.game, review)
        })
        .await
    }

    pub async fn status(&self, id: GameId) -> Result<Option<ReviewStatus>> {
        Ok(reviews::status(&self.db, id, None).await?)
    }

    /// Waits until the review that `requester` is shown has ended or gone, or for `longest`.
    pub async fn wait(&self, id: GameId, requester: &Requester, longest: Duration) -> Result<()> {
        let look = async |_| Ok(reviews::status(&self.db, id, Some(requester)).await?);
        let has_ended = |status: &Option<ReviewStatus>| {
            !matches!(status, Some(ReviewStatus::Queued | ReviewStatus::Running))
        };
        let mut watch = self.games.hub().spectate(Topic::Review(id))?;
        watch.long_poll(longest, look, has_ended).await.map(drop)
    }

    /// For a read over many games.
    async fn turn_to_read(&self) -> Result<SemaphorePermit<'_>> {
        permit(
            &self.reads,
            Duration::from_secs(10),
            "other reads of reviews",
        )
        .await
    }

    /// A transaction that may change the queues.
    async fn begin(&self) -> Result<Transaction<'_>> {
        let mut tx = self.transactions.begin().await?;
        tx.lock(Lock::Queues).await?;
        Ok(tx)
    }
}

/// The job that does the queue's next review.
fn next_in(queue: &Queue, at: Moment) -> StoredJob {
    let requester = queue.requester;
    if queue.is_batch {
        ReviewBatch(requester).due_at(at)
    } else {
        ReviewSingles(requester).due_at(at)
    }
}
