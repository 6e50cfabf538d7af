//! What the workers of all webhooks share.

use std::sync::Arc;

use super::checkpoints::Checkpoints;
use super::sender::Sender;
use crate::domain::webhook::{Owner, Webhook};
use crate::service::jobs::{DeliverWebhook, Job};
use crate::service::news::{Item, Streams};
use crate::service::{ChangeLog, Games, Result};
use crate::store::{Db, webhooks};

/// Gives an event's type and its JSON, as a stream sends them.
pub type Render = fn(&Item) -> (String, Vec<u8>);

pub struct Deliveries {
    pub db: Arc<Db>,
    pub games: Arc<Games>,
    pub log: Arc<ChangeLog>,
    pub streams: Arc<Streams>,
    pub checkpoints: Arc<Checkpoints>,
    pub sender: Sender,
    pub render: Render,
}

impl Deliveries {
    /// None if the webhook has been changed or removed, its token has ended, its account is being
    /// renamed, or another server has taken it over.
    pub async fn owner_if_current(&self, webhook: &Webhook) -> Result<Option<Owner>> {
        let (job, now) = (DeliverWebhook::KIND.name, self.games.clock.now());
        let owner = webhooks::owner_if_held(&self.db, webhook.id, webhook.revision, job, now);
        let name = webhook.owner.account;
        Ok(owner
            .await?
            .filter(|owner| !owner.is_being_renamed && owner.account.as_str() == name.as_str()))
    }
}
