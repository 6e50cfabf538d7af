//! Giving a player time.

use actix_web::web::Data;
use actix_web::{HttpRequest, post};

use super::games::game_response;
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::format::Format;
use crate::api::openapi::UsesDatabase;
use crate::api::params::Keyed;
use crate::api::request::{IdempotencyKey, IfMatch};
use crate::service::games::gifts::GiftRequest;
use crate::service::{Games, Tournaments};
use crate::wire::{AddTimeRequest, Game};

/// Give a player time
///
/// A player can add time to their opponent's clock. An admin, or the organiser of the game's tournament,
/// can add to either clock, unless they play in that game themselves. The game's stream reports it as a
/// `time_added` event. Send an `Idempotency-Key`, so that a retry does not add the time twice.
#[utoipa::path(
    tag = "Playing",
    security(("bearer" = [])),
    params(InGame, IdempotencyKey, IfMatch),
    request_body = AddTimeRequest,
    responses(
        (status = 200, description = "The game", body = Game),
        (status = 401),
        (status = 403, description = "`forbidden`: the caller may not give time to this side, or the game has no clock"),
        (status = 409, description = "`game_over`, `game_not_started` or `limit_reached`"),
        (status = 422, description = "`idempotency_key_reused`, or `invalid_options`: this kind has no such side"),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/clock")]
pub async fn give_time(
    (tournaments, games): (Data<Tournaments>, Data<Games>),
    path: GamePath,
    (caller, request): (Caller, HttpRequest),
    Keyed(key, format): Keyed<Format>,
    Body(body): Body<AddTimeRequest>,
) -> Result {
    let gift = GiftRequest {
        side: body.side,
        add_ms: body.add_ms,
        precondition: IfMatch::of(&request),
        idempotency_key: key.0,
    };
    let by = caller.identity().await?;
    let stored = tournaments.give_time(path.id()?, by, gift).await?;
    Ok(game_response(&games, &stored, format))
}
