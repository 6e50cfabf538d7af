//! Another move in place of one that was played.

use actix_web::web::Data;
use actix_web::{HttpRequest, post};

use super::edits::AtMove;
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::json::ok;
use crate::api::openapi::UsesDatabase;
use crate::api::params::Params;
use crate::service::{Attempt, Games, Reviews, Right};
use crate::wire::{MoveRequest, Verdict};

/// Try another move
///
/// For practice, send a move in place of the one that was played at `ply` in a finished game. The engine
/// says whether your move is good, and if not, why. The game does not change, and it does not need a
/// review.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(InGame, AtMove),
    request_body = MoveRequest,
    responses(
        (status = 200, description = "The engine's verdict on the move", body = Verdict),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 409, description = "`game_not_finished`"),
        (status = 422, description = "The code of an illegal move, with its `ply`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/moves/{ply}/try")]
pub async fn try_move(
    (games, reviews): (Data<Games>, Data<Reviews>),
    path: GamePath,
    request: HttpRequest,
    caller: Caller,
    _none: Params,
    body: Body<MoveRequest>,
) -> Result {
    let (AtMove(ply), stored) = (AtMove::of(&request)?, games.get(path.id()?).await?);
    caller.require(Right::Analyse).await?;
    let attempt = Attempt::new(stored.clone(), ply, body.0.text).await?;
    let (kind, tried) = (stored.game.kind(), attempt.tried);
    let fair_play = caller.fair_play(&games).await?;
    fair_play.check_try(stored, attempt.moves.clone()).await?;
    let (judged, explanation) = reviews.judge(attempt).await?;
    Ok(ok(&Verdict::new(kind, tried, judged, explanation)))
}
