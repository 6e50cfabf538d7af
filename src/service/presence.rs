//! Who is online: counted here, and stored for the other servers.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::sleep;

use crate::domain::account::AccountName;
use crate::domain::game::Moment;
use crate::runtime::{Clock, Runtime};
use crate::service::{Result, ServiceError, Sightings, Transactions};
use crate::store::{Db, presences};

const MOST_STREAMS: usize = 20;
/// A server that has been silent for this long has nobody online.
const SEEN_WITHIN_MS: i64 = 5000;
const REST: Duration = Duration::from_millis(100);

pub struct Presence {
    db: Arc<Db>,
    clock: Arc<Clock>,
    transactions: Arc<Transactions>,
    streams: Mutex<HashMap<AccountName, usize>>,
    changed: Notify,
    pub(super) sightings: Arc<Sightings>,
}

/// One open stream of an account.
pub(super) struct OnlineGuard(Arc<Presence>, AccountName);

impl Presence {
    pub(super) fn start(runtime: &Runtime, transactions: &Arc<Transactions>) -> Arc<Presence> {
        let presence = Arc::new(Presence {
            db: runtime.db.clone(),
            clock: runtime.clock.clone(),
            transactions: transactions.clone(),
            sightings: Sightings::start(runtime, transactions),
            streams: Mutex::default(),
            changed: Notify::new(),
        });
        runtime
            .supervisor
            .spawn("presence", &presence, Presence::run);
        presence
    }

    pub(super) fn arrive(self: &Arc<Self>, account: AccountName) -> Result<OnlineGuard> {
        let mut streams = self.streams.lock();
        let count = streams.entry(account).or_default();
        if *count == MOST_STREAMS {
            let why = format!("An account may have {MOST_STREAMS} streams open on a server.");
            return Err(ServiceError::RateLimited { why, wait_s: 10 });
        }
        *count += 1;
        self.changed.notify_one();
        Ok(OnlineGuard(self.clone(), account))
    }

    /// Those of `accounts` that are online.
    pub async fn among(&self, accounts: &[AccountName]) -> Result<HashSet<AccountName>> {
        if accounts.is_empty() {
            return Ok(HashSet::new());
        }
        let since = self.clock.now().plus_ms(-SEEN_WITHIN_MS);
        let mut online = presences::elsewhere(&self.db, accounts, since).await?;
        let streams = self.streams.lock();
        online.extend(
            accounts
                .iter()
                .filter(|account| streams.contains_key(account)),
        );
        Ok(online)
    }

    /// Whether the account is online, or has been since a tournament game of its own began.
    pub(super) async fn has_come(&self, account: AccountName, began_at: Moment) -> Result<bool> {
        let is_online = !self.among(&[account]).await?.is_empty();
        Ok(is_online || self.sightings.has_seen(account, began_at).await?)
    }

    pub async fn bots(&self, most: u32) -> Result<Vec<AccountName>> {
        let since = self.clock.now().plus_ms(-SEEN_WITHIN_MS);
        Ok(presences::bots(&self.db, since, most).await?)
    }

    async fn run(self: Arc<Self>) {
        // None where it is not known what the database has.
        let mut stored = None;
        loop {
            self.changed.notified().await;
            stored = self.store(stored).await.ok();
            if stored.is_none() {
                self.changed.notify_one();
            }
            sleep(REST).await;
        }
    }

    async fn store(&self, stored: Option<HashSet<AccountName>>) -> Result<HashSet<AccountName>> {
        let here = HashSet::from_iter(self.streams.lock().keys().copied());
        let mut tx = self.transactions.begin().await?;
        if stored.is_none() {
            presences::reset(&mut tx).await?;
        }
        let stored = stored.unwrap_or_default();
        presences::update(
            &mut tx,
            &Vec::from_iter(&here - &stored),
            &Vec::from_iter(&stored - &here),
        )
        .await?;
        tx.commit().await?;
        Ok(here)
    }
}

impl Drop for OnlineGuard {
    fn drop(&mut self) {
        let OnlineGuard(presence, account) = self;
        presence.sightings.note(*account);
        let mut streams = presence.streams.lock();
        if let Some(count @ 2..) = streams.remove(account) {
            streams.insert(*account, count - 1);
        }
        presence.changed.notify_one();
    }
}
