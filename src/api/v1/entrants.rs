//! Joining and leaving a tournament.

use actix_web::post;
use actix_web::web::{Data, Path};

use super::tournaments::{InTournament, respond};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::format::Format;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{Keyed, Params};
use crate::api::request::IdempotencyKey;
use crate::domain::game::Level;
use crate::service::Tournaments;
use crate::service::tournaments::EntrantRef;
use crate::wire::entrant_requests::{read_entrant_name, read_entrant_rating};
use crate::wire::{EntrantRequest, Tournament};

fn who(request: EntrantRequest) -> Result<EntrantRef> {
    if request.rating.is_some() && request.name.is_none() {
        return Err(ApiError::invalid(
            "The field rating can be given only together with name.",
        ));
    }
    match (request.account, request.bot, request.number, request.name) {
        (None, None, None, None) => Ok(EntrantRef::Caller),
        (Some(name), None, None, None) => Ok(EntrantRef::Account(name)),
        (None, Some(level), None, None) => Ok(EntrantRef::Bot(Level::new(level)?)),
        (None, None, Some(number), None) => Ok(EntrantRef::Number(number)),
        (None, None, None, Some(name)) => Ok(EntrantRef::Name(
            read_entrant_name(&name)?,
            read_entrant_rating(request.rating)?,
        )),
        _ => Err(ApiError::invalid(
            "Give just one of account, bot, number and name to say which entrant you mean.",
        )),
    }
}

/// Join a tournament
///
/// With an empty body, this enters your own account. The organiser can also enter the server's bot, or
/// enter people by `name` in a tournament over the board.
///
/// A round robin closes at its start. A Swiss also takes late entries, and lets an account that withdrew
/// join again. Missed rounds score nothing. An entrant whom the organiser removed can come back only if the
/// organiser enters them. If the account also withdrew, that only allows it to join again by itself.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(InTournament, IdempotencyKey),
    request_body = Option<EntrantRequest>,
    responses(
        (status = 200, description = "The tournament", body = Tournament),
        (status = 401),
        (status = 403),
        (status = 409, description = "`tournament_closed`, `limit_reached`, `name_taken`, or `tournament_not_started` if you give a `number` before the start"),
        (status = 422, description = "`idempotency_key_reused`, or `invalid_options`: there is no such level, the account is closed, or this tournament takes no such entrant"),
        UsesDatabase,
    ),
)]
#[post("/v1/tournaments/{id}/join")]
pub async fn join_tournament(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    path: Path<InTournament>,
    caller: Caller,
    Keyed(key, format): Keyed<Format>,
    Body(body): Body<EntrantRequest>,
) -> Result {
    let (id, by) = (path.id()?, caller.identity().await?);
    let key = by
        .owner_name()
        .and_then(|owner| key.to_make(&format!("entry in {id}"), &owner, &body));
    respond(
        &answers,
        format,
        tournaments.join(id, by, who(body)?, key).await?,
    )
    .await
}

/// Withdraw from a tournament
///
/// With an empty body, this withdraws your own account. The organiser can remove any entrant, who then
/// cannot join again by themselves.
///
/// A game in play goes on. After that, a Swiss no longer pairs the entrant, and in a round robin they
/// forfeit their remaining games.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(InTournament),
    request_body = Option<EntrantRequest>,
    responses(
        (status = 200, description = "The tournament", body = Tournament),
        (status = 401),
        (status = 403),
        (status = 409, description = "`tournament_closed`, or `tournament_not_started` if you give a `number` before the start"),
        (status = 422, description = "`invalid_options`: there is no such level"),
        UsesDatabase,
    ),
)]
#[post("/v1/tournaments/{id}/withdraw")]
pub async fn withdraw_from_tournament(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    path: Path<InTournament>,
    caller: Caller,
    Params(format): Params<Format>,
    Body(body): Body<EntrantRequest>,
) -> Result {
    if body.rating.is_some() {
        return Err(ApiError::invalid("The field rating is only for joining."));
    }
    let by = caller.identity().await?;
    respond(
        &answers,
        format,
        tournaments.withdraw(path.id()?, by, who(body)?).await?,
    )
    .await
}
