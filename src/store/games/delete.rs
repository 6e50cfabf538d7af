//! Removes every trace of games, damaged ones too.

use super::GameKey;
use crate::domain::game::GameId;
use crate::store::db::{FromRow, Row, Statement, Transaction};
use crate::store::{Result, reviews};

records! {
    pub struct Deleted {
        pub game_key: GameKey,
        /// Text, so that a game whose id is damaged can be deleted.
        pub id: String,
        /// None if it was unfinished.
        pub result: Option<String>,
    }
}

/// Leaves the game if it has left `version`.
pub async fn delete(
    tx: &mut Transaction<'_>,
    id: GameId,
    version: Option<u32>,
) -> Result<Vec<Deleted>> {
    let delete = Statement::new(
        "DELETE FROM games WHERE id = ? AND version = coalesce(?, version) RETURNING game_key, id, result",
    );
    let deleted = tx.run(delete.bind(id).bind(version)).await?;
    delete_the_rest(tx, &deleted).await
}

/// Gives those that were there.
pub async fn delete_all(tx: &mut Transaction<'_>, keys: &[GameKey]) -> Result<Vec<Deleted>> {
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let delete =
        Statement::new("DELETE FROM games WHERE game_key IN ? RETURNING game_key, id, result");
    let deleted = tx.run(delete.list(keys.iter().copied()).by_index()).await?;
    delete_the_rest(tx, &deleted).await
}

async fn delete_the_rest(tx: &mut Transaction<'_>, games: &[Row]) -> Result<Vec<Deleted>> {
    let deleted = games
        .iter()
        .map(Deleted::read)
        .collect::<Result<Vec<_>>>()?;
    if deleted.is_empty() {
        return Ok(deleted);
    }
    let mut keys = Vec::from_iter(deleted.iter().map(|game| game.game_key));
    keys.sort_unstable();
    for table in [
        "setups",
        "events",
        "seats_in_play",
        "game_creators",
        "likenesses",
        "import_duplicates",
        "messages",
        "mutes",
    ] {
        let delete = Statement::new("DELETE FROM ")
            .sql(table)
            .sql(" WHERE game_key IN ?");
        tx.run(delete.list(keys.clone()).by_index()).await?;
    }
    reviews::forget(tx, &keys).await?;
    for neighbours in keys.chunk_by(|one, next| one.block() == next.block()) {
        // Asked so, Postgres reads the block once and not once for each game.
        let terms = Statement::new("DELETE FROM terms WHERE block = ? AND (game_key IN ?) IS TRUE");
        tx.run(terms.bind(neighbours[0].block()).list(neighbours.to_vec()))
            .await?;
    }
    let ids = Vec::from_iter(deleted.iter().map(|game| game.id.as_str()));
    tx.run(Statement::new("DELETE FROM jobs WHERE subject IN ?").list(ids.clone()))
        .await?;
    tx.announce(&ids).await?;
    Ok(deleted)
}
