//! Webhooks, and how their deliveries are going.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use crate::domain::game::Invalid;
use crate::domain::{excerpt, listed, webhook};

/// The webhook to make.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"url": "https://bridge.example/plyboard", "types": ["your_turn", "game_finished"]})))]
pub struct WebhookRequest {
    /// The `https` or `http` URL to post each event to. Its address must be public, unless the server's
    /// operator has allowed that network.
    #[schema(max_length = 2000)]
    pub url: String,
    /// The types of event to send. The default is every type that your token may read. The type `message`
    /// needs the scope `play`.
    #[schema(value_type = Option<Vec<lists::AccountNews>>, min_items = 1)]
    pub types: Option<Vec<String>>,
}

/// The changes to make to a webhook. A field that you leave out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"enabled": true})))]
pub struct WebhookChangeRequest {
    /// The new URL to post each event to.
    #[schema(max_length = 2000)]
    pub url: Option<String>,
    /// The types of event to send from now on.
    #[schema(value_type = Option<Vec<lists::AccountNews>>, min_items = 1)]
    pub types: Option<Vec<String>>,
    /// False pauses the webhook. True switches it on again, also after failures have switched it off.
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

/// A URL that the server posts an account's events to, and how the deliveries are going.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    /// The webhook's id.
    pub id: String,
    /// The URL that each event is posted to.
    pub url: String,
    /// The types of event that are sent.
    #[schema(value_type = Vec<lists::KnownNews>)]
    pub types: Vec<String>,
    /// The name of the account whose events are sent.
    pub account: String,
    /// The id of the token that made the webhook. The webhook ends when that token is revoked or expires.
    pub token_id: String,
    /// That token's label, or null.
    #[schema(required)]
    pub token_label: Option<String>,
    /// Whether the webhook is switched on.
    pub enabled: bool,
    /// Why the webhook was switched off. It is null while the webhook is on.
    #[schema(required)]
    pub disabled_reason: Option<String>,
    /// How many attempts in a row have failed.
    pub failures: u32,
    /// When the server will next try the event that failed. It is null if no retry is due.
    #[schema(required, format = DateTime)]
    pub next_attempt_at: Option<String>,
    /// The last attempt to deliver an event, whether or not it worked. It is null before the first.
    #[schema(required)]
    pub last_delivery: Option<Delivery>,
    /// When the webhook was made.
    #[schema(format = DateTime)]
    pub created_at: String,
}

/// One attempt to post an event to a webhook.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// The event's id, which was sent in the `webhook-id` header.
    pub id: String,
    /// The event's type.
    #[schema(value_type = lists::KnownNews)]
    #[serde(rename = "type")]
    pub kind: String,
    /// When the attempt was made.
    #[schema(format = DateTime)]
    pub at: String,
    /// The HTTP status that the receiver answered with. It is null if there was no answer.
    #[schema(required)]
    pub status: Option<u16>,
    /// What went wrong. It is null if the event was delivered.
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

/// A webhook that was just made, with its secret.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct NewWebhook {
    /// The key for checking each delivery's signature. It begins with `whsec_`. Keep it, because it is
    /// shown only once.
    pub secret: String,
    #[serde(flatten)]
    pub webhook: Webhook,
}

/// A page of webhooks.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WebhookList {
    /// The webhooks, the oldest first.
    pub webhooks: Vec<Webhook>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
    #[schema(required)]
    pub next_cursor: Option<String>,
}
