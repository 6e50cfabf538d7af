//! What stands around every route, so that no handler has to remember it.
//!
//! These steps share one layer of middleware, because each layer costs every move two allocations.

use std::rc::Rc;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::middleware::Next;

use super::{State, format, held, members};

/// What few requests need is boxed, or every move would carry it.
pub async fn around_route(
    state: Rc<State>,
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let is_guarded = members::is_guarded(&request, &state.guard);
    if is_guarded && let Err(cause) = Box::pin(members::admit(&request, &state.guard)).await {
        return Ok(members::refuse(request, cause));
    }
    let mut response = match held::token_of_wait(&request, &state.guard) {
        Some(token) => Box::pin(held::end_with_token(&state, token, next.call(request))).await?,
        None => next.call(request).await?,
    };
    if format::needs_outline(&response) {
        response = Box::pin(format::write_as_outline(response)).await;
    }
    response = state.answers.keep_in_budget(response);
    if is_guarded {
        members::mark_private(&mut response);
    }
    Ok(response)
}
