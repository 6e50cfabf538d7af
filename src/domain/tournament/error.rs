use thiserror::Error;

use super::TournamentStatus;
use super::plan::{MAX_ENTRANTS, MAX_GAMES};
use super::results::MAX_CORRECTIONS;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum TournamentError {
    #[error("This tournament is {}.", .0.name())]
    Closed(TournamentStatus),
    #[error("This tournament has already started.")]
    Started,
    #[error("This tournament has not started yet.")]
    NotStarted,
    #[error("Entrants get their numbers at the start. Until then, give the entrant's name.")]
    NoNumbersYet,
    #[error("Round {round} is not over: {games} of its games are still to be finished.")]
    RoundInPlay { round: u32, games: usize },
    #[error("Round {0} has already been paired.")]
    RoundPaired(u32),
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
    #[error(
        "Those who have no requested bye in round {0} cannot be paired with each other. Take a bye back, or finish the tournament."
    )]
    TooManyByes(u32),
    #[error("A tournament may have {MAX_ENTRANTS} entrants.")]
    Full,
    #[error(
        "A tournament may have {MAX_GAMES} games and byes. With {entrants} entrants this one would have {games}."
    )]
    TooManyGames { entrants: usize, games: usize },
    #[error("A tournament may have {MAX_CORRECTIONS} corrections.")]
    TooManyCorrections,
    #[error("This tournament has no such entrant.")]
    NoSuchEntrant,
    #[error("This tournament has no board {board} in round {round}.")]
    NoSuchBoard { round: u32, board: u32 },
    #[error("The organiser removed you from this tournament, and only they can let you back in.")]
    Removed,
    #[error(
        "\"{0}\" is already entered. Correct that entry, or give the new entrant a name that tells the two apart."
    )]
    NameTaken(String),
    /// A sentence on why the request does not fit this tournament.
    #[error("{0}")]
    Misfit(String),
}

impl TournamentError {
    pub(super) fn misfit<T>(why: impl Into<String>) -> Result<T, TournamentError> {
        Err(TournamentError::Misfit(why.into()))
    }
}
