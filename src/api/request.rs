//! What a request says in its path and headers.

use actix_web::HttpRequest;
use actix_web::http::header::AUTHORIZATION;

use super::Result;
use super::error::ApiError;
use crate::domain::game::{GameId, TokenHash};
use crate::service::ServiceError;

pub fn game_id(request: &HttpRequest) -> Result<GameId> {
    Ok(request
        .match_info()
        .get("id")
        .and_then(GameId::parse)
        .ok_or(ServiceError::NoSuchGame)?)
}

/// The bearer token or key. It is hashed at once, so that nothing further in can leak it.
pub fn bearer(request: &HttpRequest) -> Option<TokenHash> {
    let (scheme, token) = request
        .headers()
        .get(AUTHORIZATION)?
        .to_str()
        .ok()?
        .trim()
        .split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then(|| TokenHash::of(token.trim()))
}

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

pub fn idempotency_key(request: &HttpRequest) -> Result<Option<String>> {
    match header(request, "Idempotency-Key")? {
        Some(key)
            if !(1..=255).contains(&key.chars().count()) || key.chars().any(char::is_control) =>
        {
            Err(ApiError::invalid(
                "An Idempotency-Key has 1 to 255 characters, and no control characters.",
            ))
        }
        key => Ok(key.map(String::from)),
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
