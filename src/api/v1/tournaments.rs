//! Tournaments, and the arbiter's ruling on a game.

use std::sync::Arc;

use actix_web::body::BoxBody;
use actix_web::http::StatusCode;
use actix_web::http::header::{CONTENT_DISPOSITION, ContentType, LOCATION};
use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, get, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::games::game_response;
use super::paging::{self, read_page};
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::format::Format;
use crate::api::json::to_json;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, FileParams, Keyed, Params};
use crate::api::request::IdempotencyKey;
use crate::domain::game::{Level, TournamentId};
use crate::domain::tournament::TournamentStatus;
use crate::formats::trf;
use crate::service::tournaments::{EntrantRef, Report, Step};
use crate::service::{Games, Right, ServiceError, Tournaments, spawn_blocking_if_long};
use crate::wire::{
    AdjudicationRequest, Empty, EntrantRequest, Game, Tournament, TournamentList,
    TournamentRequest, lists,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct InTournament {
    /// The tournament's id
    id: String,
}

impl InTournament {
    pub fn id(&self) -> Result<TournamentId> {
        Ok(TournamentId::parse(&self.id).ok_or_else(ServiceError::no_such_tournament)?)
    }
}

/// About what an answer takes for each unit of [`Report::size`].
const WRITTEN_UNIT_BYTES: usize = 130;

/// Those who read the same version at the same time share one answer. `form` tells its forms apart.
async fn written(
    answers: &Answers,
    form: &str,
    report: Arc<Report>,
    write: impl FnOnce(&Report) -> Result<Vec<u8>> + Send + 'static,
) -> Result<BoxBody> {
    let (id, version, size) = (
        report.tournament.id,
        report.tournament.version,
        report.size(),
    );
    let name = Some(format!("tournament {id} {version} {form}"));
    let text = async { spawn_blocking_if_long(size, move || write(&report)).await? };
    Ok(answers
        .write(name, size * WRITTEN_UNIT_BYTES, text)
        .await?
        .into_body())
}

async fn respond(answers: &Answers, status: StatusCode, report: Arc<Report>) -> Result {
    let mut response = HttpResponse::build(status);
    if status == StatusCode::CREATED {
        response.insert_header((
            LOCATION,
            format!("/v1/tournaments/{}", report.tournament.id),
        ));
    }
    let body = written(answers, "json", report, |report| {
        Ok(to_json(&Tournament::whole(
            &report.tournament,
            report.standings(),
        )))
    });
    Ok(response
        .insert_header(ContentType::json())
        .body(body.await?))
}

/// Create a tournament
///
/// The account, or the admin key, is its organiser, and is not entered in it.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(IdempotencyKey),
    request_body = TournamentRequest,
    responses(
        (status = 201, description = "The tournament", body = Tournament),
        (status = 401),
        (status = 403),
        (status = 409, description = "`limit_reached`"),
        (status = 422, description = "`invalid_options`, `invalid_position` or `idempotency_key_reused`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/tournaments")]
pub async fn create_tournament(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    caller: Caller,
    Keyed(key, _): Keyed,
    Body(body): Body<TournamentRequest>,
) -> Result {
    let by = caller.require(Right::CreateTournament).await?;
    let key = key.to_make("tournament", &by.owner_name().unwrap_or_default(), &body);
    respond(
        &answers,
        StatusCode::CREATED,
        tournaments.create(by.account(), body.read()?, key).await?,
    )
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ListParams {
    #[param(value_type = Option<lists::TournamentStatus>)]
    #[serde(default, deserialize_with = "params::variant")]
    status: Option<TournamentStatus>,
    /// The most on a page; 20 by default.
    #[param(minimum = 1, maximum = 100)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 100>")]
    limit: Option<i64>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "paging::cursor")]
    cursor: Option<u32>,
}

/// List tournaments
///
/// An unlisted one shows only to its organiser and to admins.
#[utoipa::path(
    tag = "Tournaments",
    security((), ("bearer" = [])),
    params(ListParams),
    responses((status = 200, description = "A page of tournaments", body = TournamentList), (status = 401), (status = 429), UsesDatabase),
)]
#[get("/v1/tournaments")]
pub async fn list_tournaments(
    tournaments: Data<Tournaments>,
    caller: Caller,
    Params(listing): Params<ListParams>,
) -> Result {
    let by = caller.require(Right::List).await?;
    let read = async |skipped, most| tournaments.list(listing.status, by, skipped, most).await;
    let (ids, next_cursor) = read_page(listing.cursor, listing.limit.unwrap_or(20), read).await?;
    let brief = |report: &Report| Tournament::brief(&report.tournament, report.standings());
    let write = |tournaments| {
        to_json(&TournamentList {
            tournaments,
            next_cursor,
        })
    };
    Ok(HttpResponse::Ok()
        .insert_header(ContentType::json())
        .body(tournaments.summarise(ids, brief, write).await?))
}

/// Read a tournament
#[utoipa::path(tag = "Tournaments", params(InTournament), responses((status = 200, description = "The tournament", body = Tournament), UsesDatabase))]
#[get("/v1/tournaments/{id}")]
pub async fn get_tournament(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    path: Path<InTournament>,
    _none: Params,
) -> Result {
    respond(&answers, StatusCode::OK, tournaments.get(path.id()?).await?).await
}

/// Delete a tournament
///
/// By an admin, or by its organiser before it starts. Its games stay, and those in play go on. Its streams close.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(InTournament),
    responses((status = 204, description = "The tournament is gone"), UsesDatabase),
)]
#[delete("/v1/tournaments/{id}")]
pub async fn delete_tournament(
    tournaments: Data<Tournaments>,
    path: Path<InTournament>,
    caller: Caller,
    _none: Params,
) -> Result {
    let by = caller.identity().await?;
    tournaments.delete(path.id()?, by).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Get the report file
///
/// FIDE's tournament report file (TRF), with the rounds that are over.
#[utoipa::path(
    tag = "Tournaments",
    params(InTournament),
    responses(
        (status = 200, description = "The file", content_type = "text/plain", body = String),
        (status = 422, description = "`invalid_options`: it has more rounds than the format can hold"),
        UsesDatabase,
    ),
)]
#[get("/v1/tournaments/{id}/trf")]
pub async fn get_report_file(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    path: Path<InTournament>,
    _none: FileParams,
) -> Result {
    let report = tournaments.get(path.id()?).await?;
    let disposition = format!("inline; filename=\"{}.trf\"", report.tournament.id);
    let write = |report: &Report| Ok(trf::write(&report.tournament)?.into_bytes());
    let text = written(&answers, "trf", report, write).await?;
    Ok(HttpResponse::Ok()
        .insert_header(ContentType::plaintext())
        .insert_header((CONTENT_DISPOSITION, disposition))
        .body(text))
}

fn who(request: EntrantRequest) -> Result<EntrantRef> {
    match (request.account, request.bot, request.number) {
        (None, None, None) => Ok(EntrantRef::Caller),
        (Some(name), None, None) => Ok(EntrantRef::Account(name)),
        (None, Some(level), None) => Ok(EntrantRef::Bot(Level::new(level)?)),
        (None, None, Some(number)) => Ok(EntrantRef::Number(number)),
        _ => Err(ApiError::invalid(
            "An entrant is given by just one of account, bot and number.",
        )),
    }
}

/// Join a tournament
///
/// A Swiss also takes late entries, and takes back an account that withdrew. Rounds that were missed score nothing.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(InTournament, IdempotencyKey),
    request_body = Option<EntrantRequest>,
    responses(
        (status = 200, description = "The tournament", body = Tournament),
        (status = 401),
        (status = 403),
        (status = 409, description = "`tournament_closed` or `limit_reached`"),
        (status = 422, description = "`idempotency_key_reused`, or `invalid_options`: there is no such level, or the account is closed"),
        UsesDatabase,
    ),
)]
#[post("/v1/tournaments/{id}/join")]
pub async fn join_tournament(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    path: Path<InTournament>,
    caller: Caller,
    Keyed(key, _): Keyed,
    Body(body): Body<EntrantRequest>,
) -> Result {
    let (id, by) = (path.id()?, caller.identity().await?);
    let key = by
        .owner_name()
        .and_then(|owner| key.to_make(&format!("entry in {id}"), &owner, &body));
    respond(
        &answers,
        StatusCode::OK,
        tournaments.join(id, by, who(body)?, key).await?,
    )
    .await
}

/// Withdraw from a tournament
///
/// A game in play goes on. In a round robin, the games that are left are forfeited.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(InTournament),
    request_body = Option<EntrantRequest>,
    responses(
        (status = 200, description = "The tournament", body = Tournament),
        (status = 401),
        (status = 403),
        (status = 409, description = "`tournament_closed`, or `tournament_not_started` for a number"),
        (status = 422, description = "`invalid_options`: there is no such level"),
        UsesDatabase,
    ),
)]
#[post("/v1/tournaments/{id}/withdraw")]
pub async fn withdraw_from_tournament(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    path: Path<InTournament>,
    caller: Caller,
    _none: Params,
    Body(body): Body<EntrantRequest>,
) -> Result {
    let by = caller.identity().await?;
    respond(
        &answers,
        StatusCode::OK,
        tournaments.withdraw(path.id()?, by, who(body)?).await?,
    )
    .await
}

/// Declares the handler of a step that is the organiser's.
macro_rules! steps {
    ($($name:ident: $path:tt => $step:expr, $summary:tt, $description:tt, $conflicts:tt;)*) => {$(
        #[utoipa::path(
            tag = "Tournaments",
            summary = $summary,
            description = $description,
            security(("bearer" = [])),
            params(InTournament),
            responses(
                (status = 200, description = "The tournament", body = Tournament),
                (status = 401),
                (status = 403),
                (status = 409, description = $conflicts),
                UsesDatabase,
            ),
        )]
        #[post($path)]
        pub async fn $name((tournaments, answers): (Data<Tournaments>, Data<Answers>), path: Path<InTournament>, caller: Caller, _none: Params, _empty: Body<Empty>) -> Result {
            let by = caller.identity().await?;
            respond(&answers, StatusCode::OK, tournaments.direct(path.id()?, by, $step).await?).await
        }
    )*};
}

steps! {
    start_tournament: "/v1/tournaments/{id}/start" => Step::Start, "Start a tournament",
        "Gives the numbers, pairs the first round and starts its games.",
        "`tournament_closed`, or `too_few_entrants`, also for the rounds of a Swiss";
    start_next_round: "/v1/tournaments/{id}/next-round" => Step::NextRound, "Start the next round",
        "For `manual_rounds`, or to cut a pause short. The answer is held until the round is paired, for up to a minute. If you hang up it is paired all the same, and a repeat meanwhile waits for that same round.",
        "`tournament_closed`, `tournament_not_started` or `round_not_over`";
    cancel_tournament: "/v1/tournaments/{id}/cancel" => Step::Cancel, "Cancel a tournament",
        "Its games in play are aborted, and the results so far stay.",
        "`tournament_closed`";
}

/// Adjudicate a game
///
/// An admin, or the organiser of its tournament, ends a game in play with the reason `adjudication`.
/// An organiser's ruling on their own game counts in the tournament, and is never rated.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(InGame, Format),
    request_body = AdjudicationRequest,
    responses(
        (status = 200, description = "The finished game", body = Game),
        (status = 401),
        (status = 403),
        (status = 409, description = "`game_over` or `game_not_started`"),
        (status = 422, description = "`invalid_options`: this kind has no such side"),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/adjudicate")]
pub async fn adjudicate(
    (tournaments, games): (Data<Tournaments>, Data<Games>),
    path: GamePath,
    caller: Caller,
    Params(format): Params<Format>,
    Body(body): Body<AdjudicationRequest>,
) -> Result {
    let by = caller.identity().await?;
    let stored = tournaments
        .into_inner()
        .adjudicate(path.id()?, by, &body.result, body.winner.as_deref())
        .await?;
    Ok(game_response(&games, &stored, format))
}
