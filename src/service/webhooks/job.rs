//! Each webhook that is switched on has a job, which lasts as long as it does. So one server at a time
//! delivers it, and another takes over if that one dies.

use std::io;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::time::sleep;

use super::deliveries::Deliveries;
use super::worker::{Stop, Worker};
use crate::domain::game::WebhookId;
use crate::domain::webhook::Webhook;
use crate::runtime::Versioned;
use crate::service::hub::{Topic, Watch};
use crate::service::jobs::DeliverWebhook;
use crate::service::{Result, ServiceError};
use crate::store::webhooks::{self, Reach};

const WHILE_RENAMING: Duration = Duration::from_millis(250);

/// Other jobs share their thread with the commits of moves, which signing and TLS would hold up.
static THREAD: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    let mut runtime = Builder::new_multi_thread();
    let runtime = runtime.worker_threads(1).thread_name("webhooks");
    runtime.enable_all().build()
});

pub async fn run(deliveries: Arc<Deliveries>, DeliverWebhook(id): DeliverWebhook) -> Result<()> {
    let thread = THREAD.as_ref();
    let thread = thread.map_err(|error| ServiceError::Internal(error.to_string()))?;
    thread.spawn(deliver(deliveries, id)).await?
}

/// Returns `Ok` once the webhook is gone or switched off.
async fn deliver(deliveries: Arc<Deliveries>, id: WebhookId) -> Result<()> {
    let Deliveries { db, games, log, .. } = &*deliveries;
    loop {
        if games.hub().is_closed() {
            return Err(ServiceError::stopping());
        }
        let changes = games.hub().watch(Topic::Webhook(id));
        deliveries.checkpoints.flush(id).await?;
        let webhook = webhooks::get(&**db, id, Reach::All, games.clock.now()).await?;
        let Some(webhook) = webhook.filter(|webhook| webhook.progress.disabled_reason.is_none())
        else {
            return Ok(());
        };
        if webhook.owner.is_being_renamed {
            sleep(WHILE_RENAMING).await;
            continue;
        }
        let revocations = games.hub().watch(Topic::Revocations(webhook.owner.account));
        if deliveries.owner_if_current(&webhook).await?.is_none() {
            // If this server still holds the job, its scheduler starts it again.
            return Err(ServiceError::busy("a change to this webhook"));
        }
        // After a renaming, the part of the log that is in memory must have the new name.
        log.caught_up().await;
        let stop = tokio::select! {
            stop = Worker::run(&deliveries, webhook.clone()) => stop,
            stop = outdated(&deliveries, &webhook, changes, revocations) => stop,
        };
        if let Stop::Failed(error) = stop {
            return Err(error);
        }
    }
}

/// Returns when the worker should stop, which may be in a long pause or have nothing to do.
async fn outdated(
    deliveries: &Deliveries,
    webhook: &Webhook,
    mut changes: Watch,
    mut revocations: Watch,
) -> Stop {
    let (mut changed, mut revoked) = (-1, -1);
    loop {
        let (seen, latest) = tokio::select! {
            latest = changes.after(changed) => (&mut changed, latest),
            latest = revocations.after(revoked) => (&mut revoked, latest),
        };
        let Some(latest) = latest else {
            return Stop::Outdated;
        };
        *seen = latest.version();
        match deliveries.owner_if_current(webhook).await {
            Ok(Some(_)) => {}
            Ok(None) => return Stop::Outdated,
            Err(error) => return Stop::Failed(error),
        }
    }
}
