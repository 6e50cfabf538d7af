//! Whether an answer is for a program or for a person.

use actix_web::HttpRequest;
use actix_web::http::header::ContentType;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::json::to_json;
use super::params;
use crate::wire::lists;

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
enum Choice {
    Json,
    Text,
}

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Format {
    /// `text` answers, and refuses, in plain text for a person to read. Its wording may change.
    #[param(value_type = Option<lists::AnswerFormat>)]
    #[serde(default, deserialize_with = "params::variant")]
    format: Option<Choice>,
}

impl Format {
    pub fn is_text(self) -> bool {
        self.format == Some(Choice::Text)
    }

    /// Whatever else is wrong with the request.
    pub fn is_text_in(request: &HttpRequest) -> bool {
        serde_html_form::from_str(request.query_string()).is_ok_and(Format::is_text)
    }

    pub fn content_type(self) -> ContentType {
        if self.is_text() {
            ContentType::plaintext()
        } else {
            ContentType::json()
        }
    }

    pub fn write<T: Serialize>(self, value: &T, as_text: impl FnOnce(&T) -> String) -> Vec<u8> {
        if self.is_text() {
            as_text(value).into_bytes()
        } else {
            to_json(value)
        }
    }
}
