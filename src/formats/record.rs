use thiserror::Error;

use crate::domain::game::{GameId, Invalid, Line, Setup};
use crate::domain::rules::{MoveError, PositionError, StartError};

/// A finished game from a file, replayed and ready to store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The id that it had on the server that exported it.
    pub id: Option<GameId>,
    pub setup: Setup,
    /// Where its moves lead.
    pub end: Line,
}

/// A game in a file that cannot be stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The line on which the game begins, from 1.
    pub line: u64,
    /// The move at or after which it goes wrong.
    pub ply: Option<u32>,
    pub cause: Cause,
}

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum Cause {
    #[error("{0}")]
    InvalidPgn(String),
    /// Holds the variant's name.
    #[error("The variant \"{0}\" is not supported; standard chess and Chess960 are.")]
    UnsupportedVariant(String),
    #[error(transparent)]
    Position(#[from] PositionError),
    #[error(transparent)]
    Move(#[from] MoveError),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("Only a finished game can be imported.")]
    NotFinished,
}
