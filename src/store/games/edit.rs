//! Stores an edit: its event, and the setup that it changed.

use super::{Append, GameKey, Likeness, append, remember, terms};
use crate::domain::game::Game;
use crate::store::Result;
use crate::store::db::{Statement, Transaction};
use crate::store::shapes::{SetupColumns, date_number, likeness};

/// Tells whether `event` won. `after` has its notes. The fingerprint stays, so the record as it
/// first came is still a duplicate.
pub async fn edit(
    tx: &mut Transaction<'_>,
    key: GameKey,
    event: &Append,
    [before, after]: [&Game; 2],
) -> Result<bool> {
    if append(tx, &[event]).await? != [true] {
        return Ok(false);
    }
    let (header, columns) = (after.header(), SetupColumns::new(after.setup()));
    let setup = Statement::new("UPDATE setups SET header = ?, annotations = ? WHERE game_key = ?");
    tx.run(
        setup
            .bind(columns.header)
            .bind(columns.annotations)
            .bind(key),
    )
    .await?;
    if (
        before.header(),
        &before.state().seats,
        before.state().outcome,
    ) == (header, &after.state().seats, after.state().outcome)
    {
        return Ok(true);
    }
    let played_on = header.played_on.map(date_number);
    let game = Statement::new("UPDATE games SET unlisted = ?, played_on = ? WHERE game_key = ?");
    tx.run(
        game.bind(i64::from(header.unlisted))
            .bind(played_on)
            .bind(key),
    )
    .await?;
    let old = Statement::new("DELETE FROM terms WHERE block = ? AND game_key = ?");
    tx.run(old.bind(key.block()).bind(key)).await?;
    let terms = terms(header, after.state());
    if !terms.is_empty() {
        let new = Statement::new(
            "INSERT INTO terms (block, term, played_on, game_key) SELECT DISTINCT ?, item, ?, ? FROM ? AS new",
        );
        tx.run(
            new.bind(key.block())
                .bind(played_on.unwrap_or(-1))
                .bind(key)
                .list(terms),
        )
        .await?;
    }
    let likeness = likeness(header, after.state(), &columns.opening);
    remember(
        tx,
        vec![Likeness {
            likeness,
            game_key: key,
        }],
    )
    .await
    .map(|()| true)
}
