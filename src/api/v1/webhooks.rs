//! Webhooks.

use actix_web::http::header::{CACHE_CONTROL, LOCATION};
use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, get, patch, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::paging::Page;
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::json::{json, ok};
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Keyed, Params, query};
use crate::api::request::IdempotencyKey;
use crate::domain::game::WebhookId;
use crate::service::webhooks::{Change, no_such_webhook};
use crate::service::{Identity, Right, Webhooks};
use crate::store::webhooks::Reach;
use crate::wire::{
    NewWebhook, Webhook, WebhookChangeRequest, WebhookList, WebhookRequest, lists, read_event_types,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfWebhook {
    /// The webhook's id
    id: String,
}

impl OfWebhook {
    fn id(&self) -> Result<WebhookId> {
        Ok(WebhookId::parse(&self.id).ok_or_else(no_such_webhook)?)
    }
}

async fn as_owner(caller: &Caller) -> Result<Reach> {
    let session = caller.require_session(Right::ManageWebhooks).await?;
    if caller.identity().await?.has(Right::ManageOwnTokens) {
        return Ok(Reach::Account(session.account));
    }
    Ok(Reach::Token(session.token))
}

/// A token cannot have a webhook send it what it could not read itself.
fn check_may_read(by: Identity, kind: &str) -> Result<()> {
    if kind == "message" {
        by.check(Right::PlayAsAccount)?;
    }
    Ok(())
}

async fn as_owner_or_admin(caller: &Caller) -> Result<Reach> {
    if caller.identity().await?.has(Right::Administer) {
        return Ok(Reach::All);
    }
    as_owner(caller).await
}

/// Make a webhook
///
/// From now on, the server posts each of your account's events to `url`. The body is a `News`, as in
/// `GET /v1/me/events`. It is signed with the webhook's `secret`, as the Standard Webhooks specification
/// describes.
///
/// Answer with a 2xx status within 10 seconds. Otherwise the event is sent again with the same `webhook-id`
/// header, after pauses that grow from a second to an hour. After about a day of failures, or one answer of
/// 410, the webhook is switched off.
///
/// The webhook ends when the token that made it is revoked or expires.
#[utoipa::path(
    tag = "Webhooks",
    security(("bearer" = [])),
    params(IdempotencyKey),
    request_body = WebhookRequest,
    responses(
        (status = 201, description = "The webhook, with its secret", body = NewWebhook),
        (status = 404, description = "`not_found`: the request is a repeat, and its webhook has been removed"),
        (status = 409, description = "`limit_reached`: an account may have 10, and a server 5,000"),
        (status = 422, description = "`invalid_options`: the address is not public. Or `idempotency_key_reused`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/webhooks")]
pub async fn create_webhook(
    webhooks: Data<Webhooks>,
    caller: Caller,
    Keyed(key, _): Keyed,
    Body(body): Body<WebhookRequest>,
) -> Result {
    let session = caller.require_session(Right::SetWebhook).await?;
    let by = caller.identity().await?;
    let types = match &body.types {
        Some(names) => read_event_types(names)?,
        None => (lists::account_news().into_iter())
            .filter(|kind| check_may_read(by, kind).is_ok())
            .map(String::from)
            .collect(),
    };
    for kind in &types {
        check_may_read(by, kind)?;
    }
    let owner = format!("{} {}", session.owner_name, session.token_id);
    let key = key.to_make("webhook", &owner, &body);
    let made = webhooks.create(&session, &body.url, &types, key).await?;
    let mut response = HttpResponse::Created();
    response
        .insert_header((LOCATION, format!("/v1/webhooks/{}", made.id)))
        .insert_header((CACHE_CONTROL, "no-store"));
    let (secret, webhook) = (made.secret.clone(), made.into());
    Ok(json(&mut response, &NewWebhook { secret, webhook }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ListParams {
    /// If true, lists the webhooks of every account. Only an admin can ask for this.
    #[serde(default, deserialize_with = "params::flag")]
    all: Option<bool>,
}

query! {
    struct ListQuery { wanted: ListParams, page: Page }
}

/// List your webhooks
///
/// Lists the webhooks that your token made, each with its last delivery. If the token also has the scope
/// `account`, you get all of the account's webhooks.
#[utoipa::path(
    tag = "Webhooks",
    security(("bearer" = [])),
    params(ListQuery),
    responses((status = 200, description = "A page of webhooks", body = WebhookList), UsesDatabase),
)]
#[get("/v1/webhooks")]
pub async fn list_webhooks(
    webhooks: Data<Webhooks>,
    caller: Caller,
    Params(ListQuery { wanted, page }): Params<ListQuery>,
) -> Result {
    let reach = if wanted.all == Some(true) {
        caller.require(Right::Administer).await?;
        Reach::All
    } else {
        as_owner(&caller).await?
    };
    let read = async |skipped, most| webhooks.list(reach, skipped, most).await;
    let (found, next_cursor) = page.read(read).await?;
    Ok(ok(&WebhookList {
        webhooks: found.into_iter().map(Webhook::from).collect(),
        next_cursor,
    }))
}

/// Read a webhook
///
/// Shows whether the webhook is on, and how its last delivery went. Send the token that made it, or another
/// token of the account that also has the scope `account`. An admin can read any webhook.
#[utoipa::path(
    tag = "Webhooks",
    security(("bearer" = [])),
    params(OfWebhook),
    responses((status = 200, description = "The webhook", body = Webhook), UsesDatabase),
)]
#[get("/v1/webhooks/{id}")]
pub async fn get_webhook(
    webhooks: Data<Webhooks>,
    path: Path<OfWebhook>,
    caller: Caller,
    _none: Params,
) -> Result {
    let reach = as_owner_or_admin(&caller).await?;
    Ok(ok(&Webhook::from(webhooks.get(path.id()?, reach).await?)))
}

/// Change a webhook
///
/// Changes the webhook's URL or its types of event, or switches it on or off. Its secret stays the same. If
/// the webhook is on afterwards, deliveries start again at once, with the first event that the receiver has
/// not had.
///
/// Send the token that made it, or another token of the account that also has the scope `account`.
#[utoipa::path(
    tag = "Webhooks",
    security(("bearer" = [])),
    params(OfWebhook),
    request_body = Option<WebhookChangeRequest>,
    responses(
        (status = 200, description = "The webhook", body = Webhook),
        (status = 422, description = "`invalid_options`: the address is not public"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[patch("/v1/webhooks/{id}")]
pub async fn update_webhook(
    webhooks: Data<Webhooks>,
    path: Path<OfWebhook>,
    caller: Caller,
    _none: Params,
    Body(body): Body<WebhookChangeRequest>,
) -> Result {
    let by = caller.require(Right::SetWebhook).await?;
    let (id, reach) = (path.id()?, as_owner(&caller).await?);
    let change = Change {
        url: body.url,
        types: body.types.as_deref().map(read_event_types).transpose()?,
        is_enabled: body.enabled,
    };
    if change.url.is_some() || change.types.is_some() {
        let before = webhooks.get(id, reach).await?;
        for kind in change.types.as_ref().unwrap_or(&before.types) {
            check_may_read(by, kind)?;
        }
    }
    Ok(ok(&Webhook::from(
        webhooks.change(id, reach, change).await?,
    )))
}

/// Remove a webhook
///
/// Send the token that made the webhook, or another token of the account that also has the scope `account`.
/// An admin can remove any webhook.
#[utoipa::path(
    tag = "Webhooks",
    security(("bearer" = [])),
    params(OfWebhook),
    responses((status = 204, description = "The webhook is removed, and no further delivery will begin"), UsesDatabase),
)]
#[delete("/v1/webhooks/{id}")]
pub async fn delete_webhook(
    webhooks: Data<Webhooks>,
    path: Path<OfWebhook>,
    caller: Caller,
    _none: Params,
) -> Result {
    let (reach, by) = (as_owner_or_admin(&caller).await?, caller.identity().await?);
    webhooks.remove(path.id()?, reach, by).await?;
    Ok(HttpResponse::NoContent().finish())
}
