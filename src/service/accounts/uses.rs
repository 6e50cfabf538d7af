//! When each token was last used. A request only notes that in memory, and a loop stores the notes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::domain::game::{Moment, TokenHash};
use crate::service::{Core, Result, Transactions};
use crate::store::Lock;
use crate::store::tokens::{self, Use};

/// A busy token costs one row's write in this time.
const PRECISION_MS: i64 = 60_000;
const STORE_EVERY: Duration = Duration::from_secs(5);

pub struct Uses {
    transactions: Arc<Transactions>,
    unstored: Mutex<HashMap<[u8; 32], Moment>>,
}

impl Uses {
    pub(super) fn start(core: &Core) -> Arc<Uses> {
        let uses = Arc::new(Uses {
            transactions: core.transactions.clone(),
            unstored: Mutex::default(),
        });
        let supervisor = &core.runtime.supervisor;
        supervisor.spawn("storing tokens' uses", &uses, Uses::run);
        uses
    }

    /// `stored` is the last use that the database has.
    pub(super) fn note(&self, token: TokenHash, stored: Option<Moment>, now: Moment) {
        if stored.is_none_or(|stored| now.ms_since(stored) >= PRECISION_MS) {
            self.unstored.lock().insert(token.0, now);
        }
    }

    pub(super) fn unstored(&self, token: TokenHash) -> Option<Moment> {
        self.unstored.lock().get(&token.0).copied()
    }

    async fn run(self: Arc<Self>) {
        loop {
            tokio::time::sleep(STORE_EVERY).await;
            // The heartbeat logs an outage, and the notes keep until the next time.
            let _ = self.store().await;
        }
    }

    async fn store(&self) -> Result<()> {
        let noted = self.unstored.lock().clone();
        if noted.is_empty() {
            return Ok(());
        }
        let uses = Vec::from_iter(noted.iter().map(|(&hash, &last_used_at)| Use {
            token_hash: TokenHash(hash),
            last_used_at,
        }));
        let mut tx = self.transactions.begin().await?;
        // Whoever else changes several tokens holds this lock, so the two cannot deadlock.
        tx.lock(Lock::Lobby).await?;
        tokens::note_uses(&mut tx, &uses).await?;
        tx.commit().await?;
        let mut unstored = self.unstored.lock();
        unstored.retain(|hash, at| noted.get(hash) != Some(at));
        Ok(())
    }
}
