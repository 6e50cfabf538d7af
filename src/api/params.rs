//! Query parameters, read by serde. One that no handler takes is refused by name.
//!
//! The functions are for `deserialize_with`. Their errors complete "The parameter NAME".

use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use super::Result;
use super::error::ApiError;
use super::request::IdempotencyKey;
use crate::domain::excerpt;

pub const NO_LIMIT: i64 = i64::MAX;
pub const MAX_WAIT_MS: i64 = 60_000;

#[derive(Deserialize)]
pub struct NoParams {}

/// Up to four sets of parameters, since routes share some.
pub struct Params<A = NoParams, B = NoParams, C = NoParams, D = NoParams>(
    pub A,
    pub B,
    pub C,
    pub D,
);

impl<A: DeserializeOwned, B: DeserializeOwned, C: DeserializeOwned, D: DeserializeOwned> FromRequest
    for Params<A, B, C, D>
{
    type Error = ApiError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(IdempotencyKey::refuse(request).and_then(|()| Params::read(request.query_string())))
    }
}

/// The parameters of a route that honours an `Idempotency-Key`. Every other route refuses one.
pub struct Keyed<A = NoParams, B = NoParams, C = NoParams>(pub IdempotencyKey, pub Params<A, B, C>);

impl<A: DeserializeOwned, B: DeserializeOwned, C: DeserializeOwned> FromRequest for Keyed<A, B, C> {
    type Error = ApiError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let params = Params::read(request.query_string());
        ready(params.and_then(|params| Ok(Keyed(IdempotencyKey::of(request)?, params))))
    }
}

impl<A: DeserializeOwned, B: DeserializeOwned, C: DeserializeOwned, D: DeserializeOwned>
    Params<A, B, C, D>
{
    fn read(query: &str) -> Result<Self> {
        let ((a, left), (b, by_b)) = (read_set(query)?, read_set(query)?);
        let ((c, by_c), (d, by_d)) = (read_set(query)?, read_set(query)?);
        // Only the few names that another set takes are passed over, so this ends soon.
        match left
            .iter()
            .find(|name| [&by_b, &by_c, &by_d].iter().all(|left| left.contains(name)))
        {
            Some(name) => Err(ApiError::invalid(format_args!(
                "This route has no parameter \"{}\".",
                excerpt(name)
            ))),
            None => Ok(Params(a, b, c, d)),
        }
    }
}

/// Also gives the names that the set does not take.
fn read_set<T: DeserializeOwned>(query: &str) -> Result<(T, Vec<String>)> {
    let mut left = Vec::new();
    let mut leave = |name: serde_ignored::Path| left.push(name.to_string());
    let pairs = serde_html_form::Deserializer::from_bytes(query.as_bytes());
    match serde_path_to_error::deserialize(serde_ignored::Deserializer::new(pairs, &mut leave)) {
        Ok(set) => Ok((set, left)),
        Err(error) => Err(ApiError::invalid(format_args!(
            "The parameter {} {}",
            error.path(),
            error.inner()
        ))),
    }
}

pub fn text<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, String> {
    let mut values = Vec::deserialize(from)?;
    if values.len() > 1 {
        return Err(Error::custom("is given more than once."));
    }
    Ok(values.pop())
}

pub type Parsed<'de, D, T> = std::result::Result<Option<T>, <D as Deserializer<'de>>::Error>;

/// `expected` completes "must be", for a value that `read` does not take.
pub fn parsed<'de, D: Deserializer<'de>, T>(
    from: D,
    expected: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Parsed<'de, D, T> {
    let refuse = |text| Error::custom(format!("must be {expected}, not \"{text}\"."));
    let read = |text: String| read(text.trim()).ok_or_else(|| refuse(excerpt(&text)));
    text(from)?.map(read).transpose()
}

pub fn number<'de, D: Deserializer<'de>, const LEAST: i64, const MOST: i64>(
    from: D,
) -> Parsed<'de, D, i64> {
    let expected = match MOST {
        NO_LIMIT => format!("a whole number from {LEAST}"),
        _ => format!("a whole number from {LEAST} to {MOST}"),
    };
    parsed(from, &expected, |text| {
        text.parse()
            .ok()
            .filter(|number| (LEAST..=MOST).contains(number))
    })
}

/// The one of `choices` that is named, in any letter case and with hyphens or nothing for underscores.
pub fn choice<'de, D: Deserializer<'de>, T: Copy>(
    from: D,
    choices: &[T],
    name_of: impl Fn(T) -> &'static str,
) -> Parsed<'de, D, T> {
    let names: Vec<_> = choices.iter().map(|&choice| name_of(choice)).collect();
    let letters = |text: &str| text.replace(['-', '_'], "");
    parsed(from, &format!("one of {}", names.join(", ")), |text| {
        let is_named = |name: &&str| letters(name).eq_ignore_ascii_case(&letters(text));
        names.iter().position(is_named).map(|index| choices[index])
    })
}

pub fn variant<'de, D: Deserializer<'de>, T>(from: D) -> Parsed<'de, D, T>
where
    T: strum::VariantArray + Into<&'static str> + Copy,
{
    choice(from, T::VARIANTS, T::into)
}

pub fn flag<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, bool> {
    choice(from, &[true, false], |on| if on { "true" } else { "false" })
}
