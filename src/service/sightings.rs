//! Notes which accounts have made a request lately. If the first player of a game never moves, this tells whether
//! the second one came.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::sleep;

use super::{Result, Transactions};
use crate::domain::account::AccountName;
use crate::domain::game::Moment;
use crate::runtime::Runtime;
use crate::store::sightings::{self, Sighting};

/// Another server learns of a request this much later, at most.
const STORE_EVERY: Duration = Duration::from_millis(200);

pub struct Sightings {
    transactions: Arc<Transactions>,
    unstored: Mutex<HashMap<AccountName, Moment>>,
    has_unstored: Notify,
}

impl Sightings {
    pub(super) fn start(runtime: &Runtime, transactions: &Arc<Transactions>) -> Arc<Sightings> {
        let sightings = Arc::new(Sightings {
            transactions: transactions.clone(),
            unstored: Mutex::default(),
            has_unstored: Notify::new(),
        });
        (runtime.supervisor).spawn("sightings", &sightings, Sightings::run);
        sightings
    }

    pub(super) fn note(&self, account: AccountName) {
        let now = self.transactions.clock.now();
        self.unstored.lock().insert(account, now);
        self.has_unstored.notify_one();
    }

    /// `since` is the start of a tournament game of the account's in which nobody has moved.
    pub(super) async fn has_seen(&self, account: AccountName, since: Moment) -> Result<bool> {
        let here = self.unstored.lock().get(&account).copied();
        let stored = sightings::last(&self.transactions.db, account).await?;
        Ok(here.max(stored) >= Some(since))
    }

    async fn run(self: Arc<Self>) {
        loop {
            self.has_unstored.notified().await;
            sleep(STORE_EVERY).await;
            if self.store().await.is_err() {
                self.has_unstored.notify_one();
            }
        }
    }

    async fn store(&self) -> Result<()> {
        let seen = self.unstored.lock().clone();
        let accounts = Vec::from_iter(seen.keys().copied());
        let awaited = sightings::awaited(&self.transactions.db, &accounts).await?;
        if !awaited.is_empty() {
            let rows = awaited.into_iter().filter_map(|account| {
                let seen_at = *seen.get(&account)?;
                Some(Sighting { account, seen_at })
            });
            let rows = Vec::from_iter(rows);
            let mut tx = self.transactions.begin().await?;
            sightings::put(&mut tx, &rows).await?;
            tx.commit().await?;
        }
        (self.unstored.lock()).retain(|account, at| seen.get(account) != Some(at));
        Ok(())
    }
}
