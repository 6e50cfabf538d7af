//! Deletes settled challenges, idempotency keys, OAuth's codes and expired tokens once nobody can need them.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::{Core, Result, Transactions};
use crate::store::{Lock, authorization_codes, challenges, receipts, tokens};

/// A day longer than the change log, whose streams read a challenge when they tell of it.
const KEPT_MS: i64 = 8 * 24 * 60 * 60 * 1000;
/// For so long after a code has expired, a second use of it still revokes its token.
const CODES_KEPT_MS: i64 = 60 * 60 * 1000;
const TIDY_EVERY: Duration = Duration::from_secs(600);
/// One page is a short write, and the pause after it leaves the database to the players.
const PAGE: u32 = 500;
const BETWEEN_PAGES: Duration = Duration::from_millis(50);

pub(super) fn start(core: &Core) {
    let supervisor = &core.runtime.supervisor;
    supervisor.spawn("tidying", &core.transactions, run);
}

async fn run(transactions: Arc<Transactions>) {
    loop {
        // The heartbeat logs an outage, and the rows keep until the next time.
        let has_more = delete_page(&transactions).await.unwrap_or(false);
        let has_more = has_more | delete_tokens(&transactions).await.unwrap_or(false);
        sleep(if has_more { BETWEEN_PAGES } else { TIDY_EVERY }).await;
    }
}

/// Tells whether there may be more.
async fn delete_page(transactions: &Transactions) -> Result<bool> {
    let now = transactions.clock.now();
    let limit = now.plus_ms(-KEPT_MS);
    let mut tx = transactions.begin().await?;
    let deleted = [
        challenges::delete_settled(&mut tx, limit, PAGE).await?,
        receipts::delete_old(&mut tx, limit, PAGE).await?,
        authorization_codes::delete_old(&mut tx, now.plus_ms(-CODES_KEPT_MS), PAGE).await?,
    ];
    tx.commit().await?;
    Ok(deleted.contains(&(PAGE as usize)))
}

/// The same for tokens. These have stopped working already, so nobody needs to be told.
async fn delete_tokens(transactions: &Transactions) -> Result<bool> {
    let mut tx = transactions.begin().await?;
    let expired = tokens::expired(&mut tx, transactions.clock.now(), PAGE).await?;
    if !expired.is_empty() {
        tx.lock(Lock::Lobby).await?;
        tokens::remove(&mut tx, &expired).await?;
        tx.commit().await?;
    }
    Ok(expired.len() == PAGE as usize)
}
