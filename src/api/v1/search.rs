//! Counts over the archive: statistics, the explorer and names.

use actix_web::get;
use actix_web::web::Data;
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::filter::{FilterParams, LONGEST_PHRASE};
use super::options::OptionParams;
use super::position::TypedPosition;
use super::visible::{Purpose, visible_games};
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::json::ok;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params, Parsed, query};
use crate::domain::game::Line;
use crate::domain::opening::Namer;
use crate::domain::rules::Kind;
use crate::domain::words::Phrase;
use crate::formats::pgn;
use crate::service::search::SearchResult;
use crate::service::{Right, Search, Services, spawn_blocking_if_long};
use crate::wire::{Explorer, NameList, Stats};

/// Count games
///
/// Counts the results of games, in all and by opening and year. Choose the games with the same filters as
/// `GET /v1/games`. An unlisted game counts only if you ask for it by `ids` or `tournament`, or by an
/// `import` that you own.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(FilterParams),
    responses(
        (status = 200, description = "The counts", body = Stats),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/stats")]
pub async fn get_stats(
    services: Data<Services>,
    caller: Caller,
    Params(filter): Params<FilterParams>,
) -> Result {
    let filter = visible_games(&services, &caller, filter, Purpose::Count).await?;
    let SearchResult { found, indexing } = services.search.statistics(&filter).await?;
    Ok(ok(&Stats::new(
        found,
        filter.kind,
        filter.player.is_some(),
        indexing,
    )))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MoveParams {
    /// The moves that lead to the position to explore, separated by commas or spaces. They are played from
    /// `position`, or from the usual start. In chess you can paste PGN, such as `1. e4 e5`.
    #[serde(default, deserialize_with = "params::text")]
    moves: Option<String>,
}

query! {
    struct ExplorerQuery { filter: FilterParams, line: MoveParams, options: OptionParams }
}

/// Explore a position
///
/// Lists the moves that were played from a position, and how those games ended. Give `kind`, and set the
/// position with `position`, `moves` or both. The other filters choose the games, as in `GET /v1/stats`.
///
/// Only games that were won or drawn count, and in a grid game only those with the same options. If a game
/// reached the position more than once, it counts once, with the move that was played the first time.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(ExplorerQuery),
    responses(
        (status = 200, description = "The counts for the position and for each move", body = Explorer),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 409, description = "`game_over`: the moves go on past the end of the game"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_options`, `invalid_position`, or the code of an illegal move, with its `ply`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/explorer")]
pub async fn explore(
    services: Data<Services>,
    caller: Caller,
    Params(query): Params<ExplorerQuery>,
) -> Result {
    let (mut filter, OptionParams(options)) = (query.filter, query.options);
    let position = filter.position.take();
    let kind = filter
        .kind
        .ok_or_else(|| ApiError::invalid("The explorer needs kind, as in kind=chess."))?;
    if position.is_none() && options.leave_start_to_chance() {
        return Err(ApiError::invalid(
            "These options leave the start to chance, so position is needed.",
        ));
    }
    let start = TypedPosition::read(kind, &options, position.as_deref())?;
    let filter = visible_games(&services, &caller, filter, Purpose::Count).await?;
    let start = start.among(&services.search, &filter).await?;
    // A + that was not escaped arrives as a space, and is only a check sign.
    let typed = query.line.moves.unwrap_or_default();
    let played = spawn_blocking_if_long(typed.len() / 3, move || {
        let words = if kind == Kind::Chess {
            pgn::typed_moves(&typed, start.side_to_move()).map_err(|why| {
                ApiError::invalid(format_args!("The parameter moves is wrong. {why}"))
            })?
        } else {
            Vec::from_iter(typed.split([',', ' ']).filter(|mv| !mv.is_empty()))
        };
        let (line, moves) = Line::recorded(start.clone(), words.into_iter())?;
        let opening = Namer::after(&start, moves.iter().map(|mv| mv.as_str())).opening;
        Result::Ok((start, moves, line.position, opening))
    });
    let (start, moves, position, opening) = played.await??;
    let fair_play = caller.fair_play(&services.games).await?;
    fair_play.check_line(&start, &moves).await?;
    let SearchResult { found, indexing } = services.search.explore(position, filter).await?;
    Ok(ok(&Explorer::new(found, opening, indexing)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct NameParams {
    /// The beginnings of words in the name, whatever their order, case and accents. For example, `carl`
    /// finds `Carlsen, Magnus`.
    #[param(value_type = String, required = true, example = "carl")]
    #[serde(default, deserialize_with = "beginnings")]
    q: Option<Phrase>,
    /// The most names to give. The default is 20.
    #[param(minimum = 1, maximum = 200)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 200>")]
    limit: Option<i64>,
}

fn beginnings<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, Phrase> {
    params::parsed(
        from,
        "the beginning of a word, in up to 200 characters",
        |text| Phrase::of_beginnings(text).filter(|_| text.chars().count() <= LONGEST_PHRASE),
    )
}

/// Suggest players' names
///
/// Completes a name that someone is typing, from the players of listed games. Those with the most games
/// come first.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(NameParams),
    responses((status = 200, description = "Players of listed games", body = NameList), (status = 401), (status = 429), UsesDatabase),
)]
#[get("/v1/names")]
pub async fn list_names(
    search: Data<Search>,
    caller: Caller,
    Params(params): Params<NameParams>,
) -> Result {
    let phrase = params
        .q
        .ok_or_else(|| ApiError::invalid("Give the beginning of a name as q."))?;
    caller.require(Right::List).await?;
    let SearchResult { found, indexing } = search
        .names(phrase, params.limit.unwrap_or(20) as usize)
        .await?;
    Ok(ok(&NameList::new(found, indexing)))
}
