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
    /// Only games of this kind, such as `chess`.
    #[param(value_type = Option<lists::KindName>)]
    #[serde(default, deserialize_with = "kind")]
    pub kind: Option<Kind>,
    /// Only games with this status.
    #[param(value_type = Option<lists::GameStatus>)]
    #[serde(default, deserialize_with = "status")]
    status: Option<GameStatus>,
    /// Only finished games with this result.
    #[param(value_type = Option<lists::GameResult>)]
    #[serde(default, deserialize_with = "result")]
    result: Option<Word>,
    /// Only games that this side won, such as `white` or `x`.
    #[param(value_type = Option<lists::SideName>)]
    #[serde(default, deserialize_with = "side")]
    winner: Option<Word>,
    /// Only games that ended for this reason, such as `checkmate`.
    #[param(value_type = Option<lists::ReasonName>)]
    #[serde(default, deserialize_with = "reason")]
    reason: Option<Reason>,
    /// Only the games with these ids, even if they are unlisted. Give up to 1,000, separated by commas.
    #[serde(default, deserialize_with = "params::text")]
    ids: Option<String>,
    /// Only games with exactly this PGN tag, written as `Name:value`. You can repeat the parameter up to
    /// ten times, and all must match.
    #[param(required = false)]
    #[serde(default)]
    tag: Vec<String>,
    /// Only games that were played on this day or later, such as `2026-03-01`.
    #[param(value_type = Option<String>, format = Date)]
    #[serde(default, deserialize_with = "date")]
    since: Option<NaiveDate>,
    /// Only games that were played on this day or earlier.
    #[param(value_type = Option<String>, format = Date)]
    #[serde(default, deserialize_with = "date")]
    until: Option<NaiveDate>,
    /// Only games of the player with this whole name, in any letter case. Give at most one of `player`,
    /// `player_contains` and `player_like`.
    #[serde(default, deserialize_with = "params::text")]
    player: Option<String>,
    /// Only games of a player whose name contains this text, in any letter case. This filter has no index,
    /// so it is slow in a large archive.
    #[serde(default, deserialize_with = "params::text")]
    player_contains: Option<String>,
    /// Only games of a player whose name has these whole words, whatever their order, case and accents. For
    /// example, `muller` and `mueller` both find `Müller, Hans`.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "words")]
    player_like: Option<Phrase>,
    /// Only games in which the player's opponent has these words in their name. Name the player with
    /// `player`, `player_contains`, `player_like` or `account`.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "words")]
    opponent: Option<Phrase>,
    /// Only games in which the player had this side. Name the player with `player`, `player_contains`,
    /// `player_like` or `account`.
    #[param(value_type = Option<lists::SideName>)]
    #[serde(default, deserialize_with = "side")]
    player_side: Option<Word>,
    /// Only games that the player won, lost or drew. Name the player with `player`, `player_contains`,
    /// `player_like` or `account`.
    #[param(value_type = Option<lists::PlayerResult>)]
    #[serde(default, deserialize_with = "params::variant")]
    player_result: Option<PlayerResult>,
    /// Only games whose `Event` tag has these words.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "words")]
    event: Option<Phrase>,
    /// Only chess games whose opening has this code, such as `B90`, or is in this range, such as `B20-B99`.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "eco")]
    eco: Option<RangeInclusive<String>>,
    /// Only chess games whose opening has these words in its name, such as `najdorf`.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "opening")]
    opening: Option<Phrase>,
    /// Only chess games in this family of openings, in any letter case. A family is an opening's name up to
    /// its colon, such as `Sicilian Defense`.
    #[serde(default, deserialize_with = "params::text")]
    family: Option<String>,
    /// Only finished games that reach this position, by any moves. It needs `kind`. In chess, give a FEN or
    /// a line of EPD. Its move counters are ignored.
    #[serde(default, deserialize_with = "params::text")]
    pub position: Option<String>,
    /// Only games in which both players had at least this rating.
    #[param(minimum = 0, maximum = 65535)]
    #[serde(default, deserialize_with = "params::number::<_, 0, 65535>")]
    min_rating: Option<i64>,
    /// Only games in which both players had at most this rating.
    #[param(minimum = 0, maximum = 65535)]
    #[serde(default, deserialize_with = "params::number::<_, 0, 65535>")]
    max_rating: Option<i64>,
    /// Only the games that the import with this id stored. Its owner also gets the unlisted ones.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "import")]
    import: Option<ImportId>,
    /// Only the games of the account with this name, and not those of a guest with the same name. With the
    /// account's own token, you also get its unlisted games.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "account")]
    account: Option<AccountName>,
    /// Only the games of the tournament with this id, even if they are unlisted.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "tournament")]
    tournament: Option<TournamentId>,
    /// If true, only the games in which `account` is to move. If false, only those in which its opponent is.
    #[serde(default, deserialize_with = "params::flag")]
    to_move: Option<bool>,
    /// If true, only games that have a finished review. If false, only games that have none.
    #[serde(default, deserialize_with = "params::flag")]
    reviewed: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SortParams {
    /// Sorts by the day of play: `played_on` has the earliest first, and `-played_on` the latest. Games
    /// with no date come last.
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
    /// An account, and whether it must be to move. A filter cannot say that until its games have been looked up.
    pub fn to_move(&self) -> Option<(AccountName, bool)> {
        self.account.zip(self.to_move)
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
        if self.to_move.is_some() && self.account.is_none() {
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
            format_args!(
                "The parameter ids may list at most {} games.",
                Filter::MAX_IDS
            ),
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
            format_args!("The parameter tag may be given at most {MAX_TAGS} times."),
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
