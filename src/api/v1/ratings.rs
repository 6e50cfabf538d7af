//! Leaderboards, and how a rating came about.

use actix_web::get;
use actix_web::web::{Data, Path};
use serde::Deserialize;
use utoipa::IntoParams;

use super::accounts::OfAccount;
use super::paging::{self, read_page};
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::json::ok;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params};
use crate::domain::account::AccountName;
use crate::domain::game::read_kind;
use crate::domain::rules::Kind;
use crate::service::{Profiles, Right};
use crate::wire::{Code, Leaderboard, RatingHistory, lists};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfKind {
    /// The kind of game
    #[param(value_type = lists::KindName, example = "chess")]
    kind: String,
}

impl OfKind {
    fn kind(&self) -> Result<Kind> {
        read_kind(&self.kind).map_err(|why| ApiError::new(Code::NotFound, why))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// The most items on a page. The default is 100 for the leaderboard, and 1,000 for a rating's history.
    #[param(minimum = 1, maximum = 1000)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 1000>")]
    limit: Option<i64>,
    /// To get the next page, pass the `next_cursor` of the previous one.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "paging::cursor")]
    cursor: Option<u32>,
}

/// List the highest ratings
///
/// Gives the leaderboard for one kind of game. It has the accounts that have played a rated game of that
/// kind, the highest rating first.
#[utoipa::path(
    tag = "Accounts",
    security((), ("bearer" = [])),
    params(OfKind, Page),
    responses((status = 200, description = "A page of the leaderboard", body = Leaderboard), (status = 401), (status = 429), UsesDatabase),
)]
#[get("/v1/ratings/{kind}")]
pub async fn list_leaders(
    profiles: Data<Profiles>,
    path: Path<OfKind>,
    caller: Caller,
    Params(page): Params<Page>,
) -> Result {
    let kind = path.kind()?;
    caller.require(Right::List).await?;
    let (leaders, next) = read_page(
        page.cursor,
        page.limit.unwrap_or(100),
        async |skipped, most| profiles.leaders(kind, skipped, most).await,
    )
    .await?;
    Ok(ok(&Leaderboard::new(kind, &leaders, next)))
}

/// Read a rating's history
///
/// Lists every change to an account's rating in one kind of game, the earliest first.
#[utoipa::path(
    tag = "Accounts",
    security((), ("bearer" = [])),
    params(OfAccount, OfKind, Page),
    responses((status = 200, description = "The rating after each game", body = RatingHistory), (status = 401), (status = 429), UsesDatabase),
)]
#[get("/v1/accounts/{name}/ratings/{kind}")]
pub async fn get_rating_history(
    profiles: Data<Profiles>,
    (account, path): (Path<OfAccount>, Path<OfKind>),
    caller: Caller,
    Params(page): Params<Page>,
) -> Result {
    let (name, kind) = (&account.name, path.kind()?);
    let by = caller.require(Right::List).await?;
    let with_unlisted = by.has(Right::SeeUnlisted(AccountName::parse(name)));
    let (changes, next) = read_page(
        page.cursor,
        page.limit.unwrap_or(1000),
        async |skipped, most| profiles.history(name, kind, skipped, most).await,
    )
    .await?;
    Ok(ok(&RatingHistory::new(&changes, with_unlisted, next)))
}
