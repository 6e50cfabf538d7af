//! Tournaments: who takes part here, and how rounds are paired and scored in the files beside.

mod berger;
mod dutch;
mod elo;
mod plan;
mod rounds;
pub mod sheet;
mod standings;

#[cfg(test)]
mod tests;

use strum::{EnumString, IntoStaticStr, VariantArray};
use thiserror::Error;

pub use elo::MatchScore;
pub use plan::{Format, Plan};
pub use standings::Standing;

use plan::{MAX_ENTRANTS, MAX_GAMES};

use super::account::{ANONYMOUS, AccountName};
use super::game::{GameId, Level, Moment, TournamentId};
use super::rules::Outcome;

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

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum TournamentError {
    #[error("This tournament is {}.", .0.name())]
    Closed(TournamentStatus),
    #[error("This tournament has already started.")]
    Started,
    #[error("This tournament has not started yet.")]
    NotStarted,
    #[error("Round {round} is not over: {games} of its games are still to be finished.")]
    RoundInPlay { round: u32, games: usize },
    #[error("A tournament needs at least 2 entrants, and this one has {0}.")]
    TooFewEntrants(usize),
    #[error(
        "{entrants} entrants can be paired for at most {most} rounds of a Swiss, and this one has {rounds}."
    )]
    TooManyRounds {
        rounds: u32,
        entrants: usize,
        most: usize,
    },
    #[error("A tournament may have {MAX_ENTRANTS} entrants.")]
    Full,
    #[error(
        "A tournament may have {MAX_GAMES} games and byes. With {entrants} entrants this one would have {games}."
    )]
    TooManyGames { entrants: usize, games: usize },
    #[error("This tournament has no such entrant.")]
    NoSuchEntrant,
}

type Result<T = ()> = std::result::Result<T, TournamentError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    Account(AccountName),
    Bot(Level),
    /// An account that has been erased.
    Anonymous,
}

impl Player {
    pub fn account(self) -> Option<AccountName> {
        match self {
            Player::Account(account) => Some(account),
            Player::Bot(_) | Player::Anonymous => None,
        }
    }

    pub fn bot(self) -> Option<Level> {
        match self {
            Player::Account(_) | Player::Anonymous => None,
            Player::Bot(level) => Some(level),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entrant {
    pub player: Player,
    pub name: String,
    /// An account's, at the start or at a late entry.
    pub rating: Option<f64>,
    pub has_withdrawn: bool,
}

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
    /// Once it is set, nothing in the pairing changes.
    pub outcome: Option<Outcome>,
}

impl Pairing {
    /// A round's boards, with their openings counted on from `games_before`.
    fn of_round(
        round: u32,
        boards: impl IntoIterator<Item = Board>,
        games_before: usize,
    ) -> Vec<Pairing> {
        let pairing = |((first, second), opening)| Pairing {
            round,
            first,
            second,
            opening,
            game: None,
            outcome: None,
        };
        boards
            .into_iter()
            .zip(games_before as u32..)
            .map(pairing)
            .collect()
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
    /// In the order of rounds and boards.
    pub pairings: Vec<Pairing>,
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
            plan,
            organiser,
            seed,
            status: TournamentStatus::Open,
            reason: None,
            round: 0,
            entrants: Vec::new(),
            pairings: Vec::new(),
            created_at: now,
            started_at: None,
            next_round_at: None,
            finished_at: None,
        }
    }

    pub fn is_over(&self) -> bool {
        self.finished_at.is_some()
    }

    /// Whether nothing sets it apart from another copy of itself.
    pub fn is_as_far_as(&self, other: &Tournament) -> bool {
        self.stage() == other.stage()
            && self.entrants == other.entrants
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

    /// Those that have not withdrawn.
    pub fn accounts(&self) -> impl Iterator<Item = AccountName> {
        let present = self
            .entrants
            .iter()
            .filter(|entrant| !entrant.has_withdrawn);
        present.filter_map(|entrant| entrant.player.account())
    }

    /// A Swiss takes late entries, and takes back an account that withdrew. A level may be entered many times.
    pub fn join(&mut self, player: Player, rating: Option<f64>) -> Result {
        self.check_not_over()?;
        let known = self.place_of(player).filter(|_| player.bot().is_none());
        if known.is_some_and(|place| !self.entrants[place].has_withdrawn) {
            return Ok(());
        }
        if self.started_at.is_some() && !self.plan.format.is_swiss() {
            return Err(TournamentError::Started);
        }
        if let Some(place) = known {
            self.entrants[place].has_withdrawn = false;
            return Ok(());
        }
        self.plan.check_room_for(self.entrants.len() + 1)?;
        self.entrants.push(Entrant {
            player,
            name: self.name_for(player),
            rating,
            has_withdrawn: false,
        });
        Ok(())
    }

    fn name_for(&self, player: Player) -> String {
        let plain = match player {
            Player::Account(account) => return account.to_string(),
            Player::Anonymous => return ANONYMOUS.into(),
            Player::Bot(level) => level.name(),
        };
        // Before the start, the last of a level is the one to leave, so no name comes twice.
        match self
            .entrants
            .iter()
            .filter(|entrant| entrant.player == player)
            .count()
        {
            0 => plain,
            others => format!("{plain} ({})", others + 1),
        }
    }

    /// Of several, the last that has not withdrawn.
    fn place_of(&self, player: Player) -> Option<usize> {
        let places =
            (0..self.entrants.len()).filter(|&place| self.entrants[place].player == player);
        places.max_by_key(|&place| !self.entrants[place].has_withdrawn)
    }

    /// A game in play goes on. Later ones are not paired in a Swiss, and are forfeited in a round robin.
    pub fn withdraw(&mut self, player: Player) -> Result {
        self.check_not_over()?;
        let place = self
            .place_of(player)
            .ok_or(TournamentError::NoSuchEntrant)?;
        match self.started_at {
            Some(_) => self.entrants[place].has_withdrawn = true,
            None => drop(self.entrants.remove(place)),
        }
        Ok(())
    }

    pub fn withdraw_number(&mut self, number: u32) -> Result {
        self.check_not_over()?;
        self.started_at.ok_or(TournamentError::NotStarted)?;
        let entrant = number
            .checked_sub(1)
            .and_then(|place| self.entrants.get_mut(place as usize));
        entrant.ok_or(TournamentError::NoSuchEntrant)?.has_withdrawn = true;
        Ok(())
    }

    /// Gives each pairing that is in play the outcome of its game, if that has one.
    pub fn record_results(&mut self, outcome_of: impl Fn(GameId) -> Option<Outcome>) {
        for pairing in &mut self.pairings {
            if let Some(game) = pairing.game_in_play() {
                pairing.outcome = outcome_of(game);
            }
        }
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
    }
}
