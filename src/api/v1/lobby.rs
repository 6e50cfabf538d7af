//! Challenges and rematches.

use actix_web::http::header::{CACHE_CONTROL, ETAG, LOCATION};
use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, get, post};
use indexmap::IndexMap;
use serde::Deserialize;
use utoipa::IntoParams;

use super::games::game_response;
use super::wait::Wait;
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::format::Format;
use crate::api::json::{json, ok};
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Keyed, NO_LIMIT, Params, query};
use crate::api::request::IdempotencyKey;
use crate::domain::challenge::ChallengeStatus;
use crate::domain::game::ChallengeId;
use crate::service::games::rematch;
use crate::service::{Games, Lobby, Right, ServiceError, StoredGame};
use crate::wire::{
    CallOffRequest, Challenge, ChallengeList, ChallengeRequest, Empty, Game, Rematch, RematchOffer,
    text,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfChallenge {
    /// The challenge's id
    id: String,
}

impl OfChallenge {
    fn id(&self) -> Result<ChallengeId> {
        Ok(ChallengeId::parse(&self.id).ok_or_else(ServiceError::no_such_challenge)?)
    }
}

/// Challenge an account, or anyone
///
/// Without `to`, it is paired at once with a waiting challenge on the same terms, the nearest in
/// rating. The answer is then that one, already `accepted`, and its id is the game's.
///
/// With a clock of under a day, such a challenge is cancelled when another live game starts for its account. While
/// its game is in play, a second one gives the first again if the terms are the same, and is refused if they
/// are not. Neither rule applies to a bot's account.
#[utoipa::path(
    tag = "Lobby",
    security(("bearer" = [])),
    params(IdempotencyKey),
    request_body = ChallengeRequest,
    responses(
        (status = 201, description = "The challenge", body = Challenge),
        (status = 401),
        (status = 403),
        (status = 404, description = "`not_found`: there is no such account"),
        (status = 409, description = "`limit_reached`"),
        (status = 422, description = "`invalid_options`, `invalid_position` or `idempotency_key_reused`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/challenges")]
pub async fn create_challenge(
    lobby: Data<Lobby>,
    caller: Caller,
    Keyed(key, _): Keyed,
    Body(body): Body<ChallengeRequest>,
) -> Result {
    let account = caller.require_account(Right::Challenge).await?;
    let owner = caller.identity().await?.owner_name().unwrap_or_default();
    let key = key.to_make("challenge", &owner, &body);
    let challenge = lobby.challenge(account, body.read()?, key).await?;
    let location = format!("/v1/challenges/{}", challenge.id);
    Ok(json(
        HttpResponse::Created().insert_header((LOCATION, location)),
        &Challenge::from(&challenge),
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PageParams {
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "super::paging::cursor")]
    cursor: Option<u32>,
}

/// List open challenges
///
/// Those that anyone may accept, 500 to a page. With an account's token, the first page also has all
/// of its own and all those to it.
#[utoipa::path(
    tag = "Lobby",
    security((), ("bearer" = [])),
    params(PageParams),
    responses((status = 200, description = "The challenges", body = ChallengeList), (status = 401), (status = 429), UsesDatabase),
)]
#[get("/v1/challenges")]
pub async fn list_challenges(
    lobby: Data<Lobby>,
    caller: Caller,
    Params(page): Params<PageParams>,
) -> Result {
    let by = caller.require(Right::List).await?;
    let (open, next) = lobby.list(by.account(), page.cursor.unwrap_or(0)).await?;
    Ok(ok(&ChallengeList {
        challenges: open.iter().map(Into::into).collect(),
        next_cursor: next.map(|skipped| skipped.to_string()),
    }))
}

/// Read a challenge
///
/// With `wait_ms`, the answer is held until it is no longer open.
#[utoipa::path(tag = "Lobby", params(OfChallenge, Wait), responses((status = 200, description = "The challenge", body = Challenge), UsesDatabase))]
#[get("/v1/challenges/{id}")]
pub async fn get_challenge(
    lobby: Data<Lobby>,
    path: Path<OfChallenge>,
    Params(wait): Params<Wait>,
) -> Result {
    Ok(ok(&Challenge::from(
        &lobby.get(path.id()?, wait.longest()).await?,
    )))
}

/// Accept a challenge
#[utoipa::path(
    tag = "Lobby",
    security(("bearer" = [])),
    params(OfChallenge),
    responses(
        (status = 200, description = "The game, which has the challenge's id", body = Game),
        (status = 401),
        (status = 403),
        (status = 409, description = "`challenge_closed`"),
        UsesDatabase,
    ),
)]
#[post("/v1/challenges/{id}/accept")]
pub async fn accept_challenge(
    (lobby, games): (Data<Lobby>, Data<Games>),
    path: Path<OfChallenge>,
    caller: Caller,
    Params(format): Params<Format>,
    _empty: Body<Empty>,
) -> Result {
    let account = caller.require_account(Right::AnswerChallenge).await?;
    Ok(game_response(
        &games,
        &*lobby.accept(path.id()?, account).await?,
        format,
    ))
}

/// Declares the handler of a way to call a challenge off.
macro_rules! call_off {
    ($($name:ident: $path:tt => $status:expr, $summary:tt;)*) => {$(
        #[utoipa::path(
            tag = "Lobby",
            summary = $summary,
            security(("bearer" = [])),
            params(OfChallenge),
            request_body = Option<CallOffRequest>,
            responses(
                (status = 200, description = "The challenge", body = Challenge),
                (status = 401),
                (status = 403),
                (status = 409, description = "`challenge_closed`"),
                UsesDatabase,
            ),
        )]
        #[post($path)]
        pub async fn $name(lobby: Data<Lobby>, path: Path<OfChallenge>, caller: Caller, _none: Params, body: Body<CallOffRequest>) -> Result {
            let account = caller.require_account(Right::AnswerChallenge).await?;
            let settled = lobby.call_off(path.id()?, account, $status, body.0.read()?).await?;
            Ok(ok(&Challenge::from(&settled)))
        }
    )*};
}

call_off! {
    decline_challenge: "/v1/challenges/{id}/decline" => ChallengeStatus::Declined, "Decline a challenge to you";
    cancel_challenge: "/v1/challenges/{id}/cancel" => ChallengeStatus::Cancelled, "Cancel your challenge";
}

/// Ask for a rematch, or agree to it
///
/// By either seat of a finished game. The first call makes a waiting game on the same terms with the
/// sides swapped, and the other seat's call starts it; a bot agrees at once. The same tokens act in
/// it, and later calls give the same game. Aborting it declines or withdraws the offer. Either seat may
/// then offer again, up to 3 times each, with the id of the finished game or of the aborted one.
#[utoipa::path(
    tag = "Lobby",
    security(("bearer" = [])),
    params(InGame, IdempotencyKey),
    responses(
        (status = 200, description = "The next game", body = Rematch),
        (status = 401),
        (status = 409, description = "`game_not_finished`, `limit_reached`, or `game_not_started` if nobody ever joined"),
        (status = 422, description = "`invalid_options`: the other account is closed"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/rematch")]
pub async fn ask_for_rematch(
    (lobby, games): (Data<Lobby>, Data<Games>),
    path: GamePath,
    caller: Caller,
    Keyed(key, format): Keyed<Format>,
    _empty: Body<Empty>,
) -> Result {
    let credentials = caller.require(Right::AskForRematch).await?.credentials();
    let offer = lobby
        .rematch(path.id()?, credentials, key.0.as_deref())
        .await?;
    Ok(rematch_response(&games, &offer, format))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Seen {
    /// The `revision` that you last saw, which `wait_ms` then waits to see passed.
    #[param(minimum = 0)]
    #[serde(default, deserialize_with = "params::number::<_, 0, NO_LIMIT>")]
    after: Option<i64>,
}

query! {
    struct RematchQuery { seen: Seen, wait: Wait, format: Format }
}

/// Read a game's rematch
///
/// The latest that was offered, with what became of it. With `wait_ms`, the answer is held until there
/// is one, and with `after` too, until there is a new offer or an answer.
#[utoipa::path(tag = "Lobby", params(InGame, RematchQuery), responses((status = 200, description = "The next game", body = Rematch), UsesDatabase))]
#[get("/v1/games/{id}/rematch")]
pub async fn get_rematch(
    (lobby, games): (Data<Lobby>, Data<Games>),
    path: GamePath,
    Params(query): Params<RematchQuery>,
) -> Result {
    let seen = u32::try_from(query.seen.after.unwrap_or(0)).unwrap_or(u32::MAX);
    let offer = lobby
        .rematch_of(path.id()?, seen, query.wait.longest())
        .await?;
    Ok(rematch_response(&games, &offer, query.format))
}

fn rematch_response(games: &Games, offer: &rematch::Rematch, format: Format) -> HttpResponse {
    let StoredGame { id, game, .. } = &*offer.next;
    let answer = Rematch {
        game: Game::new(*id, game),
        rematch: RematchOffer::new(offer.of, game, offer.revision(), offer.offers_left),
    };
    let as_text = |answer: &Rematch| {
        let board = text::game(*id, game, &IndexMap::new(), games.clock.now());
        format!("Rematch {}.\n{board}", answer.rematch.status)
    };
    HttpResponse::Ok()
        .insert_header((ETAG, offer.next.etag()))
        .insert_header((CACHE_CONTROL, "no-cache"))
        .content_type(format.content_type())
        .body(format.write(&answer, as_text))
}
