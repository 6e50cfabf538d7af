use thiserror::Error;

use super::Square;
use super::chess::IllegalMove;
use super::ultimate::SmallBoard;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum MoveError {
    #[error("\"{text}\" is not a move. {advice}")]
    Unreadable { text: String, advice: &'static str },
    #[error("The game is already over, so no move can follow.")]
    GameOver,
    #[error(transparent)]
    Grid(#[from] IllegalMark),
    #[error(transparent)]
    Chess(#[from] IllegalMove),
}

/// Why a mark cannot go on a square of a grid game.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum IllegalMark {
    #[error("{square} is off the board, which runs from a1 to {corner}.")]
    OffBoard { square: String, corner: Square },
    #[error("{square} is in the {board} board, which is closed: it is {}.", if *won { "won" } else { "full" })]
    BoardClosed {
        square: Square,
        board: SmallBoard,
        won: bool,
    },
    #[error(
        "{square} is in the {board} board, but this move must be in the {forced} board, {} to {}.",
        forced.square(6), forced.square(2)
    )]
    WrongBoard {
        square: Square,
        board: SmallBoard,
        forced: SmallBoard,
    },
    #[error("{square} is already taken by {mark}.")]
    CellTaken { square: Square, mark: char },
}

/// A position's text is malformed or contradicts itself.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{0}")]
pub struct PositionError(pub String);

/// Why a game cannot be set up as asked.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum StartError {
    #[error("{0}")]
    Options(String),
    #[error(transparent)]
    Position(#[from] PositionError),
}
