//! What a request says in its headers.

use actix_web::HttpRequest;
use serde::Serialize;
use serde_json::json;
use utoipa::IntoParams;

use super::Result;
use super::error::ApiError;
use crate::service::games::play::Precondition;
use crate::store::hash64;
use crate::store::receipts::RequestKey;

const SHORTEST_SECRET_KEY: usize = 16;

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
    etags(request, "if-none-match").any(|tag| tag.trim_start_matches("W/") == etag || tag == "*")
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header, names("If-Match"))]
#[expect(dead_code, reason = "the field only documents")]
pub struct IfMatch(
    /// The game's `ETag` as you last saw it. If the game has changed since, the request is refused with 412.
    #[param(nullable = false)]
    Option<String>,
);

impl IfMatch {
    /// A proxy that compresses marks an `ETag` as weak, though it stands for the same version.
    pub fn of(request: &HttpRequest) -> Precondition {
        let tags = etags(request, "if-match").map(|tag| tag.trim_start_matches("W/").into());
        let tags: Vec<String> = tags.collect();
        let is_any = !request.headers().contains_key("if-match") || tags.contains(&"*".into());
        Precondition((!is_any).then_some(tags))
    }
}

fn etags<'a>(request: &'a HttpRequest, name: &'static str) -> impl Iterator<Item = &'a str> {
    let lists = request
        .headers()
        .get_all(name)
        .filter_map(|value| value.to_str().ok());
    lists.flat_map(|list| list.split(',')).map(str::trim)
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header, names("Idempotency-Key"))]
pub struct IdempotencyKey(
    /// Makes the request safe to retry. Choose a new text for each request, and send the same one with each
    /// retry. The server then acts only once, and answers a retry with what the first request made.
    #[param(min_length = 1, max_length = 255, nullable = false)]
    pub Option<String>,
);

impl IdempotencyKey {
    pub fn of(request: &HttpRequest) -> Result<IdempotencyKey> {
        let key = header(request, "Idempotency-Key")?;
        let is_fit =
            |key: &str| (1..=255).contains(&key.chars().count()) && !key.contains(char::is_control);
        if !key.is_none_or(is_fit) {
            return Err(ApiError::invalid(
                "An Idempotency-Key has 1 to 255 characters, and no control characters.",
            ));
        }
        Ok(IdempotencyKey(key.map(String::from)))
    }

    /// Whoever repeats a guest's request gets its tokens, so a key that is short enough to guess will not do.
    pub fn check_secret(&self) -> Result<()> {
        match &self.0 {
            Some(key) if key.chars().count() < SHORTEST_SECRET_KEY => {
                Err(ApiError::invalid(format_args!(
                    "Without an account, this Idempotency-Key needs {SHORTEST_SECRET_KEY} random characters or more, \
                 because whoever sends the same key gets the same token."
                )))
            }
            _ => Ok(()),
        }
    }

    /// For a route that cannot tell a repeat, whose caller must not believe that it can. A read needs no key.
    pub fn refuse(request: &HttpRequest) -> Result<()> {
        if request.method().is_safe() || !request.headers().contains_key("idempotency-key") {
            return Ok(());
        }
        Err(ApiError::invalid(
            "This route takes no Idempotency-Key. Send the request without that header.",
        ))
    }

    /// Stands for this request to make a `thing`, among those of the caller that `owner` names.
    pub fn to_make(&self, thing: &str, owner: &str, body: &impl Serialize) -> Option<RequestKey> {
        let request_hash = hash64(&[&json!(body).to_string()]);
        Some(RequestKey::new(
            &[thing, owner, self.0.as_ref()?],
            request_hash,
        ))
    }
}
