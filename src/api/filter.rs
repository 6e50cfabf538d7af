//! The filters that the list and the export share.

use chrono::NaiveDate;
use utoipa::IntoParams;

use super::Result;
use super::error::ApiError;
use super::params::{FromPairs, Pairs};
use crate::domain::game::{GameId, GameStatus, Name};
use crate::domain::rules::{Kind, Outcome, Reason};
use crate::formats::json::read_date;
use crate::store::{Filter, Player, PlayerResult};
use crate::wire::Code;

const MAX_TAGS: usize = 10;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FilterParams {
    /// `tic_tac_toe`, `ultimate` or `chess`.
    #[param(value_type = Option<String>)]
    kind: Option<Kind>,
    /// `waiting`, `active` or `finished`.
    #[param(value_type = Option<String>)]
    status: Option<GameStatus>,
    /// `win`, `draw` or `none`.
    #[param(value_type = Option<String>)]
    result: Option<&'static str>,
    /// A side: `white`, `black`, `x` or `o`.
    #[param(value_type = Option<String>)]
    winner: Option<&'static str>,
    /// An outcome's reason, such as `checkmate`.
    #[param(value_type = Option<String>)]
    reason: Option<Reason>,
    /// Up to 1,000 ids with commas between. Unlisted games are found this way too.
    ids: Option<String>,
    /// `Name:value`, both exact. Up to ten may be given, and all must match.
    #[param(required = false)]
    tag: Vec<String>,
    /// The first `played_on` date to include.
    #[param(value_type = Option<String>, format = Date)]
    since: Option<NaiveDate>,
    /// The last `played_on` date to include.
    #[param(value_type = Option<String>, format = Date)]
    until: Option<NaiveDate>,
    /// A whole name, in any letter case.
    player: Option<String>,
    /// Any part of a name, in any letter case. It has no index, so it is slower than `player`.
    player_contains: Option<String>,
    /// The side that the player had.
    #[param(value_type = Option<String>)]
    player_side: Option<&'static str>,
    /// `win`, `loss` or `draw`, for the player.
    #[param(value_type = Option<String>)]
    player_result: Option<PlayerResult>,
}

impl FromPairs for FilterParams {
    fn from_pairs(pairs: &mut Pairs) -> Result<FilterParams> {
        let mut sides: Vec<&str> = Kind::ALL
            .iter()
            .flat_map(|kind| kind.side_names())
            .collect();
        sides.sort_unstable();
        sides.dedup();
        let mut date = |name: &str| -> Result<_> {
            Ok(pairs
                .text(name)?
                .map(|text| read_date(&format!("The parameter {name}"), text.trim()))
                .transpose()?)
        };
        let player_results = [
            (PlayerResult::Win, "win"),
            (PlayerResult::Loss, "loss"),
            (PlayerResult::Draw, "draw"),
        ];
        Ok(FilterParams {
            since: date("since")?,
            until: date("until")?,
            kind: pairs.choice("kind", &Kind::ALL, Kind::name)?,
            status: pairs.choice("status", GameStatus::ALL, GameStatus::name)?,
            result: pairs.choice("result", &Outcome::RESULTS, |name| name)?,
            winner: pairs.choice("winner", &sides, |name| name)?,
            reason: pairs.choice("reason", Reason::ALL, Reason::name)?,
            ids: pairs.text("ids")?,
            tag: pairs.all("tag"),
            player: pairs.text("player")?,
            player_contains: pairs.text("player_contains")?,
            player_side: pairs.choice("player_side", &sides, |name| name)?,
            player_result: pairs
                .choice("player_result", &player_results, |(_, name)| name)?
                .map(|(result, _)| result),
        })
    }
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
