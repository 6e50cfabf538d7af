//! Serves the web page.

use actix_web::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, ETAG, REFERRER_POLICY};
use actix_web::middleware::Compress;
use actix_web::{HttpRequest, HttpResponse, get, web};

use super::Result;
use super::error::ApiError;
use super::request::has_etag;
use crate::wire::Code;

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .service(get_page)
        .service(get_page_file)
        .service(get_icon);
}

#[get("/", wrap = "Compress::default()")]
async fn get_page(request: HttpRequest) -> Result {
    serve(&request, "index.html")
}

#[get("/static/{path:.*}", wrap = "Compress::default()")]
async fn get_page_file(request: HttpRequest) -> Result {
    serve(&request, request.match_info().query("path"))
}

/// Browsers ask for this beside any answer that names no icon, such as a picture of a board.
#[get("/favicon.ico")]
async fn get_icon(request: HttpRequest) -> Result {
    serve(&request, "logo.svg")
}

fn serve(request: &HttpRequest, path: &str) -> Result {
    let file = crate::web::file(path)
        .ok_or_else(|| ApiError::new(Code::NotFound, "The page has no such file."))?;
    if has_etag(request, &file.etag) {
        return Ok(HttpResponse::NotModified()
            .insert_header((ETAG, file.etag))
            .insert_header((CACHE_CONTROL, "no-cache"))
            .finish());
    }
    Ok(HttpResponse::Ok()
        .content_type(file.content_type)
        .insert_header((ETAG, file.etag))
        .insert_header((CACHE_CONTROL, "no-cache"))
        .insert_header((CONTENT_SECURITY_POLICY, POLICY))
        .insert_header((REFERRER_POLICY, "no-referrer"))
        .body(file.content))
}
