//! Listing and deleting games.

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, delete, get};
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::filter::FilterParams;
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::caller::Caller;
use crate::api::format::Format;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params, Parsed};
use crate::api::request::IfMatch;
use crate::service::{Archive, Games};
use crate::store::games::{GameKey, Listed};
use crate::wire::{GameList, GameSummary, text};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PageParams {
    /// The most games on a page; 50 by default.
    #[param(minimum = 1, maximum = 200)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 200>")]
    limit: Option<i64>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "read_cursor")]
    cursor: Option<GameKey>,
}

fn read_cursor<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, GameKey> {
    params::parsed(from, "the next_cursor of an earlier page", |text| {
        let key = GameKey(i64::from_str_radix(text.strip_prefix('c')?, 16).ok()?);
        (key.0 > 0 && cursor(key) == text).then_some(key)
    })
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
    params(FilterParams, PageParams, Format),
    responses(
        (status = 200, description = "A page of games", body = GameList),
        (status = 401),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/games")]
pub async fn list_games(
    archive: Data<Archive>,
    answers: Data<Answers>,
    caller: Caller,
    Params(filter, page, format): Params<FilterParams, PageParams, Format>,
) -> Result {
    let mut filter = filter.into_filter()?;
    filter.with_unlisted = caller.admit_reader()?;
    let (games, next) = archive
        .list(&filter, page.cursor, page.limit.unwrap_or(50) as u32)
        .await?;
    let summary = |game: Listed| GameSummary::new(game.id, &game.header, &game.state);
    let list = GameList {
        games: games.into_iter().map(summary).collect(),
        next_cursor: next.map(cursor),
    };
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .body(answers.keep(format.write(&list, text::list))?.into_body()))
}

/// Delete a game
///
/// Needs the admin key. The game's streams close.
#[utoipa::path(
    tag = "Archive",
    security(("bearer" = [])),
    params(InGame, IfMatch),
    responses((status = 204, description = "The game is gone"), (status = 401), UsesDatabase),
)]
#[delete("/v1/games/{id}")]
pub async fn delete_game(
    games: Data<Games>,
    path: GamePath,
    caller: Caller,
    request: HttpRequest,
    _none: Params,
) -> Result {
    let (id, precondition) = (path.id()?, IfMatch::of(&request));
    games.check_exists(id).await?;
    caller.admit_admin()?;
    let mut version = None;
    if precondition.0.is_some() {
        let stored = games.get(id).await?;
        precondition.check(&stored)?;
        version = Some(stored.version());
    }
    games.into_inner().delete(id, version).await?;
    Ok(HttpResponse::NoContent().finish())
}
