use std::sync::Arc;

use strum::{IntoStaticStr, VariantArray};

use super::{Clock, Credentials, Line, Moment, Offer, Seat, Setup};
use crate::domain::rules::{MoveText, Outcome, PerSide, Reason, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum GameStatus {
    Waiting,
    Active,
    Finished,
}

impl GameStatus {
    pub const ALL: &[GameStatus] = GameStatus::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One move in a game's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ply {
    /// Counts from 1.
    pub number: u32,
    pub side: Side,
    pub text: MoveText,
    pub notation: MoveText,
}

/// Everything about a game that changes, as of one version. With the header it is all that a client sees.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub version: u32,
    pub seats: Arc<PerSide<Seat>>,
    pub line: Line,
    /// Kept apart from the position because a position's text does not carry its repetitions.
    pub claimable_draw: Option<Reason>,
    pub outcome: Option<Outcome>,
    pub offer: Option<Offer>,
    pub clock: Option<Clock>,
    pub updated_at: Moment,
    pub finished_at: Option<Moment>,
}

impl State {
    /// Version 0 of a game whose opening leads to the end of `line`.
    pub fn at_creation(setup: &Setup, line: Line) -> State {
        let (header, ending) = (&setup.header, setup.ending);
        let mut state = State {
            version: 0,
            seats: Arc::new(setup.seats.clone()),
            claimable_draw: line.position.claimable_draw(),
            line,
            outcome: ending.map(|ending| ending.outcome),
            offer: None,
            clock: None,
            updated_at: ending.map_or(header.created_at, |ending| ending.at),
            finished_at: ending.map(|ending| ending.at),
        };
        state.clock = header.time_control.map(|control| Clock {
            remaining_ms: ending
                .and_then(|ending| ending.remaining_ms)
                .unwrap_or(PerSide([control.starting_ms(); 2])),
            deadline: state
                .turn()
                .map(|_| header.created_at.plus_ms(control.first_move_ms)),
            credited_until: header.created_at,
        });
        state
    }

    pub fn status(&self) -> GameStatus {
        if self.outcome.is_some() {
            GameStatus::Finished
        } else if self
            .seats
            .0
            .iter()
            .any(|seat| seat.is_open() || seat.is_reserved)
        {
            GameStatus::Waiting
        } else {
            GameStatus::Active
        }
    }

    /// The side to move, in an active game.
    pub fn turn(&self) -> Option<Side> {
        (self.status() == GameStatus::Active).then(|| self.line.position.side_to_move())
    }

    /// Whether `side` has reason to look: it is to move, has an offer to answer, or the game is over.
    pub fn calls_for(&self, side: Side) -> bool {
        self.outcome.is_some()
            || self.turn() == Some(side)
            || self.offer.is_some_and(|offer| offer.by != side)
    }

    pub fn seat_of(&self, caller: Credentials) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|&side| caller.fit(&self.seats[side]))
    }
}
