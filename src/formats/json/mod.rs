//! Reads JSON and dates, with errors that say what is wrong and where.

mod options;
pub mod strict;

use chrono::NaiveDate;
use serde::de::DeserializeOwned;
use serde_json::error::Category;

pub use options::Options;

use crate::domain::excerpt;
use crate::domain::game::Invalid;

/// A parser's message quotes the input, which may be huge.
const MESSAGE_CHARS: usize = 300;

/// Reads one object. `what` names the text to the user, as in "body".
pub fn from_json<T: DeserializeOwned>(json: &str, what: &str) -> Result<T, Invalid> {
    // Serde would also fill a struct from an array.
    if !json.trim_start().starts_with('{') {
        return Err(Invalid::Request(format!(
            "The {what} must be a JSON object, not \"{}\".",
            excerpt(json.trim())
        )));
    }
    serde_json::from_str(json).map_err(|error| {
        let message: String = in_json_terms(&error)
            .chars()
            .filter(|c| !c.is_control())
            .take(MESSAGE_CHARS)
            .collect();
        if error.classify() != Category::Data {
            return Invalid::Request(format!("The {what} is not JSON: {message}."));
        }
        // Tracking the path is slower, so it is done only to explain a failure.
        let retraced =
            serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(json));
        Invalid::Request(
            match retraced
                .err()
                .map(|error| error.path().to_string())
                .filter(|path| path != ".")
            {
                Some(path) => format!("The {what} is wrong at {}: {message}.", excerpt(&path)),
                None => format!("The {what} is wrong: {message}."),
            },
        )
    })
}

/// Serde names Rust's types, which mean nothing to a client.
fn in_json_terms(error: &serde_json::Error) -> String {
    let terms = [
        ("expected i64", "expected a whole number"),
        ("expected u64", "expected a whole number from 0"),
        ("expected usize", "expected a whole number from 0"),
        ("expected u8", "expected a whole number from 0 to 255"),
        ("expected a sequence", "expected an array"),
        ("invalid type: sequence", "invalid type: array"),
        ("invalid type: map", "invalid type: object"),
    ];
    terms
        .iter()
        .fold(error.to_string(), |message, (rust, json)| {
            message.replace(rust, json)
        })
}

/// Reads `2026-03-01`. `what` begins the sentence that refuses anything else.
pub fn read_date(what: &str, text: &str) -> Result<NaiveDate, Invalid> {
    let has_whole_year = text.bytes().take_while(u8::is_ascii_digit).count() == 4;
    let date = text.parse().ok().filter(|_| has_whole_year);
    date.ok_or_else(|| {
        Invalid::Request(format!(
            "{what} must be a date such as 2026-03-01, not \"{}\".",
            excerpt(text)
        ))
    })
}
