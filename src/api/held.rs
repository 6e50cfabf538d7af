//! Ends a long poll with its token.

use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;

use super::State;
use super::caller::{Caller, account_token};
use super::error::ApiError;
use super::guard::Guard;
use crate::domain::game::TokenHash;
use crate::service::hub::cut_waits_short;

/// The account's token that the request rests on, if it asks to wait.
pub fn token_of_wait(request: &ServiceRequest, guard: &Guard) -> Option<TokenHash> {
    let mut query = form_urlencoded::parse(request.query_string().as_bytes());
    query.find(|(name, _)| name == "wait_ms")?;
    account_token(request.request(), guard)
}

pub async fn end_with_token(
    state: &State,
    token: TokenHash,
    answer: impl Future<Output = actix_web::Result<ServiceResponse>>,
) -> actix_web::Result<ServiceResponse> {
    let ended = state.services.streams.clone().end_of_token(token);
    let response = cut_waits_short(ended, answer).await?;
    // Any other request has changed something by now, and a refusal would deny that.
    if response.request().method() == Method::GET && response.status().as_u16() < 400 {
        let caller = Caller::new(response.request(), state.guard.clone());
        if let Err(cause) = caller.member().await.and_then(|by| by.check_token()) {
            return Ok(response.error_response(ApiError::from(cause)));
        }
    }
    Ok(response)
}
