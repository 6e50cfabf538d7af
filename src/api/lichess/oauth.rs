//! The client's side of OAuth: getting a token for a code, and giving it up.

use actix_web::http::header::{AUTHORIZATION, CACHE_CONTROL, PRAGMA};
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, delete, post};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::fields::Fields;
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::json::json;
use crate::domain::oauth::{ClientId, ErrorCode, OAuthError};
use crate::service::accounts::Exchange;
use crate::service::{Accounts, Right};
use crate::wire::{AccessToken, OAuthRefusal};

#[post("/token")]
pub async fn exchange_code(
    accounts: Data<Accounts>,
    caller: Caller,
    request: HttpRequest,
    fields: actix_web::Result<Fields>,
) -> Result {
    caller.require(Right::SignIn).await?;
    let basic_name = basic_name(&request);
    let shown = match &fields {
        Ok(fields) => read(fields, basic_name.as_deref()),
        Err(unreadable) => Err(ErrorCode::InvalidRequest.because(unreadable.to_string())),
    };
    let answer = match shown {
        Ok(shown) => accounts.exchange(shown).await?,
        Err(refusal) => Err(refusal),
    };
    Ok(match answer {
        Ok(granted) => json(
            HttpResponse::Ok()
                .insert_header((CACHE_CONTROL, "no-store"))
                .insert_header((PRAGMA, "no-cache")),
            &AccessToken::new(&granted.token.record, granted.token.secret, granted.scope),
        ),
        Err(refusal) => json(
            &mut HttpResponse::BadRequest(),
            &OAuthRefusal::from(refusal),
        ),
    })
}

fn read<'a>(
    fields: &'a Fields,
    basic_name: Option<&'a str>,
) -> std::result::Result<Exchange<'a>, OAuthError> {
    let required = |name: &str| {
        let missing = || ErrorCode::InvalidRequest.because(format!("The field {name} is missing."));
        fields.text(name).ok_or_else(missing)
    };
    if required("grant_type")? != "authorization_code" {
        let why = "The grant_type must be authorization_code. There are no refresh tokens.";
        return Err(ErrorCode::UnsupportedGrantType.because(why));
    }
    Ok(Exchange {
        code: required("code")?,
        code_verifier: required("code_verifier")?,
        redirect_uri: required("redirect_uri")?,
        client_id: match basic_name {
            Some(name) if fields.text("client_id").is_none() => ClientId::InHeader(name),
            _ => ClientId::InForm(required("client_id")?),
        },
    })
}

/// Some libraries send the client's id as the name in `Authorization: Basic`, with an empty password.
fn basic_name(request: &HttpRequest) -> Option<String> {
    let header = request.headers().get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, pair) = header.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("basic") {
        return None;
    }
    let pair = STANDARD.decode(pair.trim()).ok()?;
    let (name, _) = str::from_utf8(&pair).ok()?.rsplit_once(':')?;
    Some(name.into())
}

#[delete("/token")]
pub async fn revoke_own_token(accounts: Data<Accounts>, caller: Caller) -> Result {
    let session = caller.require_session(Right::SignOut).await?;
    accounts.revoke(session.account, &session.token_id).await?;
    Ok(HttpResponse::NoContent().finish())
}
