//! Listing games, what belongs to one, and deleting it.

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, delete, get};
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::filter::{FilterParams, SortParams};
use super::visible::{Purpose, visible_games};
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::format::Format;
use crate::api::json::ok;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params, Parsed, query};
use crate::api::request::IfMatch;
use crate::service::games::rematch;
use crate::service::search::{Sort, SortKey};
use crate::service::{Games, Listing, Reviews, Right, Services, Tournaments};
use crate::store::games::{GameKey, Listed, Order};
use crate::wire::{GameList, GameSummary, ListedGame, Related, text};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PageParams {
    /// The most games on a page. The default is 50.
    #[param(minimum = 1, maximum = 200)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 200>")]
    limit: Option<i64>,
    /// To get the next page, pass the `next_cursor` of the previous one.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "read_cursor")]
    cursor: Option<SortKey>,
}

fn read_cursor<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, SortKey> {
    params::parsed(from, "the next_cursor of an earlier page", |text| {
        let (key, day) = text
            .split_once('_')
            .map_or((text, None), |(key, day)| (key, Some(day)));
        let key = GameKey(i64::from_str_radix(key.strip_prefix('c')?, 16).ok()?);
        let sort_key = SortKey {
            key,
            played_on: day.and_then(|day| day.parse().ok()),
        };
        (key.0 > 0 && cursor(sort_key) == text).then_some(sort_key)
    })
}

fn cursor(SortKey { key, played_on }: SortKey) -> String {
    let day = played_on.map(|day| format!("_{day}"));
    format!("c{:012x}{}", key.0, day.unwrap_or_default())
}

query! {
    struct ListQuery { filter: FilterParams, order: SortParams, page: PageParams, format: Format }
}

/// List games
///
/// Lists the games that match all of the filters that you give. Unless you give `sort`, the game that was
/// stored last comes first.
///
/// Unlisted games are left out, unless you ask for them by `ids` or by `tournament`. You also get them if
/// you filter by your own `account` or your own `import` and send its token. An admin gets all of them.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(ListQuery),
    responses(
        (status = 200, description = "A page of games", body = GameList),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/games")]
pub async fn list_games(
    services: Data<Services>,
    caller: Caller,
    Params(query): Params<ListQuery>,
) -> Result {
    let (sort, page, format) = (query.order.sort, query.page, query.format);
    if sort.is_none()
        && page
            .cursor
            .is_some_and(|sort_key| sort_key.played_on.is_some())
    {
        return Err(ApiError::invalid(
            "This cursor is from a sorted list, so give the same sort with it.",
        ));
    }
    let filter = visible_games(&services, &caller, query.filter, Purpose::List).await?;
    let sort = sort.unwrap_or(Sort::Stored(Order::NewestFirst));
    let limit = page.limit.unwrap_or(50) as u32;
    let Listing {
        games,
        next,
        indexing,
    } = services
        .archive
        .list(&filter, sort, page.cursor, limit)
        .await?;
    let listed = |(game, matched_ply): (Listed, _)| ListedGame {
        game: GameSummary::new(game.id, &game.header, &game.state, game.opening),
        matched_ply,
    };
    let list = GameList {
        games: games.into_iter().map(listed).collect(),
        next_cursor: next.map(cursor),
        indexing,
    };
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .body(format.write(&list, text::list)))
}

/// Find a game's import, organiser, review and rematch
///
/// Tells a client what else it can show or offer for a game: whether there is a review or a rematch to
/// read, which import the game came from, and whether you can correct it.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(InGame),
    responses((status = 200, description = "What belongs to the game", body = Related), UsesDatabase),
)]
#[get("/v1/games/{id}/related")]
pub async fn get_related(
    games: Data<Games>,
    reviews: Data<Reviews>,
    tournaments: Data<Tournaments>,
    path: GamePath,
    caller: Caller,
    _none: Params,
) -> Result {
    let stored = games.get(path.id()?).await?;
    let organiser = tournaments.organiser_of(&stored.game).await?;
    let editor = caller.require(Right::Edit).await;
    let mut creator = None;
    if caller.identity().await?.has(Right::Administer) {
        creator = games.creator(&stored).await?;
    }
    Ok(ok(&Related {
        creator: creator.map(|account| account.to_string()),
        import: stored.game.header().import.map(|id| id.as_str().into()),
        importer: stored
            .game
            .header()
            .importer
            .map(|account| account.to_string()),
        organiser: organiser.map(|account| account.to_string()),
        editable: editor.is_ok_and(|by| by.has(Right::Correct(&stored.game))),
        rematch: rematch::id_of(&games, stored.id)
            .await?
            .map(|id| id.to_string()),
        review: reviews
            .status(stored.id)
            .await?
            .map(|status| status.to_string()),
    }))
}

/// Delete a game
///
/// Removes the game for good, with its events, messages and review, and closes its streams. Ratings stay as
/// they are. Only an admin can do this.
#[utoipa::path(
    tag = "Archive",
    security(("bearer" = [])),
    params(InGame, IfMatch),
    responses((status = 204, description = "The game is gone"), (status = 401), (status = 403), UsesDatabase),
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
    let by = caller.require(Right::DeleteGame).await?;
    let mut version = None;
    if precondition.0.is_some() {
        let stored = games.get(id).await?;
        precondition.check(&stored)?;
        version = Some(stored.version());
    }
    games.delete(id, by, version).await?;
    Ok(HttpResponse::NoContent().finish())
}
