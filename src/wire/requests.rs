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

/// The game to create. Only `kind` is required.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "chess", "seats": {"white": {"name": "Ada"}}})))]
pub struct CreateRequest {
    /// The kind of game.
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    /// The options for that kind of game, such as the size of the board.
    pub options: Option<Options>,
    /// The position to start from, written as in a game's `position`. The default is the usual start.
    pub position: Option<String>,
    /// Opening moves to play at once, such as `["e4", "e5"]`. They become part of the game, and cannot be
    /// taken back.
    #[schema(max_items = 20000)]
    pub moves: Option<Vec<String>>,
    /// Who plays each side. The keys are sides, such as `white` or `x`. A side that you leave out is a
    /// guest with no name. You get a seat token for each guest's seat.
    #[schema(value_type = Option<IndexMap<String, SeatRequest>>)]
    #[serde(default, deserialize_with = "strict::map_of_objects")]
    pub seats: Option<IndexMap<String, Option<SeatRequest>>>,
    /// The time control. Without it, the game has no clock.
    #[serde(default, deserialize_with = "strict::object")]
    pub clock: Option<ClockRequest>,
    /// If true, the game is left out of public lists and exports. Anyone who knows its id can still read
    /// it.
    pub unlisted: Option<bool>,
    /// PGN tags such as `Event`, up to 8 KiB in all. You cannot set the tags that an export writes itself,
    /// such as `White` and `Result`.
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
                return Err(Invalid::Options(
                    "One account cannot hold both seats.".into(),
                ));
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

/// Who plays one side of a new game: a guest, an account, the server's bot, or whoever joins first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SeatRequest {
    /// The name of the guest, or a name for the bot.
    #[schema(min_length = 1, max_length = 100)]
    pub name: Option<String>,
    /// If true, the seat goes to whoever joins first. Give no other field with it.
    pub open: Option<bool>,
    /// The level at which the server's bot plays this side, from 1 (the weakest) to 8.
    #[schema(minimum = 1, maximum = 8)]
    pub bot: Option<i64>,
    /// The name of your own account, whose token you must send. An admin can name any account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// For a guest's seat, a seat token that you choose yourself. It must be random, and in visible ASCII
    /// characters. Without it, the server makes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(min_length = 32, max_length = 255)]
    pub token: Option<String>,
}

impl SeatRequest {
    fn read(self) -> Result<game::SeatRequest, Invalid> {
        let name = self.name.as_deref().map(Name::new).transpose()?;
        let (is_open, token) = (self.open.unwrap_or(false), checked_token(self.token)?);
        if token.is_some() && (is_open || self.bot.is_some() || self.account.is_some()) {
            return Err(Invalid::Options(
                "Only a guest's seat can have a token.".into(),
            ));
        }
        if let Some(typed) = self.account {
            let account = AccountName::chosen(&typed)?;
            let has_other_name = name.is_some_and(|name| !account.is_spelled(name.as_str()));
            if is_open || self.bot.is_some() || has_other_name {
                return Err(Invalid::Options(
                    "An account's seat cannot be open, be a bot's, or have another name than the account's."
                        .into(),
                ));
            }
            return Ok(game::SeatRequest::Account(account));
        }
        match (is_open, self.bot, name) {
            (true, None, None) => Ok(game::SeatRequest::Open),
            (true, ..) => Err(Invalid::Options(
                "An open seat cannot have a name or a bot. Whoever joins gives their own name."
                    .into(),
            )),
            (false, Some(level), name) => Ok(game::SeatRequest::Bot(Level::new(level)?, name)),
            (false, None, name) => Ok(game::SeatRequest::Person(name, token)),
        }
    }
}

/// A time control. Give either `initial_ms` and `increment_ms`, or `per_move_ms`. Each time is at most 30
/// days.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClockRequest {
    /// The time that each side starts with, such as 300000 for five minutes.
    #[schema(minimum = 100, maximum = 2592000000u64)]
    pub initial_ms: Option<i64>,
    /// The time that a side gains with each move. The default is 0.
    #[schema(minimum = 0, maximum = 2592000000u64)]
    pub increment_ms: Option<i64>,
    /// The time allowed for each move, such as 86400000 for a day. Unused time is not carried over.
    #[schema(minimum = 100, maximum = 2592000000u64)]
    pub per_move_ms: Option<i64>,
    /// The time that each side has for its first move. The default is five minutes, or `per_move_ms` if
    /// that is longer.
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

/// Which seat to take, and as whom.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"side": "black"}), json!({"name": "Grace"})))]
pub struct JoinRequest {
    /// The side to take. The default is the first open seat.
    #[schema(value_type = Option<lists::SideName>)]
    pub side: Option<String>,
    /// Your name, if you join as a guest. An account plays under its own name, so any other is refused.
    #[schema(min_length = 1, max_length = 100)]
    pub name: Option<String>,
    /// For a guest, a seat token that you choose yourself. It must be random, and in visible ASCII
    /// characters. If you repeat the request with the same token, you get the same seat.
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
        let refusal = match (account, &name) {
            (Some(_), _) if token.is_some() => {
                "An account acts with its own token. Leave out the field token, or the Authorization header."
            }
            (Some(account), Some(name)) if !account.is_spelled(name.as_str()) => {
                "An account plays under its own name. Leave out the field name, or the Authorization header."
            }
            _ => return Ok((name, token)),
        };
        Err(Invalid::Request(refusal.into()))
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

/// A move to make.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"move": "e4"})))]
pub struct MoveRequest {
    #[schema(schema_with = by_kind::a_move)]
    #[serde(rename = "move")]
    pub text: String,
}

/// A claim of a draw. Send no `move` to claim it in the position as it stands.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({})))]
pub struct ClaimRequest {
    /// The move that brings about the draw. If the claim is wrong, the move is not played.
    #[serde(rename = "move")]
    pub text: Option<String>,
}

/// The body of a call that takes none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Empty {}

/// A position, given as a start and the moves that are played from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "chess", "moves": ["e4", "e5", "Nf3"]})))]
pub struct PositionRequest {
    /// The kind of game.
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    /// The options for that kind of game, such as the size of the board.
    pub options: Option<Options>,
    /// The position to start from, written as in a game's `position`. The default is the usual start.
    pub position: Option<String>,
    /// The moves to play from that position, in order.
    #[schema(max_items = 20000)]
    pub moves: Option<Vec<String>>,
    /// If true, `moves` may go on past an automatic draw, as the moves of an imported game may.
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

/// The position to analyse, given as a start and the moves that are played from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "tic_tac_toe", "moves": ["b2", "b1"], "time_ms": 100})))]
pub struct AnalysisRequest {
    /// The kind of game.
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    /// The options for that kind of game, such as the size of the board.
    pub options: Option<Options>,
    /// The position to start from, written as in a game's `position`. The default is the usual start.
    pub position: Option<String>,
    /// The moves to play from that position, in order.
    #[schema(max_items = 20000)]
    pub moves: Option<Vec<String>>,
    /// If true, `moves` may go on past an automatic draw, as the moves of an imported game may.
    pub recorded: Option<bool>,
    /// How many of the best moves to find. They share `time_ms` between them. The default is 1.
    #[schema(minimum = 1, maximum = 5)]
    pub lines: Option<i64>,
    /// How long the engine searches. The default is 200.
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

/// Time to add to a player's clock.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"side": "black", "add_ms": 15000})))]
pub struct AddTimeRequest {
    /// The side that gets the time.
    #[schema(value_type = lists::SideName)]
    pub side: String,
    /// How much time to add, up to a day.
    #[schema(minimum = 1, maximum = 86400000)]
    pub add_ms: i64,
}
