//! The unfinished games of each account, which are few however many it has played.

use super::GameKey;
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, State};
use crate::store::Result;
use crate::store::db::{Db, Statement, Transaction};

records! {
    pub(super) struct SeatInPlay {
        game_key: GameKey,
        account: AccountName,
    }
}

pub(super) fn accounts_in(state: &State) -> Vec<AccountName> {
    state
        .seats
        .0
        .iter()
        .filter_map(|seat| seat.account())
        .collect()
}

pub(super) fn seats(
    game_key: GameKey,
    accounts: &[AccountName],
) -> impl Iterator<Item = SeatInPlay> {
    accounts
        .iter()
        .map(move |&account| SeatInPlay { game_key, account })
}

pub(super) async fn add(tx: &mut Transaction<'_>, seats: &[SeatInPlay]) -> Result<()> {
    // Without a WHERE, SQLite would read ON as the start of a join.
    let insert = "INSERT INTO seats_in_play (game_key, account) SELECT * FROM ? AS new WHERE true ON CONFLICT DO NOTHING";
    tx.run_on(Statement::new(insert), seats).await.map(drop)
}

pub(super) async fn remove(tx: &mut Transaction<'_>, seats: &[SeatInPlay]) -> Result<()> {
    let delete = Statement::new(
        "DELETE FROM seats_in_play WHERE game_key IN (SELECT game_key FROM ? AS old)",
    );
    tx.run_on(delete.by_index(), seats).await.map(drop)
}

/// The oldest first.
pub async fn in_play(db: &Db, account: AccountName) -> Result<Vec<(GameKey, GameId)>> {
    let select = Statement::new(
        "SELECT g.game_key, g.id FROM seats_in_play s JOIN games g ON g.game_key = s.game_key WHERE s.account = ? ORDER BY s.game_key",
    );
    let rows = db.rows(select.bind(account)).await?;
    Ok(rows
        .iter()
        .filter_map(|row| row.get("game_key").ok().zip(row.get("id").ok()))
        .collect())
}

/// Those that are rated or belong to a tournament, in no order.
pub async fn competitive_in_play(db: &Db, account: AccountName) -> Result<Vec<GameKey>> {
    // A header has each of these fields only where it applies, and quotes inside its texts are escaped.
    let select = Statement::new(
        r#"SELECT p.game_key FROM seats_in_play p JOIN setups s ON s.game_key = p.game_key
           WHERE p.account = ? AND (s.header LIKE '%,"rated":true%' OR s.header LIKE '%,"tournament":"%')"#,
    );
    let rows = db.rows(select.bind(account).by_index()).await?;
    rows.iter().map(|row| row.get("game_key")).collect()
}
