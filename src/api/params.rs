//! Query parameters. One that no handler takes is refused by name.

use std::future::{Ready, ready};
use std::ops::RangeInclusive;
use std::time::Duration;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest};

use super::Result;
use super::error::ApiError;
use crate::domain::excerpt;

const MAX_WAIT_MS: i64 = 60_000;

/// The parameters that have not been taken yet.
pub struct Pairs(Vec<(String, String)>);

impl Pairs {
    pub fn all(&mut self, name: &str) -> Vec<String> {
        self.0
            .extract_if(.., |(found, _)| found == name)
            .map(|(_, value)| value)
            .collect()
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>> {
        let mut values = self.all(name);
        if values.len() > 1 {
            return Err(ApiError::invalid(format_args!(
                "The parameter {name} is given more than once."
            )));
        }
        Ok(values.pop())
    }

    /// `expected` completes "must be", for a value that `read` does not take.
    pub fn read<T>(
        &mut self,
        name: &str,
        expected: impl Fn() -> String,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let refuse = |text: &str| {
            ApiError::invalid(format_args!(
                "The parameter {name} must be {}, not \"{}\".",
                expected(),
                excerpt(text)
            ))
        };
        self.text(name)?
            .map(|text| read(text.trim()).ok_or_else(|| refuse(&text)))
            .transpose()
    }

    pub fn number(&mut self, name: &str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        let expected = || match *range.end() {
            i64::MAX => format!("a whole number from {}", range.start()),
            most => format!("a whole number from {} to {most}", range.start()),
        };
        self.read(name, expected, |text| {
            text.parse().ok().filter(|number| range.contains(number))
        })
    }

    /// The one of `choices` that is named, in any letter case and with hyphens for underscores.
    pub fn choice<T: Copy>(
        &mut self,
        name: &str,
        choices: &[T],
        name_of: impl Fn(T) -> &'static str,
    ) -> Result<Option<T>> {
        let expected = || {
            format!(
                "one of {}",
                choices
                    .iter()
                    .map(|&choice| name_of(choice))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        };
        let named = |text: &str| {
            choices
                .iter()
                .copied()
                .find(|&choice| name_of(choice).eq_ignore_ascii_case(&text.replace('-', "_")))
        };
        self.read(name, expected, named)
    }

    pub fn flag(&mut self, name: &str) -> Result<Option<bool>> {
        self.choice(name, &[true, false], |on| if on { "true" } else { "false" })
    }

    pub fn wait_ms(&mut self) -> Result<Option<Duration>> {
        Ok(self
            .number("wait_ms", 0..=MAX_WAIT_MS)?
            .map(|ms| Duration::from_millis(ms.unsigned_abs())))
    }
}

pub trait FromPairs: Sized {
    fn from_pairs(pairs: &mut Pairs) -> Result<Self>;
}

impl FromPairs for () {
    fn from_pairs(_: &mut Pairs) -> Result<()> {
        Ok(())
    }
}

impl<A: FromPairs, B: FromPairs> FromPairs for (A, B) {
    fn from_pairs(pairs: &mut Pairs) -> Result<(A, B)> {
        Ok((A::from_pairs(pairs)?, B::from_pairs(pairs)?))
    }
}

pub struct Params<T = ()>(pub T);

impl<T: FromPairs> FromRequest for Params<T> {
    type Error = ApiError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let mut pairs = Pairs(
            form_urlencoded::parse(request.query_string().as_bytes())
                .into_owned()
                .collect(),
        );
        ready(
            T::from_pairs(&mut pairs).and_then(|params| match pairs.0.first() {
                Some((name, _)) => Err(ApiError::invalid(format_args!(
                    "This route has no parameter \"{}\".",
                    excerpt(name)
                ))),
                None => Ok(Params(params)),
            }),
        )
    }
}
