//! What happens around every request: its id, common headers, its log line and its metrics.

use std::time::Instant;

use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::http::header::{HeaderName, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use actix_web::middleware::Next;
use tracing::Level;

use super::Api;
use super::error::ApiError;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const SERVER_TIME: HeaderName = HeaderName::from_static("server-time");

pub async fn observe(
    api: Api,
    mut request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let (began, id, method) = (
        Instant::now(),
        request_id(&request),
        request.method().clone(),
    );
    // The HTTP layer has seen the real method, and drops the body. A stream would never finish.
    if method == Method::HEAD
        && !["/events", "/export"]
            .iter()
            .any(|stream| request.path().ends_with(stream))
    {
        request.head_mut().method = Method::GET;
    }
    let mut response = next.call(request).await?;
    let elapsed = began.elapsed();
    let (request, status) = (response.request(), response.status().as_u16());
    api.metrics.count(request.match_name(), status, elapsed);

    let problem = response
        .response()
        .error()
        .and_then(|error| error.as_error::<ApiError>())
        .map(|error| &error.problem);
    // The query and a refusal's detail are left out: they hold whatever the client typed.
    macro_rules! log {
        ($level:expr) => {
            tracing::event!(
                $level,
                request_id = id,
                client = api.guard.client(request).map(tracing::field::display),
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
    match (status, request.path()) {
        (500, _) => log!(Level::ERROR),
        (501.., _) => log!(Level::WARN),
        (_, "/healthz" | "/readyz" | "/metrics") => log!(Level::DEBUG),
        _ => log!(Level::INFO),
    }

    let headers = response.headers_mut();
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    for (name, value) in [
        (REQUEST_ID, id),
        (SERVER_TIME, api.service.now().to_string()),
    ] {
        value
            .try_into()
            .into_iter()
            .for_each(|value| drop(headers.insert(name.clone(), value)));
    }
    Ok(response)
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
