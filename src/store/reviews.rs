//! Reviews, stored as they progress so that any server can carry one on.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Result;
use super::db::{Db, FromRow, Row, Source, Statement, Transaction};
use super::games::GameKey;
use crate::domain::game::{Damaged, GameId};
use crate::domain::review::{Evaluation, LINE_PLIES, ReviewStatus};
use crate::domain::rules::MoveText;

/// By the id, because after a restore the key may be another game's.
const OF_GAME: &str = " WHERE game_key = (SELECT game_key FROM games WHERE id = ?)";

/// What the engine made of one position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The expected play, as moves joined by spaces. Only a position that an explanation may need has
    /// it, and the start always does. It is the first field so that SQL can see that.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<String>,
    win_percent: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    centipawns: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mate_in: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_move: Option<MoveText>,
}

impl Finding {
    /// Of `line` it keeps the first move, or all if `is_line_needed`.
    pub fn new(evaluation: Evaluation, line: &[MoveText], is_line_needed: bool) -> Finding {
        let moves = line.iter().take(LINE_PLIES).map(MoveText::as_str);
        Finding {
            line: is_line_needed.then(|| Vec::from_iter(moves).join(" ")),
            win_percent: evaluation.win_percent,
            centipawns: evaluation.centipawns,
            mate_in: evaluation.mate_in,
            best_move: line.first().copied(),
        }
    }

    /// As much of the expected play as was kept.
    pub fn line(&self) -> Vec<MoveText> {
        match &self.line {
            Some(line) => line
                .split_whitespace()
                .map_while(|mv| mv.parse().ok())
                .collect(),
            None => Vec::from_iter(self.best_move),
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

impl StoredReview {
    /// Whether a release that kept no lines began it.
    pub fn predates_explanations(&self) -> bool {
        (self.findings.first()).is_some_and(|start| start.line.is_none())
    }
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
/// A finished one that predates explanations is also made again. Tells whether it did.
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
         engine = excluded.engine, detail = NULL, findings = '' WHERE reviews.status = 'failed' OR ? = 1 \
         OR (reviews.status = 'done' AND reviews.findings NOT LIKE '{\"line\"%') RETURNING run",
    );
    let queued = tx
        .run(upsert.bind(engine).bind(id).bind(i64::from(force)))
        .await?;
    Ok(!queued.is_empty())
}

/// Removes the review of a game whose moves have changed.
pub async fn forget(tx: &mut Transaction<'_>, key: GameKey) -> Result<()> {
    let delete = Statement::new("DELETE FROM reviews WHERE game_key = ?");
    tx.run(delete.bind(key)).await.map(drop)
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
