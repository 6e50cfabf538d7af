//! Creating, reading and running tournaments. Entries are in `entrants.rs`, and corrections in `arbiter.rs`.

use std::sync::Arc;

use actix_web::body::BoxBody;
use actix_web::http::header::{CONTENT_DISPOSITION, LOCATION};
use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, get, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::paging::{self, read_page};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::{Body, LargeBody};
use crate::api::caller::Caller;
use crate::api::format::{Format, PLAIN_TEXT};
use crate::api::json::{JSON, to_json};
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, FileParams, Keyed, Params};
use crate::api::request::IdempotencyKey;
use crate::domain::game::TournamentId;
use crate::domain::tournament::TournamentStatus;
use crate::formats::trf;
use crate::service::tournaments::{Report, Step};
use crate::service::{Right, ServiceError, Tournaments, spawn_blocking_if_long};
use crate::wire::{
    Book, Empty, Tournament, TournamentList, TournamentRequest, lists, tournament_text,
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

pub(super) async fn respond(answers: &Answers, format: Format, report: Arc<Report>) -> Result {
    let form = if format.is_text() { "text" } else { "json" };
    let body = written(answers, form, report, move |report| {
        let whole = Tournament::whole(&report.tournament, report.standings());
        Ok(format.write(&whole, tournament_text::write))
    });
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .body(body.await?))
}

/// Create a tournament
///
/// Send an account token or the admin key. You become the tournament's organiser, but you are not entered
/// in it. Entrants can join from now on. It starts at `starts_at`, or when you call `start`.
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
    Keyed(key, format): Keyed<Format>,
    LargeBody(body): LargeBody<TournamentRequest>,
) -> Result {
    let by = caller.require(Right::CreateTournament).await?;
    let key = key.to_make("tournament", &by.owner_name().unwrap_or_default(), &body);
    let report = tournaments.create(by, body.read()?, key).await?;
    let location = format!("/v1/tournaments/{}", report.tournament.id);
    let form = if format.is_text() {
        "new text"
    } else {
        "new json"
    };
    let body = written(&answers, form, report, move |report| {
        let mut created = Tournament::whole(&report.tournament, report.standings());
        created.positions = report.tournament.plan.positions.to_vec();
        Ok(format.write(&created, tournament_text::write))
    });
    Ok(HttpResponse::Created()
        .insert_header((LOCATION, location))
        .content_type(format.content_type())
        .body(body.await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ListParams {
    /// Only tournaments with this status.
    #[param(value_type = Option<lists::TournamentStatus>)]
    #[serde(default, deserialize_with = "params::variant")]
    status: Option<TournamentStatus>,
    /// Only tournaments that the account with this name organises or has entered. With the account's own
    /// token, you also get the unlisted ones.
    #[serde(default, deserialize_with = "params::text")]
    account: Option<String>,
    /// The most tournaments on a page. The default is 20.
    #[param(minimum = 1, maximum = 100)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 100>")]
    limit: Option<i64>,
    /// To get the next page, pass the `next_cursor` of the previous one.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "paging::cursor")]
    cursor: Option<u32>,
}

/// List tournaments
///
/// The newest comes first. An unlisted tournament is shown only to its organiser and to admins, and to an
/// entrant who gives their own name as `account`.
#[utoipa::path(
    tag = "Tournaments",
    security((), ("bearer" = [])),
    params(ListParams),
    responses((status = 200, description = "A page of tournaments", body = TournamentList), (status = 401), (status = 404, description = "`not_found`: there is no such account"), (status = 429), UsesDatabase),
)]
#[get("/v1/tournaments")]
pub async fn list_tournaments(
    tournaments: Data<Tournaments>,
    caller: Caller,
    Params(listing): Params<ListParams>,
) -> Result {
    let by = caller.require(Right::List).await?;
    let account = listing.account.as_deref().map(str::trim);
    let read = async |skipped, most| {
        tournaments
            .list(listing.status, account, by, skipped, most)
            .await
    };
    let (ids, next_cursor) = read_page(listing.cursor, listing.limit.unwrap_or(20), read).await?;
    let brief = |report: &Report| Tournament::brief(&report.tournament, report.standings());
    let write = |tournaments| {
        to_json(&TournamentList {
            tournaments,
            next_cursor,
        })
    };
    Ok(HttpResponse::Ok()
        .content_type(JSON)
        .body(tournaments.summarise(ids, brief, write).await?))
}

/// Read a tournament
///
/// Gives the standings and every pairing. Anyone who knows the tournament's id can read it. With
/// `format=text`, you get the current round's pairings, the standings and the crosstable as tables to
/// print.
#[utoipa::path(tag = "Tournaments", params(InTournament), responses((status = 200, description = "The tournament", body = Tournament), UsesDatabase))]
#[get("/v1/tournaments/{id}")]
pub async fn get_tournament(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    path: Path<InTournament>,
    Params(format): Params<Format>,
) -> Result {
    respond(&answers, format, tournaments.get(path.id()?).await?).await
}

/// Delete a tournament
///
/// The organiser can delete a tournament until it starts, and an admin can at any time. Its games stay, and
/// those in play go on. Its streams close.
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

/// List a tournament's starting positions
///
/// Gives all of the `positions` that the tournament was created with. The tournament itself leaves them out
/// if there are over 100.
#[utoipa::path(
    tag = "Tournaments",
    params(InTournament),
    responses((status = 200, description = "The positions", body = Book), UsesDatabase),
)]
#[get("/v1/tournaments/{id}/positions")]
pub async fn get_book(
    (tournaments, answers): (Data<Tournaments>, Data<Answers>),
    path: Path<InTournament>,
    _none: Params,
) -> Result {
    let report = tournaments.get(path.id()?).await?;
    let body = written(&answers, "book", report, |report| {
        let positions = report.tournament.plan.positions.to_vec();
        Ok(to_json(&Book { positions }))
    });
    Ok(HttpResponse::Ok().content_type(JSON).body(body.await?))
}

/// Get the report file
///
/// Gives FIDE's tournament report file (TRF), with the rounds that are over. The format holds up to 99
/// rounds.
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
        .content_type(PLAIN_TEXT)
        .insert_header((CONTENT_DISPOSITION, disposition))
        .body(text))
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
        pub async fn $name((tournaments, answers): (Data<Tournaments>, Data<Answers>), path: Path<InTournament>, caller: Caller, Params(format): Params<Format>, _empty: Body<Empty>) -> Result {
            let by = caller.identity().await?;
            respond(&answers, format, tournaments.direct(path.id()?, by, $step).await?).await
        }
    )*};
}

steps! {
    start_tournament: "/v1/tournaments/{id}/start" => Step::Start, "Start a tournament",
        "Numbers the entrants, pairs the first round and starts its games. Only the organiser or an admin can do this.",
        "`tournament_closed`, or `too_few_entrants` if there are fewer than 2, or too few for the rounds of a Swiss";
    start_next_round: "/v1/tournaments/{id}/next-round" => Step::NextRound, "Start the next round",
        "Pairs the next round of a tournament that has `manual_rounds`, or cuts the pause between rounds short. \
        Only the organiser or an admin can do this.\n\n\
        The server holds its answer until the round is paired, for up to a minute. If you hang up, the round is paired all the same. \
        Asking again meanwhile waits for that same round.",
        "`tournament_closed`, `tournament_not_started`, `round_not_over`, or `too_few_entrants` if the requested byes leave no legal pairing";
    cancel_tournament: "/v1/tournaments/{id}/cancel" => Step::Cancel, "Cancel a tournament",
        "Calls the tournament off, and aborts its games in play. The results of complete rounds stay, and an unfinished round \
        counts for nobody. Only the organiser or an admin can do this.",
        "`tournament_closed`";
    finish_tournament: "/v1/tournaments/{id}/finish" => Step::Finish, "Finish a tournament early",
        "Ends the tournament with the standings after its last complete round. Its games in play are aborted, and an unfinished \
        round counts for nobody. Only the organiser or an admin can do this.",
        "`tournament_closed` or `tournament_not_started`";
}
