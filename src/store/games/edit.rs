//! Stores the setup that an edit changed. The edit's event must have been appended in the same transaction.

use super::{GameKey, Likeness, remember, terms};
use crate::domain::game::Game;
use crate::store::db::{Statement, Transaction};
use crate::store::shapes::{SetupColumns, date_number, import_term, likeness, stored_likeness};
use crate::store::{Result, reviews};

/// `after` has its notes. The fingerprint stays, so the record as it first came is still a duplicate.
pub async fn rewrite(
    tx: &mut Transaction<'_>,
    key: GameKey,
    [before, after]: [&Game; 2],
) -> Result<()> {
    let (header, columns) = (after.header(), SetupColumns::new(after.setup()));
    let setup = Statement::new("UPDATE setups SET header = ?, annotations = ? WHERE game_key = ?");
    tx.run(
        setup
            .bind(columns.header)
            .bind(columns.annotations)
            .bind(key),
    )
    .await?;
    if !before.moves().eq(after.moves()) {
        let moves = Statement::new("UPDATE setups SET opening = ? WHERE game_key = ?");
        tx.run(moves.bind(columns.opening.clone()).bind(key))
            .await?;
        reviews::forget(tx, &[key]).await?;
    } else if (
        before.header(),
        &before.state().seats,
        before.state().outcome,
    ) == (header, &after.state().seats, after.state().outcome)
    {
        return Ok(());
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
    let likeness = Likeness {
        likeness: stored_likeness(likeness(header, after.state(), &columns.opening), header),
        game_key: key,
        version: after.version(),
    };
    remember(tx, vec![likeness]).await
}

records! {
    struct HandOverRow {
        game_key: GameKey,
        block: i64,
        played_on: i64,
        header: String,
        old_term: Option<i64>,
        new_term: Option<i64>,
    }
}

/// For edits that only move games to other imports. Each game comes as it was, and as it is to be.
pub async fn hand_over(tx: &mut Transaction<'_>, games: &[(GameKey, [&Game; 2])]) -> Result<()> {
    let row = |&(game_key, [before, after]): &(GameKey, [&Game; 2])| HandOverRow {
        game_key,
        block: game_key.block(),
        played_on: after.header().played_on.map_or(-1, date_number),
        header: SetupColumns::new(after.setup()).header,
        old_term: before.header().import.map(import_term),
        new_term: after.header().import.map(import_term),
    };
    let rows = Vec::from_iter(games.iter().map(row));
    for update in [
        "UPDATE setups SET header = new.header FROM ? AS new WHERE setups.game_key = new.game_key",
        "UPDATE terms SET term = new.new_term FROM ? AS new WHERE terms.block = new.block \
         AND terms.term = new.old_term AND terms.played_on = new.played_on AND terms.game_key = new.game_key",
    ] {
        tx.run_on(Statement::new(update).by_index(), &rows).await?;
    }
    Ok(())
}
