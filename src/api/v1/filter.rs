//! Reads the filters that the list, the export and the counts share. `visible.rs` authorises them.

use std::ops::RangeInclusive;

use chrono::NaiveDate;
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use super::position::TypedPosition;
use crate::api::Result;
use crate::api::error::ApiError;
use crate::api::params::{self, Parsed};
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, GameStatus, ImportId, Name, TournamentId};
use crate::domain::rules::{Choices, Kind, Outcome, Reason};
use crate::domain::words::Phrase;
use crate::formats::json::read_date;
use crate::service::search::Sort;
use crate::store::folded;
use crate::store::games::{Filter, NameTest, Order, Player, PlayerResult, Refinement};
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
    pub kind: Option<Kind>,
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
    /// Words of a name, in any case and order, and whatever their accents: `muller` and `mueller` find Müller.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "words")]
    player_like: Option<Phrase>,
    /// Words of the name of the player's opponent.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "words")]
    opponent: Option<Phrase>,
    /// The side that the player had.
    #[param(value_type = Option<lists::SideName>)]
    #[serde(default, deserialize_with = "side")]
    player_side: Option<Word>,
    /// `win`, `loss` or `draw`, for the player.
    #[param(value_type = Option<lists::PlayerResult>)]
    #[serde(default, deserialize_with = "params::variant")]
    player_result: Option<PlayerResult>,
    /// Words of the `Event` tag.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "words")]
    event: Option<Phrase>,
    /// An opening's code such as `B90`, or a range such as `B20-B99`.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "eco")]
    eco: Option<RangeInclusive<String>>,
    /// Words of an opening's name.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "opening")]
    opening: Option<Phrase>,
    /// A whole family of openings, in any letter case: a name up to its colon, such as `Indian Defense`.
    #[serde(default, deserialize_with = "params::text")]
    family: Option<String>,
    /// With `kind`: finished games that reach this position, by any moves. Its move counters do not count. In chess it is a FEN or a line of EPD.
    #[serde(default, deserialize_with = "params::text")]
    pub position: Option<String>,
    /// For both players, when they played.
    #[param(minimum = 0, maximum = 65535)]
    #[serde(default, deserialize_with = "params::number::<_, 0, 65535>")]
    min_rating: Option<i64>,
    /// For both players, when they played.
    #[param(minimum = 0, maximum = 65535)]
    #[serde(default, deserialize_with = "params::number::<_, 0, 65535>")]
    max_rating: Option<i64>,
    /// An import's id: the games that it newly stored. With its token, unlisted ones too.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "import")]
    import: Option<ImportId>,
    /// An account's name: its own games, and no guest's. With its token, unlisted ones too.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "account")]
    account: Option<AccountName>,
    /// A tournament's id: its games, unlisted ones too.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "tournament")]
    tournament: Option<TournamentId>,
    /// With `account`: only the games in which it is to move.
    #[serde(default, deserialize_with = "params::flag")]
    to_move: Option<bool>,
    /// Whether the game has a finished review.
    #[serde(default, deserialize_with = "params::flag")]
    reviewed: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SortParams {
    /// By the day of play, with `-` for the latest first. Undated games come last.
    #[param(value_type = Option<lists::SortOrder>)]
    #[serde(default, deserialize_with = "sort")]
    pub sort: Option<Sort>,
}

fn sort<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, Sort> {
    params::parsed(from, "played_on or -played_on", |text| match text {
        "played_on" => Some(Sort::Played(Order::OldestFirst)),
        "-played_on" => Some(Sort::Played(Order::NewestFirst)),
        _ => None,
    })
}

/// Each word is looked for in every name.
pub const LONGEST_PHRASE: usize = 200;

fn words<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, Phrase> {
    phrase(from, Phrase::of_words)
}

fn opening<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, Phrase> {
    phrase(from, Phrase::of_opening)
}

fn phrase<'de, D: Deserializer<'de>>(
    from: D,
    read: fn(&str) -> Option<Phrase>,
) -> Parsed<'de, D, Phrase> {
    params::parsed(from, "one word or more, in up to 200 characters", |text| {
        read(text).filter(|_| text.chars().count() <= LONGEST_PHRASE)
    })
}

fn eco<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, RangeInclusive<String>> {
    let code = |text: &str| {
        let code = text.trim().to_ascii_uppercase();
        matches!(code.as_bytes(), [b'A'..=b'E', b'0'..=b'9', b'0'..=b'9']).then_some(code)
    };
    params::parsed(
        from,
        "a code from A00 to E99, or a rising range such as B20-B99",
        |text| {
            let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
            Some(code(first)?..=code(last)?).filter(|range| !range.is_empty())
        },
    )
}

pub fn import<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, ImportId> {
    params::parsed(from, "the id in an import's report", ImportId::parse)
}

pub fn tournament<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, TournamentId> {
    params::parsed(from, "a tournament's id", TournamentId::parse)
}

fn account<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, AccountName> {
    params::parsed(from, "an account's name", AccountName::parse)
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
    /// The account whose turn it must be. A filter cannot say that until its games have been looked up.
    pub fn to_move(&self) -> Option<AccountName> {
        self.account.filter(|_| self.to_move == Some(true))
    }

    pub fn typed_position(&self) -> Result<Option<TypedPosition>> {
        match (self.position.as_deref(), self.kind) {
            (None, _) => Ok(None),
            (text, Some(kind)) => TypedPosition::read(kind, &Choices::default(), text).map(Some),
            (_, None) => Err(ApiError::invalid(
                "The parameter position needs kind, as in kind=chess.",
            )),
        }
    }

    /// It takes only listed games, and leaves out [`FilterParams::typed_position`].
    pub fn into_filter(self) -> Result<Filter> {
        let player = self.player()?;
        if self.to_move == Some(true) && self.account.is_none() {
            return Err(ApiError::invalid("The parameter to_move needs account."));
        }
        let (least, most) = (
            self.min_rating.unwrap_or(0),
            self.max_rating.unwrap_or(u16::MAX.into()),
        );
        if least > most {
            return Err(ApiError::invalid(format_args!(
                "min_rating is {least}, which is above max_rating, {most}."
            )));
        }
        let ids = self.ids.as_deref().map(read_ids).transpose()?;
        Ok(Filter {
            kind: self.kind,
            status: self.status,
            result: self.result,
            winner: self.winner,
            reason: self.reason,
            since: self.since,
            until: self.until,
            player,
            ids,
            tags: read_tags(&self.tag)?,
            import: self.import,
            account: self.account,
            tournament: self.tournament,
            reviewed: self.reviewed,
            with_unlisted: false,
            refinement: Refinement {
                opponent: self.opponent,
                event: self.event,
                eco: self.eco,
                opening: self.opening,
                family: self.family.map(|family| folded(family.trim())),
                ratings: self
                    .min_rating
                    .or(self.max_rating)
                    .map(|_| least as u16..=most as u16),
                position: None,
                is_variant_exact: false,
            },
        })
    }

    fn player(&self) -> Result<Option<Player>> {
        let (side, result) = (self.player_side, self.player_result);
        let plain = |parameter: &str, name: &str| {
            let wrong =
                |why| ApiError::invalid(format_args!("The parameter {parameter} is wrong. {why}"));
            Name::new(name)
                .map(|name| folded(name.as_str()))
                .map_err(wrong)
        };
        let name = match (&self.player, &self.player_contains, &self.player_like) {
            (Some(name), None, None) => NameTest::Whole(plain("player", name)?),
            (None, Some(part), None) => NameTest::Part(plain("player_contains", part)?),
            (None, None, Some(words)) => NameTest::Words(words.clone()),
            (None, None, None) if let Some(account) = self.account => NameTest::Account(account),
            (None, None, None) if side.is_none() && result.is_none() && self.opponent.is_none() => {
                return Ok(None);
            }
            (None, None, None) => {
                return Err(ApiError::invalid(
                    "player_side, player_result and opponent need player, player_like, player_contains or account.",
                ));
            }
            _ => {
                return Err(ApiError::invalid(
                    "Give just one of player, player_like and player_contains.",
                ));
            }
        };
        Ok(Some(Player { name, side, result }))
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
