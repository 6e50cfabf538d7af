//! Request bodies. An unknown field is refused by name, and null means absent.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Options, by_kind, lists};
use crate::domain::account::AccountName;
use crate::domain::excerpt;
use crate::domain::game::{
    self, GameRequest, Invalid, Level, Name, Start, Tags, TimeControl, read_kind, read_side,
};
use crate::domain::rules::PerSide;
use crate::formats::json::strict;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "chess", "seats": {"white": {"name": "Ada"}}})))]
pub struct CreateRequest {
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    pub options: Option<Options>,
    /// Where to start, in the form of a game's `position`.
    pub position: Option<String>,
    /// An opening. It is part of the history and cannot be taken back.
    #[schema(max_items = 20000)]
    pub moves: Option<Vec<String>>,
    /// By side. The creator gets a token for each seat that is neither open nor a bot.
    #[schema(value_type = Option<IndexMap<String, SeatRequest>>)]
    #[serde(default, deserialize_with = "strict::map_of_objects")]
    pub seats: Option<IndexMap<String, Option<SeatRequest>>>,
    #[serde(default, deserialize_with = "strict::object")]
    pub clock: Option<ClockRequest>,
    pub unlisted: Option<bool>,
    /// Up to 8 KiB of PGN tags, other than those that the export derives, such as `White` and `Result`.
    #[schema(value_type = Option<IndexMap<String, String>>)]
    #[serde(default, deserialize_with = "strict::map")]
    pub tags: Option<IndexMap<String, Option<String>>>,
}

impl CreateRequest {
    pub fn read(self) -> Result<GameRequest, Invalid> {
        let start = read_start(&self.kind, self.options, self.position, self.moves)?;
        let tags = self
            .tags
            .into_iter()
            .flatten()
            .filter_map(|(name, value)| Some((name, value?)));
        let tags = Tags::chosen(tags.collect())?;
        let mut seats = PerSide::from_fn(|_| game::SeatRequest::Person(None, None));
        for (side, seat) in self.seats.into_iter().flatten() {
            let Some(seat) = seat.map(SeatRequest::read).transpose()? else {
                continue;
            };
            seats[read_side(start.kind, &side)?] = seat;
        }
        match &seats.0 {
            [
                game::SeatRequest::Account(one),
                game::SeatRequest::Account(other),
            ] if one == other => {
                return Err(Invalid::Options("No account holds both seats.".into()));
            }
            [
                game::SeatRequest::Person(_, Some(one)),
                game::SeatRequest::Person(_, Some(other)),
            ] if one == other => {
                return Err(Invalid::Options(
                    "Each seat needs a token of its own.".into(),
                ));
            }
            _ => {}
        }
        let time_control = self.clock.map(ClockRequest::read).transpose()?;
        Ok(GameRequest {
            start,
            seats,
            time_control,
            unlisted: self.unlisted.unwrap_or(false),
            tags,
        })
    }
}

/// A guest, an account, an open seat or a bot.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SeatRequest {
    #[schema(min_length = 1, max_length = 100)]
    pub name: Option<String>,
    /// The seat goes to the first to join.
    pub open: Option<bool>,
    /// The bot's level.
    #[schema(minimum = 1, maximum = 8)]
    pub bot: Option<i64>,
    /// The caller's own account. The admin key may name any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// For a guest: a random token of your own, in visible ASCII.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(min_length = 32, max_length = 255)]
    pub token: Option<String>,
}

impl SeatRequest {
    fn read(self) -> Result<game::SeatRequest, Invalid> {
        let name = self.name.as_deref().map(Name::new).transpose()?;
        let (is_open, token) = (self.open.unwrap_or(false), checked_token(self.token)?);
        if token.is_some() && (is_open || self.bot.is_some() || self.account.is_some()) {
            return Err(Invalid::Options("Only a guest's seat has a token.".into()));
        }
        if let Some(typed) = self.account {
            let account = AccountName::chosen(&typed)?;
            let has_other_name = name.is_some_and(|name| !account.is_spelled(name.as_str()));
            if is_open || self.bot.is_some() || has_other_name {
                return Err(Invalid::Options(
                    "An account's seat has the account's name, and is neither open nor a bot's."
                        .into(),
                ));
            }
            return Ok(game::SeatRequest::Account(account));
        }
        match (is_open, self.bot, name) {
            (true, None, None) => Ok(game::SeatRequest::Open),
            (true, ..) => Err(Invalid::Options(
                "An open seat has no name or bot: whoever joins brings a name.".into(),
            )),
            (false, Some(level), name) => Ok(game::SeatRequest::Bot(Level::new(level)?, name)),
            (false, None, name) => Ok(game::SeatRequest::Person(name, token)),
        }
    }
}

/// Either `initial_ms` with `increment_ms`, or `per_move_ms`. Each is at most 30 days.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClockRequest {
    #[schema(minimum = 100, maximum = 2592000000u64)]
    pub initial_ms: Option<i64>,
    #[schema(minimum = 0, maximum = 2592000000u64)]
    pub increment_ms: Option<i64>,
    #[schema(minimum = 100, maximum = 2592000000u64)]
    pub per_move_ms: Option<i64>,
    /// By default five minutes, or `per_move_ms` if that is longer.
    #[schema(minimum = 100, maximum = 2592000000u64)]
    pub first_move_ms: Option<i64>,
}

impl ClockRequest {
    pub(super) fn read(self) -> Result<TimeControl, Invalid> {
        TimeControl::new(
            self.initial_ms,
            self.increment_ms,
            self.per_move_ms,
            self.first_move_ms,
        )
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Grace"})))]
pub struct JoinRequest {
    /// By default the first open seat.
    #[schema(value_type = Option<lists::SideName>)]
    pub side: Option<String>,
    /// For a guest. An account sits under its own.
    #[schema(min_length = 1, max_length = 100)]
    pub name: Option<String>,
    /// For a guest: a random token of your own, in visible ASCII. Repeating the join with it returns the same seat.
    #[schema(min_length = 32, max_length = 255)]
    pub token: Option<String>,
}

impl JoinRequest {
    /// The name and the token, for a join by `account` or else by a guest.
    pub fn read(
        &self,
        account: Option<AccountName>,
    ) -> Result<(Option<Name>, Option<String>), Invalid> {
        let name = self.name.as_deref().map(Name::new).transpose()?;
        let token = checked_token(self.token.clone())?;
        match account.and(token.as_ref()) {
            Some(_) => Err(Invalid::Request(
                "An account acts with its own token. Leave out the field token, or the Authorization header.".into(),
            )),
            None => Ok((name, token)),
        }
    }
}

fn checked_token(token: Option<String>) -> Result<Option<String>, Invalid> {
    let is_fit = |token: &String| {
        (32..=255).contains(&token.len()) && token.bytes().all(|byte| byte.is_ascii_graphic())
    };
    if !token.as_ref().is_none_or(is_fit) {
        return Err(Invalid::Request(
            "A token of your own has 32 to 255 visible ASCII characters.".into(),
        ));
    }
    Ok(token)
}

/// A label or a reason: a line of up to `most` characters. None if it is empty.
pub(super) fn short_text(
    field: &str,
    text: Option<&str>,
    most: usize,
) -> Result<Option<String>, Invalid> {
    match text.map(str::trim).filter(|text| !text.is_empty()) {
        Some(text) if text.chars().count() > most || text.contains(char::is_control) => {
            Err(Invalid::Request(format!(
                "The field {field} has up to {most} characters, and no control characters."
            )))
        }
        text => Ok(text.map(String::from)),
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"move": "e4"})))]
pub struct MoveRequest {
    #[schema(schema_with = by_kind::a_move)]
    #[serde(rename = "move")]
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({})))]
pub struct ClaimRequest {
    /// The move that brings the draw about. It is not played if the claim is wrong.
    #[serde(rename = "move")]
    pub text: Option<String>,
}

/// The body of a call that takes none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Empty {}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "chess", "moves": ["e4", "e5", "Nf3"]})))]
pub struct PositionRequest {
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    pub options: Option<Options>,
    /// Where to start, in the form of a game's `position`.
    pub position: Option<String>,
    /// Played in order.
    #[schema(max_items = 20000)]
    pub moves: Option<Vec<String>>,
    /// Lets the moves go on past an automatic draw, as those of an imported game may.
    pub recorded: Option<bool>,
}

impl PositionRequest {
    pub fn read(self) -> Result<Start, Invalid> {
        read_start(&self.kind, self.options, self.position, self.moves)
    }
}

pub(super) fn read_start(
    kind: &str,
    options: Option<Options>,
    position: Option<String>,
    moves: Option<Vec<String>>,
) -> Result<Start, Invalid> {
    let (kind, Options(options)) = (read_kind(kind)?, options.unwrap_or_default());
    if let Some(name) = options.unknown.iter().min() {
        return Err(Invalid::Request(format!(
            "There is no option \"{}\"; GET /v1/kinds lists them.",
            excerpt(name)
        )));
    }
    Ok(Start {
        kind,
        options: options.choices,
        position,
        moves: moves.unwrap_or_default(),
    })
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "tic_tac_toe", "moves": ["b2", "b1"], "time_ms": 100})))]
pub struct AnalysisRequest {
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    pub options: Option<Options>,
    /// Where to start, in the form of a game's `position`.
    pub position: Option<String>,
    /// Played in order.
    #[schema(max_items = 20000)]
    pub moves: Option<Vec<String>>,
    /// Lets the moves go on past an automatic draw, as those of an imported game may.
    pub recorded: Option<bool>,
    /// How many of the best moves to find; 1 by default. They share the time.
    #[schema(minimum = 1, maximum = 5)]
    pub lines: Option<i64>,
    /// How long to search; 200 by default.
    #[schema(minimum = 1, maximum = 5000)]
    pub time_ms: Option<i64>,
}

impl AnalysisRequest {
    /// Gives the position, the time and the number of lines.
    pub fn read(self) -> Result<(Start, Duration, u32), Invalid> {
        let lines = self.lines.unwrap_or(1);
        game::within("lines", lines, 1..=5).map_err(Invalid::Request)?;
        let ms = self.time_ms.unwrap_or(200);
        game::within("time_ms", ms, 1..=5000).map_err(Invalid::Request)?;
        let start = read_start(&self.kind, self.options, self.position, self.moves)?;
        Ok((
            start,
            Duration::from_millis(ms.unsigned_abs()),
            lines as u32,
        ))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"side": "black", "add_ms": 15000})))]
pub struct AddTimeRequest {
    /// Whose clock gets the time.
    #[schema(value_type = lists::SideName)]
    pub side: String,
    #[schema(minimum = 1, maximum = 86400000)]
    pub add_ms: i64,
}
