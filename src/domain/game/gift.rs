//! Giving a player more time.

use super::{Change, Game, GameError, GameStatus};
use crate::domain::rules::{PerSide, Side};

/// For each seat, and for all arbiters together.
const MAX_GIFTS: u32 = 200;
/// What a seat may give in a tournament, unless its clock starts with more.
const IN_TOURNAMENT_MS: i64 = 10 * 60 * 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gift {
    /// None for an arbiter who is no player.
    pub by: Option<Side>,
    pub to: Side,
    pub ms: i64,
}

impl Gift {
    pub const MAX_MS: i64 = 24 * 60 * 60 * 1000;
}

/// A game's gifts so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Totals {
    pub received_ms: PerSide<i64>,
    by_seat: PerSide<Given>,
    by_arbiters: Given,
}

#[derive(Clone, Copy, Debug, Default)]
struct Given {
    count: u32,
    ms: i64,
}

impl Game {
    pub(super) fn judge_gift(&self, gift: Gift) -> Result<Change, GameError> {
        let Some(control) = self.header().time_control else {
            return Err(GameError::Barred("This game has no clock to add time to."));
        };
        if self.state.status() == GameStatus::Waiting {
            return Err(GameError::NotStarted);
        }
        if gift.by == Some(gift.to) {
            return Err(GameError::Barred(
                "A player can give time only to the opponent.",
            ));
        }
        if gift.by.is_some() && self.header().bars_giving_time {
            return Err(GameError::Barred(
                "The challenge to this game ruled out giving time.",
            ));
        }
        let given = match gift.by {
            Some(side) => self.gifts.by_seat[side],
            None => self.gifts.by_arbiters,
        };
        if given.count >= MAX_GIFTS {
            return Err(GameError::TooManyGifts(MAX_GIFTS));
        }
        // Otherwise one player could hold up the next round for everyone.
        let most_ms = IN_TOURNAMENT_MS.max(control.starting_ms());
        if gift.by.is_some() && self.is_in_tournament() && given.ms + gift.ms > most_ms {
            return Err(GameError::TooMuchTimeGiven {
                most_ms,
                given_ms: given.ms,
            });
        }
        Ok(Change::TimeAdded(gift))
    }

    pub(super) fn add_time(&mut self, Gift { by, to, ms }: Gift) {
        let is_to_move = self.state.turn() == Some(to);
        if let Some(clock) = &mut self.state.clock {
            clock.remaining_ms[to] += ms;
            if is_to_move {
                clock.deadline = clock.deadline.map(|deadline| deadline.plus_ms(ms));
            }
        }
        self.gifts.received_ms[to] += ms;
        let given = match by {
            Some(side) => &mut self.gifts.by_seat[side],
            None => &mut self.gifts.by_arbiters,
        };
        given.count += 1;
        given.ms += ms;
    }
}
