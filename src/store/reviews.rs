//! Reviews, stored as they progress so that any server can carry one on.

use serde::{Deserialize, Serialize};

use super::games::id_in;
use super::{GameKey, Row, Statement, Store, StoreError, Writer};
use crate::domain::game::{Damaged, GameId, Moment};
use crate::domain::review::{Evaluation, ReviewStatus};
use crate::domain::rules::MoveText;

/// What the engine made of one position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    win_percent: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    centipawns: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mate_in: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_move: Option<MoveText>,
}

impl Finding {
    pub fn new(
        Evaluation {
            win_percent,
            centipawns,
            mate_in,
            ..
        }: Evaluation,
        best_move: Option<MoveText>,
    ) -> Finding {
        Finding {
            win_percent,
            centipawns,
            mate_in,
            best_move,
        }
    }

    pub fn evaluation(&self) -> Evaluation {
        Evaluation {
            win_percent: self.win_percent,
            centipawns: self.centipawns,
            mate_in: self.mate_in,
            proven: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct StoredReview {
    pub status: ReviewStatus,
    pub engine: String,
    pub detail: Option<String>,
    /// One for each position so far, the start included.
    pub findings: Vec<Finding>,
}

/// A step forward by the server that holds `run`.
#[derive(Clone, Debug)]
pub struct ReviewProgress {
    pub key: GameKey,
    pub run: i64,
    pub status: ReviewStatus,
    pub detail: Option<String>,
    pub new_findings: Vec<Finding>,
    /// When another server may take over; none once the review is over.
    pub due_at: Option<Moment>,
}

impl Store {
    pub async fn review(&self, key: GameKey) -> Result<Option<StoredReview>, StoreError> {
        let select = Statement::new(
            "SELECT status, engine, detail, findings FROM reviews WHERE game_key = ?",
        );
        let rows = self.fetch(select.bind(key)).await?;
        let Some(row) = rows.first() else {
            return Ok(None);
        };
        let unreadable = || Damaged("its review is unreadable".into());
        let findings = row
            .get::<&str>(3)?
            .lines()
            .map(|line| serde_json::from_str(line).map_err(|_| unreadable()));
        Ok(Some(StoredReview {
            status: row.get::<&str>(0)?.parse().map_err(|_| unreadable())?,
            engine: row.get(1)?,
            detail: row.get(2)?,
            findings: findings.collect::<Result<_, _>>()?,
        }))
    }

    /// The review that has waited longest.
    pub async fn due_review(&self, now: Moment) -> Result<Option<(GameId, GameKey)>, StoreError> {
        let select = Statement::new(
            "SELECT g.id, g.game_key FROM reviews r CROSS JOIN games g \
             WHERE g.game_key = r.game_key AND r.due_at <= ? ORDER BY r.due_at LIMIT 1",
        );
        let read = |row: &Row| Ok((id_in(row, 0)?, GameKey(row.get(1)?)));
        self.fetch(select.bind(now.0))
            .await?
            .first()
            .map(read)
            .transpose()
    }
}

impl Writer {
    /// Queues a review from the start, unless the game has one that has not failed and `force` is off.
    pub async fn queue_review(
        &mut self,
        key: GameKey,
        engine: &str,
        now: Moment,
        force: bool,
    ) -> Result<(), StoreError> {
        let upsert = Statement::new(
            "INSERT INTO reviews (game_key, run, status, due_at, engine, findings) \
             SELECT game_key, 0, 'queued', ?, ?, '' FROM games WHERE game_key = ? \
             ON CONFLICT (game_key) DO UPDATE SET run = reviews.run + 1, status = 'queued', due_at = excluded.due_at, \
             engine = excluded.engine, detail = NULL, findings = ''",
        );
        let upsert = upsert.sql(if force {
            ""
        } else {
            " WHERE reviews.status = 'failed'"
        });
        self.run_alone(upsert.bind(now.0).bind(engine).bind(key))
            .await
            .map(drop)
    }

    /// Takes a due review on until `lease_ends`, and gives the run; none if another server was quicker.
    /// Findings by another engine are dropped, because their figures would not compare.
    pub async fn claim_review(
        &mut self,
        key: GameKey,
        engine: &str,
        now: Moment,
        lease_ends: Moment,
    ) -> Result<Option<i64>, StoreError> {
        let update = Statement::new(
            "UPDATE reviews SET run = run + 1, status = 'running', due_at = ?, engine = ?, \
             findings = CASE WHEN engine = ? THEN findings ELSE '' END WHERE game_key = ? AND due_at <= ? RETURNING run",
        );
        let rows = self
            .run_alone(
                update
                    .bind(lease_ends.0)
                    .bind(engine)
                    .bind(engine)
                    .bind(key)
                    .bind(now.0),
            )
            .await?;
        rows.first().map(|row| row.get(0)).transpose()
    }

    /// Tells whether the run is still this server's.
    pub async fn advance_review(&mut self, progress: &ReviewProgress) -> Result<bool, StoreError> {
        let line = |finding| serde_json::to_string(finding).unwrap_or_default() + "\n";
        let update = Statement::new(
            "UPDATE reviews SET status = ?, detail = ?, due_at = ?, findings = findings || ? \
             WHERE game_key = ? AND run = ? RETURNING run",
        )
        .bind(progress.status.to_string())
        .bind(
            progress
                .detail
                .as_ref()
                .map(|detail| detail.replace('\0', "")),
        )
        .bind(progress.due_at.map(|at| at.0))
        .bind(progress.new_findings.iter().map(line).collect::<String>())
        .bind(progress.key)
        .bind(progress.run);
        Ok(!self.run_alone(update).await?.is_empty())
    }
}
