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
/// Offers a game to the account in `to`. To wait for its answer, read the challenge with `wait_ms`. If it
/// is accepted, the game has the challenge's id.
///
/// A challenge with no `to` is a seek, which anyone can accept. If someone is already seeking a game on the
/// same terms, the game starts at once, and you get their challenge back with `status: accepted`. If
/// several are, you get the one whose rating is nearest to yours.
///
/// A game or a seek is live if its clock starts with less than a day. When a live game starts for you, your
/// live seeks are cancelled. While you play a live game that came from a seek, another seek on the same
/// terms gives that game's challenge again, and a live seek on other terms is refused with `limit_reached`.
/// These rules do not apply to an account that has `bot`.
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
    /// To get the next page, pass the `next_cursor` of the previous one.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "super::paging::cursor")]
    cursor: Option<u32>,
}

/// List open challenges
///
/// Lists the seeks that anyone can accept, 500 to a page. If you send an account token, the first page also
/// has every open challenge from or to your account.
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
/// Anyone who knows a challenge's id can read it, until eight days after it has closed. With `wait_ms`, the
/// server holds its answer for as long as the challenge is open.
///
/// The `reason` that a player gave is shown only to the challenge's two accounts and to admins, so send your
/// token to read it.
#[utoipa::path(tag = "Lobby", security((), ("bearer" = [])), params(OfChallenge, Wait), responses((status = 200, description = "The challenge", body = Challenge), UsesDatabase))]
#[get("/v1/challenges/{id}")]
pub async fn get_challenge(
    lobby: Data<Lobby>,
    path: Path<OfChallenge>,
    caller: Caller,
    Params(wait): Params<Wait>,
) -> Result {
    let reader = Some(caller.identity().await?);
    let challenge = lobby.get(path.id()?, reader, wait.longest()).await?;
    Ok(ok(&Challenge::from(&challenge)))
}

/// Accept a challenge
///
/// Accepts a challenge to your account, or someone else's seek. The game starts at once, and you play it
/// with your account token.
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
    ($($name:ident: $path:tt => $status:expr, $summary:tt, $description:tt;)*) => {$(
        #[utoipa::path(
            tag = "Lobby",
            summary = $summary,
            description = $description,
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
    decline_challenge: "/v1/challenges/{id}/decline" => ChallengeStatus::Declined, "Decline a challenge to you",
        "Only the account that was challenged can decline. You can give a `reason` for the challenger to read.";
    cancel_challenge: "/v1/challenges/{id}/cancel" => ChallengeStatus::Cancelled, "Cancel your challenge",
        "Withdraws a challenge or a seek that you made, if it is still open. You can give a `reason` for the other player to read.";
}

/// Offer a rematch, or agree to one
///
/// Either player of a finished game can offer a rematch. That makes a waiting game on the same terms, with
/// the sides swapped. The game starts when the other player makes the same call, and the server's bot
/// agrees at once. Both players keep their tokens, and repeating the call gives the same game.
///
/// To decline an offer, or to withdraw your own, abort the waiting game. Each player can offer up to three
/// times. For a new offer, use the id of either the finished game or the aborted one.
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
    /// The `revision` that you last saw. With `wait_ms`, the server holds its answer until the revision is
    /// higher.
    #[param(minimum = 0)]
    #[serde(default, deserialize_with = "params::number::<_, 0, NO_LIMIT>")]
    after: Option<i64>,
}

query! {
    struct RematchQuery { seen: Seen, wait: Wait, format: Format }
}

/// Read a game's rematch
///
/// Gives the rematch that was offered last. Its field `rematch` says what became of the offer. If none has
/// been offered, the answer is 404.
///
/// With `wait_ms`, the server holds its answer until there is an offer. Add `after` to wait for the next
/// offer or answer instead.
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
