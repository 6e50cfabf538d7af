//! Serves the web page.

use actix_web::http::StatusCode;
use actix_web::http::header::{
    ACCEPT, AcceptEncoding, CACHE_CONTROL, CONTENT_SECURITY_POLICY, ContentEncoding, ETAG,
    Encoding, REFERRER_POLICY, VARY, X_FRAME_OPTIONS,
};
use actix_web::{HttpMessage, HttpRequest, HttpResponse, get, web};

use super::Result;
use super::error::ApiError;
use super::json::json;
use super::request::has_etag;
use crate::domain::oauth::AuthorizationRequest;
use crate::wire::{Code, OAuthRefusal};

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .service(get_page)
        .service(get_consent_screen)
        .service(get_page_file)
        .service(get_icon);
}

#[get("/")]
async fn get_page(request: HttpRequest) -> Result {
    serve(&request, "index.html")
}

/// The page shows OAuth's consent screen here. A faulty request is not sent back to its client, as the
/// standard has it for registered ones, because then anyone could use this address to redirect.
#[get("/oauth")]
async fn get_consent_screen(request: HttpRequest) -> Result {
    let Err(fault) = AuthorizationRequest::parse(request.query_string()) else {
        return serve(&request, "index.html");
    };
    let accepted = request.headers().get(ACCEPT);
    if !accepted.is_some_and(|types| types.as_bytes().starts_with(b"text/html")) {
        let refusal = OAuthRefusal::from(fault);
        return Ok(json(&mut HttpResponse::BadRequest(), &refusal));
    }
    let mut page = serve(&request, "index.html")?;
    if page.status() == StatusCode::OK {
        *page.status_mut() = StatusCode::BAD_REQUEST;
    }
    Ok(page)
}

#[get("/static/{path:.*}")]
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
    let is_unchanged = has_etag(request, &file.etag);
    let mut response = if is_unchanged {
        HttpResponse::NotModified()
    } else {
        HttpResponse::Ok()
    };
    response
        .insert_header((ETAG, file.etag.as_str()))
        .insert_header((CACHE_CONTROL, "no-cache"))
        .insert_header((VARY, "Accept-Encoding"));
    if is_unchanged {
        return Ok(response.finish());
    }
    response
        .content_type(file.content_type)
        .insert_header((CONTENT_SECURITY_POLICY, POLICY))
        .insert_header((X_FRAME_OPTIONS, "DENY"))
        .insert_header((REFERRER_POLICY, "no-referrer"));
    if path == "service-worker.js" {
        // A worker may otherwise watch over its own folder only.
        response.insert_header(("Service-Worker-Allowed", "/"));
    }
    if prefers_gzip(request)
        && file.content_type != "image/png"
        && let Ok(gzipped) = file.gzipped()
    {
        return Ok(response
            .insert_header(ContentEncoding::Gzip)
            .body(gzipped.to_vec()));
    }
    Ok(response.body(file.content))
}

fn prefers_gzip(request: &HttpRequest) -> bool {
    let offered = [Encoding::gzip(), Encoding::identity()];
    let accepted = request.get_header::<AcceptEncoding>();
    accepted.and_then(|accepted| accepted.negotiate(offered.iter())) == Some(Encoding::gzip())
}
