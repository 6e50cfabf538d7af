//! Reviews, stored as they progress so that any server can carry one on.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Result;
use super::db::{Db, FromRow, Row, Source, Statement, Transaction};
use super::games::GameKey;
use crate::domain::game::{Damaged, GameId};
use crate::domain::review::{Evaluation, ReviewStatus};
use crate::domain::rules::MoveText;

/// By the id, because after a restore the key may be another game's.
const OF_GAME: &str = " WHERE game_key = (SELECT game_key FROM games WHERE id = ?)";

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

records! {
    struct ReviewRow {
        status: String,
        engine: String,
        detail: Option<String>,
        findings: String,
    }
}

/// One server's go at a review. A later one shuts it out.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    id: GameId,
    number: i64,
}

pub async fn load(mut from: impl Source, id: GameId) -> Result<Option<StoredReview>> {
    let select = Statement::new("SELECT ").columns::<ReviewRow>();
    let rows = from
        .select(select.sql(" FROM reviews").sql(OF_GAME).bind(id))
        .await?;
    rows.first().map(read).transpose()
}

/// One that is unreadable counts as failed.
pub async fn status(db: &Db, id: GameId) -> Result<Option<ReviewStatus>> {
    let select = Statement::new("SELECT status FROM reviews")
        .sql(OF_GAME)
        .bind(id);
    let status = |row: &Row| {
        Ok(row
            .get::<String>("status")?
            .parse()
            .unwrap_or(ReviewStatus::Failed))
    };
    db.rows(select).await?.first().map(status).transpose()
}

/// The finished reviews of these games. One that is damaged is left out. `keys` is not empty.
pub async fn finished(db: &Db, keys: &[GameKey]) -> Result<HashMap<GameKey, StoredReview>> {
    let select = Statement::new("SELECT game_key, ").columns::<ReviewRow>();
    let select = select.sql(" FROM reviews WHERE status = 'done' AND game_key IN ?");
    let rows = db.rows(select.list(keys.to_vec()).by_index()).await?;
    Ok(rows
        .iter()
        .filter_map(|row| row.get("game_key").ok().zip(read(row).ok()))
        .collect())
}

fn read(row: &Row) -> Result<StoredReview> {
    let row = ReviewRow::read(row)?;
    let unreadable = || Damaged("its review is unreadable".into());
    let findings = row.findings.lines().map(serde_json::from_str);
    Ok(StoredReview {
        status: row.status.parse().map_err(|_| unreadable())?,
        findings: findings
            .collect::<Result<_, _>>()
            .map_err(|_| unreadable())?,
        engine: row.engine,
        detail: row.detail,
    })
}

/// Queues a review from the start, unless the game has one that has not failed and `force` is off.
/// Tells whether it did.
pub async fn queue(
    tx: &mut Transaction<'_>,
    id: GameId,
    engine: &str,
    force: bool,
) -> Result<bool> {
    let upsert = Statement::new(
        "INSERT INTO reviews (game_key, run, status, engine, findings) \
         SELECT game_key, 0, 'queued', ?, '' FROM games WHERE id = ? \
         ON CONFLICT (game_key) DO UPDATE SET run = reviews.run + 1, status = 'queued', \
         engine = excluded.engine, detail = NULL, findings = '' WHERE reviews.status = 'failed' OR ? = 1 RETURNING run",
    );
    let queued = tx
        .run(upsert.bind(engine).bind(id).bind(i64::from(force)))
        .await?;
    Ok(!queued.is_empty())
}

/// Takes a review on, unless it is over. Findings by another engine are dropped, because their
/// figures would not compare.
pub async fn begin_run(tx: &mut Transaction<'_>, id: GameId, engine: &str) -> Result<Option<Run>> {
    let update = Statement::new(
        "UPDATE reviews SET run = run + 1, status = 'running', engine = ?, \
         findings = CASE WHEN engine = ? THEN findings ELSE '' END",
    )
    .sql(OF_GAME)
    .sql(" AND status IN ('queued', 'running') RETURNING run");
    let rows = tx.run(update.bind(engine).bind(engine).bind(id)).await?;
    let number = rows.first().map(|row| row.get("run")).transpose()?;
    Ok(number.map(|number| Run { id, number }))
}

/// A step forward in a run.
pub struct Progress {
    pub status: ReviewStatus,
    pub detail: Option<String>,
    pub new_findings: Vec<Finding>,
}

/// Tells whether `run` is still the latest.
pub async fn advance(tx: &mut Transaction<'_>, run: Run, progress: Progress) -> Result<bool> {
    let line = |finding| serde_json::to_string(finding).unwrap_or_default() + "\n";
    let update =
        Statement::new("UPDATE reviews SET status = ?, detail = ?, findings = findings || ?")
            .sql(OF_GAME)
            .sql(" AND run = ? RETURNING run")
            .bind(progress.status.to_string())
            .bind(progress.detail.map(|detail| detail.replace('\0', "")))
            .bind(progress.new_findings.iter().map(line).collect::<String>())
            .bind(run.id)
            .bind(run.number);
    Ok(!tx.run(update).await?.is_empty())
}
