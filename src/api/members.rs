//! The one gate of a server that is for members only. It stands before every route, so a new one is closed by default.

use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::http::header::{CACHE_CONTROL, HeaderValue};
use actix_web::middleware::Next;
use actix_web::web::Data;

use super::caller::Caller;
use super::error::ApiError;
use super::guard::Guard;
use super::lichess;
use crate::service::Right;

/// The page's files, the API reference and the health checks.
const OPEN_PATHS: [&str; 7] = [
    "/",
    "/oauth",
    "/favicon.ico",
    "/docs",
    "/openapi.json",
    "/healthz",
    "/readyz",
];
const OPEN_FOLDERS: [&str; 3] = ["/static/", "/docs/", "/problems/"];
/// Signing up and in. Their handlers decide who may.
const OPEN_POSTS: [&str; 4] = [
    "/v1/accounts",
    "/v1/tokens",
    "/v1/authorizations/preview",
    "/api/token",
];

fn is_open(request: &ServiceRequest) -> bool {
    let path = request.path();
    OPEN_PATHS.contains(&path)
        || OPEN_FOLDERS.iter().any(|folder| path.starts_with(folder))
        || (request.method() == Method::POST && OPEN_POSTS.contains(&path))
}

pub async fn refuse_strangers(
    guard: Data<Guard>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let is_guarded = guard.access.is_members_only && !is_open(&request);
    if is_guarded {
        // The caller holds a copy of the request, which must be gone before the router sees it.
        let caller = Caller::new(request.request(), guard);
        let admit = async move { caller.member().await?.check(Right::Visit) };
        // Boxed, or every move would carry it.
        if let Err(cause) = Box::pin(admit).await {
            let is_lichess = lichess::serves(request.path());
            let refusal = request.error_response(ApiError::from(cause));
            let refusal = refusal.map_into_right_body();
            return Ok(if is_lichess {
                lichess::reshape_error(refusal)
            } else {
                refusal
            });
        }
    }
    let mut response = next.call(request).await?;
    if is_guarded {
        // A shared cache must not pass a member's answer on to a stranger.
        let private = HeaderValue::from_static("private");
        response.headers_mut().append(CACHE_CONTROL, private);
    }
    Ok(response.map_into_left_body())
}
