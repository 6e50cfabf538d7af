//! Listing and changing accounts, and the admin log.

use actix_web::web::{Data, Path};
use actix_web::{get, patch};
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::accounts::{OfAccount, setup_code};
use super::paging::{self, Page};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::json::ok;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params, Parsed, query};
use crate::domain::account::AccountName;
use crate::domain::display_name::DisplayName;
use crate::service::accounts::AccountChange;
use crate::service::{Accounts, Profiles, Renamer, Right};
use crate::wire::{Account, AccountChangeRequest, AccountList, AdminLog};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AccountParams {
    /// Lists only the accounts whose name or display name contains this text, in any letter case.
    #[serde(default, deserialize_with = "params::text")]
    q: Option<String>,
}

query! {
    struct AccountQuery { wanted: AccountParams, page: Page }
}

/// List the accounts
///
/// Lists every account in the order of their names, including closed ones. Only an admin can do this.
#[utoipa::path(
    tag = "Administration",
    security(("bearer" = [])),
    params(AccountQuery),
    responses((status = 200, description = "A page of accounts", body = AccountList), UsesDatabase),
)]
#[get("/v1/accounts")]
pub async fn list_accounts(
    profiles: Data<Profiles>,
    caller: Caller,
    Params(AccountQuery { wanted, page }): Params<AccountQuery>,
) -> Result {
    caller.require(Right::Administer).await?;
    let words = wanted.q.as_deref().unwrap_or_default();
    let read = async |skipped, most| profiles.search(words, skipped, most).await;
    let (found, next_cursor) = page.read(read).await?;
    Ok(ok(&AccountList {
        accounts: found.iter().map(Account::from).collect(),
        next_cursor,
    }))
}

/// Change an account
///
/// An account can set its own `display_name`, and can send a `setup_code`. Only an admin can send the other
/// fields. By the time that the answer comes, the change is in force on every server.
///
/// A renamed account keeps its tokens, games and ratings, and nobody else can take its old name. If it has
/// many finished games, they may show the old name for a while after the answer.
#[utoipa::path(
    tag = "Administration",
    security(("bearer" = [])),
    params(OfAccount),
    request_body = Option<AccountChangeRequest>,
    responses(
        (status = 200, description = "The account", body = Account),
        (status = 409, description = "`last_admin` or `name_taken`"),
        (status = 422, description = "`invalid_options`: a closed account cannot be an admin"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[patch("/v1/accounts/{name}")]
pub async fn update_account(
    accounts: Data<Accounts>,
    renamer: Data<Renamer>,
    profiles: Data<Profiles>,
    path: Path<OfAccount>,
    caller: Caller,
    _none: Params,
    Body(body): Body<AccountChangeRequest>,
) -> Result {
    let by = caller.require(Right::ChangeAccount(&path.name)).await?;
    if body.needs_admin() {
        by.check(Right::Administer)?;
    }
    if body.closed == Some(true) {
        return Err(ApiError::invalid(
            "The field closed takes only false. To close an account, send DELETE to this address.",
        ));
    }
    let new_name = body.name.as_deref().map(AccountName::chosen).transpose()?;
    let display_name = body.display_name.as_deref().map(DisplayName::new);
    let change = AccountChange {
        display_name: display_name.transpose()?,
        is_admin: body.admin,
        is_suspended: body.suspended,
        reopens: body.closed.is_some(),
        setup_code: setup_code(&caller, body.setup_code),
    };
    if let Some(new) = new_name {
        renamer.check(&path.name, new).await?;
    }
    let mut name = accounts.update(&path.name, by, change).await?;
    if let Some(new) = new_name {
        renamer.rename(name.as_str(), new, by).await?;
        name = new;
    }
    Ok(ok(&Account::from(&profiles.get(name.as_str()).await?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LogParams {
    /// The most entries on a page. The default is 100.
    #[param(minimum = 1, maximum = 1000)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 1000>")]
    limit: Option<i64>,
    /// To get the next page, pass the `next_cursor` of the previous one.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "entry_number")]
    cursor: Option<i64>,
}

fn entry_number<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, i64> {
    Ok(paging::cursor(from)?.map(i64::from))
}

/// Read the admin log
///
/// The log records who changed which account, game, import or tournament, and when. The newest entry comes
/// first. Only an admin can read it.
#[utoipa::path(
    tag = "Administration",
    security(("bearer" = [])),
    params(LogParams),
    responses((status = 200, description = "A page of the log", body = AdminLog), UsesDatabase),
)]
#[get("/v1/admin/log")]
pub async fn get_admin_log(
    accounts: Data<Accounts>,
    caller: Caller,
    Params(page): Params<LogParams>,
) -> Result {
    caller.require(Right::Administer).await?;
    let (before, most) = (page.cursor.unwrap_or(i64::MAX), page.limit.unwrap_or(100));
    let (entries, next) = accounts.admin_log(before, most as u32).await?;
    Ok(ok(&AdminLog::new(&entries, next)))
}
