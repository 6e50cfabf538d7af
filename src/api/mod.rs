//! HTTP. A handler takes typed input and the parts that it uses, calls them and returns a wire type;
//! registering it also documents it.

mod answers;
mod around;
mod body;
mod caller;
mod download;
mod error;
mod format;
mod guard;
mod held;
mod json;
mod lichess;
mod members;
mod meta;
mod metrics;
mod no_route;
mod observe;
mod openapi;
mod page;
mod params;
mod private;
mod request;
mod routes;
mod scopes;
mod sse;
mod v1;

use std::rc::Rc;
use std::sync::Arc;

use actix_cors::Cors;
use actix_web::body::MessageBody;
use actix_web::dev::{ServiceFactory, ServiceRequest, ServiceResponse};
use actix_web::middleware::from_fn;
use actix_web::web::Data;
use actix_web::{App, web};

pub use guard::{Access, RateLimit};
pub use v1::webhook_event;

use crate::service::Services;
use routes::Routes;

type Result<T = actix_web::HttpResponse> = std::result::Result<T, error::ApiError>;

/// What the threads that answer requests share.
#[derive(Clone)]
pub struct State {
    services: Arc<Services>,
    guard: Data<guard::Guard>,
    metrics: Data<metrics::Metrics>,
    uploads: body::Allowance,
    answers: answers::Answers,
}

impl State {
    pub fn new(services: &Arc<Services>, access: Access) -> State {
        State {
            services: services.clone(),
            guard: Data::new(guard::Guard::new(services, access)),
            metrics: Data::new(metrics::Metrics::new()),
            uploads: body::Allowance::default(),
            answers: answers::Answers::default(),
        }
    }
}

pub fn app(
    state: State,
) -> App<
    impl ServiceFactory<
        ServiceRequest,
        Config = (),
        Response = ServiceResponse<impl MessageBody>,
        Error = actix_web::Error,
        InitError = (),
    >,
> {
    // Nothing here rests on cookies, so on a public server a page can do no more than curl can.
    // A private server refuses foreign pages before they get this far.
    let cors = Cors::default()
        .allow_any_origin()
        .send_wildcard()
        .allow_any_method()
        .allow_any_header()
        .max_age(7200);
    // Each thread has a copy of its own, so that no request touches a count that the threads share.
    let inner = Rc::new(state.clone());
    let outer = inner.clone();
    App::new()
        .app_data(Data::from(state.services.games.clone()))
        .app_data(Data::from(state.services.archive.clone()))
        .app_data(Data::from(state.services.search.clone()))
        .app_data(Data::from(state.services.imports.clone()))
        .app_data(Data::from(state.services.importer.clone()))
        .app_data(Data::from(state.services.analyser.clone()))
        .app_data(Data::from(state.services.reviews.clone()))
        .app_data(Data::from(state.services.sessions.clone()))
        .app_data(Data::from(state.services.accounts.clone()))
        .app_data(Data::from(state.services.renamer.clone()))
        .app_data(Data::from(state.services.profiles.clone()))
        .app_data(Data::from(state.services.lobby.clone()))
        .app_data(Data::from(state.services.messages.clone()))
        .app_data(Data::from(state.services.tournaments.clone()))
        .app_data(Data::from(state.services.streams.clone()))
        .app_data(Data::from(state.services.webhooks.clone()))
        .app_data(Data::from(state.services.runtime.clock.clone()))
        .app_data(Data::from(state.services))
        .app_data(state.guard)
        .app_data(state.metrics)
        .app_data(Data::new(state.uploads))
        .app_data(Data::new(state.answers))
        .service(lichess::api())
        .configure(|config| routes(&mut Routes::Served(config)))
        .service(lichess::export())
        .configure(page::routes)
        .configure(openapi::routes)
        .default_service(web::to(no_route::refuse))
        .wrap(from_fn(move |request, next| {
            around::around_route(inner.clone(), request, next)
        }))
        .wrap(cors.expose_headers([
            "ETag",
            "Last-Event-ID",
            "Location",
            "Not-Delivered",
            "Retry-After",
            "Server-Time",
            "Unlisted-Games",
            "WWW-Authenticate",
            "X-Request-Id",
        ]))
        .wrap(from_fn(move |request, next| {
            observe::observe(outer.clone(), request, next)
        }))
}

fn routes(routes: &mut Routes) {
    v1::routes(routes);
    routes
        .service(meta::list_kinds)
        .service(meta::explain_problem)
        .service(meta::check_health)
        .service(meta::check_readiness)
        .service(meta::get_metrics);
}
