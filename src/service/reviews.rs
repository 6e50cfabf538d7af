//! Reviews finished games in the background, one at a time on each server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::analysis::Analyst;
use super::pool::Urgency;
use super::{Result, Service, ServiceError, off_thread};
use crate::domain::game::{Game, GameError, GameId};
use crate::domain::review::{Judged, Review, ReviewStatus, ReviewedMove, accuracy};
use crate::domain::rules::{MoveText, PerSide, Position};
use crate::engine::{Budget, Engines, StopFlag};
use crate::store::{Finding, GameKey, ReviewProgress, StoredGame, StoredReview};

/// A slow machine stops short of the node budget here, and a UCI engine is given this long.
const TIME_PER_POSITION: Duration = Duration::from_millis(100);
/// A longer game shares the budget of this many positions: a minute at most.
const POSITIONS_IN_BUDGET: usize = 600;
/// Progress is stored, and more urgent searches get their turn, this often.
const SLICE: Duration = Duration::from_millis(400);
/// Another server takes over a review that has not advanced for this long.
const LEASE_MS: i64 = 5000;
const LOOK_EVERY: Duration = Duration::from_secs(1);

impl Service {
    /// Queues a review unless there is one already that has not failed. `force` starts again regardless.
    pub async fn start_review(&self, stored: Arc<StoredGame>, force: bool) -> Result<Review> {
        if stored.game.state().outcome.is_none() {
            return Err(ServiceError::Refused {
                error: GameError::NotFinished,
                version: stored.version(),
            });
        }
        let (key, analyst, now) = (stored.key, self.analyst(stored.game.kind()), self.now());
        self.write(|mut writer| async move {
            writer.queue_review(key, analyst.name(), now, force).await
        })
        .await?;
        // Read first, so that the answer shows the review that this call queued and not one already done.
        let review = self.review(stored).await;
        self.review_queued.notify_one();
        review
    }

    pub async fn review(&self, stored: Arc<StoredGame>) -> Result<Review> {
        let review = self
            .store
            .review(stored.key)
            .await?
            .ok_or(ServiceError::NoReview)?;
        off_thread(review.findings.len(), move || {
            summarise(&stored.game, review)
        })
        .await
    }

    pub(super) async fn run_reviews(self: Arc<Self>) {
        loop {
            let carried_out = match self.store.due_review(self.now()).await {
                Ok(Some((id, key))) => self.carry_out_review(id, key).await.is_ok(),
                _ => false,
            };
            if !carried_out {
                let _ = tokio::time::timeout(LOOK_EVERY, self.review_queued.notified()).await;
            }
        }
    }

    /// An error leaves the review to be taken up again when its lease ends.
    async fn carry_out_review(&self, id: GameId, key: GameKey) -> Result<()> {
        let loaded = match self.load_game(id).await {
            Err(error @ ServiceError::Unavailable(_)) => return Err(error),
            loaded => loaded,
        };
        let analyst = loaded
            .as_ref()
            .map_or(Analyst(None), |stored| self.analyst(stored.game.kind()));
        let (engine, now) = (analyst.name().to_owned(), self.now());
        let claim = self.write(|mut writer| async move {
            writer
                .claim_review(key, &engine, now, now.plus_ms(LEASE_MS))
                .await
        });
        let Some(run) = claim.await? else {
            return Ok(());
        };
        let progress = ReviewProgress {
            key,
            run,
            status: ReviewStatus::Failed,
            detail: None,
            new_findings: Vec::new(),
            due_at: None,
        };
        let failure = match async { self.analyse_game(loaded?, analyst, &progress).await }.await {
            Ok(None) => return Ok(()),
            Ok(Some(engine_failure)) => engine_failure.to_string(),
            Err(ServiceError::Internal(error)) => {
                tracing::error!(game = %id, error, "a review failed");
                "The server could not review this game; the cause is in its log.".into()
            }
            Err(error) => return Err(error),
        };
        self.advance_review(ReviewProgress {
            detail: Some(failure),
            ..progress
        })
        .await
        .map(drop)
    }

    /// Gives the engine's failure, if it failed.
    async fn analyse_game(
        &self,
        stored: Arc<StoredGame>,
        analyst: Analyst,
        claimed: &ReviewProgress,
    ) -> Result<Option<ServiceError>> {
        let _place = self.pool.keep_place_for_review();
        let mut done = self
            .store
            .review(stored.key)
            .await?
            .map_or(0, |review| review.findings.len());
        let plies = stored.game.state().line.ply() as usize;
        let course = Arc::new(off_thread(plies, move || Course::new(&stored.game, analyst)).await?);
        loop {
            let slice = course.clone();
            let new_findings = match self
                .pool
                .run(Urgency::Review, move |engines, stop| {
                    slice.analyse(engines, done, stop)
                })
                .await?
            {
                Ok(findings) => findings,
                Err(failure) => return Ok(Some(failure)),
            };
            done += new_findings.len();
            let due_at = (done <= plies).then(|| self.now().plus_ms(LEASE_MS));
            let status = if due_at.is_some() {
                ReviewStatus::Running
            } else {
                ReviewStatus::Done
            };
            let is_ours = self
                .advance_review(ReviewProgress {
                    status,
                    new_findings,
                    due_at,
                    ..claimed.clone()
                })
                .await?;
            if !is_ours || status == ReviewStatus::Done {
                return Ok(None);
            }
        }
    }

    async fn advance_review(&self, progress: ReviewProgress) -> Result<bool> {
        self.write(|mut writer| async move { writer.advance_review(&progress).await })
            .await
    }
}

/// A game laid out for analysis.
struct Course {
    analyst: Analyst,
    moves: Vec<MoveText>,
    /// The start, and the position after each move.
    positions: Vec<Position>,
    budget: Budget,
}

impl Course {
    fn new(game: &Game, analyst: Analyst) -> Course {
        let (moves, later): (Vec<_>, Vec<_>) = game
            .history()
            .map(|turn| (turn.ply.text, turn.position))
            .unzip();
        let share = (POSITIONS_IN_BUDGET as f64 / (moves.len() + 1) as f64).min(1.0);
        let budget = Budget::new(
            (Engines::review_nodes(game.kind()) as f64 * share) as u64,
            TIME_PER_POSITION.mul_f64(share),
        );
        Course {
            analyst,
            moves,
            positions: [game.header().start.clone()]
                .into_iter()
                .chain(later)
                .collect(),
            budget,
        }
    }

    /// Analyses positions from number `from` on, for about one slice of time.
    fn analyse(&self, engines: &mut Engines, from: usize, stop: StopFlag) -> Result<Vec<Finding>> {
        let (began, budget) = (
            Instant::now(),
            Budget {
                stop,
                ..self.budget.clone()
            },
        );
        let mut findings = Vec::new();
        for (ply, position) in self.positions.iter().enumerate().skip(from) {
            let found = self.analyst.analyse(
                engines,
                (&self.positions[0], &self.moves[..ply]),
                position,
                &budget,
            )?;
            findings.push(Finding::new(found.evaluation, found.line.first().copied()));
            if began.elapsed() >= SLICE {
                break;
            }
        }
        Ok(findings)
    }
}

fn summarise(
    game: &Game,
    StoredReview {
        status,
        engine,
        detail,
        findings,
    }: StoredReview,
) -> Review {
    let mut position = game.header().start.clone();
    let mut moves = Vec::new();
    for (turn, pair) in game.history().zip(findings.windows(2)) {
        let (ply, before, after) = (turn.ply, pair[0].evaluation(), pair[1].evaluation());
        let rival = pair[0].best_move.filter(|&best| best != ply.text);
        let judged = Judged {
            side: ply.side,
            before,
            after,
            was_best: rival.is_none(),
        };
        let better = rival.filter(|_| judged.loss() > 0.0 || lets_mate_slip(&judged));
        let best = better.and_then(|best| Some((best, position.replay(&best)?.0)));
        moves.push(ReviewedMove {
            ply,
            judged,
            best: best.unwrap_or((ply.text, ply.notation)),
        });
        position = turn.position;
    }
    let judged: Vec<Judged> = moves.iter().map(|mv| mv.judged).collect();
    let accuracy = if status == ReviewStatus::Done {
        accuracy(&judged)
    } else {
        PerSide::default()
    };
    Review {
        kind: game.kind(),
        status,
        detail,
        engine,
        total_plies: game.state().line.ply(),
        moves,
        accuracy,
    }
}

/// Win percent stops rising well short of mate, so it cannot tell that a quicker one was missed.
fn lets_mate_slip(judged: &Judged) -> bool {
    let mates = judged
        .before
        .mate_in
        .filter(|_| judged.before.win_percent_of(judged.side) > 50.0);
    mates.is_some_and(|before| {
        judged
            .after
            .mate_in
            .is_none_or(|after| after.abs() >= before.abs())
    })
}
