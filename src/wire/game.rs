use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Options, ViewSummary, by_side, lists};
use crate::domain::game::{self, Change, GameId, Header, Pace, State};
use crate::domain::opening;
use crate::domain::rules::{Kind, MoveText, PerSide};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Game {
    #[serde(flatten)]
    pub summary: GameSummary,
    /// In the form of `move`. Empty unless the game is active.
    #[schema(value_type = Vec<String>)]
    pub legal_moves: Vec<MoveText>,
}

/// A game without its legal moves.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GameSummary {
    /// Unguessable. Anyone who knows it may read the game.
    pub id: String,
    pub options: Options,
    /// `waiting` while a seat is open, then `active`, then `finished`.
    #[schema(value_type = lists::GameStatus)]
    pub status: String,
    /// 0 at creation, and one more with each event. It never falls, though `ply` does after a takeback.
    pub version: u32,
    /// By side.
    pub seats: IndexMap<String, Seat>,
    pub start_position: String,
    #[serde(flatten)]
    pub view: ViewSummary,
    #[schema(required)]
    pub offer: Option<Offer>,
    #[schema(required)]
    pub clock: Option<Clock>,
    /// Left out of lists and exports, except through `ids` or for the admin key.
    pub unlisted: bool,
    /// Exported as PGN tags.
    pub tags: IndexMap<String, String>,
    /// An imported game's text before its first move.
    #[schema(required)]
    pub comment: Option<String>,
    #[schema(required, format = Date)]
    pub played_on: Option<String>,
    #[schema(format = DateTime)]
    pub created_at: String,
    #[schema(format = DateTime)]
    pub updated_at: String,
    #[schema(required, format = DateTime)]
    pub finished_at: Option<String>,
    /// The last named position of standard chess that the game reached.
    #[schema(required)]
    pub opening: Option<Opening>,
    /// Whether its result changes its players' ratings.
    #[serde(default)]
    #[schema(required)]
    pub rated: bool,
    /// The id of its tournament.
    #[schema(required)]
    pub tournament: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Opening {
    #[schema(example = "B90")]
    pub eco: String,
    #[schema(example = "Sicilian Defense: Najdorf Variation")]
    pub name: String,
    pub ply: u32,
}

impl From<opening::Opening> for Opening {
    fn from(opening::Opening { eco, name, ply }: opening::Opening) -> Opening {
        Opening {
            eco: eco.into(),
            name: name.into(),
            ply,
        }
    }
}

impl Game {
    pub fn new(id: GameId, game: &game::Game) -> Game {
        let state = game.state();
        Game {
            summary: GameSummary::of(id, game),
            legal_moves: state
                .turn()
                .map_or_else(Vec::new, |_| state.line.position.legal_moves()),
        }
    }
}

impl GameSummary {
    pub fn of(id: GameId, game: &game::Game) -> GameSummary {
        GameSummary::new(id, game.header(), game.state(), game.opening())
    }

    pub fn new(
        id: GameId,
        header: &Header,
        state: &State,
        opening: Option<opening::Opening>,
    ) -> GameSummary {
        let kind = header.start.kind();
        GameSummary {
            id: id.as_str().into(),
            options: header.start.options().into(),
            status: state.status().name().into(),
            version: state.version,
            seats: by_side(
                kind,
                PerSide::from_fn(|side| Some(Seat::from(&state.seats[side]))),
            ),
            start_position: header.start.text(),
            view: ViewSummary::new(
                &state.line,
                state.turn(),
                state.claimable_draw,
                state.outcome,
            ),
            offer: state.offer.map(|offer| Offer {
                kind: offer.kind.name().into(),
                by: kind.side_name(offer.by).into(),
            }),
            clock: match (header.time_control, &state.clock) {
                (Some(control), Some(clock)) => Some(Clock::new(kind, control, clock)),
                _ => None,
            },
            unlisted: header.unlisted,
            tags: header
                .tags
                .iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            comment: header.comment.clone(),
            played_on: header.played_on.map(|date| date.to_string()),
            created_at: header.created_at.to_string(),
            updated_at: state.updated_at.to_string(),
            finished_at: state.finished_at.map(|at| at.to_string()),
            opening: opening.map(Opening::from),
            rated: header.rated,
            tournament: header.tournament.map(|id| id.to_string()),
        }
    }
}

/// A game, with the tokens of the seats that the caller has just taken.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SeatedGame {
    #[serde(flatten)]
    pub game: Game,
    /// By side. A token is shown once; the server keeps only its hash. An account's seat has none.
    pub tokens: IndexMap<String, String>,
}

impl SeatedGame {
    pub fn new(id: GameId, game: &game::Game, tokens: PerSide<Option<String>>) -> SeatedGame {
        SeatedGame {
            game: Game::new(id, game),
            tokens: by_side(game.kind(), tokens),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Seat {
    #[schema(required)]
    pub name: Option<String>,
    /// The bot's level.
    #[schema(required)]
    pub bot: Option<u8>,
    /// Whether anyone may still join here.
    pub open: bool,
    /// Null for a guest, whatever its `name`.
    #[schema(required)]
    pub account: Option<String>,
    /// Whether a rematch is waiting for this player to agree.
    #[serde(default)]
    #[schema(required)]
    pub reserved: bool,
    /// In a rated game, the account's rating before it.
    #[schema(required)]
    pub rating: Option<f64>,
    /// What the game did to that rating. It comes with the event `rated`, just after the end.
    #[schema(required)]
    pub rating_change: Option<f64>,
}

impl From<&game::Seat> for Seat {
    fn from(seat: &game::Seat) -> Seat {
        let name = seat.name.as_ref().map(|name| name.as_str().into());
        Seat {
            name,
            bot: seat.bot().map(game::Level::get),
            open: seat.is_open(),
            account: seat.account().map(|account| account.to_string()),
            reserved: seat.is_reserved,
            rating: seat.rating,
            rating_change: seat.rating_change,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Offer {
    #[schema(value_type = lists::OfferType)]
    #[serde(rename = "type")]
    pub kind: String,
    #[schema(value_type = lists::KnownSide)]
    pub by: String,
}

/// Either `initial_ms` and `increment_ms` are set, or `per_move_ms` is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TimeControl {
    #[schema(required)]
    pub initial_ms: Option<i64>,
    #[schema(required)]
    pub increment_ms: Option<i64>,
    #[schema(required)]
    pub per_move_ms: Option<i64>,
    /// What each side has for its first move. The clocks run once both have moved.
    pub first_move_ms: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Clock {
    #[serde(flatten)]
    pub control: TimeControl,
    /// By side, as of the start of this turn.
    pub remaining_ms: IndexMap<String, i64>,
    /// When the side to move runs out. Compare it with the `Server-Time` header.
    #[schema(required, format = DateTime)]
    pub deadline: Option<String>,
}

impl From<game::TimeControl> for TimeControl {
    fn from(control: game::TimeControl) -> TimeControl {
        let (initial_ms, increment_ms, per_move_ms) = match control.pace {
            Pace::Increment {
                initial_ms,
                increment_ms,
            } => (Some(initial_ms), Some(increment_ms), None),
            Pace::PerMove { per_move_ms } => (None, None, Some(per_move_ms)),
        };
        TimeControl {
            initial_ms,
            increment_ms,
            per_move_ms,
            first_move_ms: control.first_move_ms,
        }
    }
}

impl Clock {
    fn new(kind: Kind, control: game::TimeControl, clock: &game::Clock) -> Clock {
        Clock {
            control: control.into(),
            remaining_ms: by_side(kind, PerSide(clock.remaining_ms.0.map(Some))),
            deadline: clock.deadline.map(|at| at.to_string()),
        }
    }
}

/// The `data` of a server-sent event, whose `id` is the version.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    pub version: u32,
    /// `ended` is an ending without a move.
    #[schema(value_type = lists::KnownEvent)]
    #[serde(rename = "type")]
    pub kind: String,
    /// The seat that caused it; null when the server or an arbiter did.
    #[schema(required)]
    pub side: Option<String>,
    #[schema(format = DateTime)]
    pub at: String,
    /// Null unless the type is `time_added`.
    #[schema(required)]
    pub added: Option<AddedTime>,
    /// The game as of this version.
    pub game: Game,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AddedTime {
    /// Whose clock got it.
    #[schema(value_type = lists::KnownSide)]
    pub side: String,
    pub ms: i64,
}

impl Event {
    /// `event` is the one that led to `game`: none at version 0.
    pub fn new(id: GameId, game: &game::Game, event: Option<&game::Event>) -> Event {
        let kind = event.map_or("created", |event| match event.change {
            Change::Joined { .. } => "joined",
            Change::Moved { .. } => "moved",
            Change::Offered(_) => "offered",
            Change::Declined { .. } => "declined",
            Change::TookBack { .. } => "took_back",
            Change::ClockAdjusted { .. } => "clock_adjusted",
            Change::TimeAdded(_) => "time_added",
            Change::Ended { .. } => "ended",
            Change::Edited { .. } => "edited",
            Change::Rated { .. } => "rated",
            Change::Corrected { .. } => "corrected",
        });
        Event {
            version: game.version(),
            kind: kind.into(),
            side: event
                .and_then(|event| event.change.side())
                .map(|side| game.kind().side_name(side).into()),
            at: event
                .map_or(game.header().created_at, |event| event.at)
                .to_string(),
            added: match event.map(|event| &event.change) {
                Some(Change::TimeAdded(gift)) => Some(AddedTime {
                    side: game.kind().side_name(gift.to).into(),
                    ms: gift.ms,
                }),
                _ => None,
            },
            game: Game::new(id, game),
        }
    }
}
