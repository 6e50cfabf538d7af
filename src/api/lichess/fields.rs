//! A request's fields, wherever Lichess takes them: in the query, a form or JSON.
//! One that Lichess has is honoured or refused. Others are ignored, as they are there.

use std::collections::HashMap;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest};
use futures_util::future::LocalBoxFuture;
use serde_json::{Map, Value};

use crate::api::Result;
use crate::api::body::Text;
use crate::api::error::ApiError;
use crate::domain::excerpt;
use crate::domain::game::{Terms, TimeControl};
use crate::domain::rules::chess::CHESS960;
use crate::domain::rules::{Choices, Kind, Side};
use crate::wire::lichess::DAY_MS;

pub struct Fields(HashMap<String, String>);

impl FromRequest for Fields {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, actix_web::Result<Fields>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (mut fields, body) = (
            Fields::in_query(request),
            Text::from_request(request, payload),
        );
        Box::pin(async move {
            match body.await?.0.trim() {
                json if json.starts_with('{') => {
                    let unreadable =
                        |error| ApiError::invalid(format_args!("The body is not JSON: {error}."));
                    fields.add_json("", serde_json::from_str(json).map_err(unreadable)?);
                }
                form => fields
                    .0
                    .extend(form_urlencoded::parse(form.as_bytes()).into_owned()),
            }
            Ok(fields)
        })
    }
}

impl Fields {
    pub fn in_query(request: &HttpRequest) -> Fields {
        Fields(
            form_urlencoded::parse(request.query_string().as_bytes())
                .into_owned()
                .collect(),
        )
    }

    fn add_json(&mut self, prefix: &str, object: Map<String, Value>) {
        for (name, value) in object {
            match value {
                Value::Null => {}
                Value::Object(clock) if name == "clock" => self.add_json("clock.", clock),
                Value::String(text) => drop(self.0.insert(format!("{prefix}{name}"), text)),
                other => drop(self.0.insert(format!("{prefix}{name}"), other.to_string())),
            }
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        Some(self.0.get(name)?.trim()).filter(|text| !text.is_empty())
    }

    /// `expected` completes "must be".
    pub fn read<T>(
        &self,
        name: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let refusal = |text| {
            ApiError::invalid(format_args!(
                "The field {name} must be {expected}, not \"{}\".",
                excerpt(text)
            ))
        };
        self.text(name)
            .map(|text| parse(&text.to_lowercase()).ok_or_else(|| refusal(text)))
            .transpose()
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.read(name, "true or false", yes_or_no)
    }

    pub fn number(&self, name: &str) -> Result<Option<i64>> {
        self.read(name, "a whole number from 0", |text| {
            text.parse().ok().filter(|&number| number >= 0)
        })
    }

    /// For a field of Lichess's that cannot be honoured here.
    pub fn refuse(&self, name: &str, why: &str) -> Result<()> {
        self.text(name)
            .map_or(Ok(()), |_| Err(unsupported(name, why)))
    }

    /// The same for a flag, which may still be sent as false.
    pub fn refuse_flag(&self, name: &str, why: &str) -> Result<()> {
        match self.flag(name)? {
            Some(true) => Err(unsupported(name, why)),
            _ => Ok(()),
        }
    }

    fn ms(&self, name: &str, unit_ms: i64) -> Result<Option<i64>> {
        let number = self.read(name, "a number from 0", |text| {
            text.parse().ok().filter(|&number: &f64| number >= 0.0)
        })?;
        Ok(number.map(|number| (number * unit_ms as f64).round() as i64))
    }

    /// None leaves it to chance.
    pub fn color(&self) -> Result<Option<Side>> {
        let side = |text: &str| {
            Kind::Chess
                .side_named(text)
                .map(Some)
                .or((text == "random").then_some(None))
        };
        Ok(self
            .read("color", "white, black or random", side)?
            .flatten())
    }

    /// Nobody can claim a win here, so that rule always holds.
    pub fn bars_giving_time(&self) -> Result<bool> {
        let expected = "noGiveTime or noClaimWin on this server";
        let barred = self.read("rules", expected, |rules| {
            let mut rules = rules.split(',').map(str::trim);
            rules.try_fold(false, |barred, rule| match rule {
                "nogivetime" => Some(true),
                "noclaimwin" => Some(barred),
                _ => None,
            })
        })?;
        Ok(barred == Some(true))
    }

    pub fn terms(&self) -> Result<Terms> {
        let is_960 = self.read("variant", "standard, chess960 or fromPosition", |text| {
            ["standard", "fromposition", "chess960"]
                .contains(&text)
                .then(|| text == "chess960")
        })?;
        let increment_ms = self
            .ms("clock.increment", 1000)?
            .or(self.ms("increment", 1000)?);
        let time_control = match (
            self.ms("clock.limit", 1000)?.or(self.ms("time", 60_000)?),
            self.ms("days", DAY_MS)?,
        ) {
            (None, None) if increment_ms.is_none() => None,
            (initial_ms, Some(_)) if initial_ms.or(increment_ms).is_some() => {
                return Err(ApiError::invalid(
                    "Send either days or a clock, and not both.",
                ));
            }
            (None, per_move_ms) => Some(TimeControl::new(None, None, per_move_ms, None)?),
            // A clock of increment alone starts with one.
            (Some(0), _) => Some(TimeControl::new(increment_ms, increment_ms, None, None)?),
            (initial_ms, _) => Some(TimeControl::new(initial_ms, increment_ms, None, None)?),
        };
        Ok(Terms {
            kind: Kind::Chess,
            options: Choices::default().with(CHESS960.name, is_960.filter(|&is| is)),
            position: self
                .text("fen")
                .filter(|&fen| fen != "startpos")
                .map(String::from),
            time_control,
            rated: self.flag("rated")? == Some(true),
            unlisted: false,
        })
    }
}

fn unsupported(name: &str, why: &str) -> ApiError {
    ApiError::invalid(format_args!(
        "The field {name} is not supported here: {why}."
    ))
}

pub fn yes_or_no(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "1" | "on" => Some(true),
        "false" | "no" | "0" | "off" => Some(false),
        _ => None,
    }
}

/// The items of a list with commas between, of which there may be `most`.
pub fn items(list: &str, most: usize) -> Result<Vec<&str>> {
    let items = list
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty());
    let items = Vec::from_iter(items.take(most + 1));
    if items.len() > most {
        return Err(ApiError::invalid(format_args!(
            "This list may have at most {most} items."
        )));
    }
    Ok(items)
}
