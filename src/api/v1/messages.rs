//! Messages between a game's two seats.

use actix_web::http::header::{CacheControl, CacheDirective};
use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, get, post, put};
use serde::Deserialize;
use utoipa::IntoParams;

use super::wait::Wait;
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::json::json;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Keyed, NO_LIMIT, Params, query};
use crate::api::request::IdempotencyKey;
use crate::domain::game::GameId;
use crate::domain::message::MessageText;
use crate::service::{Games, Messages, ServiceError};
use crate::wire::{Empty, Message, MessageList, MessageRequest};

/// Send a message
///
/// Sends a message to your opponent. You can write once both seats are taken, and also after the game has
/// ended. A message does not change the game's `version`. Each player may send 30 messages a minute, and
/// 500 in one game.
#[utoipa::path(
    tag = "Messages",
    security(("bearer" = [])),
    params(InGame, IdempotencyKey),
    request_body = MessageRequest,
    responses(
        (status = 201, description = "The message", body = Message),
        (status = 409, description = "`game_not_started` or `limit_reached`"),
        (status = 422, description = "`idempotency_key_reused`, or `invalid_options` if the opponent's account has been erased"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/messages")]
pub async fn send_message(
    (messages, games): (Data<Messages>, Data<Games>),
    path: GamePath,
    caller: Caller,
    Keyed(key, _): Keyed,
    Body(body): Body<MessageRequest>,
) -> Result {
    let (by, text) = (caller.identity().await?, MessageText::new(&body.text)?);
    let stored = games.get(path.id()?).await?;
    let owner = by.owner_name();
    let owner = owner.as_deref().or(caller.secret()).unwrap_or_default();
    let key = key.to_make(&format!("message in {}", stored.id), owner, &body);
    let message = messages.send(&stored, by, text, key).await?;
    let message = Message::new(stored.game.kind(), &message);
    Ok(json(&mut HttpResponse::Created(), &message))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AfterParams {
    /// Lists only the messages whose `number` is higher than this.
    #[param(minimum = 0)]
    #[serde(default, deserialize_with = "params::number::<_, 0, NO_LIMIT>")]
    after: Option<i64>,
}

query! {
    struct MessagesQuery { wanted: AfterParams, wait: Wait }
}

/// Read a game's messages
///
/// Only the game's two players and admins can read them. To wait for the next message, give `wait_ms`, and
/// give the last number that you have as `after`. The wait also ends when a message is removed or `muted`
/// changes.
#[utoipa::path(
    tag = "Messages",
    security(("bearer" = [])),
    params(InGame, MessagesQuery),
    responses((status = 200, description = "The messages", body = MessageList), UsesDatabase),
)]
#[get("/v1/games/{id}/messages")]
pub async fn list_messages(
    (messages, games): (Data<Messages>, Data<Games>),
    path: GamePath,
    caller: Caller,
    Params(MessagesQuery { wanted, wait }): Params<MessagesQuery>,
) -> Result {
    let by = caller.identity().await?;
    let stored = games.get(path.id()?).await?;
    let after = wanted.after.unwrap_or(0);
    let conversation = messages.list(&stored, by, after, wait.longest()).await?;
    Ok(json(
        HttpResponse::Ok().insert_header(CacheControl(vec![CacheDirective::NoStore])),
        &MessageList::new(stored.game.kind(), conversation),
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfMessage {
    /// The game's id
    id: String,
    /// The message's number
    #[param(value_type = u32, minimum = 1, example = 1)]
    number: String,
}

/// Remove a message
///
/// Deletes the message's text for both players. Its sender can do this, and so can an admin. An admin's
/// removal is recorded in the admin log.
#[utoipa::path(
    tag = "Messages",
    security(("bearer" = [])),
    params(OfMessage),
    responses((status = 204, description = "The message is removed"), UsesDatabase),
)]
#[delete("/v1/games/{id}/messages/{number}")]
pub async fn remove_message(
    (messages, games): (Data<Messages>, Data<Games>),
    path: Path<OfMessage>,
    caller: Caller,
    _none: Params,
) -> Result {
    let by = caller.identity().await?;
    let id = GameId::parse(&path.id).ok_or(ServiceError::NoSuchGame)?;
    let stored = games.get(id).await?;
    messages.remove(&stored, by, &path.number).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Mute a game
///
/// Hides all of your opponent's messages in this game from you, and stops the `message` events for them.
/// Your opponent is not told, and you can still write.
#[utoipa::path(
    tag = "Messages",
    security(("bearer" = [])),
    params(InGame),
    responses((status = 204, description = "The game is muted"), UsesDatabase),
)]
#[put("/v1/games/{id}/mute")]
pub async fn mute_game(
    (messages, games): (Data<Messages>, Data<Games>),
    path: GamePath,
    caller: Caller,
    _none: Params,
    _empty: Body<Empty>,
) -> Result {
    set_muted(&messages, &games, path.id()?, &caller, true).await
}

/// Unmute a game
///
/// Shows your opponent's messages again, including those that they sent while the game was muted.
#[utoipa::path(
    tag = "Messages",
    security(("bearer" = [])),
    params(InGame),
    responses((status = 204, description = "The game is not muted"), UsesDatabase),
)]
#[delete("/v1/games/{id}/mute")]
pub async fn unmute_game(
    (messages, games): (Data<Messages>, Data<Games>),
    path: GamePath,
    caller: Caller,
    _none: Params,
) -> Result {
    set_muted(&messages, &games, path.id()?, &caller, false).await
}

async fn set_muted(
    messages: &Messages,
    games: &Games,
    id: GameId,
    caller: &Caller,
    is_muted: bool,
) -> Result {
    let by = caller.identity().await?;
    let stored = games.get(id).await?;
    messages.set_muted(&stored, by, is_muted).await?;
    Ok(HttpResponse::NoContent().finish())
}
