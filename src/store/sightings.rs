//! When accounts last made a request, kept only while it can decide a forfeit.

use super::Result;
use super::db::{Db, Statement, Transaction};
use crate::domain::account::AccountName;
use crate::domain::game::Moment;

records! {
    pub struct Sighting {
        pub account: AccountName,
        pub seen_at: Moment,
    }
}

/// Those of `accounts` that have a tournament game in which nobody has moved yet, by name.
pub async fn awaited(db: &Db, accounts: &[AccountName]) -> Result<Vec<AccountName>> {
    let mut found = Vec::new();
    for accounts in accounts.chunks(Statement::MAX_ROWS) {
        let select = Statement::new(
            "SELECT DISTINCT s.account FROM seats_in_play s CROSS JOIN games g CROSS JOIN pairings p \
             WHERE s.account IN ? AND g.game_key = s.game_key AND p.game = g.id \
             AND NOT EXISTS (SELECT 1 FROM events e WHERE e.game_key = s.game_key AND e.type = 'moved')",
        );
        for row in db.rows(select.list(accounts.to_vec()).by_index()).await? {
            found.push(row.get::<AccountName>("account")?);
        }
    }
    // Two servers then lock their rows in the same order.
    found.sort_by(|one, other| one.as_str().cmp(other.as_str()));
    Ok(found)
}

pub async fn put(tx: &mut Transaction<'_>, sightings: &[Sighting]) -> Result<()> {
    // Without a WHERE, SQLite would read ON as the start of a join.
    let upsert = Statement::new(
        "INSERT INTO sightings (account, seen_at) SELECT * FROM ? AS new WHERE true \
         ON CONFLICT (account) DO UPDATE SET seen_at = excluded.seen_at WHERE excluded.seen_at > sightings.seen_at",
    );
    tx.run_on(upsert, sightings).await.map(drop)
}

pub async fn last(db: &Db, account: AccountName) -> Result<Option<Moment>> {
    let select = Statement::new("SELECT seen_at FROM sightings WHERE account = ?");
    let rows = db.rows(select.bind(account)).await?;
    rows.first().map(|row| row.get("seen_at")).transpose()
}
