use strum::{IntoStaticStr, VariantArray};
use thiserror::Error;

use crate::domain::game::{GameId, Invalid, Line, Setup};
use crate::domain::rules::{MoveError, PositionError, StartError};

/// A finished game from a file, replayed and ready to store.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The id that it had on the server that exported it.
    pub id: Option<GameId>,
    /// The line on which it begins, from 1.
    pub line: u64,
    pub setup: Setup,
    /// Where its moves lead.
    pub end: Line,
    pub warnings: Vec<Warning>,
}

/// Something in a record that was repaired, doubted or ignored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub code: WarningCode,
    pub detail: String,
}

/// The names are sent, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum WarningCode {
    EncodingGuessed,
    CharactersLost,
    TagRepaired,
    TagRepeated,
    TagIgnored,
    DateDoubted,
    PositionRepaired,
    VariantAssumed,
    PieceLetters,
    MoveNumbers,
    CommentBraces,
    ClockIgnored,
    NullMove,
    ResultMissing,
    ResultFromBoard,
    ResultDoubted,
    Differs,
    LikelyDuplicate,
}

/// A game in a file that cannot be stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The line on which the game begins, from 1.
    pub line: u64,
    /// The move at or after which it goes wrong.
    pub ply: Option<u32>,
    pub location: Box<SourceLocation>,
    pub cause: Cause,
}

/// Where a person finds a fault.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceLocation {
    pub names: [Option<String>; 2],
    /// As a score sheet counts.
    pub move_number: Option<u32>,
    pub line: u64,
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
