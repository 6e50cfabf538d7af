//! Webhooks: making, changing and removing them. `job.rs` and `worker.rs` deliver their events.

mod address;
mod checkpoints;
mod deliveries;
mod job;
mod sender;
mod signature;
mod worker;

use std::sync::Arc;

use ipnet::IpNet;

pub use deliveries::Render;

use super::games::create::new_id;
use super::jobs::{self, DeliverWebhook, Job};
use super::news::{Streams, unless_lost};
use super::{
    Core, Identity, Result, ServiceError, Session, Transaction, Transactions, idempotency,
};
use crate::domain::account::AccountName;
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{GameStatus, Moment, WebhookId};
use crate::domain::webhook::{GameCursor, Progress, Webhook, has_turns};
use crate::store::log::{self, Entry};
use crate::store::receipts::RequestKey;
use crate::store::webhooks::{self, Checkpoint, NewWebhook, Reach};
use crate::store::{Lock, Readers, Source, games};
use checkpoints::Checkpoints;
use deliveries::Deliveries;
use sender::Sender;

const MOST_OF_ACCOUNT: usize = 10;
const MOST_ON_SERVER: usize = DeliverWebhook::KIND.budget;

pub struct Settings {
    /// Those that a webhook may reach although they are not public.
    pub networks: Vec<IpNet>,
    pub render: Render,
}

/// What is absent stays as it is.
pub struct Change {
    pub url: Option<String>,
    pub types: Option<Vec<String>>,
    pub is_enabled: Option<bool>,
}

pub struct Webhooks {
    transactions: Arc<Transactions>,
    deliveries: Arc<Deliveries>,
}

impl Webhooks {
    pub(super) fn start(
        core: &Core,
        streams: Arc<Streams>,
        Settings { networks, render }: Settings,
        connections: usize,
    ) -> Arc<Webhooks> {
        let (runtime, transactions) = (&core.runtime, core.transactions.clone());
        let checkpoints = Arc::new(Checkpoints::new(transactions.clone()));
        (runtime.supervisor).spawn("webhooks", &checkpoints, Checkpoints::run);
        let deliveries = Arc::new(Deliveries {
            db: runtime.db.through(Readers::Webhooks),
            games: core.games.clone(),
            log: core.log.clone(),
            streams,
            checkpoints,
            sender: Sender::new(networks, runtime.clock.clone(), connections),
            render,
        });
        jobs::register(runtime, &deliveries, job::run);
        Arc::new(Webhooks {
            transactions,
            deliveries,
        })
    }

    /// It is sent what happens from now on.
    pub async fn create(
        &self,
        session: &Session,
        url: &str,
        types: &[String],
        key: Option<RequestKey>,
    ) -> Result<Webhook> {
        let url = self.deliveries.sender.check_url(url).await?;
        let mut progress = self.present(session.account).await?;
        if !has_turns(types) {
            progress.games.clear();
        }
        let (mut tx, now) = (self.begin().await?, self.now());
        let (id, reach) = (WebhookId(new_id()), Reach::Token(session.token));
        if let Some(earlier) = idempotency::claim(&mut tx, key.as_ref(), id).await? {
            return find(&mut tx, earlier, reach, now).await;
        }
        check_room(&mut tx, session.account, now).await?;
        let new = NewWebhook {
            token: session.token,
            secret: signature::new_secret(),
            created_at: now,
            url: url.as_str(),
            types,
            start: Checkpoint {
                id,
                revision: 0,
                progress,
            },
        };
        webhooks::add(&mut tx, new).await?;
        // It is found through its token, which may have been revoked since the request began.
        let webhook = webhooks::get(&mut tx, id, reach, now).await?;
        let webhook = webhook.ok_or(ServiceError::InvalidToken)?;
        tx.schedule(DeliverWebhook(id).due_at(now).held_by(&self.deliveries.db));
        tx.commit().await?;
        Ok(webhook)
    }

    pub async fn get(&self, id: WebhookId, reach: Reach) -> Result<Webhook> {
        find(&*self.deliveries.db, id, reach, self.now()).await
    }

    pub async fn list(&self, reach: Reach, skipped: u32, most: u32) -> Result<Vec<Webhook>> {
        Ok(webhooks::list(&self.deliveries.db, reach, self.now(), skipped, most).await?)
    }

    /// A webhook that is on afterwards is tried at once, from the first event that it has not had.
    pub async fn change(&self, id: WebhookId, reach: Reach, change: Change) -> Result<Webhook> {
        let account = self.get(id, reach).await?.owner.account;
        let url = match &change.url {
            Some(url) => Some(self.deliveries.sender.check_url(url).await?),
            None => None,
        };
        let fresh = self.present(account).await?;
        self.deliveries.checkpoints.flush(id).await?;
        let (mut tx, now) = (self.begin().await?, self.now());
        let mut webhook = find(&mut tx, id, reach, now).await?;
        let had_turns = has_turns(&webhook.types);
        webhook.url = url.map_or(webhook.url, String::from);
        webhook.types = change.types.unwrap_or(webhook.types);
        webhook.revision += 1;
        let progress = &mut webhook.progress;
        // The log is not kept for a webhook that is off.
        let is_too_old = progress.log < log::span(&mut tx).await?.first - 1;
        if is_too_old {
            progress.log = fresh.log;
        }
        if !has_turns(&webhook.types) {
            progress.games.clear();
        } else if is_too_old || !had_turns {
            progress.games = fresh.games;
        }
        progress.disabled_reason = match (change.is_enabled, progress.disabled_reason.take()) {
            (Some(true), _) => None,
            (Some(false), None) => Some("Its owner switched it off.".into()),
            (_, reason) => reason,
        };
        progress.retry_at = None;
        if progress.disabled_reason.is_none() {
            progress.failures = 0;
            tx.schedule(DeliverWebhook(id).due_at(now).held_by(&self.deliveries.db));
        }
        webhooks::change(&mut tx, &webhook).await?;
        tx.log(now, [Entry::WebhookChanged(id)]);
        tx.commit().await?;
        Ok(webhook)
    }

    /// No attempt begins after this returns.
    pub async fn remove(&self, id: WebhookId, reach: Reach, by: Identity) -> Result<()> {
        let (mut tx, now) = (self.begin().await?, self.now());
        let account = find(&mut tx, id, reach, now).await?.owner.account;
        webhooks::remove(&mut tx, id).await?;
        tx.cancel(DeliverWebhook(id).due_at(now));
        tx.log(now, [Entry::WebhookChanged(id)]);
        if by.account() != Some(account) {
            let subject = Subject::Account(account);
            tx.audit(by, AdminAction::WebhookRemoved, subject).await?;
        }
        Ok(tx.commit().await?)
    }

    /// Stores how far each has come, so that a restart repeats as little as it can.
    pub async fn flush(&self) -> Result<()> {
        self.deliveries.checkpoints.flush_all().await
    }

    fn now(&self) -> Moment {
        self.transactions.clock.now()
    }

    /// Tokens are revoked under the same lock.
    async fn begin(&self) -> Result<Transaction<'_>> {
        let mut tx = self.transactions.begin().await?;
        tx.lock(Lock::Lobby).await?;
        Ok(tx)
    }

    /// The progress of a webhook that has had all that has happened so far. The log is read first, so
    /// a game that starts meanwhile is not missed.
    async fn present(&self, account: AccountName) -> Result<Progress> {
        let db = &*self.deliveries.db;
        self.deliveries.log.applied().await?;
        let mut progress = Progress {
            log: log::span(db).await?.last,
            ..Progress::default()
        };
        for (_, id) in games::in_play(db, account).await? {
            if let Some(stored) = unless_lost(self.deliveries.games.load(id).await.map(Some))?
                && stored.game.state().status() == GameStatus::Active
                && let Some(side) = stored.game.state().seat_of(account.into())
            {
                let next = stored.version() + 1;
                progress.games.insert(id, GameCursor { side, next });
            }
        }
        Ok(progress)
    }
}

pub fn no_such_webhook() -> ServiceError {
    ServiceError::NotFound("You have no webhook with this id.".into())
}

async fn find(from: impl Source, id: WebhookId, reach: Reach, now: Moment) -> Result<Webhook> {
    let found = webhooks::get(from, id, reach, now).await?;
    found.ok_or_else(no_such_webhook)
}

async fn check_room(tx: &mut Transaction<'_>, account: AccountName, now: Moment) -> Result<()> {
    if webhooks::count(&mut *tx, Reach::Account(account), now).await? >= MOST_OF_ACCOUNT {
        return Err(ServiceError::LimitReached(format!(
            "An account may have {MOST_OF_ACCOUNT} webhooks. Remove one first."
        )));
    }
    if webhooks::count(tx, Reach::All, now).await? >= MOST_ON_SERVER {
        return Err(ServiceError::LimitReached(format!(
            "This server has {MOST_ON_SERVER} webhooks, which is as many as it may. Poll GET /v1/me/news instead."
        )));
    }
    Ok(())
}
