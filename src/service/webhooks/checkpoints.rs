//! Stores the webhooks' cursors, many in one transaction, so that a delivery costs no write of its own. After a
//! crash, the events since the last stored cursor are delivered again.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::sleep;

use crate::domain::game::WebhookId;
use crate::service::{Result, Transactions};
use crate::store::webhooks::{self, Checkpoint};

const REST: Duration = Duration::from_millis(200);
/// On SQLite, moves wait for one such transaction.
const AT_ONCE: usize = 128;

pub struct Checkpoints {
    transactions: Arc<Transactions>,
    unsaved: Mutex<HashMap<WebhookId, Checkpoint>>,
    has_unsaved: Notify,
    /// Held while any are being stored, so that an older one cannot overtake a newer.
    saving: tokio::sync::Mutex<()>,
}

impl Checkpoints {
    pub fn new(transactions: Arc<Transactions>) -> Checkpoints {
        Checkpoints {
            transactions,
            unsaved: Mutex::default(),
            has_unsaved: Notify::new(),
            saving: tokio::sync::Mutex::default(),
        }
    }

    pub fn save_soon(&self, checkpoint: Checkpoint) {
        self.unsaved.lock().insert(checkpoint.id, checkpoint);
        self.has_unsaved.notify_one();
    }

    /// Stores at once what this server has not yet stored of one webhook.
    pub async fn flush(&self, id: WebhookId) -> Result<()> {
        self.save(&[id]).await
    }

    pub async fn flush_all(&self) -> Result<()> {
        let ids = Vec::from_iter(self.unsaved.lock().keys().copied());
        for ids in ids.chunks(AT_ONCE) {
            self.save(ids).await?;
        }
        Ok(())
    }

    pub async fn run(self: Arc<Self>) {
        loop {
            self.has_unsaved.notified().await;
            // The heartbeat logs an outage.
            if self.flush_all().await.is_err() {
                self.has_unsaved.notify_one();
            }
            sleep(REST).await;
        }
    }

    async fn save(&self, ids: &[WebhookId]) -> Result<()> {
        let _saving = self.saving.lock().await;
        let taken = Vec::from_iter(ids.iter().filter_map(|id| self.unsaved.lock().remove(id)));
        if taken.is_empty() {
            return Ok(());
        }
        let saved = async {
            let mut tx = self.transactions.begin().await?;
            webhooks::save(&mut tx, &taken).await?;
            tx.commit().await
        };
        let saved = saved.await;
        if saved.is_err() {
            let mut unsaved = self.unsaved.lock();
            for checkpoint in taken {
                unsaved.entry(checkpoint.id).or_insert(checkpoint);
            }
        }
        Ok(saved?)
    }
}
