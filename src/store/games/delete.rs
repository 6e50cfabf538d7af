//! Removes every trace of games, damaged ones too.

use super::{GameKey, Unindexed};
use crate::domain::game::GameId;
use crate::domain::rules::{Outcome, Reason};
use crate::store::Result;
use crate::store::db::{Row, Statement, Transaction};
use crate::store::tournaments::{self, GameResult};

/// Leaves the game if it has left `version`. Tells whether it went.
pub async fn delete(tx: &mut Transaction<'_>, id: GameId, version: Option<u32>) -> Result<bool> {
    let delete = Statement::new(
        "DELETE FROM games WHERE id = ? AND version = coalesce(?, version) RETURNING game_key, id, result",
    );
    let deleted = tx.run(delete.bind(id).bind(version)).await?;
    Ok(!delete_the_rest(tx, &deleted).await?.is_empty())
}

/// Gives the ids of those that were there.
pub async fn delete_all(tx: &mut Transaction<'_>, keys: &[GameKey]) -> Result<Vec<String>> {
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let delete =
        Statement::new("DELETE FROM games WHERE game_key IN ? RETURNING game_key, id, result");
    let deleted = tx.run(delete.list(keys.iter().copied()).by_index()).await?;
    delete_the_rest(tx, &deleted).await
}

async fn delete_the_rest(tx: &mut Transaction<'_>, games: &[Row]) -> Result<Vec<String>> {
    let mut keys = games
        .iter()
        .map(|row| row.get("game_key"))
        .collect::<Result<Vec<GameKey>>>()?;
    let ids = games
        .iter()
        .map(|row| row.get("id"))
        .collect::<Result<Vec<String>>>()?;
    keys.sort_unstable();
    if keys.is_empty() {
        return Ok(ids);
    }
    for table in [
        "setups",
        "events",
        "reviews",
        "seats_in_play",
        "likenesses",
        "import_duplicates",
    ] {
        let delete = Statement::new("DELETE FROM ")
            .sql(table)
            .sql(" WHERE game_key IN ?");
        tx.run(delete.list(keys.clone()).by_index()).await?;
    }
    for neighbours in keys.chunk_by(|one, next| one.block() == next.block()) {
        // Asked so, Postgres reads the block once and not once for each game.
        let terms = Statement::new("DELETE FROM terms WHERE block = ? AND (game_key IN ?) IS TRUE");
        tx.run(terms.bind(neighbours[0].block()).list(neighbours.to_vec()))
            .await?;
    }
    tx.run(Statement::new("DELETE FROM jobs WHERE subject IN ?").list(ids.clone()))
        .await?;
    // A tournament must not wait for ever for a game that was in play.
    let mut unfinished = Vec::new();
    for row in games {
        if let (None, Ok(game)) = (row.get::<Option<String>>("result")?, row.get("id")) {
            unfinished.push(GameResult {
                game,
                outcome: Outcome::NoResult(Reason::Aborted),
            });
        }
    }
    tournaments::record(tx, &unfinished).await?;
    let gone = keys.into_iter().map(|game_key| Unindexed {
        game_key,
        version: u32::MAX,
    });
    tx.insert("index_changes", &Vec::from_iter(gone)).await?;
    tx.announce(&Vec::from_iter(ids.iter().map(String::as_str)))
        .await?;
    Ok(ids)
}
