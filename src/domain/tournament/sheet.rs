//! A tournament as each entrant's score sheet has it. Scores are counted in half points.

use super::Tournament;
use crate::domain::rules::{Outcome, Reason, Side};

pub const WIN: u32 = 2;
pub const DRAW: u32 = 1;

/// One entrant's round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Not paired, or the game is not over yet.
    Absent,
    Bye {
        score: u32,
    },
    /// A game that has no result is lost by both.
    Forfeit {
        opponent: usize,
        side: Side,
        score: u32,
    },
    Played {
        opponent: usize,
        side: Side,
        score: u32,
    },
}

impl Entry {
    pub fn score(self) -> u32 {
        match self {
            Entry::Absent => 0,
            Entry::Bye { score } | Entry::Forfeit { score, .. } | Entry::Played { score, .. } => {
                score
            }
        }
    }

    pub fn opponent(self) -> Option<usize> {
        match self {
            Entry::Absent | Entry::Bye { .. } => None,
            Entry::Forfeit { opponent, .. } | Entry::Played { opponent, .. } => Some(opponent),
        }
    }

    pub fn is_played(self) -> bool {
        matches!(self, Entry::Played { .. })
    }

    /// FIDE's "voluntary unplayed round".
    pub fn is_missed(self) -> bool {
        matches!(self, Entry::Absent | Entry::Forfeit { score: 0, .. })
    }
}

/// An entry for each round so far.
pub type Sheet = Vec<Entry>;

pub fn score(sheet: &[Entry]) -> u32 {
    sheet.iter().map(|entry| entry.score()).sum()
}

impl Tournament {
    /// In the order of the entrants.
    pub fn sheets(&self) -> Vec<Sheet> {
        let mut sheets = vec![vec![Entry::Absent; self.round as usize]; self.entrants.len()];
        let bye = Entry::Bye {
            score: if self.plan.format.is_swiss() { WIN } else { 0 },
        };
        for pairing in &self.pairings {
            let (first, round) = (pairing.first, pairing.round as usize - 1);
            match (pairing.second, pairing.outcome) {
                (None, _) => sheets[first][round] = bye,
                (Some(second), Some(outcome)) => {
                    sheets[first][round] = entry(outcome, Side::One, second);
                    sheets[second][round] = entry(outcome, Side::Two, first);
                }
                (Some(_), None) => {}
            }
        }
        sheets
    }

    /// How many rounds are over, with all before them.
    pub fn rounds_over(&self) -> usize {
        let first_open = self.pairings.iter().find(|pairing| !pairing.is_settled());
        first_open.map_or(self.round, |pairing| pairing.round - 1) as usize
    }
}

fn entry(outcome: Outcome, side: Side, opponent: usize) -> Entry {
    let score = match outcome {
        Outcome::Win(winner, _) if winner == side => WIN,
        Outcome::Draw(_) => DRAW,
        Outcome::Win(..) | Outcome::NoResult(_) => 0,
    };
    match outcome {
        Outcome::Win(_, Reason::Forfeit) | Outcome::NoResult(_) => Entry::Forfeit {
            opponent,
            side,
            score,
        },
        Outcome::Win(..) | Outcome::Draw(_) => Entry::Played {
            opponent,
            side,
            score,
        },
    }
}
