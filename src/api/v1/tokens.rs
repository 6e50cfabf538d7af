//! An account's tokens.

use std::sync::Arc;

use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, get, patch, post};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::json::{json, ok};
use crate::api::openapi::UsesDatabase;
use crate::api::params::Params;
use crate::service::accounts::Password;
use crate::service::{Accounts, Identity, Right};
use crate::wire::{NewToken, Token, TokenChangeRequest, TokenList, TokenRequest};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct OfToken {
    /// The token's id
    id: String,
}

/// Sign in, or make another token
///
/// There are three ways to make an account token:
///
/// - Sign in with the account's `name` and `password`. The token has every scope, and never expires.
/// - Send one of the account's tokens, and no name. The new token has the same scopes and expiry.
/// - As an admin, send only the account's `name`.
///
/// Use `scopes` and `expires_in_ms` to ask for less. A token can never make one that has more scopes or a
/// longer life than its own.
#[utoipa::path(
    tag = "Accounts",
    security((), ("bearer" = [])),
    request_body = Option<TokenRequest>,
    responses(
        (status = 201, description = "The token", body = NewToken),
        (status = 401),
        (status = 403),
        (status = 404, description = "`not_found`: an admin gave a `name` that no account has"),
        (status = 409, description = "`limit_reached`"),
        (status = 422, description = "`invalid_options`: the account is closed"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/tokens")]
pub async fn create_token(
    accounts: Data<Accounts>,
    caller: Caller,
    _none: Params,
    Body(body): Body<TokenRequest>,
) -> Result {
    let terms = body.terms()?;
    let made = match (body.name, body.password) {
        (Some(name), Some(password)) => {
            caller.require(Right::SignIn).await?;
            accounts
                .sign_in(&name, Password::typed(&password), caller.address(), terms)
                .await?
        }
        (None, Some(_)) => return Err(ApiError::invalid("A password needs its account's name.")),
        (None, None) if is_admin_key(caller.identity().await?) => {
            return Err(ApiError::invalid(
                "With the admin key, give the account's name.",
            ));
        }
        (name, None) => {
            let name = match name {
                Some(name) => name,
                None => caller
                    .require_account(Right::ManageOwnTokens)
                    .await?
                    .to_string(),
            };
            let by = caller.require(Right::SetCredentials(&name)).await?;
            let session = caller.session().await?;
            accounts
                .add_token(&name, by, session.as_ref(), terms)
                .await?
        }
    };
    Ok(json(
        HttpResponse::Created().insert_header((CACHE_CONTROL, "no-store")),
        &NewToken::new(made.record, made.secret),
    ))
}

fn is_admin_key(by: Identity) -> bool {
    by.is_admin() && by.account().is_none()
}

/// List your tokens
///
/// Lists your account's tokens that have not expired, each with its label, its scopes and the time of its
/// last use. The secrets themselves are never shown again.
#[utoipa::path(
    tag = "Accounts",
    security(("bearer" = [])),
    responses((status = 200, description = "The tokens, without their secrets", body = TokenList), (status = 401), (status = 403), UsesDatabase),
)]
#[get("/v1/tokens")]
pub async fn list_tokens(accounts: Data<Accounts>, caller: Caller, _none: Params) -> Result {
    let account = caller.require_account(Right::ManageOwnTokens).await?;
    Ok(ok(&TokenList::new(
        accounts.tokens(account).await?,
        &current_id(&caller).await?,
    )))
}

/// Rename one of your tokens
///
/// Changes the token's label. Its scopes and its expiry cannot be changed.
#[utoipa::path(
    tag = "Accounts",
    security(("bearer" = [])),
    params(OfToken),
    request_body = TokenChangeRequest,
    responses((status = 200, description = "The token, without its secret", body = Token), UsesDatabase),
)]
#[patch("/v1/tokens/{id}")]
pub async fn rename_token(
    accounts: Data<Accounts>,
    path: Path<OfToken>,
    caller: Caller,
    _none: Params,
    Body(body): Body<TokenChangeRequest>,
) -> Result {
    let account = caller.require_account(Right::ManageOwnTokens).await?;
    let record = accounts
        .relabel(account, &path.id, body.checked_label()?)
        .await?;
    Ok(ok(&Token::new(record, &current_id(&caller).await?)))
}

async fn current_id(caller: &Caller) -> Result<Arc<str>> {
    let session = caller.session().await?;
    Ok(session.map(|session| session.token_id).unwrap_or_default())
}

/// Revoke one of your tokens
///
/// By the time that the answer comes, the token has stopped working on every server. Its streams close and
/// its webhooks end. Any account tokens that were made with it go on working.
#[utoipa::path(
    tag = "Accounts",
    security(("bearer" = [])),
    params(OfToken),
    responses((status = 204, description = "The token is revoked"), (status = 401), (status = 403), UsesDatabase),
)]
#[delete("/v1/tokens/{id}")]
pub async fn revoke_token(
    accounts: Data<Accounts>,
    path: Path<OfToken>,
    caller: Caller,
    _none: Params,
) -> Result {
    let account = caller.require_account(Right::ManageOwnTokens).await?;
    accounts.revoke(account, &path.id).await?;
    Ok(HttpResponse::NoContent().finish())
}
