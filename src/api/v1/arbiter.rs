//! What a tournament's organiser can put right: results, byes, entrants' names and the plan.

use actix_web::web::{Data, Path};
use actix_web::{delete, patch, post, put};
use serde::Deserialize;
use utoipa::IntoParams;

use super::games::game_response;
use super::tournaments::{InTournament, respond};
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::format::Format;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params, query};
use crate::domain::game::TournamentId;
use crate::domain::tournament::ResultEntry;
use crate::service::tournaments::Step;
use crate::service::{Games, ServiceError, Tournaments};
use crate::wire::entrant_requests::{ByeRequest, EntrantChangeRequest, read_who};
use crate::wire::tournament_requests::{ResultRequest, TournamentChangeRequest};
use crate::wire::{AdjudicationRequest, Code, Game, Tournament};

type Parts = (Data<Tournaments>, Data<Answers>);

async fn direct(
    (tournaments, answers): Parts,
    id: TournamentId,
    caller: Caller,
    step: Step,
    format: Format,
) -> Result {
    let by = caller.identity().await?;
    respond(&answers, format, tournaments.direct(id, by, step).await?).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OnBoard {
    /// The tournament's id
    id: String,
    /// The round, from 1
    #[param(value_type = u32, minimum = 1, example = 1)]
    round: String,
    /// The board in that round, from 1
    #[param(value_type = u32, minimum = 1, example = 1)]
    board: String,
}

/// Set or correct a result
///
/// Sets the result of any board in any round, even after the tournament is over. Only the organiser or an
/// admin can do this. A game that is still in play ends with this result, and a finished game's outcome is
/// changed.
///
/// The standings, the tie-breaks and the ratings follow the new result, but rounds that are already paired
/// stay as they are. Sending the result that a board already has changes nothing.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(OnBoard),
    request_body = ResultRequest,
    responses(
        (status = 200, description = "The tournament", body = Tournament),
        (status = 401),
        (status = 403),
        (status = 409, description = "`limit_reached`"),
        (status = 422, description = "`invalid_options`: the board is a bye, or its result cannot be taken back"),
        UsesDatabase,
    ),
)]
#[put("/v1/tournaments/{id}/rounds/{round}/boards/{board}")]
pub async fn set_result(
    parts: Parts,
    path: Path<OnBoard>,
    caller: Caller,
    Params(format): Params<Format>,
    Body(body): Body<ResultRequest>,
) -> Result {
    let id = TournamentId::parse(&path.id).ok_or_else(ServiceError::no_such_tournament)?;
    let (Ok(round), Ok(board)) = (path.round.parse(), path.board.parse()) else {
        let why = "There is no such board. Rounds and boards are numbered from 1.";
        return Err(ApiError::new(Code::NotFound, why));
    };
    let entry = ResultEntry {
        round,
        board,
        result: body.read()?,
    };
    let step = Step::EnterResult(entry, caller.identity().await?);
    direct(parts, id, caller, step, format).await
}

/// Declares the handler of an organiser's step that is read from the request's body.
macro_rules! amendments {
    ($($name:ident: $method:ident $path:tt, $request:ident documented as [$($schema:tt)+] => $read:expr,
        $summary:tt, $description:tt, $conflicts:tt, $misfits:tt;)*) => {$(
        #[utoipa::path(
            tag = "Tournaments",
            summary = $summary,
            description = $description,
            security(("bearer" = [])),
            params(InTournament),
            request_body = $($schema)+,
            responses(
                (status = 200, description = "The tournament", body = Tournament),
                (status = 401),
                (status = 403),
                (status = 409, description = $conflicts),
                (status = 422, description = $misfits),
                UsesDatabase,
            ),
        )]
        #[$method($path)]
        pub async fn $name(parts: Parts, path: Path<InTournament>, caller: Caller, Params(format): Params<Format>, Body(body): Body<$request>) -> Result {
            direct(parts, path.id()?, caller, body.read().map($read)?, format).await
        }
    )*};
}

amendments! {
    update_tournament: patch "/v1/tournaments/{id}",
        TournamentChangeRequest documented as [Option<TournamentChangeRequest>] => Step::Edit,
        "Change a tournament",
        "Changes the name, the schedule or the clock for what is still to come. Only the organiser or an admin can do this, \
        and only until the tournament is over.",
        "`tournament_closed`, or `too_few_entrants` if there are not enough for that many rounds",
        "`invalid_options`";
    correct_entrant: patch "/v1/tournaments/{id}/entrants",
        EntrantChangeRequest documented as [EntrantChangeRequest] => |(who, edit)| Step::EditGuest(who, edit),
        "Correct an entrant",
        "Corrects the name or the rating of someone who was entered by name. After the start, the entrant keeps their number. \
        Only the organiser or an admin can do this.",
        "`name_taken`",
        "`invalid_options`: the entrant is an account or the server's bot, or the rating is out of range";
    request_bye: post "/v1/tournaments/{id}/byes",
        ByeRequest documented as [ByeRequest] => |(who, round, score)| Step::Bye { who, round, score: Some(score) },
        "Give a requested bye",
        "Leaves an entrant of a Swiss out of a round that is not paired yet, for half a point or for none. A second request for \
        the same entrant and round replaces the first. Only the organiser or an admin can do this.",
        "`tournament_closed`: it is over, or the round is paired. `tournament_not_started`: entrants have no `number` yet",
        "`invalid_options`";
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WhichBye {
    /// The round of the bye.
    #[param(required, value_type = u32, minimum = 1, maximum = 40, example = 2)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 40>")]
    round: Option<i64>,
    /// The entrant's number. Give either this or `name`.
    #[param(minimum = 1, maximum = 500)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 500>")]
    number: Option<i64>,
    /// The entrant's name. Unlike `number`, it also works before the start.
    #[serde(default, deserialize_with = "params::text")]
    name: Option<String>,
}

query!(
    struct ByeQuery {
        bye: WhichBye,
        format: Format,
    }
);

/// Take back a requested bye
///
/// Puts the entrant back into a round that is not paired yet. If they have no bye in that round, nothing
/// changes. Only the organiser or an admin can do this.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(InTournament, ByeQuery),
    responses(
        (status = 200, description = "The tournament", body = Tournament),
        (status = 401),
        (status = 403),
        (status = 409, description = "`tournament_closed`: it is over, or the round is paired. `tournament_not_started`: entrants have no `number` yet"),
        (status = 422, description = "`invalid_options`"),
        UsesDatabase,
    ),
)]
#[delete("/v1/tournaments/{id}/byes")]
pub async fn cancel_bye(
    parts: Parts,
    path: Path<InTournament>,
    caller: Caller,
    Params(ByeQuery { bye, format }): Params<ByeQuery>,
) -> Result {
    let id = path.id()?;
    let needs_round = || ApiError::invalid("The parameter round must give the bye's round.");
    let step = Step::Bye {
        round: bye.round.ok_or_else(needs_round)? as u32,
        who: read_who(bye.number.map(|number| number as u32), bye.name)?,
        score: None,
    };
    direct(parts, id, caller, step, format).await
}

/// Adjudicate a game
///
/// Ends a game in play with the result that you give, and with the reason `adjudication`. An admin can do
/// this in any game, and an organiser in the games of their tournament. If organisers rule on a game that
/// they play in, the result counts in the tournament but changes no rating.
#[utoipa::path(
    tag = "Tournaments",
    security(("bearer" = [])),
    params(InGame),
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
