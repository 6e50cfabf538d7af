//! The user's side of OAuth, which the consent screen calls. The client's side is in `lichess/oauth.rs`.

use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::Data;
use actix_web::{HttpResponse, post};

use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::json::{json, ok};
use crate::api::openapi::UsesDatabase;
use crate::api::params::Params;
use crate::domain::oauth::AuthorizationRequest;
use crate::service::{Accounts, Right};
use crate::wire::{Approval, Consent, ConsentRequest};

fn read(body: &ConsentRequest) -> Result<AuthorizationRequest> {
    AuthorizationRequest::parse(&body.query).map_err(|error| ApiError::invalid(error.description))
}

/// See what an OAuth client asks for
///
/// Checks a client's request, and says who is asking and for which scopes. The server's consent screen at
/// `/oauth` calls this. An OAuth client does not need to.
#[utoipa::path(
    tag = "Accounts",
    request_body = ConsentRequest,
    responses((status = 200, description = "The client and its scopes", body = Consent)),
)]
#[post("/v1/authorizations/preview")]
pub async fn preview_authorization(_none: Params, Body(body): Body<ConsentRequest>) -> Result {
    Ok(ok(&Consent::from(read(&body)?)))
}

/// Allow an OAuth client
///
/// The server's consent screen at `/oauth` calls this with the user's own token when they press Allow. An
/// OAuth client does not need to.
///
/// The client's token will last a year, or until the user's token expires if that is sooner. It cannot get
/// a scope that the user's token lacks.
#[utoipa::path(
    tag = "Accounts",
    security(("bearer" = [])),
    request_body = ConsentRequest,
    responses(
        (status = 201, description = "The address that takes the user back to the client", body = Approval),
        (status = 409, description = "`limit_reached`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/authorizations")]
pub async fn authorize_client(
    accounts: Data<Accounts>,
    caller: Caller,
    _none: Params,
    Body(body): Body<ConsentRequest>,
) -> Result {
    let session = caller.require_session(Right::Authorize).await?;
    let request = read(&body)?;
    let redirect_to = request.approval(&accounts.approve(&session, &request).await?);
    Ok(json(
        HttpResponse::Created().insert_header((CACHE_CONTROL, "no-store")),
        &Approval { redirect_to },
    ))
}
