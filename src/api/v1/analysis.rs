//! Positions without a stored game, and what the engine makes of them.

use actix_web::post;
use actix_web::web::Data;

use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::json::ok;
use crate::api::openapi::UsesDatabase;
use crate::api::params::Params;
use crate::service::games::create::PlayedStart;
use crate::service::{Analyser, Games, Right};
use crate::wire::{Analysis, AnalysisRequest, PositionRequest, View};

/// View a position
///
/// Plays `moves` from `position`, or from the usual start, and gives the resulting board with its legal
/// moves. Nothing is stored, so you can use this to check a move or to drive an analysis board.
#[utoipa::path(
    tag = "Analysis",
    request_body = PositionRequest,
    responses(
        (status = 200, description = "The position after the moves", body = View),
        (status = 409, description = "`game_over`: the moves go on past the end of the game"),
        (status = 422, description = "`invalid_options`, `invalid_position`, or the code of an illegal move, with its `ply`"),
    ),
)]
#[post("/v1/positions")]
pub async fn view_position(_none: Params, body: Body<PositionRequest>) -> Result {
    let is_record = body.0.recorded == Some(true);
    let opening = PlayedStart::follow(body.0.read()?, is_record).await?;
    Ok(ok(&View::new(&opening.line, opening.outcome)))
}

/// Find the best move
///
/// The engine searches a position for `time_ms`, and gives the best move with its score and the play that
/// it expects. Ask for several `lines` to get the next best moves too. If too many analyses are waiting
/// already, the answer is 503.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    request_body = AnalysisRequest,
    responses(
        (status = 200, description = "What the search found", body = Analysis),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 409, description = "`game_over`: the moves go on past the end of the game"),
        (status = 422, description = "`invalid_options`, `invalid_position`, or the code of an illegal move, with its `ply`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/analysis")]
pub async fn analyse_position(
    analyser: Data<Analyser>,
    games: Data<Games>,
    caller: Caller,
    _none: Params,
    body: Body<AnalysisRequest>,
) -> Result {
    let is_record = body.0.recorded == Some(true);
    let (start, time, lines) = body.0.read()?;
    caller.require(Right::Analyse).await?;
    let opening = PlayedStart::follow(start, is_record).await?;
    let fair_play = caller.fair_play(&games).await?;
    fair_play.check_line(&opening.start, &opening.moves).await?;
    let found = analyser.analyse(opening, time, lines).await?;
    Ok(ok(&Analysis::new(
        &found.position,
        found.lines,
        found.engine,
    )))
}
