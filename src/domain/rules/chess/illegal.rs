//! Why a chess move is refused, in a sentence that names the pieces and squares at fault.

use std::fmt;

use cozy_chess::{BitBoard, Color, File, Piece, Rank, Square};
use thiserror::Error;

use super::Wing;

#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum IllegalMove {
    #[error("There is no piece on {square}.")]
    EmptySquare { square: Square },
    #[error("{} has no {}{}.", player(*color), name(*piece), place(*file, *rank))]
    NoSuchPiece {
        color: Color,
        piece: Piece,
        file: Option<File>,
        rank: Option<Rank>,
    },
    #[error("The piece on {} is a {}, not a {}.", found.square, name(found.piece), name(*named))]
    AnotherPiece { found: Placed, named: Piece },
    #[error("The {mover} is {}'s, and it is {}'s move.", player(mover.color), player(!mover.color))]
    NotYourPiece { mover: Placed },
    #[error("The {mover} cannot move to {}: your own {} is there.", target.square, name(target.piece))]
    OwnPieceOnTarget { mover: Placed, target: Placed },
    #[error("The {mover} cannot move to {to}: {}.", gait(mover.piece))]
    CannotMoveThatWay { mover: Placed, to: Square },
    #[error(
        "The {mover} cannot move to {to}: a pawn goes diagonally only to capture, and it has nothing to take there."
    )]
    NothingToCapture { mover: Placed, to: Square },
    #[error("The {mover} cannot reach {to}: the {blocker} is in the way.")]
    PathBlocked {
        mover: Placed,
        to: Square,
        blocker: Placed,
    },
    #[error("The {mover} promotes on {to}: add Q, R, B or N, as in {}{to}q.", mover.square)]
    PromotionRequired { mover: Placed, to: Square },
    #[error("The {mover} cannot become a {}: choose a queen, rook, bishop or knight.", name(*piece))]
    CannotPromoteTo { mover: Placed, piece: Piece },
    #[error("The {mover} does not promote on {to}: only a pawn that reaches the last rank does.")]
    DoesNotPromote { mover: Placed, to: Square },
    #[error("The {mover} cannot move to {to}: {danger} the {attacker}.")]
    KingInCheck {
        mover: Placed,
        to: Square,
        attacker: Placed,
        danger: Danger,
    },
    #[error("{} cannot castle {wing}: {hindrance}.", player(*color))]
    CastlingNotAllowed {
        color: Color,
        wing: Wing,
        hindrance: Hindrance,
    },
    #[error("The {}s on {} can each move to {to}: say which, as in {}.", name(*piece), listed(*from), example(*from, *to))]
    Ambiguous {
        piece: Piece,
        from: BitBoard,
        to: Square,
    },
}

impl IllegalMove {
    /// How far along the chain the move came before it was refused.
    pub(super) fn checks_passed(&self) -> u8 {
        match self {
            Self::EmptySquare { .. } | Self::NoSuchPiece { .. } | Self::AnotherPiece { .. } => 0,
            Self::NotYourPiece { .. } => 1,
            Self::OwnPieceOnTarget { .. } => 2,
            Self::CannotMoveThatWay { .. } | Self::NothingToCapture { .. } => 3,
            Self::PathBlocked { .. } => 4,
            Self::PromotionRequired { .. }
            | Self::CannotPromoteTo { .. }
            | Self::DoesNotPromote { .. } => 5,
            Self::KingInCheck { .. } | Self::CastlingNotAllowed { .. } | Self::Ambiguous { .. } => {
                6
            }
        }
    }
}

/// A piece on its square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placed {
    pub color: Color,
    pub piece: Piece,
    pub square: Square,
}

impl fmt::Display for Placed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", name(self.piece), self.square)
    }
}

#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum Danger {
    #[error("it would be in check from")]
    KingSteps,
    #[error("the king on {king} would still be in check from")]
    CheckRemains { king: Square },
    #[error("that would expose the king on {king} to")]
    KingExposed { king: Square },
}

#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum Hindrance {
    #[error("the king or that rook has moved, or the rook is gone")]
    RightLost,
    #[error("the {0} is in the way")]
    InTheWay(Placed),
    #[error("the king is in check from the {0}")]
    InCheck(Placed),
    #[error("the king would cross or land on {0}, which the {1} attacks")]
    Attacked(Square, Placed),
}

pub fn player(color: Color) -> &'static str {
    match color {
        Color::White => "White",
        Color::Black => "Black",
    }
}

fn name(piece: Piece) -> &'static str {
    match piece {
        Piece::Pawn => "pawn",
        Piece::Knight => "knight",
        Piece::Bishop => "bishop",
        Piece::Rook => "rook",
        Piece::Queen => "queen",
        Piece::King => "king",
    }
}

fn gait(piece: Piece) -> &'static str {
    match piece {
        Piece::Pawn => {
            "a pawn goes one square forward, or two from its first square, and captures diagonally"
        }
        Piece::Knight => "a knight goes two squares one way and one square across",
        Piece::Bishop => "a bishop moves along diagonals",
        Piece::Rook => "a rook moves along ranks and files",
        Piece::Queen => "a queen moves along ranks, files and diagonals",
        Piece::King => "a king moves one square, and castling is written O-O or O-O-O",
    }
}

fn place(file: Option<File>, rank: Option<Rank>) -> String {
    match (file, rank) {
        (Some(file), _) => format!(" on the {file}-file"),
        (None, Some(rank)) => format!(" on rank {rank}"),
        (None, None) => String::new(),
    }
}

fn listed(squares: BitBoard) -> String {
    squares
        .iter()
        .map(|square| square.to_string())
        .collect::<Vec<_>>()
        .join(" and ")
}

fn example(from: BitBoard, to: Square) -> String {
    from.iter()
        .map(|from| format!("{from}{to}"))
        .collect::<Vec<_>>()
        .join(" or ")
}
