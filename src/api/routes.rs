//! Routes are listed once, to be served and to be documented.

use actix_web::dev::HttpServiceFactory;
use actix_web::web;
use utoipa_actix_web::OpenApiFactory;
use utoipa_actix_web::service_config::ServiceConfig;

/// Not utoipa's type alone, with which each thread that serves would build the whole document.
pub enum Routes<'a, 'b> {
    Served(&'a mut web::ServiceConfig),
    Documented(&'a mut ServiceConfig<'b>),
}

impl Routes<'_, '_> {
    pub fn service(
        &mut self,
        route: impl HttpServiceFactory + OpenApiFactory + 'static,
    ) -> &mut Self {
        match self {
            Routes::Served(config) => _ = config.service(route),
            Routes::Documented(config) => _ = config.service(route),
        }
        self
    }
}
