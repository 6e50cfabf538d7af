//! Reviews: the finished ones, those under way, and who has asked for them.

pub mod performances;
pub mod queue;
pub mod runs;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Result;
use super::db::{Db, FromRow, Lock, Row, Source, Statement, Transaction};
use super::games::GameKey;
use crate::domain::game::{Damaged, GameId};
use crate::domain::review::{Evaluation, LINE_PLIES, Proof, ReviewStatus};
use crate::domain::rules::{MoveText, Side};
use crate::store::requester::Requester;

/// By the id, because after a restore the key may be another game's.
const OF_GAME: &str = " WHERE game_key = (SELECT game_key FROM games WHERE id = ?)";

/// What the engine made of one position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The expected play, as moves joined by spaces. Only a position that an explanation may need has
    /// it, and the start always does.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<String>,
    win_percent: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    centipawns: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mate_in: Option<i32>,
    /// Whether `win_percent` is the result of best play. An explanation calls a win forced only then.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_proven: bool,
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
            is_proven: evaluation.proven.is_some(),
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
        let proof = match self.win_percent {
            ..50.0 => Proof::Win(Side::Two),
            50.0 => Proof::Draw,
            _ => Proof::Win(Side::One),
        };
        Evaluation {
            win_percent: self.win_percent,
            centipawns: self.centipawns,
            mate_in: self.mate_in,
            proven: self.is_proven.then_some(proof),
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

/// Selects the game's finished review, or else the one that is queued, running or failed. A requester
/// who has asked for the latter by the game's id, or whose attempt failed, gets it first.
fn shown(columns: &Statement, id: GameId, requester: Option<&Requester>) -> Statement {
    let select = || Statement::new("SELECT ").append(columns);
    let finished = select().sql(", 1 AS place FROM reviews").sql(OF_GAME);
    let unfinished = select().sql(
        ", CASE WHEN (r.status = 'failed' AND r.requester = ?) OR EXISTS (SELECT 1 FROM review_requests q \
         WHERE q.game_key = r.game_key AND q.requester = ? AND q.is_by_id = 1) THEN 0 ELSE 2 END FROM review_runs r",
    );
    let unfinished = unfinished.bind(requester.cloned()).bind(requester.cloned());
    finished
        .bind(id)
        .sql(" UNION ALL ")
        .append(&unfinished.sql(OF_GAME).bind(id))
        .sql(" ORDER BY place LIMIT 1")
}

pub async fn load(
    mut from: impl Source,
    id: GameId,
    requester: Option<&Requester>,
) -> Result<Option<StoredReview>> {
    let select = shown(&Statement::default().columns::<ReviewRow>(), id, requester);
    from.select(select).await?.first().map(read).transpose()
}

/// Of the review that [`load`] gives. One that is unreadable counts as failed.
pub async fn status(
    db: &Db,
    id: GameId,
    requester: Option<&Requester>,
) -> Result<Option<ReviewStatus>> {
    let select = shown(&Statement::new("status"), id, requester);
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
    let select = select.sql(" FROM reviews WHERE game_key IN ?");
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

/// Removes all that belongs to the reviews of games that are deleted, or whose moves have changed.
/// There are 1 to 1,000 keys.
pub async fn forget(tx: &mut Transaction<'_>, keys: &[GameKey]) -> Result<()> {
    tx.lock(Lock::Queues).await?;
    for table in ["review_requests", "review_runs", "reviews", "performances"] {
        let delete = Statement::new("DELETE FROM ").sql(table);
        let delete = delete.sql(" WHERE game_key IN ?").list(keys.to_vec());
        tx.run(delete.by_index()).await?;
    }
    Ok(())
}

/// Reads keys that were joined by spaces, since a row for each would take several times as long.
fn key_list(row: &Row, column: &str) -> Result<Vec<GameKey>> {
    let text = row.get::<Option<String>>(column)?.unwrap_or_default();
    let keys = text.split(' ').filter_map(|key| key.parse().ok());
    Ok(keys.map(GameKey).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_finding_keeps_its_proof() {
        for evaluation in [
            Evaluation::mate(Side::One, 2),
            Evaluation::mate(Side::Two, 0),
            Evaluation::solved(Proof::Win(Side::Two)),
            Evaluation::solved(Proof::Draw),
            Evaluation::expected(0.5),
            Evaluation::centipawns(2000),
        ] {
            let stored = serde_json::to_string(&Finding::new(evaluation, &[], true)).unwrap();
            let read: Finding = serde_json::from_str(&stored).unwrap();
            assert_eq!(read.evaluation(), evaluation);
        }
    }
}
