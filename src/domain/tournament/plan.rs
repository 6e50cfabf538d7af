//! A tournament's plan: the settings that its organiser chose.

use std::sync::Arc;

use super::sheet::WIN;
use super::{Result, Tiebreak, TournamentError};
use crate::domain::game::{Invalid, Moment, Terms, within};

pub const MAX_ENTRANTS: usize = 500;
/// With byes.
pub const MAX_GAMES: usize = 20_000;
pub const MAX_SWISS_ROUNDS: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    RoundRobin { cycles: u32 },
    Swiss { rounds: u32 },
}

impl Format {
    pub const NAMES: [&str; 2] = ["round_robin", "swiss"];

    pub fn new(
        name: &str,
        rounds: Option<i64>,
        cycles: Option<i64>,
    ) -> std::result::Result<Format, Invalid> {
        let count = |field: &str, given: i64, most: u32| {
            let count = within(field, given, 1..=most.into());
            count.map(|count| count as u32).map_err(Invalid::Options)
        };
        let misfit = match (name, rounds, cycles) {
            ("round_robin", None, cycles) => {
                let cycles = count("cycles", cycles.unwrap_or(1), MAX_GAMES as u32)?;
                return Ok(Format::RoundRobin { cycles });
            }
            ("swiss", Some(rounds), None | Some(1)) => {
                let rounds = count("rounds", rounds, MAX_SWISS_ROUNDS)?;
                return Ok(Format::Swiss { rounds });
            }
            ("round_robin", ..) => {
                "A round robin takes cycles, and no rounds: they follow from its entrants."
            }
            ("swiss", None, _) => "A Swiss needs its number of rounds.",
            ("swiss", ..) => "A Swiss takes rounds, and no cycles.",
            _ => {
                return Err(Invalid::Request(
                    "The format is round_robin or swiss.".into(),
                ));
            }
        };
        Err(Invalid::Options(misfit.into()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Format::RoundRobin { .. } => "round_robin",
            Format::Swiss { .. } => "swiss",
        }
    }

    pub fn is_swiss(self) -> bool {
        matches!(self, Format::Swiss { .. })
    }

    /// In a round robin everyone has the same number of byes, so they score nothing.
    pub fn usual_bye_score(self) -> u32 {
        if self.is_swiss() { WIN } else { 0 }
    }

    /// Where all meet all, Buchholz tells nobody apart.
    pub fn usual_tiebreaks(self) -> Vec<Tiebreak> {
        use Tiebreak::*;
        match self {
            Format::RoundRobin { .. } => vec![SonnebornBerger, Wins],
            Format::Swiss { .. } => vec![BuchholzCut1, Buchholz, SonnebornBerger, Wins],
        }
    }

    pub fn cycles(self) -> Option<u32> {
        match self {
            Format::RoundRobin { cycles } => Some(cycles),
            Format::Swiss { .. } => None,
        }
    }

    pub fn rounds(self, entrants: usize) -> u32 {
        match self {
            Format::RoundRobin { cycles } => cycles * rounds_to_meet_all(entrants) as u32,
            Format::Swiss { rounds } => rounds,
        }
    }
}

/// With an odd number, each also has a bye.
pub(super) fn rounds_to_meet_all(entrants: usize) -> usize {
    entrants.next_multiple_of(2).saturating_sub(1)
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub name: String,
    pub format: Format,
    /// Without a position.
    pub terms: Terms,
    pub positions: Arc<[String]>,
    pub starts_at: Option<Moment>,
    pub round_gap_ms: i64,
    pub manual_rounds: bool,
    pub games_at_once: Option<u32>,
    /// There are no games and no clock, and the organiser enters the results.
    pub over_the_board: bool,
    /// For a bye that the pairing gives, in half points.
    pub bye_score: u32,
    /// In the order that they are applied.
    pub tiebreaks: Vec<Tiebreak>,
}

impl Plan {
    pub fn check_start_is_ahead(&self, now: Moment) -> Result {
        match self.starts_at.filter(|&at| at <= now) {
            Some(at) => TournamentError::misfit(format!(
                "The start, {at}, has passed, so nobody could join. It is now {now}."
            )),
            None => Ok(()),
        }
    }

    pub(super) fn check_room_for(&self, entrants: usize) -> Result {
        match self.format.rounds(entrants) as usize * entrants.div_ceil(2) {
            _ if entrants > MAX_ENTRANTS => Err(TournamentError::Full),
            games if games > MAX_GAMES => Err(TournamentError::TooManyGames { entrants, games }),
            _ => Ok(()),
        }
    }

    /// Those of the games that have this opening.
    pub fn terms_of(&self, opening: u32) -> Terms {
        let index = (opening as usize).checked_rem(self.positions.len());
        Terms {
            position: index.map(|index| self.positions[index].clone()),
            ..self.terms.clone()
        }
    }
}
