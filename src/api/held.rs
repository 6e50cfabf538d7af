//! Ends a long poll with its token. It stands before every route, so no handler has to remember that.

use std::sync::Arc;

use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::middleware::Next;
use actix_web::web::Data;

use super::caller::{Caller, account_token};
use super::error::ApiError;
use super::guard::Guard;
use crate::service::hub::cut_waits_short;
use crate::service::news::Streams;

pub async fn end_with_token(
    (guard, streams): (Data<Guard>, Data<Streams>),
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let mut query = form_urlencoded::parse(request.query_string().as_bytes());
    let token = query
        .find(|(name, _)| name == "wait_ms")
        .and_then(|_| account_token(request.request(), &guard));
    let Some(token) = token else {
        return Ok(next.call(request).await?.map_into_left_body());
    };
    let ended = Arc::clone(&streams).end_of_token(token);
    // Boxed, or every move would carry it.
    let held = Box::pin(async move {
        let response = cut_waits_short(ended, next.call(request)).await?;
        // Any other request has changed something by now, and a refusal would deny that.
        if response.request().method() == Method::GET && response.status().as_u16() < 400 {
            let caller = Caller::new(response.request(), guard);
            if let Err(cause) = caller.member().await.and_then(|by| by.check_token()) {
                let refusal = response.error_response(ApiError::from(cause));
                return Ok(refusal.map_into_right_body());
            }
        }
        Ok(response.map_into_left_body())
    });
    held.await
}
