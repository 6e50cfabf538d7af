//! What a request says in its headers.

use actix_web::HttpRequest;

use super::Result;
use super::error::ApiError;

/// A header that may come at most once.
pub fn header<'a>(request: &'a HttpRequest, name: &'static str) -> Result<Option<&'a str>> {
    let mut values = request
        .headers()
        .get_all(name)
        .map(|value| str::from_utf8(value.as_bytes()));
    match (values.next(), values.next()) {
        (None, _) => Ok(None),
        (Some(Ok(text)), None) => Ok(Some(text.trim())),
        _ => Err(ApiError::invalid(format_args!(
            "The {name} header must come once, as UTF-8 text."
        ))),
    }
}

/// Whether the client already has what `etag` stands for.
pub fn has_etag(request: &HttpRequest, etag: &str) -> bool {
    let lists = request
        .headers()
        .get_all("if-none-match")
        .filter_map(|value| value.to_str().ok());
    lists
        .flat_map(|list| list.split(','))
        .map(|tag| tag.trim().trim_start_matches("W/"))
        .any(|tag| tag == etag || tag == "*")
}
