//! Positions without a stored game, and what the engine makes of positions and games.

use actix_web::http::StatusCode;
use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::Data;
use actix_web::{HttpResponse, get, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params};
use crate::domain::review::ReviewStatus;
use crate::service::games::create::Opening;
use crate::service::{Analyser, Games, Reviews};
use crate::wire::{Analysis, AnalysisRequest, Empty, PositionRequest, Review, View};

/// View a position
///
/// Plays `moves` from `position`, or from the start, and stores nothing.
#[utoipa::path(
    tag = "Analysis",
    request_body = PositionRequest,
    responses(
        (status = 200, description = "The view after the moves", body = View),
        (status = 409, description = "`game_over`: the moves go on past the end of the game"),
        (status = 422, description = "`invalid_options`, `invalid_position`, or a move's code with its `ply`"),
    ),
)]
#[post("/v1/positions")]
pub async fn view_position(_none: Params, body: Body<PositionRequest>) -> Result {
    let line = Opening::play(body.0.read()?).await?.line;
    Ok(HttpResponse::Ok().json(View::new(&line, line.position.status().outcome())))
}

/// Find the best move
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    request_body = AnalysisRequest,
    responses(
        (status = 200, description = "What the search found", body = Analysis),
        (status = 401),
        (status = 409, description = "`game_over`: the moves go on past the end of the game"),
        (status = 422, description = "`invalid_options`, `invalid_position`, or a move's code with its `ply`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/analysis")]
pub async fn analyse_position(
    analyser: Data<Analyser>,
    caller: Caller,
    _none: Params,
    body: Body<AnalysisRequest>,
) -> Result {
    let (start, time) = body.0.read()?;
    caller.admit()?;
    let found = analyser.analyse(start, time).await?;
    Ok(HttpResponse::Ok().json(Analysis::new(&found.position, found.analysis, found.engine)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReviewParams {
    /// Start again even if there is a review.
    #[serde(default, deserialize_with = "params::flag")]
    force: Option<bool>,
}

/// Start a review
///
/// The engine goes through a finished game in the background. A review that failed is started again.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(InGame, ReviewParams),
    responses(
        (status = 200, description = "The review is done already", body = Review),
        (status = 202, description = "The review is queued or running", body = Review),
        (status = 401),
        (status = 409, description = "`game_not_finished`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/review")]
pub async fn start_review(
    games: Data<Games>,
    path: GamePath,
    reviews: Data<Reviews>,
    caller: Caller,
    params: Params<ReviewParams>,
    _empty: Body<Empty>,
) -> Result {
    let stored = games.get(path.id()?).await?;
    caller.admit()?;
    let review = reviews
        .queue(stored, params.0.force.unwrap_or(false))
        .await?;
    let status = if review.status == ReviewStatus::Done {
        StatusCode::OK
    } else {
        StatusCode::ACCEPTED
    };
    Ok(HttpResponse::build(status).json(Review::from(review)))
}

/// Read a review
#[utoipa::path(tag = "Analysis", params(InGame), responses((status = 200, description = "The review so far", body = Review), UsesDatabase))]
#[get("/v1/games/{id}/review")]
pub async fn get_review(
    games: Data<Games>,
    path: GamePath,
    reviews: Data<Reviews>,
    _none: Params,
) -> Result {
    let review = reviews.get(games.get(path.id()?).await?).await?;
    Ok(HttpResponse::Ok()
        .insert_header((CACHE_CONTROL, "no-cache"))
        .json(Review::from(review)))
}
