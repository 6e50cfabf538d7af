use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Options, ViewSummary, by_side, lists};
use crate::domain::game::{self, Change, GameId, Header, Pace, State};
use crate::domain::opening;
use crate::domain::rules::{Kind, MoveText, PerSide};

/// A game as it stands, with all that a client needs to draw it and to move in it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Game {
    #[serde(flatten)]
    pub summary: GameSummary,
    /// The moves that the side to move can make. Send one of them as `move`. The list is empty unless the
    /// game is active.
    #[schema(value_type = Vec<String>)]
    pub legal_moves: Vec<MoveText>,
}

/// A game without its legal moves.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GameSummary {
    /// The game's id. It cannot be guessed, and anyone who knows it can read the game.
    pub id: String,
    /// The game's options, such as the size of the board.
    pub options: Options,
    /// `waiting` while a seat is open, then `active`, then `finished`.
    #[schema(value_type = lists::GameStatus)]
    pub status: String,
    /// The number of events in the game. It starts at 0, and rises by one with each move, offer or other
    /// event. Unlike `ply`, it does not fall after a takeback.
    pub version: u32,
    /// Who plays each side. The keys are sides, such as `white` and `black`.
    pub seats: IndexMap<String, Seat>,
    /// The position before the first move, written as in `position`.
    pub start_position: String,
    #[serde(flatten)]
    pub view: ViewSummary,
    /// The offer of a draw or a takeback that is waiting for an answer, or null.
    #[schema(required)]
    pub offer: Option<Offer>,
    /// The time control and the time that each side has left. It is null if the game has no clock.
    #[schema(required)]
    pub clock: Option<Clock>,
    /// Whether the game is left out of public lists and exports. Anyone who knows its id can still read it.
    pub unlisted: bool,
    /// The game's PGN tags, such as `Event`.
    pub tags: IndexMap<String, String>,
    /// The comment before the first move of an imported game, or null.
    #[schema(required)]
    pub comment: Option<String>,
    /// The day on which the game was played. It is null for an imported game whose date is not known.
    #[schema(required, format = Date)]
    pub played_on: Option<String>,
    /// When the game was created.
    #[schema(format = DateTime)]
    pub created_at: String,
    /// When the game last changed.
    #[schema(format = DateTime)]
    pub updated_at: String,
    /// When the game ended. It is null until then. For a game from a PGN file, it is the time of the
    /// import.
    #[schema(required, format = DateTime)]
    pub finished_at: Option<String>,
    /// The last named opening position that the game reached. It is null if there is none, and in any game
    /// but standard chess.
    #[schema(required)]
    pub opening: Option<Opening>,
    /// Whether the result changes the players' ratings.
    #[serde(default)]
    #[schema(required)]
    pub rated: bool,
    /// The id of the game's tournament, or null.
    #[schema(required)]
    pub tournament: Option<String>,
}

/// A named chess opening.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Opening {
    /// The opening's code in the Encyclopaedia of Chess Openings.
    #[schema(example = "B90")]
    pub eco: String,
    /// The opening's name. The part before the colon is its family.
    #[schema(example = "Sicilian Defense: Najdorf Variation")]
    pub name: String,
    /// The ply at which the opening's position was reached.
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

/// A game, with the tokens of the seats that you have just taken.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SeatedGame {
    #[serde(flatten)]
    pub game: Game,
    /// The seat tokens. The keys are sides, such as `white`. Keep them, because they are shown only once.
    /// An account's seat has no token here: it is played with the account token.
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

/// Who plays one side of a game.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Seat {
    /// The player's name, or null. A guest can choose any name, so only `account` proves who is playing.
    #[schema(required)]
    pub name: Option<String>,
    /// The level, from 1 to 8, if the server's bot plays this side. Otherwise it is null.
    #[schema(required)]
    pub bot: Option<u8>,
    /// Whether the seat is free for anyone to join.
    pub open: bool,
    /// The name of the account that holds the seat. It is null for a guest, for the server's bot and in an
    /// imported game.
    #[schema(required)]
    pub account: Option<String>,
    /// True while a rematch is waiting for this player to agree.
    #[serde(default)]
    #[schema(required)]
    pub reserved: bool,
    /// The account's rating before the game. It is null unless the game is rated.
    #[schema(required)]
    pub rating: Option<f64>,
    /// The rating points that the game gained or lost. It is null until the event `rated`, which comes just
    /// after the end of a rated game.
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

/// An offer that is waiting for an answer.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Offer {
    /// What is offered.
    #[schema(value_type = lists::OfferType)]
    #[serde(rename = "type")]
    pub kind: String,
    /// The side that made the offer.
    #[schema(value_type = lists::KnownSide)]
    pub by: String,
}

/// How much time the players have. Either `initial_ms` and `increment_ms` are set, or `per_move_ms` is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TimeControl {
    /// The time that each side starts with. It is null if `per_move_ms` is set.
    #[schema(required)]
    pub initial_ms: Option<i64>,
    /// The time that a side gains with each move. It is null if `per_move_ms` is set.
    #[schema(required)]
    pub increment_ms: Option<i64>,
    /// The time allowed for each move. It is null if `initial_ms` is set.
    #[schema(required)]
    pub per_move_ms: Option<i64>,
    /// The time that each side has for its first move. The clocks start once both sides have moved.
    pub first_move_ms: i64,
}

/// A game's time control, and the time that each side has left.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Clock {
    #[serde(flatten)]
    pub control: TimeControl,
    /// The time that each side had left at the start of this turn. The keys are sides, such as `white`.
    pub remaining_ms: IndexMap<String, i64>,
    /// When the side to move runs out of time, or null if no clock is running. To show a running clock,
    /// count down to it, and correct the device's time by the `Server-Time` header.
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

/// One change to a game. It is the `data` of an event in the game's stream.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    /// The game's version after this event. It is also the event's `id` in the stream.
    pub version: u32,
    /// What happened. A move that ends the game is a single `moved` event, and `ended` is any other ending,
    /// such as a resignation. To know whether the game is over, look at `game.status`.
    #[schema(value_type = lists::KnownEvent)]
    #[serde(rename = "type")]
    pub kind: String,
    /// The side that caused the event. It is null if the server, an organiser or an admin did.
    #[schema(required)]
    pub side: Option<String>,
    /// When it happened.
    #[schema(format = DateTime)]
    pub at: String,
    /// The time that was given, in a `time_added` event. In other events it is null.
    #[schema(required)]
    pub added: Option<AddedTime>,
    /// The whole game as it was after this event.
    pub game: Game,
}

/// Time that was added to a player's clock.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AddedTime {
    /// The side that got the time.
    #[schema(value_type = lists::KnownSide)]
    pub side: String,
    /// How much time it got.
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
