//! Creating, reading and joining games.

use std::time::Duration;

use actix_web::http::header::{CACHE_CONTROL, ETAG, HeaderValue, LOCATION};
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder, get, post};
use indexmap::IndexMap;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::format::Format;
use crate::api::json::to_json;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Keyed, MAX_WAIT_MS, NO_LIMIT, Params, query};
use crate::api::request::{IdempotencyKey, IfMatch, has_etag};
use crate::domain::game::{GameRequest, SeatRequest};
use crate::domain::rules::PerSide;
use crate::service::games::create::{self, Created, Repeatable};
use crate::service::games::feed::{self, Until};
use crate::service::games::play::{self, Joined};
use crate::service::{Accounts, Games, Identity, Right, StoredGame};
use crate::wire::{CreateRequest, Game, JoinRequest, SeatedGame, lists, text};

/// Create a game
///
/// The smallest request is `{"kind": "chess"}`, which gives you a seat token for each side. Use `seats` to
/// play the server's bot, or to leave a seat open for a friend to join. Keep the tokens, because they are
/// shown only once.
///
/// A retry with the same `Idempotency-Key` gives the same game and the same tokens. A guest's key must
/// therefore have 16 random characters or more, unless the request brings its own `token` for each guest's
/// seat.
#[utoipa::path(
    tag = "Playing",
    security((), ("bearer" = [])),
    params(IdempotencyKey),
    request_body = CreateRequest,
    responses(
        (status = 201, description = "The game and the creator's tokens", body = SeatedGame,
            headers(("Location" = String, description = "The game's path"))),
        (status = 401),
        (status = 403),
        (status = 404, description = "`not_found`: there is no such account"),
        (status = 409, description = "`game_over`: the opening goes on past the end of the game; `limit_reached`: you have too many games between bots in play"),
        (status = 422, description = "`invalid_options`, `invalid_position`, `idempotency_key_reused`, or the code of an illegal move, with its `ply`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/games")]
pub async fn create_game(
    games: Data<Games>,
    accounts: Data<Accounts>,
    caller: Caller,
    Keyed(idempotency, format): Keyed<Format>,
    body: Body<CreateRequest>,
) -> Result {
    let by = caller.require(Right::CreateGame).await?;
    let mut game = body.0.clone().read()?;
    for seat in &mut game.seats.0 {
        if let SeatRequest::Account(account) = seat {
            by.check(Right::SeatAccount(account.as_str()))?;
            *account = accounts.find_open(account.as_str()).await?;
        }
    }
    let owner = match owner_of(&game, by) {
        Some(owner) => owner,
        None => idempotency.check_secret().map(|()| "a guest".into())?,
    };
    let key = idempotency.to_make("game", &owner, &body.0);
    let secret = caller.secret().unwrap_or_default();
    let repeatable = key.map(|key| Repeatable { key, secret });
    let Created { stored, tokens } =
        create::create(&games, game, by.account(), caller.address(), repeatable).await?;
    let mut response = HttpResponse::Created();
    response.insert_header((LOCATION, format!("/v1/games/{}", stored.id)));
    Ok(with_tokens(response, &games, &stored, tokens, format))
}

/// Whose idempotency keys these are. None for a guest who brings no tokens.
fn owner_of(game: &GameRequest, by: Identity) -> Option<String> {
    let tokens = game.seats.0.iter().filter_map(|seat| match seat {
        SeatRequest::Person(_, token) => Some(token.as_deref()),
        _ => None,
    });
    let tokens = Option::<Vec<_>>::from_iter(tokens).filter(|tokens| !tokens.is_empty());
    by.owner_name().or(tokens.map(|tokens| tokens.join(" ")))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WaitParams {
    /// Holds the answer for up to this long. Give either `turn` or `after_version` with it, to say what you
    /// are waiting for. The end of the game also ends the wait.
    #[param(minimum = 0, maximum = 60000)]
    #[serde(default, deserialize_with = "params::number::<_, 0, MAX_WAIT_MS>")]
    wait_ms: Option<i64>,
    /// With `wait_ms`, waits until this side is to move or has an offer to answer.
    #[param(value_type = Option<lists::SideName>)]
    #[serde(default, deserialize_with = "params::name")]
    turn: Option<String>,
    /// With `wait_ms`, waits until the game's version is higher than this.
    #[param(minimum = -1)]
    #[serde(default, deserialize_with = "params::number::<_, -1, NO_LIMIT>")]
    after_version: Option<i64>,
}

impl WaitParams {
    fn wait(self) -> Result<Option<(Until, Duration)>> {
        let wait = self
            .wait_ms
            .map(|ms| Duration::from_millis(ms.unsigned_abs()));
        match (wait, self.turn, self.after_version) {
            (None, None, None) => Ok(None),
            (Some(wait), Some(side), None) => Ok(Some((Until::Turn(side), wait))),
            (Some(wait), None, Some(version)) => Ok(Some((Until::AfterVersion(version), wait))),
            _ => Err(ApiError::invalid(
                "To wait, give wait_ms together with either turn or after_version.",
            )),
        }
    }
}

query! {
    struct GameQuery { until: WaitParams, format: Format }
}

/// Read a game
///
/// Anyone who knows a game's id can read it. To wait for your turn or for the next change, add `wait_ms`
/// with `turn` or `after_version`. If the wait runs out, the answer is still 200, with the game as it
/// stands.
///
/// Players should send their token with a wait, which gets them in even when the server is full of
/// spectators.
#[utoipa::path(
    tag = "Playing",
    security((), ("bearer" = [])),
    params(InGame, GameQuery, IfMatch, ("If-None-Match" = Option<String>, Header, description = "The game's `ETag` as you last saw it. If the game has not changed since, the answer is 304.")),
    responses(
        (status = 200, description = "The game", body = Game,
            headers(("ETag" = String, description = "Identifies this version of the game, for `If-Match` and `If-None-Match`"))),
        (status = 304, description = "The game has not changed since the `ETag` in `If-None-Match`"),
        (status = 401),
        UsesDatabase,
    ),
)]
#[get("/v1/games/{id}")]
pub async fn get_game(
    games: Data<Games>,
    path: GamePath,
    caller: Caller,
    request: HttpRequest,
    Params(query): Params<GameQuery>,
) -> Result {
    let stored = match query.until.wait()? {
        Some((until, longest)) => {
            feed::wait(&games, path.id()?, caller.credentials(), until, longest).await?
        }
        None => games.get(path.id()?).await?,
    };
    IfMatch::of(&request).check(&stored)?;
    if has_etag(&request, &stored.etag()) {
        return Ok(HttpResponse::NotModified()
            .insert_header((ETAG, stored.etag()))
            .insert_header((CACHE_CONTROL, "no-cache"))
            .finish());
    }
    Ok(game_response(&games, &stored, query.format))
}

/// Take an open seat
///
/// A guest gets a seat token in the answer, and must keep it. If you send an account token, the seat
/// belongs to that account, and you play with that token. The game starts once both seats are taken.
///
/// If a rematch is waiting for you, joining it is another way to agree to it.
#[utoipa::path(
    tag = "Playing",
    security((), ("bearer" = [])),
    params(InGame, IdempotencyKey, IfMatch),
    request_body = Option<JoinRequest>,
    responses(
        (status = 200, description = "The game and the seat's token", body = SeatedGame),
        (status = 401),
        (status = 409, description = "`seat_taken` or `game_over`"),
        (status = 422, description = "`invalid_options`: the game has no such side"),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/join")]
pub async fn join_game(
    games: Data<Games>,
    path: GamePath,
    caller: Caller,
    request: HttpRequest,
    Keyed(key, format): Keyed<Format>,
    body: Body<JoinRequest>,
) -> Result {
    let account = caller.require(Right::JoinGame).await?.account();
    let (name, mut token) = body.0.read(account)?;
    // A join by whoever already has the seat changes nothing, so a repeat needs only the same token.
    if token.is_none() && account.is_none() {
        key.check_secret()?;
        let request = key.to_make("seat", "a guest", &());
        token = request.map(|request| request.token(path.id.as_str()));
    }
    let join = play::JoinRequest {
        side: body.0.side.as_deref(),
        name,
        token,
        account,
        precondition: IfMatch::of(&request),
    };
    let Joined { stored, tokens } = play::join(&games, path.id()?, join).await?;
    Ok(with_tokens(
        HttpResponse::Ok(),
        &games,
        &stored,
        tokens,
        format,
    ))
}

pub fn game_response(games: &Games, stored: &StoredGame, format: Format) -> HttpResponse {
    let StoredGame { id, game, .. } = stored;
    let body = if format.is_text() {
        text::game(*id, game, &IndexMap::new(), games.clock.now()).into_bytes()
    } else {
        to_json(&Game::new(*id, game))
    };
    HttpResponse::Ok()
        .insert_header((ETAG, stored.etag()))
        .insert_header((CACHE_CONTROL, HeaderValue::from_static("no-cache")))
        .content_type(format.content_type())
        .body(body)
}

fn with_tokens(
    mut response: HttpResponseBuilder,
    games: &Games,
    stored: &StoredGame,
    tokens: PerSide<Option<String>>,
    format: Format,
) -> HttpResponse {
    let StoredGame { id, game, .. } = stored;
    let as_text = |seated: &SeatedGame| text::game(*id, game, &seated.tokens, games.clock.now());
    response
        .insert_header((ETAG, stored.etag()))
        .insert_header((CACHE_CONTROL, "no-store"))
        .content_type(format.content_type())
        .body(format.write(&SeatedGame::new(*id, game, tokens), as_text))
}
