//! Reviews finished games in the background, one at a time on each server.

mod plan;
mod summary;
mod tries;

use std::sync::Arc;
use std::time::Duration;

pub(super) use summary::summarise;

use super::analysis::Analyst;
use super::jobs::{self, Job, ReviewGame};
use super::{
    Analyser, Core, Games, Result, ServiceError, StoredGame, Transactions, spawn_blocking_if_long,
};
use crate::domain::game::{GameError, GameId};
use crate::domain::review::{Review, ReviewStatus};
use crate::engine::Engines;
use crate::runtime::Priority;
use crate::store::Db;
use crate::store::reviews::{self, Progress, Run, StoredReview};
use plan::{ReviewPlan, SLICE};
pub use tries::Attempt;

/// The signal that stops the server may reach its engine first, which is no failure of the review.
const TIME_TO_HEAR_OF_STOP: Duration = Duration::from_millis(500);

pub struct Reviews {
    db: Arc<Db>,
    transactions: Arc<Transactions>,
    games: Arc<Games>,
    analyser: Arc<Analyser>,
}

impl Reviews {
    pub(super) fn start(core: &Core, analyser: Arc<Analyser>) -> Arc<Reviews> {
        let reviews = Arc::new(Reviews {
            db: core.runtime.db.clone(),
            transactions: core.transactions.clone(),
            games: core.games.clone(),
            analyser,
        });
        jobs::register(&core.runtime, &reviews, Reviews::carry_out);
        reviews
    }

    /// Queues a review unless there is one already that has not failed. `force` starts again regardless.
    pub async fn queue(&self, stored: Arc<StoredGame>, force: bool) -> Result<Review> {
        if !stored.is_over() {
            return Err(ServiceError::Refused {
                error: GameError::NotFinished,
                version: stored.version(),
            });
        }
        let analyst = self.analyser.analyst(stored.game.kind());
        let mut tx = self.transactions.begin().await?;
        if reviews::queue(&mut tx, stored.id, analyst.name(), force).await? {
            tx.schedule(ReviewGame(stored.id).due_at(self.games.clock.now()));
        }
        // Read before the job can start, so that the answer shows the review as this call queued it.
        let review = reviews::load(&mut tx, stored.id).await?;
        tx.commit().await?;
        summarise_found(stored, review).await
    }

    pub async fn get(&self, stored: Arc<StoredGame>) -> Result<Review> {
        let review = reviews::load(&*self.db, stored.id).await?;
        summarise_found(stored, review).await
    }

    /// Like [`Reviews::get`], where having none is no error.
    pub async fn find(&self, stored: Arc<StoredGame>) -> Result<Option<Review>> {
        match self.get(stored).await {
            Err(ServiceError::NoReview) => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn status(&self, id: GameId) -> Result<Option<ReviewStatus>> {
        Ok(reviews::status(&self.db, id).await?)
    }

    async fn carry_out(self: Arc<Self>, ReviewGame(id): ReviewGame) -> Result<()> {
        let loaded = match self.games.load(id).await {
            Err(error @ (ServiceError::Unavailable(_) | ServiceError::NoSuchGame)) => {
                return Err(error);
            }
            loaded => loaded,
        };
        let kind = loaded.as_ref().map(|stored| stored.game.kind());
        let analyst = kind
            .map(|kind| self.analyser.analyst(kind))
            .unwrap_or_default();
        let mut tx = self.transactions.begin().await?;
        let run = reviews::begin_run(&mut tx, id, analyst.name()).await?;
        tx.commit().await?;
        let Some(run) = run else {
            return Ok(());
        };
        let detail = match async { self.analyse(loaded?, analyst, run).await }.await {
            Ok(None) => return Ok(()),
            Ok(Some(engine_failure)) => engine_failure.to_string(),
            Err(ServiceError::Internal(error)) => {
                tracing::error!(game = %id, error, "a review failed");
                "The server could not review this game; the cause is in its log.".into()
            }
            Err(error) => return Err(error),
        };
        let failed = Progress {
            status: ReviewStatus::Failed,
            detail: Some(detail),
            new_findings: Vec::new(),
        };
        self.advance(run, failed).await.map(drop)
    }

    /// Gives the engine's failure, if it failed.
    async fn analyse(
        &self,
        stored: Arc<StoredGame>,
        analyst: Analyst,
        run: Run,
    ) -> Result<Option<ServiceError>> {
        let searches = &self.analyser.searches;
        let _reservation = searches.reserve_thread();
        let so_far = reviews::load(&*self.db, stored.id).await?;
        let mut done = so_far.map_or(0, |review| review.findings.len());
        let plies = stored.game.state().line.ply() as usize;
        let plan = Arc::new(
            spawn_blocking_if_long(plies, move || ReviewPlan::new(&stored.game, analyst)).await?,
        );
        loop {
            let plan = plan.clone();
            let slice = move |engines: &mut Engines, stop| plan.analyse(engines, done, stop);
            let new_findings = match searches.run(Priority::Background, SLICE, slice).await? {
                Ok(findings) => findings,
                Err(failure) => {
                    tokio::time::sleep(TIME_TO_HEAR_OF_STOP).await;
                    if searches.is_closed() {
                        return Err(ServiceError::stopping());
                    }
                    return Ok(Some(failure));
                }
            };
            done += new_findings.len();
            let status = if done > plies {
                ReviewStatus::Done
            } else {
                ReviewStatus::Running
            };
            let is_ours = self
                .advance(
                    run,
                    Progress {
                        status,
                        detail: None,
                        new_findings,
                    },
                )
                .await?;
            if !is_ours || status == ReviewStatus::Done {
                return Ok(None);
            }
        }
    }

    async fn advance(&self, run: Run, progress: Progress) -> Result<bool> {
        let mut tx = self.transactions.begin().await?;
        let is_ours = reviews::advance(&mut tx, run, progress).await?;
        tx.commit().await?;
        Ok(is_ours)
    }
}

async fn summarise_found(stored: Arc<StoredGame>, review: Option<StoredReview>) -> Result<Review> {
    let review = review.ok_or(ServiceError::NoReview)?;
    spawn_blocking_if_long(review.findings.len(), move || {
        summarise(&stored.game, review)
    })
    .await
}
