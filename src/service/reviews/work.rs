//! Carries reviews out. Each queue is a job that does one review and then goes to the back of the
//! line, so that callers take turns.

use std::sync::Arc;
use std::time::Duration;

use super::plan::ReviewPlan;
use super::summary::summarise;
use super::{Reviews, next_in};
use crate::domain::insights::Performance;
use crate::domain::review::ReviewStatus;
use crate::domain::rules::{Kind, PerSide};
use crate::runtime::Priority;
use crate::service::jobs::{ReviewBatch, ReviewSingles};
use crate::service::{Result, ServiceError, spawn_blocking, spawn_blocking_if_long};
use crate::store::log::Entry;
use crate::store::reviews::StoredReview;
use crate::store::reviews::queue::Queue;
use crate::store::reviews::runs::{self, Run};

/// The signal that stops the server may reach its engine first, which is no failure of the review.
const TIME_TO_HEAR_OF_STOP: Duration = Duration::from_millis(500);
/// How soon a queue looks again when other queues are running all of its reviews.
const LOOK_AGAIN_MS: i64 = 1000;

enum Ending {
    Done(StoredReview, Box<PerSide<Performance>>),
    /// Holds the cause, for the client.
    Failed(String),
    /// The review was cancelled or taken over, or its game was deleted or changed.
    ShutOut,
}

impl Reviews {
    pub(super) async fn next_single(self: Arc<Self>, job: ReviewSingles) -> Result<()> {
        let queue = Queue {
            requester: job.0,
            is_batch: false,
        };
        let _reservation = self.analyser.searches.reserve_thread();
        self.review_next(queue, Priority::Background).await
    }

    pub(super) async fn next_in_batch(self: Arc<Self>, job: ReviewBatch) -> Result<()> {
        let queue = Queue {
            requester: job.0,
            is_batch: true,
        };
        self.review_next(queue, Priority::Spare).await
    }

    async fn review_next(&self, queue: Queue, priority: Priority) -> Result<()> {
        let Some(run) = self.begin_run(&queue).await? else {
            return Ok(());
        };
        let ending = match self.analyse(run, priority).await {
            Err(ServiceError::NoSuchGame) => Ending::ShutOut,
            Err(ServiceError::Internal(error)) => {
                tracing::error!(game = %run.id, error, "a review failed");
                Ending::Failed(
                    "The server could not review this game; the cause is in its log.".into(),
                )
            }
            ending => ending?,
        };
        let (mut tx, now) = (self.begin().await?, self.games.clock.now());
        let is_ours = match ending {
            Ending::Done(review, sides) => runs::finish(&mut tx, run, &review, &sides).await?,
            Ending::Failed(detail) => runs::fail(&mut tx, run, &detail).await?,
            Ending::ShutOut => false,
        };
        if is_ours && queue.length(&mut tx).await? > 0 {
            tx.schedule(next_in(&queue, now));
        }
        tx.log(now, [Entry::ReviewsEnded(vec![run.id])]);
        tx.commit().await?;
        if !is_ours {
            // Only the server that holds the job tries again. To schedule it anew would let two
            // servers shut each other out for ever.
            return Err(ServiceError::busy("another run of this review"));
        }
        Ok(())
    }

    async fn begin_run(&self, queue: &Queue) -> Result<Option<Run>> {
        let engine_for = |kind: Option<Kind>| {
            let analyst = kind.map(|kind| self.analyser.analyst(kind));
            analyst.unwrap_or_default().name().into()
        };
        let (mut tx, now) = (self.begin().await?, self.games.clock.now());
        let run = runs::begin(&mut tx, queue, engine_for).await?;
        if run.is_none() {
            match queue.length(&mut tx).await? {
                // Its last games may have been deleted, which nothing else tells those who wait.
                0 => tx.log(now, [Entry::ReviewsEnded(Vec::new())]),
                _ => tx.schedule(next_in(queue, now.plus_ms(LOOK_AGAIN_MS))),
            }
        }
        tx.commit().await?;
        Ok(run)
    }

    async fn analyse(&self, run: Run, priority: Priority) -> Result<Ending> {
        let (searches, stored) = (&self.analyser.searches, self.games.load(run.id).await?);
        let Some(mut review) = runs::so_far(&self.db, run).await? else {
            return Ok(Ending::ShutOut);
        };
        let analyst = self.analyser.analyst(stored.game.kind());
        let plies = stored.game.state().line.ply() as usize;
        let plan = Arc::new(
            spawn_blocking_if_long(plies, move || ReviewPlan::new(&stored.game, analyst)).await?,
        );
        loop {
            let done = review.findings.len();
            let helpers = self.analyser.helpers(priority, self.games.batches());
            match plan
                .next_findings(searches, priority, done, helpers)
                .await?
            {
                Ok(findings) => review.findings.extend(findings),
                Err(failure) => {
                    tokio::time::sleep(TIME_TO_HEAR_OF_STOP).await;
                    if searches.is_closed() {
                        return Err(ServiceError::stopping());
                    }
                    return Ok(Ending::Failed(failure.to_string()));
                }
            }
            if review.findings.len() > plies {
                return self.conclude(run, review).await;
            }
            let mut tx = self.transactions.begin().await?;
            if !runs::advance(&mut tx, run, &review.findings[done..]).await? {
                return Ok(Ending::ShutOut);
            }
            tx.commit().await?;
        }
    }

    async fn conclude(&self, run: Run, mut review: StoredReview) -> Result<Ending> {
        // An imported game's clock times are among its annotations.
        let stored = self.games.annotated(self.games.load(run.id).await?).await?;
        review.status = ReviewStatus::Done;
        spawn_blocking(move || {
            let summary = summarise(&stored.game, review.clone());
            let sides = Performance::of_both_sides(&stored.game, &summary);
            Ending::Done(review, Box::new(sides))
        })
        .await
    }
}
