//! HTTP: a file for each resource. A handler takes typed input, calls the service and returns a
//! wire type; registering it also documents it.

mod actions;
mod analysis;
mod body;
mod error;
mod events;
mod export;
mod filter;
mod games;
mod guard;
mod history;
mod import;
mod meta;
mod metrics;
mod observe;
mod openapi;
mod page;
mod params;
mod request;

use std::sync::Arc;

use actix_cors::Cors;
use actix_web::body::MessageBody;
use actix_web::dev::{ServiceFactory, ServiceRequest, ServiceResponse};
use actix_web::middleware::from_fn;
use actix_web::{App, web};
use utoipa_actix_web::service_config::ServiceConfig;

pub use guard::{Access, RateLimit};

use crate::service::Service;

type Result<T = actix_web::HttpResponse> = std::result::Result<T, error::ApiError>;
type Api = web::Data<State>;

/// What every request shares.
pub struct State {
    service: Arc<Service>,
    guard: guard::Guard,
    metrics: metrics::Metrics,
    spec: openapi::Spec,
    uploads: body::Allowance,
}

impl State {
    pub fn new(service: Arc<Service>, access: Access) -> web::Data<State> {
        web::Data::new(State {
            service,
            guard: guard::Guard::new(access),
            metrics: metrics::Metrics::new(),
            spec: openapi::Spec::new(routes),
            uploads: body::Allowance::default(),
        })
    }
}

pub fn app(
    state: web::Data<State>,
) -> App<
    impl ServiceFactory<
        ServiceRequest,
        Config = (),
        Response = ServiceResponse<impl MessageBody>,
        Error = actix_web::Error,
        InitError = (),
    >,
> {
    // Nothing here rests on cookies, so a page from any origin can do no more than curl can.
    let cors = Cors::default()
        .allow_any_origin()
        .send_wildcard()
        .allow_any_method()
        .allow_any_header()
        .max_age(7200);
    App::new()
        .app_data(state)
        .configure(|config| routes(&mut ServiceConfig::new(config)))
        .configure(page::routes)
        .configure(openapi::routes)
        .default_service(web::to(meta::no_route))
        .wrap(cors.expose_headers([
            "ETag",
            "Location",
            "Retry-After",
            "Server-Time",
            "X-Request-Id",
        ]))
        .wrap(from_fn(observe::observe))
}

/// Routes are tried in order, so the busiest come first.
fn routes(config: &mut ServiceConfig) {
    config
        .service(actions::play_move)
        .service(games::create_game)
        .service(games::get_game)
        .service(games::join_game)
        .service(events::follow_game)
        .service(actions::resign)
        .service(actions::abort)
        .service(actions::offer_draw)
        .service(actions::accept_draw)
        .service(actions::decline_draw)
        .service(actions::claim_draw)
        .service(actions::offer_takeback)
        .service(actions::accept_takeback)
        .service(actions::decline_takeback)
        .service(history::get_moves)
        .service(history::get_position)
        .service(history::get_board_text)
        .service(history::get_board_svg)
        .service(history::get_pgn)
        .service(games::list_games)
        .service(export::export_games)
        .service(import::import_games)
        .service(games::delete_game)
        .service(analysis::view_position)
        .service(analysis::analyse_position)
        .service(analysis::start_review)
        .service(analysis::get_review)
        .service(meta::list_kinds)
        .service(meta::explain_problem)
        .service(meta::check_health)
        .service(meta::check_readiness)
        .service(meta::get_metrics);
}
