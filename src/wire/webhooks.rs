//! Webhooks, and how their deliveries are going.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use crate::domain::game::Invalid;
use crate::domain::{excerpt, listed, webhook};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"url": "https://bridge.example/plyboard", "types": ["your_turn", "game_finished"]})))]
pub struct WebhookRequest {
    /// Where to post each event. It is `https` or `http`, and its address must be public.
    #[schema(max_length = 2000)]
    pub url: String,
    /// The events to send. By default these are all that the token may read.
    #[schema(value_type = Option<Vec<lists::AccountNews>>, min_items = 1)]
    pub types: Option<Vec<String>>,
}

/// What is absent stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"enabled": true})))]
pub struct WebhookChangeRequest {
    #[schema(max_length = 2000)]
    pub url: Option<String>,
    #[schema(value_type = Option<Vec<lists::AccountNews>>, min_items = 1)]
    pub types: Option<Vec<String>>,
    /// Switches it on or off.
    pub enabled: Option<bool>,
}

/// Each once, in a fixed order.
pub fn read_event_types(names: &[String]) -> Result<Vec<String>, Invalid> {
    let mut types = lists::account_news();
    let tidy = |name: &String| name.trim().to_ascii_lowercase().replace('-', "_");
    let fault = match names.iter().find(|name| !types.contains(&&*tidy(name))) {
        Some(unknown) => format!("not \"{}\"", excerpt(unknown)),
        None if names.is_empty() => "but it is empty".into(),
        None => {
            types.retain(|known| names.iter().any(|name| tidy(name) == *known));
            return Ok(types.into_iter().map(String::from).collect());
        }
    };
    Err(Invalid::Request(format!(
        "The field types takes one or more of {}, {fault}.",
        listed(types, "and")
    )))
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub id: String,
    pub url: String,
    #[schema(value_type = Vec<lists::KnownNews>)]
    pub types: Vec<String>,
    pub account: String,
    /// The token that made it. The webhook ends with that token.
    pub token_id: String,
    #[schema(required)]
    pub token_label: Option<String>,
    pub enabled: bool,
    /// Why it was switched off. Null while it is on.
    #[schema(required)]
    pub disabled_reason: Option<String>,
    /// How many attempts in a row have failed.
    pub failures: u32,
    /// When the event that failed is tried again.
    #[schema(required, format = DateTime)]
    pub next_attempt_at: Option<String>,
    /// The last attempt, whether it worked or not.
    #[schema(required)]
    pub last_delivery: Option<Delivery>,
    #[schema(format = DateTime)]
    pub created_at: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// Its `webhook-id` header.
    pub id: String,
    #[schema(value_type = lists::KnownNews)]
    #[serde(rename = "type")]
    pub kind: String,
    #[schema(format = DateTime)]
    pub at: String,
    /// The receiver's HTTP status. Null if it did not answer.
    #[schema(required)]
    pub status: Option<u16>,
    /// What went wrong. Null if the event was delivered.
    #[schema(required)]
    pub error: Option<String>,
}

impl From<webhook::Webhook> for Webhook {
    fn from(webhook: webhook::Webhook) -> Webhook {
        let (owner, progress) = (webhook.owner, webhook.progress);
        Webhook {
            id: webhook.id.to_string(),
            url: webhook.url,
            types: webhook.types,
            account: owner.account.to_string(),
            token_id: owner.token_id,
            token_label: owner.token_label,
            enabled: progress.disabled_reason.is_none(),
            disabled_reason: progress.disabled_reason,
            failures: progress.failures,
            next_attempt_at: progress.retry_at.map(|at| at.to_string()),
            last_delivery: progress.last_attempt.map(|attempt| Delivery {
                id: attempt.event_id,
                kind: attempt.event_type,
                at: attempt.at.to_string(),
                status: attempt.status,
                error: attempt.error,
            }),
            created_at: webhook.created_at.to_string(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct NewWebhook {
    /// The key of its signatures. It is shown only here.
    pub secret: String,
    #[serde(flatten)]
    pub webhook: Webhook,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WebhookList {
    /// The oldest first.
    pub webhooks: Vec<Webhook>,
    #[schema(required)]
    pub next_cursor: Option<String>,
}
