//! Creating, reading, joining, listing and deleting games.

use std::time::Duration;

use actix_web::http::header::{CACHE_CONTROL, ETAG, LOCATION};
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder, delete, get, post};
use utoipa::IntoParams;

use super::body::Body;
use super::error::ApiError;
use super::filter::FilterParams;
use super::params::{FromPairs, Pairs, Params};
use super::request::{game_id, has_etag};
use super::{Api, Result};
use crate::domain::game::Name;
use crate::domain::rules::PerSide;
use crate::service::{Created, Joined, Until};
use crate::store::{GameKey, StoredGame};
use crate::wire::{CreateRequest, Game, GameList, GameSummary, JoinRequest, SeatedGame};

/// Create a game
#[utoipa::path(
    tag = "Playing",
    security((), ("bearer" = [])),
    request_body = CreateRequest,
    responses(
        (status = 201, description = "The game and the creator's tokens", body = SeatedGame,
            headers(("Location" = String, description = "The game's path"))),
        (status = 401),
        (status = 409, description = "`game_over`: the opening goes on past the end of the game"),
        (status = 422, description = "`invalid_options`, `invalid_position`, or a move's code with its `ply`"),
        (status = 429),
    ),
)]
#[post("/v1/games")]
pub async fn create_game(
    api: Api,
    request: HttpRequest,
    _none: Params,
    body: Body<CreateRequest>,
) -> Result {
    api.guard.admit(&request)?;
    let Created { stored, tokens } = api.service.create(body.0.read()?).await?;
    let mut response = HttpResponse::Created();
    response.insert_header((LOCATION, format!("/v1/games/{}", stored.id)));
    Ok(with_tokens(response, &stored, tokens))
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct WaitParams {
    /// Hold the answer for up to this long, until `turn` or `after_version` is met or the game is over.
    #[param(value_type = Option<i64>, minimum = 0, maximum = 60000)]
    wait_ms: Option<Duration>,
    /// Wait until this side is to move or has an offer to answer.
    turn: Option<String>,
    /// Wait until the game's version is above this.
    #[param(minimum = -1)]
    after_version: Option<i64>,
}

impl FromPairs for WaitParams {
    fn from_pairs(pairs: &mut Pairs) -> Result<WaitParams> {
        let after_version = pairs.number("after_version", -1..=i64::MAX)?;
        Ok(WaitParams {
            wait_ms: pairs.wait_ms()?,
            turn: pairs.text("turn")?,
            after_version,
        })
    }
}

impl WaitParams {
    fn wait(self) -> Result<Option<(Until, Duration)>> {
        match (self.wait_ms, self.turn, self.after_version) {
            (None, None, None) => Ok(None),
            (Some(wait), Some(side), None) => Ok(Some((Until::Turn(side), wait))),
            (Some(wait), None, Some(version)) => Ok(Some((Until::AfterVersion(version), wait))),
            _ => Err(ApiError::invalid(
                "To wait, give wait_ms together with either turn or after_version.",
            )),
        }
    }
}

/// Read a game
///
/// With `wait_ms`, the answer is held until there is something to see. When the time is up it is
/// the game as it stands.
#[utoipa::path(
    tag = "Playing",
    params(WaitParams, ("If-None-Match" = Option<String>, Header, description = "The `ETag` of a copy that you have")),
    responses(
        (status = 200, description = "The game", body = Game,
            headers(("ETag" = String, description = "Changes with the version"))),
        (status = 304, description = "Your copy is current"),
    ),
)]
#[get("/v1/games/{id}")]
pub async fn get_game(api: Api, request: HttpRequest, params: Params<WaitParams>) -> Result {
    let stored = match params.0.wait()? {
        Some((until, patience)) => {
            api.service
                .wait(game_id(&request)?, until, patience)
                .await?
        }
        None => api.service.game(game_id(&request)?).await?,
    };
    if has_etag(&request, &etag(&stored)) {
        return Ok(HttpResponse::NotModified()
            .insert_header((ETAG, etag(&stored)))
            .finish());
    }
    Ok(game_response(&stored))
}

/// Take an open seat
#[utoipa::path(
    tag = "Playing",
    request_body = Option<JoinRequest>,
    responses(
        (status = 200, description = "The game and the seat's token", body = SeatedGame),
        (status = 409, description = "`seat_taken` or `game_over`"),
        (status = 422, description = "`invalid_options`: the game has no such side"),
    ),
)]
#[post("/v1/games/{id}/join")]
pub async fn join_game(
    api: Api,
    request: HttpRequest,
    _none: Params,
    body: Body<JoinRequest>,
) -> Result {
    let (name, token) = (
        body.0.name.as_deref().map(Name::new).transpose()?,
        body.0.checked_token()?,
    );
    let Joined {
        stored,
        side,
        token,
    } = api
        .service
        .join(game_id(&request)?, body.0.side.as_deref(), name, token)
        .await?;
    Ok(with_tokens(
        HttpResponse::Ok(),
        &stored,
        PerSide::from_fn(|seat| (seat == side).then(|| token.clone())),
    ))
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct PageParams {
    /// The most games on a page; 50 by default.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<i64>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<GameKey>,
}

impl FromPairs for PageParams {
    fn from_pairs(pairs: &mut Pairs) -> Result<PageParams> {
        let read_cursor = |text: &str| {
            let key = GameKey(i64::from_str_radix(text.strip_prefix('c')?, 16).ok()?);
            (key.0 > 0 && cursor(key) == text).then_some(key)
        };
        Ok(PageParams {
            limit: pairs.number("limit", 1..=200)?,
            cursor: pairs.read(
                "cursor",
                || "the next_cursor of an earlier page".into(),
                read_cursor,
            )?,
        })
    }
}

fn cursor(key: GameKey) -> String {
    format!("c{:012x}", key.0)
}

/// List games
///
/// Newest first, in the order that they were stored. Unlisted games appear only through `ids` or
/// for the admin key.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(FilterParams, PageParams),
    responses(
        (status = 200, description = "A page of games", body = GameList),
        (status = 401),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 429),
    ),
)]
#[get("/v1/games")]
pub async fn list_games(
    api: Api,
    request: HttpRequest,
    params: Params<(FilterParams, PageParams)>,
) -> Result {
    let (filter, page) = params.0;
    let mut filter = filter.into_filter()?;
    filter.with_unlisted = api.guard.admit_reader(&request)?;
    let (games, next) = api
        .service
        .list(&filter, page.cursor, page.limit.unwrap_or(50) as u32)
        .await?;
    let games = games
        .iter()
        .map(|game| GameSummary::new(game.id, &game.header, &game.state))
        .collect();
    Ok(HttpResponse::Ok().json(GameList {
        games,
        next_cursor: next.map(cursor),
    }))
}

/// Delete a game
///
/// Needs the admin key. The game's streams close.
#[utoipa::path(
    tag = "Archive",
    security(("bearer" = [])),
    responses((status = 204, description = "The game is gone"), (status = 401)),
)]
#[delete("/v1/games/{id}")]
pub async fn delete_game(api: Api, request: HttpRequest, _none: Params) -> Result {
    let id = game_id(&request)?;
    let key = api.service.key_of(id).await?;
    api.guard.admit_admin(&request)?;
    api.service.delete(id, key).await?;
    Ok(HttpResponse::NoContent().finish())
}

pub fn game_response(stored: &StoredGame) -> HttpResponse {
    HttpResponse::Ok()
        .insert_header((ETAG, etag(stored)))
        .insert_header((CACHE_CONTROL, "no-cache"))
        .json(Game::new(stored.id, &stored.game))
}

fn with_tokens(
    mut response: HttpResponseBuilder,
    stored: &StoredGame,
    tokens: PerSide<Option<String>>,
) -> HttpResponse {
    response
        .insert_header((ETAG, etag(stored)))
        .insert_header((CACHE_CONTROL, "no-store"))
        .json(SeatedGame::new(stored.id, &stored.game, tokens))
}

/// The key tells a game from its own export, deleted and imported again under the same id.
fn etag(stored: &StoredGame) -> String {
    format!("\"{:x}-{}\"", stored.key.0, stored.version())
}
