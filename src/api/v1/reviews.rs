//! Starting and reading one game's review, and queuing the reviews of many.

use std::sync::Arc;

use actix_web::http::StatusCode;
use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::Data;
use actix_web::{HttpResponse, delete, get, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::filter::FilterParams;
use super::visible::{Purpose, visible_games};
use super::wait::Wait;
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::format::Format;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params, query};
use crate::domain::review::{self, ReviewStatus};
use crate::service::{self, Reviews, Right, Services, StoredGame, spawn_blocking_if_long};
use crate::store::games::WRITTEN_MOVE_BYTES;
use crate::store::requester::Requester;
use crate::wire::{Empty, GameSummary, Review, ReviewCounts, insights_text, score_sheet};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ForceParams {
    /// If true, the game is reviewed again even if it has a review. Other callers get the earlier review
    /// until the new one is done.
    #[serde(default, deserialize_with = "params::flag")]
    force: Option<bool>,
}

query! {
    struct StartQuery { again: ForceParams, wait: Wait, format: Format }
}

query! {
    struct ReviewQuery { wait: Wait, format: Format }
}

/// Start a review
///
/// The engine goes through a finished game in the background, and labels and explains its mistakes. With
/// `wait_ms`, the server holds its answer until the review is done or has failed.
///
/// If the game has a review already, you get that one. It is made again only if it failed, if an earlier
/// release stored it without explanations, or if you give `force=true`.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(InGame, StartQuery),
    responses(
        (status = 200, description = "The review is done", body = Review),
        (status = 202, description = "The review is queued or running, or failed during the wait", body = Review),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 409, description = "`game_not_finished`, or `limit_reached`: your queue is full"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/review")]
pub async fn start_review(
    (services, answers): (Data<Services>, Data<Answers>),
    path: GamePath,
    caller: Caller,
    Params(query): Params<StartQuery>,
    _empty: Body<Empty>,
) -> Result {
    let (reviews, stored) = (&services.reviews, services.games.get(path.id()?).await?);
    caller.require(Right::ReviewGame).await?;
    check_fair_play(&services, &caller, &stored).await?;
    let (requester, force) = (requester(&caller).await?, query.again.force == Some(true));
    let queued = reviews.queue(&stored, &requester, force);
    let (status, mut response) = if query.wait.longest().is_zero() {
        let review = async { reviews.summarise(stored.clone(), queued.await?).await };
        written(&answers, &stored, query.format, review).await?
    } else {
        queued.await?;
        let stored = waited(&services, &caller, stored, &query.wait).await?;
        let review = reviews.get_for(stored.clone(), Some(&requester));
        written(&answers, &stored, query.format, review).await?
    };
    if status != ReviewStatus::Done {
        *response.status_mut() = StatusCode::ACCEPTED;
    }
    Ok(response)
}

/// Read a review
///
/// Gives the game's review as far as it has got. The answer is 404 if none has been started. With
/// `wait_ms`, the server holds its answer until the review is done or has failed.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(InGame, ReviewQuery),
    responses(
        (status = 200, description = "The review so far", body = Review),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        UsesDatabase,
    ),
)]
#[get("/v1/games/{id}/review")]
pub async fn get_review(
    (services, answers): (Data<Services>, Data<Answers>),
    path: GamePath,
    caller: Caller,
    Params(ReviewQuery { wait, format }): Params<ReviewQuery>,
) -> Result {
    let stored = services.games.get(path.id()?).await?;
    check_fair_play(&services, &caller, &stored).await?;
    let stored = waited(&services, &caller, stored, &wait).await?;
    let requester = requester(&caller).await?;
    let review = services.reviews.get_for(stored.clone(), Some(&requester));
    Ok(written(&answers, &stored, format, review).await?.1)
}

async fn requester(caller: &Caller) -> Result<Requester> {
    Ok(Reviews::requester(
        caller.identity().await?,
        caller.address(),
    ))
}

async fn check_fair_play(
    services: &Services,
    caller: &Caller,
    stored: &Arc<StoredGame>,
) -> Result<()> {
    let fair_play = caller.fair_play(&services.games).await?;
    Ok(fair_play.check_review(stored.clone()).await?)
}

/// Waits for the review to end. Gives the game as it then stands, since it may be changed meanwhile.
async fn waited(
    services: &Services,
    caller: &Caller,
    stored: Arc<StoredGame>,
    wait: &Wait,
) -> Result<Arc<StoredGame>> {
    if wait.longest().is_zero() {
        return Ok(stored);
    }
    let (requester, reviews) = (requester(caller).await?, &services.reviews);
    reviews.wait(stored.id, &requester, wait.longest()).await?;
    let stored = services.games.get(stored.id).await?;
    check_fair_play(services, caller, &stored).await?;
    Ok(stored)
}

async fn written(
    answers: &Answers,
    stored: &StoredGame,
    format: Format,
    review: impl Future<Output = service::Result<review::Review>>,
) -> Result<(ReviewStatus, HttpResponse)> {
    let (plies, mut status) = (
        stored.game.state().line.ply() as usize,
        ReviewStatus::Queued,
    );
    let written = answers.write(None, plies * WRITTEN_MOVE_BYTES, async {
        let review = review.await?;
        status = review.status;
        let game = GameSummary::of(stored.id, &stored.game);
        let write =
            move || format.write(&review.into(), |review| score_sheet::review(&game, review));
        Ok(spawn_blocking_if_long(plies, write).await?)
    });
    let response = HttpResponse::Ok()
        .content_type(format.content_type())
        .insert_header((CACHE_CONTROL, "no-cache"))
        .body(written.await?.into_body());
    Ok((status, response))
}

query! {
    struct BatchQuery { filter: FilterParams, wait: Wait, format: Format }
}

/// Review many games
///
/// Queues a review of each finished game that has none, or whose review failed or is outdated. Choose the
/// games with the same filters as `GET /v1/games`. With `wait_ms`, the server holds its answer until none
/// of them is queued.
///
/// Each account, or each guest's address, may have 2,000 games in the queue. Callers take turns, one game
/// each, and a review of a single game goes before all of them.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(BatchQuery),
    responses(
        (status = 202, description = "The games are queued", body = ReviewCounts),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 409, description = "`limit_reached`: the games do not fit in your queue, and none was added"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/reviews")]
pub async fn start_reviews(
    services: Data<Services>,
    caller: Caller,
    Params(query): Params<BatchQuery>,
    _empty: Body<Empty>,
) -> Result {
    let filter = visible_games(&services, &caller, query.filter, Purpose::List).await?;
    caller.require(Right::ReviewMany(filter.import)).await?;
    let (reviews, own) = (&services.reviews, requester(&caller).await?);
    reviews.queue_all(&filter, own).await?;
    let counts = reviews.count(&filter, &own, query.wait.longest()).await?;
    Ok(counted(StatusCode::ACCEPTED, query.format, counts))
}

/// Count reviews
///
/// Counts how many finished games have a review that is done, queued or failed. Choose the games with the
/// same filters as `GET /v1/games`. With `wait_ms`, the server holds its answer until none of them is
/// queued.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(BatchQuery),
    responses(
        (status = 200, description = "The counts", body = ReviewCounts),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/reviews")]
pub async fn count_reviews(
    services: Data<Services>,
    caller: Caller,
    Params(query): Params<BatchQuery>,
) -> Result {
    let filter = visible_games(&services, &caller, query.filter, Purpose::List).await?;
    let own = requester(&caller).await?;
    let counts = services.reviews.count(&filter, &own, query.wait.longest());
    Ok(counted(StatusCode::OK, query.format, counts.await?))
}

fn counted(
    status: StatusCode,
    format: Format,
    counts: service::reviews::ReviewCounts,
) -> HttpResponse {
    let counts = ReviewCounts {
        games: counts.games,
        done: counts.done,
        queued: counts.queued,
        failed: counts.failed,
        outdated: counts.outdated,
        indexing: counts.indexing,
    };
    HttpResponse::build(status)
        .content_type(format.content_type())
        .insert_header((CACHE_CONTROL, "no-cache"))
        .body(format.write(&counts, insights_text::review_counts))
}

/// Cancel reviews
///
/// Takes your queued and running reviews out of the queue, and keeps those that are done. Choose the games
/// with the same filters as `GET /v1/games`. Here they also match unlisted games.
///
/// A review that someone else has asked for too goes on. An admin cancels everyone's.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(FilterParams),
    responses(
        (status = 204, description = "None of these games is in your queue any more"),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[delete("/v1/reviews")]
pub async fn cancel_reviews(
    services: Data<Services>,
    caller: Caller,
    Params(filter): Params<FilterParams>,
) -> Result {
    let filter = visible_games(&services, &caller, filter, Purpose::List).await?;
    let by = caller.require(Right::ReviewMany(filter.import)).await?;
    let own = requester(&caller).await?;
    let whose = (!by.has(Right::CancelOthersReviews)).then_some(own);
    services.reviews.cancel(filter, whose).await?;
    Ok(HttpResponse::NoContent().finish())
}
