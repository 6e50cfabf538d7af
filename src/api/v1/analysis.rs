//! Positions without a stored game, and what the engine makes of positions and games.

use actix_web::body::BoxBody;
use actix_web::http::StatusCode;
use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::Data;
use actix_web::{HttpResponse, get, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::format::Format;
use crate::api::json::ok;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params, query};
use crate::domain::review::{self, ReviewStatus};
use crate::service::games::create::PlayedStart;
use crate::service::{self, Analyser, Games, Reviews, Right, StoredGame, spawn_blocking_if_long};
use crate::store::games::WRITTEN_MOVE_BYTES;
use crate::wire::{
    Analysis, AnalysisRequest, Empty, GameSummary, PositionRequest, Review, View, text,
};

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
    let is_record = body.0.recorded == Some(true);
    let opening = PlayedStart::follow(body.0.read()?, is_record).await?;
    Ok(ok(&View::new(&opening.line, opening.outcome)))
}

/// Find the best move
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    request_body = AnalysisRequest,
    responses(
        (status = 200, description = "What the search found", body = Analysis),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help with the account's rated or tournament game in play"),
        (status = 409, description = "`game_over`: the moves go on past the end of the game"),
        (status = 422, description = "`invalid_options`, `invalid_position`, or a move's code with its `ply`"),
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReviewParams {
    /// Start again even if there is a review.
    #[serde(default, deserialize_with = "params::flag")]
    force: Option<bool>,
}

query! {
    struct ReviewQuery { review: ReviewParams, format: Format }
}

/// Start a review
///
/// The engine goes through a finished game in the background. A review that failed is started again.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(InGame, ReviewQuery),
    responses(
        (status = 200, description = "The review is done already", body = Review),
        (status = 202, description = "The review is queued or running", body = Review),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help with the account's rated or tournament game in play"),
        (status = 409, description = "`game_not_finished`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/review")]
pub async fn start_review(
    games: Data<Games>,
    path: GamePath,
    (reviews, answers): (Data<Reviews>, Data<Answers>),
    caller: Caller,
    Params(ReviewQuery { review, format }): Params<ReviewQuery>,
    _empty: Body<Empty>,
) -> Result {
    let stored = games.get(path.id()?).await?;
    caller.require(Right::Analyse).await?;
    let fair_play = caller.fair_play(&games).await?;
    fair_play.check_review(stored.clone()).await?;
    let queued = reviews.queue(stored.clone(), review.force.unwrap_or(false));
    let (status, body) = written(&answers, &stored, format, queued).await?;
    let status = match status {
        ReviewStatus::Done => StatusCode::OK,
        _ => StatusCode::ACCEPTED,
    };
    Ok(HttpResponse::build(status)
        .content_type(format.content_type())
        .body(body))
}

/// Read a review
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(InGame, Format),
    responses(
        (status = 200, description = "The review so far", body = Review),
        (status = 403, description = "`forbidden`: it would help with the account's rated or tournament game in play"),
        UsesDatabase,
    ),
)]
#[get("/v1/games/{id}/review")]
pub async fn get_review(
    games: Data<Games>,
    path: GamePath,
    (reviews, answers): (Data<Reviews>, Data<Answers>),
    caller: Caller,
    Params(format): Params<Format>,
) -> Result {
    let stored = games.get(path.id()?).await?;
    let fair_play = caller.fair_play(&games).await?;
    fair_play.check_review(stored.clone()).await?;
    let (_, body) = written(&answers, &stored, format, reviews.get(stored.clone())).await?;
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .insert_header((CACHE_CONTROL, "no-cache"))
        .body(body))
}

async fn written(
    answers: &Answers,
    stored: &StoredGame,
    format: Format,
    review: impl Future<Output = service::Result<review::Review>>,
) -> Result<(ReviewStatus, BoxBody)> {
    let (plies, mut status) = (
        stored.game.state().line.ply() as usize,
        ReviewStatus::Queued,
    );
    let written = answers.write(None, plies * WRITTEN_MOVE_BYTES, async {
        let review = review.await?;
        status = review.status;
        let game = GameSummary::of(stored.id, &stored.game);
        let write = move || format.write(&review.into(), |review| text::review(&game, review));
        Ok(spawn_blocking_if_long(plies, write).await?)
    });
    let body = written.await?.into_body();
    Ok((status, body))
}
