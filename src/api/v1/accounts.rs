//! Accounts.

use actix_web::http::header::{CACHE_CONTROL, LOCATION};
use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, get, post, put};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::json::{json, ok};
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params};
use crate::domain::account::AccountName;
use crate::domain::display_name::DisplayName;
use crate::service::accounts::{Applicant, Password, Reauthentication, SetupCode};
use crate::service::{Accounts, Erasure, Profiles, Renamer, Right, Session};
use crate::wire::{
    Account, AccountRequest, ClosingRequest, DisplayNames, NewAccount, PasswordRequest,
};

const MOST_NAMES: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct OfAccount {
    /// The account's name, in any letter case
    pub name: String,
}

/// Open an account
///
/// Opens an account and gives its first token. Normally anyone can do this. If the server has an API key or
/// is for members only, you must send the API key, an admin's token, the admin key or a `setup_code`.
#[utoipa::path(
    tag = "Accounts",
    security((), ("bearer" = [])),
    request_body = AccountRequest,
    responses(
        (status = 201, description = "The account and its first token", body = NewAccount),
        (status = 401),
        (status = 403),
        (status = 409, description = "`name_taken`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/accounts")]
pub async fn create_account(
    accounts: Data<Accounts>,
    profiles: Data<Profiles>,
    caller: Caller,
    _none: Params,
    Body(body): Body<AccountRequest>,
) -> Result {
    let right = match body.setup_code {
        Some(_) => Right::SetUp,
        None => Right::OpenAccount,
    };
    let by = caller.require(right).await?;
    let name = AccountName::chosen(&body.name)?;
    let token_label = body.checked_label()?;
    let password = body
        .password
        .map(|text| Password::chosen(&text, name.as_str()))
        .transpose()?;
    let applicant = Applicant {
        name,
        is_bot: body.bot == Some(true),
        password,
        display_name: DisplayName::new(&body.display_name.unwrap_or_default())?,
        setup_code: setup_code(&caller, body.setup_code),
        token_label,
    };
    let token = accounts.open(by, applicant).await?.secret;
    let account = Account::from(&profiles.get(name.as_str()).await?);
    let mut response = HttpResponse::Created();
    response
        .insert_header((LOCATION, format!("/v1/accounts/{name}")))
        .insert_header((CACHE_CONTROL, "no-store"));
    Ok(json(&mut response, &NewAccount { account, token }))
}

pub fn setup_code(caller: &Caller, text: Option<String>) -> Option<SetupCode> {
    text.map(|text| SetupCode {
        text,
        address: caller.address(),
    })
}

/// Read an account
///
/// Gives an account's public profile, with its rating in each kind of game.
#[utoipa::path(tag = "Accounts", security((), ("bearer" = [])), params(OfAccount), responses((status = 200, description = "The account", body = Account), UsesDatabase))]
#[get("/v1/accounts/{name}")]
pub async fn get_account(
    profiles: Data<Profiles>,
    path: Path<OfAccount>,
    caller: Caller,
    _none: Params,
) -> Result {
    let by = caller.identity().await?;
    let mut profile = profiles.get(&path.name).await?;
    profile.is_online &= by.has(Right::SeeWhoIsOnline);
    Ok(ok(&Account::from(&profile)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct NameParams {
    /// The names of up to 200 accounts, separated by commas.
    #[param(example = "Ada,Grace")]
    #[serde(default, deserialize_with = "params::text")]
    accounts: Option<String>,
}

/// Look up display names
///
/// Games, challenges and standings hold only an account's name. Use this call to get the display names to
/// show beside those names.
#[utoipa::path(
    tag = "Accounts",
    params(NameParams),
    responses((status = 200, description = "The display names", body = DisplayNames), UsesDatabase),
)]
#[get("/v1/display-names")]
pub async fn get_display_names(
    profiles: Data<Profiles>,
    Params(query): Params<NameParams>,
) -> Result {
    let list = query.accounts.unwrap_or_default();
    let names = Vec::from_iter(list.split(',').filter_map(AccountName::parse));
    if names.len() > MOST_NAMES {
        return Err(ApiError::invalid(format_args!(
            "The parameter accounts may have at most {MOST_NAMES} names, not {}.",
            names.len()
        )));
    }
    let mut found = profiles.display_names(&names).await?;
    let found = names.iter().filter_map(|name| found.remove_entry(name));
    let display_names = found
        .map(|(name, shown)| (name.to_string(), shown))
        .collect();
    Ok(ok(&DisplayNames { display_names }))
}

/// Read your own account
///
/// Gives the account that your token belongs to. Use it to check a token, or to learn the account's name.
#[utoipa::path(
    tag = "Accounts",
    security(("bearer" = [])),
    responses((status = 200, description = "The token's account", body = Account), (status = 401), (status = 403), UsesDatabase),
)]
#[get("/v1/me")]
pub async fn get_me(profiles: Data<Profiles>, caller: Caller, _none: Params) -> Result {
    let account = caller.require_account(Right::ReadOwnAccount).await?;
    Ok(ok(&Account::from(&profiles.get(account.as_str()).await?)))
}

/// Set a password
///
/// Sets the account's password, and revokes all of its tokens but the one that you send. An account changes
/// its own password by also sending `old_password`. An admin can reset a forgotten password without the old
/// one.
///
/// An account that has no password yet can set one only with a token that has every scope and never
/// expires.
#[utoipa::path(
    tag = "Accounts",
    security(("bearer" = [])),
    params(OfAccount),
    request_body = PasswordRequest,
    responses(
        (status = 204, description = "The password is set"),
        (status = 401),
        (status = 403, description = "`forbidden`: it is another account, or `old_password` is wrong"),
        (status = 422, description = "`invalid_options`: the account is closed"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[put("/v1/accounts/{name}/password")]
pub async fn set_password(
    accounts: Data<Accounts>,
    path: Path<OfAccount>,
    caller: Caller,
    _none: Params,
    Body(body): Body<PasswordRequest>,
) -> Result {
    let by = caller.require(Right::SetCredentials(&path.name)).await?;
    let owner = owner(&caller, &path.name, body.old_password).await?;
    let new = Password::chosen(
        &body.password,
        accounts.find(&path.name).await?.name.as_str(),
    )?;
    accounts.set_password(&path.name, new, by, owner).await?;
    Ok(HttpResponse::NoContent().finish())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ClosingParams {
    /// If true, the account is erased as well as closed. This cannot be undone.
    #[serde(default, deserialize_with = "params::flag")]
    erase: Option<bool>,
}

/// Close or erase an account
///
/// Closing an account revokes its tokens, and resigns or aborts its games in play. Its name and its record
/// stay, and an admin can reopen it. To close your own account, send its password if it has one. An admin
/// can close any account.
///
/// With `erase=true`, the account's names, ratings, challenges, messages and unlisted imported games are
/// removed for good. This also works on an account that is already closed. Its opponents keep their games,
/// ratings and standings, in which the erased player is called `Anonymous`.
#[utoipa::path(
    tag = "Accounts",
    security(("bearer" = [])),
    params(OfAccount, ClosingParams),
    request_body = Option<ClosingRequest>,
    responses(
        (status = 202, description = "The account is gone, and the rest of the erasure goes on in the background"),
        (status = 204, description = "The account is closed, or wholly erased"),
        (status = 401),
        (status = 403, description = "`forbidden`: it is another account, or `password` is missing or wrong"),
        (status = 409, description = "`last_admin`"),
        (status = 413),
        (status = 429),
        UsesDatabase,
    ),
)]
#[delete("/v1/accounts/{name}")]
pub async fn close_account(
    accounts: Data<Accounts>,
    renamer: Data<Renamer>,
    path: Path<OfAccount>,
    caller: Caller,
    Params(query): Params<ClosingParams>,
    Body(body): Body<ClosingRequest>,
) -> Result {
    let by = caller.require(Right::CloseAccount(&path.name)).await?;
    let owner = owner(&caller, &path.name, body.password).await?;
    if query.erase != Some(true) {
        accounts.into_inner().close(&path.name, by, owner).await?;
    } else if renamer.erase(&path.name, by, owner).await? == Erasure::UnderWay {
        return Ok(HttpResponse::Accepted().finish());
    }
    Ok(HttpResponse::NoContent().finish())
}

/// None unless the account of this name is the caller's own.
async fn owner(
    caller: &Caller,
    name: &str,
    password: Option<String>,
) -> Result<Option<Reauthentication>> {
    let is_own = |session: &Session| Some(session.account) == AccountName::parse(name);
    Ok(caller
        .session()
        .await?
        .filter(is_own)
        .map(|session| Reauthentication {
            session,
            password: password.as_deref().map(Password::typed),
            address: caller.address(),
        }))
}
