//! Writes answers as JSON.

use actix_web::http::header::HeaderValue;
use actix_web::{HttpResponse, HttpResponseBuilder};
use serde::Serialize;

pub const JSON: HeaderValue = HeaderValue::from_static("application/json");

/// It ends in a newline, so that a shell's prompt does not follow it on its line.
pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut text = Vec::with_capacity(1024);
    // Neither a wire type nor a vector can fail.
    let _ = serde_json::to_writer(&mut text, value);
    text.push(b'\n');
    text
}

pub fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}

pub fn json(response: &mut HttpResponseBuilder, value: &impl Serialize) -> HttpResponse {
    response.content_type(JSON).body(to_json(value))
}

pub fn ok(value: &impl Serialize) -> HttpResponse {
    json(&mut HttpResponse::Ok(), value)
}
