//! Rules a game drawn when it can no longer be won. The proof may take milliseconds, so it is not part of
//! [`Game::decide`], and the caller chooses the thread that runs it.

use super::{Change, Game};
use crate::domain::rules::{Outcome, Position, Prospect, Reason, Side};

/// What a ruling may spend on each side.
const RULING_NODES: u32 = 30_000;

/// A change ends the game as a draw if none of `sides` can win from `position`.
pub struct Ruling {
    position: Position,
    sides: &'static [Side],
    draw: Outcome,
}

impl Ruling {
    /// On whether play can go on from `position`.
    pub fn on(position: Position) -> Ruling {
        Ruling {
            position,
            sides: &Side::BOTH,
            draw: Outcome::Draw(Reason::DeadPosition),
        }
    }

    /// The draw if it is proved, or the ruling itself if that would take a search.
    pub fn at_a_glance(self) -> Result<Option<Outcome>, Box<Ruling>> {
        match self.position.prospect(self.sides, 0) {
            Prospect::Hopeless => Ok(Some(self.draw)),
            Prospect::NeedsSearch => Err(Box::new(self)),
            Prospect::Open => Ok(None),
        }
    }

    pub fn by_search(&self) -> Option<Outcome> {
        let prospect = self.position.prospect(self.sides, RULING_NODES);
        (prospect == Prospect::Hopeless).then_some(self.draw)
    }
}

impl Game {
    /// The ruling that `change`, just decided, is subject to.
    pub fn ruling(&self, change: &Change) -> Option<Ruling> {
        let position = &self.state.line.position;
        let (winner, reason) = match *change {
            Change::Moved {
                text,
                outcome: None,
                ..
            } => return position.after(&text).map(Ruling::on),
            Change::Ended {
                outcome: Outcome::Win(winner, reason),
                ..
            } => (winner as usize, reason),
            _ => return None,
        };
        let draw = Outcome::Draw(match reason {
            Reason::Timeout => Reason::TimeoutVsInsufficientMaterial,
            Reason::Resignation => Reason::ResignationVsInsufficientMaterial,
            _ => return None,
        });
        Some(Ruling {
            position: position.clone(),
            sides: &Side::BOTH[winner..=winner],
            draw,
        })
    }

    /// The side that `change` lets win by forfeit, if it has not had a turn in which to show that it is there.
    pub fn unproven_winner(&self, change: &Change) -> Option<Side> {
        match *change {
            Change::Ended {
                outcome: Outcome::Win(winner, Reason::Forfeit),
                ..
            } if self.played.is_empty() => Some(winner),
            _ => None,
        }
    }
}

impl Change {
    pub fn end_in(&mut self, instead: Outcome) {
        match self {
            Change::Moved { outcome, .. } => *outcome = Some(instead),
            Change::Ended { outcome, .. } => *outcome = instead,
            _ => {}
        }
    }
}
