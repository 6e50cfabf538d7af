//! A small row for each finished review, so that filters and insights need not read the review.

use std::collections::HashMap;

use super::key_list;
use crate::domain::insights::Performance;
use crate::domain::rules::{PerSide, Side};
use crate::store::Result;
use crate::store::db::{Db, Row, Statement, Transaction};
use crate::store::games::{self, GameKey};
use crate::store::shapes::{read_performance, write_performance};

/// The games that have a finished review, each with whether that is outdated: it has no explanations.
pub async fn reviewed(db: &Db) -> Result<HashMap<GameKey, bool>> {
    let select = Statement::new(
        "SELECT string_agg(CASE WHEN is_outdated = 0 THEN CAST(game_key AS TEXT) END, ' ') AS explained, \
         string_agg(CASE WHEN is_outdated = 1 THEN CAST(game_key AS TEXT) END, ' ') AS outdated FROM performances",
    );
    let rows = db.rows(select).await?;
    let mut reviewed = HashMap::new();
    for (column, is_outdated) in [("explained", false), ("outdated", true)] {
        let keys = key_list(Row::only(&rows)?, column)?;
        reviewed.extend(keys.into_iter().map(|key| (key, is_outdated)));
    }
    Ok(reviewed)
}

/// The keys that pass the filter `reviewed`, in no order.
pub async fn passing(db: &Db, is_reviewed: bool) -> Result<Vec<GameKey>> {
    let reviewed = reviewed(db).await?.into_keys();
    if is_reviewed {
        return Ok(reviewed.collect());
    }
    let mut reviewed = Vec::from_iter(reviewed);
    reviewed.sort_unstable();
    let all = (0..=games::last_key(db).await?.0).map(GameKey);
    Ok(Vec::from_iter(
        all.filter(|key| reviewed.binary_search(key).is_err()),
    ))
}

records! {
    struct PerformanceRow {
        game_key: GameKey,
        first_side: String,
        second_side: String,
    }
}

impl PerformanceRow {
    fn new(game_key: GameKey, sides: &PerSide<Performance>) -> PerformanceRow {
        let [first_side, second_side] = sides.0.each_ref().map(write_performance);
        PerformanceRow {
            game_key,
            first_side,
            second_side,
        }
    }
}

pub struct StoredPerformances(Vec<Row>);

impl StoredPerformances {
    /// Leaves out one that is damaged, or has not been worked out yet.
    pub fn read(self) -> HashMap<GameKey, Performance> {
        let read = |row: &Row| {
            let json: String = row.get("performance").ok()?;
            Some((row.get("game_key").ok()?, read_performance(&json)?))
        };
        self.0.iter().filter_map(read).collect()
    }
}

/// Those of one side in up to 1,000 games.
pub async fn load(db: &Db, keys: Vec<GameKey>, side: Side) -> Result<StoredPerformances> {
    if keys.is_empty() {
        return Ok(StoredPerformances(Vec::new()));
    }
    let select = Statement::new("SELECT game_key, ")
        .sql(PerSide(["first_side", "second_side"])[side])
        .sql(" AS performance FROM performances WHERE game_key IN ?");
    let rows = db.rows(select.list(keys).by_index()).await?;
    Ok(StoredPerformances(rows))
}

/// For a review that has just finished.
pub(super) async fn put(
    tx: &mut Transaction<'_>,
    key: GameKey,
    sides: &PerSide<Performance>,
) -> Result<()> {
    let row = PerformanceRow::new(key, sides);
    let upsert = Statement::new(
        "INSERT INTO performances (game_key, block, is_outdated, first_side, second_side) VALUES (?, ?, 0, ?, ?) \
         ON CONFLICT (game_key) DO UPDATE SET is_outdated = 0, first_side = excluded.first_side, second_side = excluded.second_side",
    );
    let upsert = upsert.bind(key).bind(key.block());
    tx.run(upsert.bind(row.first_side).bind(row.second_side))
        .await
        .map(drop)
}

/// Has a game's performances worked out again. Tells whether it has a review.
pub async fn clear(tx: &mut Transaction<'_>, key: GameKey) -> Result<bool> {
    let update = Statement::new(
        "UPDATE performances SET first_side = NULL, second_side = NULL WHERE game_key = ? RETURNING game_key",
    );
    Ok(!tx.run(update.bind(key)).await?.is_empty())
}

/// Some of the reviewed games whose performances have not been worked out.
pub async fn missing(db: &Db, most: u32) -> Result<Vec<GameKey>> {
    let select = Statement::new(
        "SELECT game_key FROM performances WHERE first_side IS NULL ORDER BY game_key DESC LIMIT ?",
    );
    let rows = db.rows(select.bind(most).by_index()).await?;
    rows.iter().map(|row| row.get("game_key")).collect()
}

/// Leaves alone a game that has been reviewed again meanwhile.
pub async fn fill_in(
    tx: &mut Transaction<'_>,
    games: &[(GameKey, PerSide<Performance>)],
) -> Result<()> {
    let rows = Vec::from_iter((games.iter()).map(|(key, sides)| PerformanceRow::new(*key, sides)));
    let update = Statement::new(
        "UPDATE performances SET first_side = new.first_side, second_side = new.second_side FROM ? AS new \
         WHERE performances.game_key = new.game_key AND performances.first_side IS NULL",
    );
    tx.run_on(update.by_index(), &rows).await.map(drop)
}
