//! What the server says about itself.

use actix_web::http::header::ALLOW;
use actix_web::web::Data;
use actix_web::{HttpMessage, HttpRequest, HttpResponse, get};

use super::Result;
use super::error::ApiError;
use super::metrics::Metrics;
use super::observe::WasHead;
use super::openapi::Spec;
use super::params::Params;
use crate::domain::excerpt;
use crate::service::Services;
use crate::wire::{Code, Health, Kinds, ProblemType};

/// List the kinds of game
#[utoipa::path(tag = "Server", responses((status = 200, description = "Each kind with its sides, options and bot levels", body = Kinds)))]
#[get("/v1/kinds")]
pub async fn list_kinds(_none: Params) -> HttpResponse {
    HttpResponse::Ok().json(Kinds::all())
}

/// Explain a problem's code
#[utoipa::path(
    tag = "Server",
    params(("code" = String, Path, description = "A problem's `code`", example = "path_blocked")),
    responses((status = 200, description = "What the code means", body = ProblemType), (status = 404)),
)]
#[get("/problems/{code}")]
pub async fn explain_problem(request: HttpRequest, _none: Params) -> Result {
    let code = Code::from_name(request.match_info().query("code"));
    let code =
        code.ok_or_else(|| ApiError::new(Code::NotFound, "There is no such problem code."))?;
    Ok(HttpResponse::Ok().json(ProblemType::from(code)))
}

/// Check that the server runs
#[utoipa::path(tag = "Server", responses((status = 200, description = "It does", body = Health)))]
#[get("/healthz")]
pub async fn check_health(_none: Params) -> HttpResponse {
    HttpResponse::Ok().json(Health { status: "ok" })
}

/// Check that the server can store moves
#[utoipa::path(tag = "Server", responses((status = 200, description = "The database answers and takes writes", body = Health), (status = 503)))]
#[get("/readyz")]
pub async fn check_readiness(services: Data<Services>, _none: Params) -> Result {
    services.check().await?;
    Ok(HttpResponse::Ok().json(Health { status: "ok" }))
}

/// Get metrics for Prometheus
#[utoipa::path(
    tag = "Server",
    responses((status = 200, description = "OpenMetrics text", content_type = "application/openmetrics-text", body = String)),
)]
#[get("/metrics")]
pub async fn get_metrics(
    metrics: Data<Metrics>,
    services: Data<Services>,
    _none: Params,
) -> HttpResponse {
    let text = metrics.encode(services.load());
    HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(text)
}

pub async fn no_route(spec: Data<Spec>, request: HttpRequest) -> HttpResponse {
    let (path, allowed) = (
        excerpt(request.path()),
        spec.methods_of(request.path()).join(", "),
    );
    if allowed.is_empty() {
        let detail = format!("There is no route {path}. The routes are listed at /docs.");
        return HttpResponse::from_error(ApiError::new(Code::NotFound, detail));
    }
    let method = match request.extensions().contains::<WasHead>() {
        true => "HEAD".into(),
        false => excerpt(request.method().as_str()),
    };
    let detail = format!("This route takes {allowed}, not {method}.");
    let mut response = HttpResponse::from_error(ApiError::new(Code::MethodNotAllowed, detail));
    if let Ok(allowed) = allowed.try_into() {
        response.headers_mut().insert(ALLOW, allowed);
    }
    response
}
