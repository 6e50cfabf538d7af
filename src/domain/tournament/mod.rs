//! A tournament and its pairings. Entering, pairing and scoring are in the files beside.

mod berger;
mod byes;
mod dutch;
mod edit;
mod elo;
mod encounter;
mod entrants;
mod error;
mod plan;
mod results;
mod rounds;
pub mod sheet;
mod standings;

#[cfg(test)]
mod tests;

use strum::{EnumString, IntoStaticStr, VariantArray};

pub use edit::PlanEdit;
pub use elo::MatchScore;
pub use entrants::{Entrant, GuestEdit, Player, Who, Withdrawal};
pub use error::TournamentError;
pub use plan::{Format, MAX_SWISS_ROUNDS, Plan};
pub use results::{BoardResult, Correction, ResultEntry};
pub use standings::{Standing, Tiebreak};

use super::account::AccountName;
use super::game::{GameId, Moment, TournamentId};
use super::rules::{Outcome, Side};

/// The names are stored and sent, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum TournamentStatus {
    Open,
    Running,
    Finished,
    Cancelled,
}

impl TournamentStatus {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

type Result<T = ()> = std::result::Result<T, TournamentError>;

/// A tournament's status, its round, and when the next is due.
pub type Stage = (TournamentStatus, u32, Option<Moment>);

/// Two entrants in the order of the sides, or one with the bye.
type Board = (usize, Option<usize>);

/// A game, a forfeit or a bye. Entrants are given by their index in the list, from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pairing {
    pub round: u32,
    /// On the first side, or alone with a bye.
    pub first: usize,
    pub second: Option<usize>,
    /// Chooses the starting position. A return game has the same.
    pub opening: u32,
    pub game: Option<GameId>,
    pub outcome: Option<Outcome>,
    /// What the outcome scores. A game that an early end aborted has none.
    pub result: Option<BoardResult>,
    /// The score of a bye that was requested.
    pub requested: Option<u32>,
}

impl Pairing {
    fn new(round: u32, (first, second): Board, opening: u32) -> Pairing {
        Pairing {
            round,
            first,
            second,
            opening,
            game: None,
            outcome: None,
            result: None,
            requested: None,
        }
    }

    /// A round's boards, with their openings counted on from `games_before`.
    fn of_round(
        round: u32,
        boards: impl IntoIterator<Item = Board>,
        games_before: usize,
    ) -> Vec<Pairing> {
        boards
            .into_iter()
            .zip(games_before as u32..)
            .map(|(board, opening)| Pairing::new(round, board, opening))
            .collect()
    }

    fn side_of(&self, entrant: usize) -> Option<Side> {
        let seats = [Some(self.first), self.second];
        let index = seats.iter().position(|&seat| seat == Some(entrant))?;
        Some(Side::BOTH[index])
    }

    pub fn is_settled(&self) -> bool {
        self.second.is_none() || self.outcome.is_some()
    }

    pub fn game_in_play(&self) -> Option<GameId> {
        self.game.filter(|_| !self.is_settled())
    }
}

#[derive(Clone, Debug)]
pub struct Tournament {
    pub id: TournamentId,
    /// One more with each stored change.
    pub version: u32,
    /// One more with each change to the plan, and each result that the organiser enters.
    /// Without one, a pairing that is settled never changes.
    pub revision: u32,
    pub plan: Plan,
    /// None for the admin key.
    pub organiser: Option<AccountName>,
    /// Settles whatever is left to chance.
    pub seed: u32,
    pub status: TournamentStatus,
    /// Why it ended before its last round.
    pub reason: Option<String>,
    /// The last that was paired.
    pub round: u32,
    /// In the order of entry, and from the start in the order of their numbers.
    pub entrants: Vec<Entrant>,
    /// The accounts that the organiser removed before the start.
    pub removed_early: Vec<AccountName>,
    /// The accounts that withdrew and were also removed, in either order. Both they and the organiser must agree to a return.
    pub barred: Vec<AccountName>,
    /// In the order of rounds and boards.
    pub pairings: Vec<Pairing>,
    /// The oldest first.
    pub corrections: Vec<Correction>,
    /// Whether a round robin's cycles have their last two rounds swapped where the sides call for it. It is settled at the start.
    pub swaps_last_rounds: bool,
    pub created_at: Moment,
    pub started_at: Option<Moment>,
    pub next_round_at: Option<Moment>,
    pub finished_at: Option<Moment>,
}

impl Tournament {
    pub fn new(
        id: TournamentId,
        plan: Plan,
        organiser: Option<AccountName>,
        seed: u32,
        now: Moment,
    ) -> Tournament {
        Tournament {
            id,
            version: 0,
            revision: 0,
            plan,
            organiser,
            seed,
            status: TournamentStatus::Open,
            reason: None,
            round: 0,
            entrants: Vec::new(),
            removed_early: Vec::new(),
            barred: Vec::new(),
            pairings: Vec::new(),
            corrections: Vec::new(),
            swaps_last_rounds: false,
            created_at: now,
            started_at: None,
            next_round_at: None,
            finished_at: None,
        }
    }

    pub fn is_over(&self) -> bool {
        self.finished_at.is_some()
    }

    /// Whether no step has changed it since the copy `other` was taken.
    pub fn is_unchanged_from(&self, other: &Tournament) -> bool {
        self.stage() == other.stage()
            && self.revision == other.revision
            && self.entrants == other.entrants
            && self.barred == other.barred
            && self.pairings == other.pairings
    }

    /// What every entrant is told of when it changes.
    pub fn stage(&self) -> Stage {
        (self.status, self.round, self.next_round_at)
    }

    fn check_not_over(&self) -> Result {
        if self.is_over() {
            return Err(TournamentError::Closed(self.status));
        }
        Ok(())
    }

    /// Ends it after the last complete round. Games in play are then to be aborted.
    pub fn finish(&mut self, now: Moment) -> Result {
        self.check_not_over()?;
        self.started_at.ok_or(TournamentError::NotStarted)?;
        let reason = "The organiser finished it early.";
        self.end(TournamentStatus::Finished, Some(reason.into()), now);
        Ok(())
    }

    /// Games in play are then to be aborted.
    pub fn cancel(&mut self, now: Moment) -> Result {
        self.check_not_over()?;
        self.end(
            TournamentStatus::Cancelled,
            Some("The organiser cancelled it.".into()),
            now,
        );
        Ok(())
    }

    fn end(&mut self, status: TournamentStatus, reason: Option<String>, now: Moment) {
        (self.status, self.reason) = (status, reason);
        (self.next_round_at, self.finished_at) = (None, Some(now));
        for entrant in &mut self.entrants {
            entrant.byes.clear();
        }
    }
}
