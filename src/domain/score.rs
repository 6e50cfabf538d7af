//! Counts of games by how they ended.

use std::ops::AddAssign;

use super::rules::{Kind, MoveText, Outcome, PerSide, Position, Side};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Also those that are not finished.
    pub games: u64,
    pub wins: PerSide<u64>,
    pub draws: u64,
    pub no_result: u64,
}

impl Score {
    #[inline]
    pub fn add(&mut self, outcome: Option<Outcome>) {
        // Without a branch, because results come in no order that could be predicted.
        let winner = outcome.and_then(Outcome::winner);
        self.games += 1;
        self.wins[Side::One] += u64::from(winner == Some(Side::One));
        self.wins[Side::Two] += u64::from(winner == Some(Side::Two));
        self.draws += u64::from(matches!(outcome, Some(Outcome::Draw(_))));
        self.no_result += u64::from(matches!(outcome, Some(Outcome::NoResult(_))));
    }
}

impl AddAssign for Score {
    fn add_assign(&mut self, more: Score) {
        self.games += more.games;
        self.wins = PerSide::from_fn(|side| self.wins[side] + more.wins[side]);
        self.draws += more.draws;
        self.no_result += more.no_result;
    }
}

/// Of games of any kinds.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// In the order of [`Kind::ALL`].
    pub all: [Score; Kind::ALL.len()],
    /// The same games, by the seat of the player who was asked about.
    pub by_seat: [PerSide<Score>; Kind::ALL.len()],
}

impl Tally {
    pub fn add(&mut self, kind: Kind, outcome: Option<Outcome>, seat: Option<Side>) {
        self.all[kind as usize].add(outcome);
        if let Some(side) = seat {
            self.by_seat[kind as usize][side].add(outcome);
        }
    }

    /// The games in which the player who was asked about had this seat.
    pub fn seated(&self, side: Side) -> Tally {
        let mut part = Tally::default();
        for (kind, seats) in self.by_seat.iter().enumerate() {
            part.all[kind] = seats[side];
            part.by_seat[kind][side] = seats[side];
        }
        part
    }

    pub fn games(&self) -> u64 {
        self.all.iter().map(|score| score.games).sum()
    }
}

impl AddAssign<&Tally> for Tally {
    fn add_assign(&mut self, more: &Tally) {
        for kind in 0..Kind::ALL.len() {
            self.all[kind] += more.all[kind];
            for side in Side::BOTH {
                self.by_seat[kind][side] += more.by_seat[kind][side];
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Statistics {
    pub total: Tally,
    /// Each with its code and name, the commonest first.
    pub openings: Vec<(String, String, Tally)>,
    /// Each with the name of the player's side, if a player was asked about. The commonest first.
    pub families: Vec<(String, Option<&'static str>, Tally)>,
    /// The earliest first.
    pub years: Vec<(i32, Tally)>,
}

/// What was played in one position, in games that were won or drawn.
#[derive(Debug)]
pub struct Exploration {
    pub position: Position,
    pub total: Score,
    /// Each in its stored spelling and in notation, the commonest first.
    pub moves: Vec<(MoveText, MoveText, Score)>,
}
