//! The one gate of a server that is for members only. It stands before every route, so a new one is closed by default.

use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::http::header::{CACHE_CONTROL, HeaderValue};
use actix_web::web::Data;

use super::caller::Caller;
use super::error::ApiError;
use super::guard::Guard;
use super::lichess;
use crate::service::{Right, ServiceError};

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

pub fn is_guarded(request: &ServiceRequest, guard: &Guard) -> bool {
    guard.access.is_members_only && !is_open(request)
}

pub async fn admit(request: &ServiceRequest, guard: &Data<Guard>) -> Result<(), ServiceError> {
    let caller = Caller::new(request.request(), guard.clone());
    caller.member().await?.check(Right::Visit)
}

pub fn refuse(request: ServiceRequest, cause: ServiceError) -> ServiceResponse {
    let is_lichess = lichess::serves(request.path());
    let refusal = request.error_response(ApiError::from(cause));
    if is_lichess {
        lichess::reshape_error(refusal)
    } else {
        refusal
    }
}

/// A shared cache must not pass a member's answer on to a stranger.
pub fn mark_private(response: &mut ServiceResponse) {
    let private = HeaderValue::from_static("private");
    response.headers_mut().append(CACHE_CONTROL, private);
}
