//! What happens around every request: its id, common headers, its log line and its metrics.

use std::rc::Rc;
use std::time::Instant;

use actix_web::HttpMessage;
use actix_web::body::{BoxBody, EitherBody, MessageBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::guard::GuardContext;
use actix_web::http::Method;
use actix_web::http::header::{CONTENT_TYPE, HeaderName, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use actix_web::middleware::Next;
use tracing::Level;

use super::error::ApiError;
use super::format::{Format, PLAIN_TEXT};
use super::{State, private};
use crate::wire::text;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const SERVER_TIME: HeaderName = HeaderName::from_static("server-time");

/// Marks a HEAD request, which is answered as a GET.
pub struct WasHead;

/// The guard of a route that streams, whose answer to HEAD would never finish.
pub fn is_not_head(request: &GuardContext) -> bool {
    !request.req_data().contains::<WasHead>()
}

pub async fn observe(
    state: Rc<State>,
    mut request: ServiceRequest,
    next: Next<EitherBody<BoxBody>>,
) -> actix_web::Result<ServiceResponse<EitherBody<BoxBody>>> {
    let State { guard, metrics, .. } = &*state;
    let (began, id, method) = (
        Instant::now(),
        request_id(&request),
        request.method().clone(),
    );
    // The HTTP layer has seen the real method, and drops the body.
    if method == Method::HEAD {
        request.head_mut().method = Method::GET;
        request.extensions_mut().insert(WasHead);
    }
    drop_trailing_slash(&mut request);
    // Refused before CORS, whose headers would let the page read the answer.
    let mut response = match private::refusal(&request, guard) {
        Some(refusal) => request.error_response(refusal).map_into_right_body(),
        None => next.call(request).await?,
    };
    let elapsed = began.elapsed();
    let (request, status) = (response.request(), response.status().as_u16());
    metrics.count(request.match_name(), status, elapsed);

    let error = response
        .response()
        .error()
        .and_then(|error| error.as_error::<ApiError>());
    let problem = error.map(|error| &error.problem);
    // The query and a refusal's detail are left out: they hold whatever the client typed.
    macro_rules! log {
        ($level:expr) => {
            tracing::event!(
                $level,
                request_id = id,
                client = guard.client(request).map(tracing::field::display),
                method = method.as_str(),
                path = request.path().get(..200).unwrap_or(request.path()),
                status,
                duration_us = elapsed.as_micros() as u64,
                code = problem.map(|problem| &*problem.code),
                cause = problem
                    .filter(|_| status >= 500)
                    .map(|problem| &*problem.detail),
            )
        };
    }
    match (status, request.match_name()) {
        (500, _) => log!(Level::ERROR),
        (501.., _) => log!(Level::WARN),
        (_, Some("check_health" | "check_readiness" | "get_metrics")) => log!(Level::DEBUG),
        _ => log!(Level::INFO),
    }

    if let Some(error) = error.filter(|_| Format::is_text_in(request)) {
        let words = text::problem(&error.public_problem());
        response = response.map_body(|head, _| {
            head.headers.insert(CONTENT_TYPE, PLAIN_TEXT);
            EitherBody::right(words.boxed())
        });
    }
    let headers = response.headers_mut();
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    let now = state.services.runtime.clock.now();
    for (name, value) in [(REQUEST_ID, id), (SERVER_TIME, now.to_string())] {
        if let Ok(value) = value.try_into() {
            headers.insert(name, value);
        }
    }
    Ok(response)
}

/// Not by `NormalizePath`, which would also take it from `/docs/`, where links depend on it.
fn drop_trailing_slash(request: &mut ServiceRequest) {
    let path = request.uri().path().strip_suffix('/');
    let trimmed = path.filter(|path| !["", "/docs"].contains(path));
    if let Some(Ok(uri)) = trimmed.map(|path| format!("{path}?{}", request.query_string()).parse())
    {
        request.match_info_mut().get_mut().update(&uri);
        request.head_mut().uri = uri;
    }
}

/// A proxy's own id is kept if it is plain, so that the two logs can be joined.
fn request_id(request: &ServiceRequest) -> String {
    let is_plain = |id: &&str| {
        (1..=64).contains(&id.len())
            && id
                .bytes()
                .all(|c| c.is_ascii_alphanumeric() || b"-_.".contains(&c))
    };
    let given = request
        .headers()
        .get(REQUEST_ID)
        .and_then(|id| id.to_str().ok())
        .filter(is_plain);
    given.map_or_else(|| format!("{:016x}", rand::random::<u64>()), String::from)
}
