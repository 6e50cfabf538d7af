//! The filters that the list and the export share.

use chrono::NaiveDate;
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use crate::api::Result;
use crate::api::error::ApiError;
use crate::api::params::{self, Parsed};
use crate::domain::game::{GameId, GameStatus, Name};
use crate::domain::rules::{Kind, Outcome, Reason};
use crate::formats::json::read_date;
use crate::store::games::{Filter, Player, PlayerResult};
use crate::wire::{Code, lists};

const MAX_TAGS: usize = 10;

/// Spelled out in a field, serde would borrow it from the query.
type Word = &'static str;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FilterParams {
    /// One of those at `/v1/kinds`, such as `chess`.
    #[param(value_type = Option<lists::KindName>)]
    #[serde(default, deserialize_with = "kind")]
    kind: Option<Kind>,
    /// `waiting`, `active` or `finished`.
    #[param(value_type = Option<lists::GameStatus>)]
    #[serde(default, deserialize_with = "status")]
    status: Option<GameStatus>,
    /// `win`, `draw` or `none`.
    #[param(value_type = Option<lists::GameResult>)]
    #[serde(default, deserialize_with = "result")]
    result: Option<Word>,
    /// A side of any kind, such as `white` or `x`.
    #[param(value_type = Option<lists::SideName>)]
    #[serde(default, deserialize_with = "side")]
    winner: Option<Word>,
    /// An outcome's reason, such as `checkmate`.
    #[param(value_type = Option<lists::ReasonName>)]
    #[serde(default, deserialize_with = "reason")]
    reason: Option<Reason>,
    /// Up to 1,000 ids with commas between. Unlisted games are found this way too.
    #[serde(default, deserialize_with = "params::text")]
    ids: Option<String>,
    /// `Name:value`, both exact. Up to ten may be given, and all must match.
    #[param(required = false)]
    #[serde(default)]
    tag: Vec<String>,
    /// The first `played_on` date to include.
    #[param(value_type = Option<String>, format = Date)]
    #[serde(default, deserialize_with = "date")]
    since: Option<NaiveDate>,
    /// The last `played_on` date to include.
    #[param(value_type = Option<String>, format = Date)]
    #[serde(default, deserialize_with = "date")]
    until: Option<NaiveDate>,
    /// A whole name, in any letter case.
    #[serde(default, deserialize_with = "params::text")]
    player: Option<String>,
    /// Any part of a name, in any letter case. It has no index, so it is slower than `player`.
    #[serde(default, deserialize_with = "params::text")]
    player_contains: Option<String>,
    /// The side that the player had.
    #[param(value_type = Option<lists::SideName>)]
    #[serde(default, deserialize_with = "side")]
    player_side: Option<Word>,
    /// `win`, `loss` or `draw`, for the player.
    #[param(value_type = Option<lists::PlayerResult>)]
    #[serde(default, deserialize_with = "params::variant")]
    player_result: Option<PlayerResult>,
}

fn kind<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, Kind> {
    params::choice(from, &Kind::ALL, Kind::name)
}

fn status<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, GameStatus> {
    params::choice(from, GameStatus::ALL, GameStatus::name)
}

fn reason<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, Reason> {
    params::choice(from, Reason::ALL, Reason::name)
}

fn result<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, Word> {
    params::choice(from, &Outcome::RESULTS, |name| name)
}

fn side<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, Word> {
    params::choice(from, &lists::sides(), |name| name)
}

fn date<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, NaiveDate> {
    params::parsed(from, "a date such as 2026-03-01", |text| {
        read_date("", text).ok()
    })
}

impl FilterParams {
    pub fn into_filter(self) -> Result<Filter> {
        let player = self.player()?;
        let FilterParams {
            kind,
            status,
            result,
            winner,
            reason,
            since,
            until,
            ..
        } = self;
        let ids = self.ids.as_deref().map(read_ids).transpose()?;
        Ok(Filter {
            kind,
            status,
            result,
            winner,
            reason,
            since,
            until,
            player,
            ids,
            tags: read_tags(&self.tag)?,
            with_unlisted: false,
        })
    }

    fn player(&self) -> Result<Option<Player>> {
        let (side, result) = (self.player_side, self.player_result);
        let (parameter, name) = match (&self.player, &self.player_contains) {
            (Some(name), None) => ("player", name),
            (None, Some(part)) => ("player_contains", part),
            (Some(_), Some(_)) => {
                return Err(ApiError::invalid(
                    "Give either player or player_contains, not both.",
                ));
            }
            (None, None) if side.is_none() && result.is_none() => return Ok(None),
            (None, None) => {
                return Err(ApiError::invalid(
                    "player_side and player_result need player or player_contains.",
                ));
            }
        };
        let name = Name::new(name).map_err(|why| {
            ApiError::invalid(format_args!("The parameter {parameter} is wrong. {why}"))
        })?;
        Ok(Some(Player {
            name: name.as_str().into(),
            whole_name: self.player.is_some(),
            side,
            result,
        }))
    }
}

/// A malformed id is one more id that no game has.
fn read_ids(list: &str) -> Result<Vec<GameId>> {
    if list.split(',').count() > Filter::MAX_IDS {
        return Err(ApiError::new(
            Code::TooLarge,
            format_args!("The parameter ids may list {} games.", Filter::MAX_IDS),
        ));
    }
    Ok(list
        .split(',')
        .map(str::trim)
        .filter_map(GameId::parse)
        .collect())
}

fn read_tags(tags: &[String]) -> Result<Vec<(String, String)>> {
    if tags.len() > MAX_TAGS {
        return Err(ApiError::new(
            Code::TooLarge,
            format_args!("The parameter tag may be given {MAX_TAGS} times."),
        ));
    }
    let read = |tag: &String| match tag.split_once(':') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.into())),
        _ => Err(ApiError::invalid(
            "The parameter tag must be Name:value, as in Event:Club night.",
        )),
    };
    tags.iter().map(read).collect()
}
