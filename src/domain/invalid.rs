//! The refusal of a value in a request.

use std::ops::RangeInclusive;

use thiserror::Error;

/// A value that no game, account or tournament can have.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum Invalid {
    #[error("{0}")]
    Request(String),
    #[error("{0}")]
    Options(String),
    #[error("{0}")]
    TooLarge(String),
}

/// The caller chooses which [`Invalid`] the refusal becomes.
pub fn within(field: &str, given: i64, range: RangeInclusive<i64>) -> Result<i64, String> {
    let (least, most) = (range.start(), range.end());
    if !range.contains(&given) {
        return Err(format!(
            "The field {field} must be from {least} to {most}, not {given}."
        ));
    }
    Ok(given)
}
