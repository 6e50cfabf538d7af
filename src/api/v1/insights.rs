//! What the reviews of many games say: the mistakes, and where a player makes them.

use actix_web::web::Data;
use actix_web::{HttpResponse, get};
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::filter::FilterParams;
use super::visible::{Purpose, visible_games};
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::format::Format;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params, Parsed, query};
use crate::domain::insights::{MistakeFilter, TimeLeft};
use crate::domain::review::{Label, Phase, Theme};
use crate::service::Services;
use crate::service::reviews::{self, MistakeCursor};
use crate::store::games::GameKey;
use crate::wire::{Insights, Mistake, MistakeList, insights_text, lists};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MistakeParams {
    /// Only moves with one of these labels. Repeat the parameter, or separate the values with commas.
    #[param(value_type = Vec<lists::Label>, required = false)]
    #[serde(default, deserialize_with = "params::variants")]
    label: Vec<Label>,
    /// Only moves that allowed or missed one of these themes. Repeat the parameter, or separate the values
    /// with commas.
    #[param(value_type = Vec<lists::ThemeName>, required = false)]
    #[serde(default, deserialize_with = "params::variants")]
    theme: Vec<Theme>,
    /// Only moves in one of these phases of the game. Repeat the parameter, or separate the values with
    /// commas.
    #[param(value_type = Vec<lists::Phase>, required = false)]
    #[serde(default, deserialize_with = "params::variants")]
    phase: Vec<Phase>,
    /// Only moves after which the player's time left was in one of these ranges. Repeat the parameter, or
    /// separate the values with commas.
    #[param(value_type = Vec<lists::TimeLeft>, required = false)]
    #[serde(default, deserialize_with = "params::variants")]
    time_left: Vec<TimeLeft>,
    /// The most mistakes on a page. The default is 50.
    #[param(minimum = 1, maximum = 200)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 200>")]
    limit: Option<i64>,
    /// To get the next page, pass the `next_cursor` of the previous one.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "read_cursor")]
    cursor: Option<MistakeCursor>,
}

fn read_cursor<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, MistakeCursor> {
    params::parsed(from, "the next_cursor of an earlier page", |text| {
        let (key, ply) = text.strip_prefix('m')?.split_once('_')?;
        let at = MistakeCursor {
            key: GameKey(i64::from_str_radix(key, 16).ok()?),
            ply: ply.parse().ok()?,
        };
        (cursor(at) == text).then_some(at)
    })
}

fn cursor(MistakeCursor { key, ply }: MistakeCursor) -> String {
    format!("m{:012x}_{ply}", key.0)
}

query! {
    struct MistakeQuery { filter: FilterParams, moves: MistakeParams, format: Format }
}

/// List mistakes
///
/// Lists the inaccuracies, mistakes and blunders in reviewed games. Choose the games with the same filters
/// as `GET /v1/games`. If the filters name a player or an account, only that player's moves are listed.
///
/// The game that was stored last comes first, and each game's moves are in order. A page can be short or
/// even empty, so go on until `next_cursor` is null.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(MistakeQuery),
    responses(
        (status = 200, description = "A page of mistakes", body = MistakeList),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/mistakes")]
pub async fn list_mistakes(
    services: Data<Services>,
    caller: Caller,
    Params(query): Params<MistakeQuery>,
) -> Result {
    let (moves, format) = (query.moves, query.format);
    let filter = visible_games(&services, &caller, query.filter, Purpose::List).await?;
    let wanted = MistakeFilter {
        labels: moves.label,
        themes: moves.theme,
        phases: moves.phase,
        time_left: moves.time_left,
    };
    let page = (moves.cursor, moves.limit.unwrap_or(50) as usize);
    let fair_play = caller.fair_play(&services.games).await?;
    let page = (services.reviews).mistakes((&filter, wanted), page, fair_play);
    let page = page.await?;
    let mistake = |found: reviews::Mistake| {
        let game = (found.game.id, &found.game.game);
        Mistake::new(game, &found.position, found.reviewed, &found.labelled)
    };
    let list = MistakeList {
        mistakes: page.mistakes.into_iter().map(mistake).collect(),
        next_cursor: page.next.map(cursor),
        indexing: page.indexing,
    };
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .body(format.write(&list, insights_text::mistakes)))
}

query! {
    struct InsightsQuery { filter: FilterParams, format: Format }
}

/// See where a player goes wrong
///
/// Adds up one player's accuracy and mistakes in reviewed games, grouped by phase, opening, theme, month
/// and time left. Choose the games with the same filters as `GET /v1/games`. You must name the player with
/// `player`, `player_like`, `player_contains` or `account`.
#[utoipa::path(
    tag = "Analysis",
    security((), ("bearer" = [])),
    params(InsightsQuery),
    responses(
        (status = 200, description = "The insights", body = Insights),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/insights")]
pub async fn get_insights(
    services: Data<Services>,
    caller: Caller,
    Params(InsightsQuery { filter, format }): Params<InsightsQuery>,
) -> Result {
    let filter = visible_games(&services, &caller, filter, Purpose::List).await?;
    if filter.player.is_none() {
        return Err(ApiError::invalid(
            "Insights are about one player, so give player, player_like, player_contains or account.",
        ));
    }
    let found = services.reviews.insights(&filter).await?;
    let insights = Insights::new(found.games, &found.insights, found.indexing);
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .body(format.write(&insights, insights_text::insights)))
}
