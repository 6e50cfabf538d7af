//! What the server says about itself.

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, get};

use super::Result;
use super::caller::Caller;
use super::error::ApiError;
use super::json::ok;
use super::metrics::Metrics;
use super::params::{FileParams, Params};
use crate::service::{Messages, Right, Services};
use crate::wire::{Code, Health, Kinds, ProblemType};

/// List the kinds of game
///
/// Gives each kind's name, sides and options, so that a client can build its form for a new game. It also
/// says whether this server has messages turned on.
#[utoipa::path(tag = "Server", responses((status = 200, description = "Each kind with its sides, options and bot levels, and the features that are on", body = Kinds)))]
#[get("/v1/kinds")]
pub async fn list_kinds(messages: Data<Messages>, _none: Params) -> HttpResponse {
    ok(&Kinds::all(messages.is_on))
}

/// Explain a problem code
///
/// Says when the server gives this code. The `type` of every problem document is a link to this route.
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
    Ok(ok(&ProblemType::from(code)))
}

/// Check that the server is running
///
/// Answers 200 for as long as the process runs, even if the database is down. It needs no credential.
#[utoipa::path(tag = "Server", responses((status = 200, description = "The server is running", body = Health)))]
#[get("/healthz")]
pub async fn check_health(_none: Params) -> HttpResponse {
    ok(&Health { status: "ok" })
}

/// Check that the server can store moves
///
/// Answers 200 only while the database takes reads and writes, and no background task keeps failing. Point
/// a load balancer's health check here. It needs no credential.
#[utoipa::path(tag = "Server", responses((status = 200, description = "The database answers and takes writes", body = Health), (status = 503)))]
#[get("/readyz")]
pub async fn check_readiness(services: Data<Services>, _none: Params) -> Result {
    services.check().await?;
    Ok(ok(&Health { status: "ok" }))
}

/// Get metrics for Prometheus
///
/// Gives the counts and durations of requests, and the lengths of the server's queues. On a members-only
/// server, send the API key, the admin key or an admin's token.
#[utoipa::path(
    tag = "Server",
    security((), ("bearer" = [])),
    responses((status = 200, description = "OpenMetrics text", content_type = "application/openmetrics-text", body = String)),
)]
#[get("/metrics")]
pub async fn get_metrics(
    metrics: Data<Metrics>,
    services: Data<Services>,
    caller: Caller,
    _none: FileParams,
) -> Result {
    caller.require(Right::ReadMetrics).await?;
    let text = metrics.encode(services.load());
    Ok(HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(text))
}
