//! Which accounts have a stream open on which server.

use std::collections::HashSet;

use super::Result;
use super::db::{Db, Statement, Transaction};
use crate::domain::account::AccountName;
use crate::domain::game::Moment;

records! {
    struct Presence {
        account: AccountName,
        server: i64,
    }
}

pub async fn update(
    tx: &mut Transaction<'_>,
    came: &[AccountName],
    left: &[AccountName],
) -> Result<()> {
    let server = tx.db.server;
    let rows = |accounts: &[AccountName]| {
        Vec::from_iter(accounts.iter().map(|&account| Presence { account, server }))
    };
    // Without a WHERE, SQLite would read ON as the start of a join.
    let insert = Statement::new(
        "INSERT INTO presences (account, server) SELECT * FROM ? AS new WHERE true ON CONFLICT DO NOTHING",
    );
    tx.run_on(insert, &rows(came)).await?;
    let delete = Statement::new(
        "DELETE FROM presences WHERE (account, server) IN (SELECT account, server FROM ? AS old)",
    );
    tx.run_on(delete.by_index(), &rows(left)).await.map(drop)
}

/// Removes the rows of this server, and of those that are gone.
pub async fn reset(tx: &mut Transaction<'_>) -> Result<()> {
    let delete = Statement::new(
        "DELETE FROM presences WHERE server NOT IN (SELECT server FROM servers WHERE server <> ?)",
    );
    tx.run(delete.bind(tx.db.server)).await.map(drop)
}

/// Those of `accounts` that are on another server which has been seen `since`. `accounts` is not empty.
pub async fn elsewhere(
    db: &Db,
    accounts: &[AccountName],
    since: Moment,
) -> Result<HashSet<AccountName>> {
    let select = Statement::new(
        "SELECT p.account FROM presences p JOIN servers s ON s.server = p.server WHERE s.server <> ? AND s.seen_at > ? AND p.account IN ?",
    );
    let rows = db
        .rows(select.bind(db.server).bind(since).list(accounts.to_vec()))
        .await?;
    rows.iter().map(|row| row.get("account")).collect()
}

/// The bots' accounts that are on any server which has been seen `since`, by name.
pub async fn bots(db: &Db, since: Moment, most: u32) -> Result<Vec<AccountName>> {
    let select = Statement::new(
        "SELECT DISTINCT p.account FROM presences p JOIN servers s ON s.server = p.server JOIN accounts a ON a.name = p.account \
         WHERE s.seen_at > ? AND a.is_bot = 1 ORDER BY p.account LIMIT ?",
    );
    let rows = db.rows(select.bind(since).bind(most)).await?;
    rows.iter().map(|row| row.get("account")).collect()
}
