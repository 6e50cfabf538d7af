//! Query parameters, read by serde. One that no handler takes is refused by name.
//!
//! The functions are for `deserialize_with`. Their errors complete "The parameter NAME".

use std::collections::HashSet;
use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest};
use indexmap::IndexMap;
use serde::de::value::{self, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use super::Result;
use super::error::ApiError;
use super::format::Format;
use super::request::IdempotencyKey;
use crate::domain::excerpt;

pub const NO_LIMIT: i64 = i64::MAX;
pub const MAX_WAIT_MS: i64 = 60_000;

#[derive(Deserialize)]
pub struct NoParams {}

/// The parameters of a route: one set, or a struct of sets that [`query!`] declares. The route takes
/// `format` too, whether or not its handler reads it.
pub struct Params<T = NoParams>(pub T);

impl<T: FromQuery> FromRequest for Params<T> {
    type Error = ApiError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let params = IdempotencyKey::refuse(request).and_then(|()| read_with_format(request));
        ready(params.map(Params))
    }
}

/// The parameters of a route that answers with a file or a stream, and so cannot give `format=text`.
pub struct FileParams<T = NoParams>(pub T);

impl<T: FromQuery> FromRequest for FileParams<T> {
    type Error = ApiError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(read(request, T::take).map(FileParams))
    }
}

/// The parameters of a route that honours an `Idempotency-Key`. Every other route refuses one.
pub struct Keyed<T = NoParams>(pub IdempotencyKey, pub T);

impl<T: FromQuery> FromRequest for Keyed<T> {
    type Error = ApiError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(
            read_with_format(request)
                .and_then(|params| Ok(Keyed(IdempotencyKey::of(request)?, params))),
        )
    }
}

fn read_with_format<T: FromQuery>(request: &HttpRequest) -> Result<T> {
    read(request, |query| {
        let params = T::take(query)?;
        Format::take(query).map(|_| params)
    })
}

fn read<T>(request: &HttpRequest, take: fn(&mut Query) -> Result<T>) -> Result<T> {
    let mut query = serde_html_form::from_str(request.query_string()).map_err(ApiError::invalid)?;
    let params = take(&mut query)?;
    match query.keys().next() {
        Some(name) => Err(ApiError::invalid(format_args!(
            "This route has no parameter \"{}\".",
            excerpt(name)
        ))),
        None => Ok(params),
    }
}

/// Each parameter's name, with every value that it was given.
pub type Query = IndexMap<String, Vec<String>>;

pub trait FromQuery: Sized {
    /// Removes the parameters that it reads, and leaves the rest.
    fn take(query: &mut Query) -> Result<Self>;
}

impl<T: DeserializeOwned> FromQuery for T {
    fn take(query: &mut Query) -> Result<T> {
        let mut ignored = HashSet::new();
        let mut ignore = |name: serde_ignored::Path| _ = ignored.insert(name.to_string());
        let entries = (query.iter()).map(|(name, values)| (name.as_str(), values.clone()));
        let entries = MapDeserializer::<_, value::Error>::new(entries);
        let entries = serde_ignored::Deserializer::new(entries, &mut ignore);
        let set = serde_path_to_error::deserialize(entries).map_err(|error| {
            ApiError::invalid(format_args!(
                "The parameter {} {}",
                error.path(),
                error.inner()
            ))
        })?;
        query.retain(|name, _| ignored.contains(name));
        Ok(set)
    }
}

impl FromQuery for Format {
    fn take(query: &mut Query) -> Result<Format> {
        match query.shift_remove("format").as_deref() {
            None => Ok(Format::Json),
            Some([name]) => Format::named(name).ok_or_else(|| {
                ApiError::invalid(format_args!(
                    "The parameter format must be one of json, text, not \"{}\".",
                    excerpt(name)
                ))
            }),
            Some(_) => Err(ApiError::invalid(
                "The parameter format is given more than once.",
            )),
        }
    }
}

/// Declares the query of a route that has several sets of parameters, to be read and documented.
/// With serde's `flatten`, a refusal could name neither a wrong parameter nor an unknown one.
macro_rules! query {
    ($visibility:vis struct $name:ident { $($part:ident: $set:ty),+ $(,)? }) => {
        $visibility struct $name {
            $(pub $part: $set),+
        }

        impl $crate::api::params::FromQuery for $name {
            fn take(query: &mut $crate::api::params::Query) -> $crate::api::Result<$name> {
                Ok($name { $($part: <$set as $crate::api::params::FromQuery>::take(query)?),+ })
            }
        }

        impl utoipa::IntoParams for $name {
            fn into_params(
                place: impl Fn() -> Option<utoipa::openapi::path::ParameterIn>,
            ) -> Vec<utoipa::openapi::path::Parameter> {
                [$(<$set as utoipa::IntoParams>::into_params(&place)),+].concat()
            }
        }
    };
}
pub(super) use query;

pub fn text<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, String> {
    let mut values = Vec::deserialize(from)?;
    if values.len() > 1 {
        return Err(Error::custom("is given more than once."));
    }
    Ok(values.pop())
}

/// A name that only the handler can judge, such as a side's, in lower case and with no spaces around it.
pub fn name<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, String> {
    Ok(text(from)?.map(|name| name.trim().to_ascii_lowercase()))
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

/// Any number of variants, with commas between them or with the parameter repeated.
pub fn variants<'de, D: Deserializer<'de>, T>(from: D) -> std::result::Result<Vec<T>, D::Error>
where
    T: strum::VariantArray + Into<&'static str> + Copy,
{
    let mut chosen = Vec::new();
    for values in Vec::<String>::deserialize(from)? {
        for name in values.split(',') {
            chosen.extend(variant::<_, T>(SeqDeserializer::<_, D::Error>::new(
                [name].into_iter(),
            ))?);
        }
    }
    Ok(chosen)
}
