//! A tournament as each entrant's score sheet has it. Scores are counted in half points.

use super::{BoardResult, Pairing, Tournament};
use crate::domain::rules::Side;

pub const WIN: u32 = 2;
pub const DRAW: u32 = 1;

/// One entrant's round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Not paired, or the game is not over yet.
    Absent,
    /// The pairing left this entrant over.
    Bye {
        score: u32,
    },
    RequestedBye {
        score: u32,
    },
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
            Entry::Bye { score }
            | Entry::RequestedBye { score }
            | Entry::Forfeit { score, .. }
            | Entry::Played { score, .. } => score,
        }
    }

    pub fn opponent(self) -> Option<usize> {
        match self {
            Entry::Absent | Entry::Bye { .. } | Entry::RequestedBye { .. } => None,
            Entry::Forfeit { opponent, .. } | Entry::Played { opponent, .. } => Some(opponent),
        }
    }

    pub fn is_played(self) -> bool {
        matches!(self, Entry::Played { .. })
    }

    /// FIDE's "voluntary unplayed round".
    pub fn is_missed(self) -> bool {
        matches!(
            self,
            Entry::Absent | Entry::RequestedBye { .. } | Entry::Forfeit { score: 0, .. }
        )
    }
}

/// An entry for each round so far.
pub type Sheet = Vec<Entry>;

pub fn score(sheet: &[Entry]) -> u32 {
    sheet.iter().map(|entry| entry.score()).sum()
}

pub fn points(score: u32) -> f64 {
    f64::from(score) / f64::from(WIN)
}

impl Tournament {
    /// In the order of the entrants.
    pub fn sheets(&self) -> Vec<Sheet> {
        let mut sheets = vec![vec![Entry::Absent; self.round as usize]; self.entrants.len()];
        let void = self.void_rounds();
        for pairing in &self.pairings {
            if void.contains(&pairing.round) {
                continue;
            }
            let (first, round) = (pairing.first, pairing.round as usize - 1);
            match (pairing.second, pairing.result) {
                (None, _) => sheets[first][round] = self.bye(pairing),
                (Some(second), Some(result)) => {
                    sheets[first][round] = entry(result, Side::One, second);
                    sheets[second][round] = entry(result, Side::Two, first);
                }
                (Some(_), None) => {}
            }
        }
        sheets
    }

    /// For a pairing of one.
    pub fn bye(&self, pairing: &Pairing) -> Entry {
        match pairing.requested {
            Some(score) => Entry::RequestedBye { score },
            None => Entry::Bye {
                score: self.plan.bye_score,
            },
        }
    }

    /// How many rounds are over, with all before them. After the end, it is the last round that counts.
    pub fn rounds_over(&self) -> usize {
        if self.is_over() {
            let void = self.void_rounds();
            let last = (1..=self.round).rfind(|round| !void.contains(round));
            return last.unwrap_or(0) as usize;
        }
        let first_open = self.pairings.iter().find(|pairing| !pairing.is_settled());
        first_open.map_or(self.round, |pairing| pairing.round - 1) as usize
    }
}

fn entry(result: BoardResult, side: Side, opponent: usize) -> Entry {
    let score = result.score(side);
    if result.is_played() {
        Entry::Played {
            opponent,
            side,
            score,
        }
    } else {
        Entry::Forfeit {
            opponent,
            side,
            score,
        }
    }
}
