//! Whether an answer is for a program or for a person.
//!
//! Every route that answers in JSON takes `format=text`. A handler with words of its own reads the
//! [`Format`]. The others write JSON, and [`write_as_outline`] turns that into text.

use actix_web::HttpRequest;
use actix_web::body::{BoxBody, to_bytes};
use actix_web::dev::ServiceResponse;
use actix_web::http::header::{CONTENT_TYPE, HeaderValue};
use serde::Serialize;
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterIn};

use super::Result;
use super::error::ApiError;
use super::json::{JSON, to_json};
use crate::service::spawn_blocking_if_long;
use crate::store::games::WRITTEN_MOVE_BYTES;
use crate::wire::Code;
use crate::wire::outline::outline;

pub const PLAIN_TEXT: HeaderValue = HeaderValue::from_static("text/plain; charset=utf-8");

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Text,
}

/// The OpenAPI document states the rule once, in words. As a parameter of each operation, it would
/// make generated clients type every answer as "an object or a string". This is only so that a
/// `query!` can have a `Format`.
impl IntoParams for Format {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        Vec::new()
    }
}

impl Format {
    pub fn named(name: &str) -> Option<Format> {
        match name.trim().to_ascii_lowercase().as_str() {
            "json" => Some(Format::Json),
            "text" => Some(Format::Text),
            _ => None,
        }
    }

    pub fn is_text(self) -> bool {
        self == Format::Text
    }

    /// Whatever else is wrong with the request.
    pub fn is_text_in(request: &HttpRequest) -> bool {
        form_urlencoded::parse(request.query_string().as_bytes())
            .any(|(name, value)| name == "format" && Format::named(&value) == Some(Format::Text))
    }

    pub fn content_type(self) -> HeaderValue {
        if self.is_text() { PLAIN_TEXT } else { JSON }
    }

    pub fn write<T: Serialize>(self, value: &T, as_text: impl FnOnce(&T) -> String) -> Vec<u8> {
        if self.is_text() {
            as_text(value).into_bytes()
        } else {
            to_json(value)
        }
    }
}

/// Whether text was asked for, and the handler has written JSON.
pub fn needs_outline(response: &ServiceResponse) -> bool {
    Format::is_text_in(response.request()) && response.headers().get(CONTENT_TYPE) == Some(&JSON)
}

pub async fn write_as_outline(response: ServiceResponse) -> ServiceResponse {
    let (request, response) = response.into_parts();
    let (mut head, json) = response.into_parts();
    head.headers_mut().insert(CONTENT_TYPE, PLAIN_TEXT);
    match text_of(json).await {
        Ok(text) => ServiceResponse::new(request, head.set_body(BoxBody::new(text))),
        Err(error) => ServiceResponse::from_err(error, request),
    }
}

async fn text_of(json: BoxBody) -> Result<String> {
    let json = to_bytes(json)
        .await
        .map_err(|error| ApiError::new(Code::Internal, error))?;
    let text = spawn_blocking_if_long(json.len() / WRITTEN_MOVE_BYTES, move || outline(&json));
    // Only a tree of variations can be deeper than the JSON reader goes.
    text.await?.map_err(|_| {
        ApiError::invalid(
            "This answer is nested too deeply to be shown as text. Ask for it as JSON.",
        )
    })
}
