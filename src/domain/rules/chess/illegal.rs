//! Why a chess move is refused, in a sentence that names the pieces and squares at fault.

use std::fmt;

use cozy_chess::{BitBoard, Color, File, Piece, Rank, Square};
use thiserror::Error;

use super::Wing;
use crate::domain::rules::{MoveError, Refusal};

refusals! {
    NO_PIECE "no_piece" "No piece"
        "The piece that the move names is not there.",
    NOT_YOUR_PIECE "not_your_piece" "Not your piece"
        "The piece belongs to the other side.",
    OWN_PIECE_ON_TARGET "own_piece_on_target" "Own piece on target"
        "A piece cannot move onto one of its own side.",
    PIECE_CANNOT_MOVE_THAT_WAY "piece_cannot_move_that_way" "Piece cannot move that way"
        "That kind of piece does not go from the one square to the other.",
    PATH_BLOCKED "path_blocked" "Path blocked"
        "Another piece is in the way. Only a knight jumps.",
    PROMOTION_REQUIRED "promotion_required" "Promotion required"
        "A pawn that reaches the last rank must name its new piece, as in e8=Q or e7e8q.",
    INVALID_PROMOTION "invalid_promotion" "Invalid promotion"
        "Only a pawn that reaches the last rank promotes, and only to a queen, rook, bishop or knight.",
    KING_IN_CHECK "king_in_check" "King in check"
        "The move would leave the mover's own king in check.",
    CASTLING_NOT_ALLOWED "castling_not_allowed" "Castling not allowed"
        "The right is lost, a piece is in the way, or the king is in check or would cross or land on an attacked square.",
    AMBIGUOUS_MOVE "ambiguous_move" "Ambiguous move"
        "More than one piece can make this move. Add the file or rank that it starts from.",
}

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

impl From<IllegalMove> for MoveError {
    fn from(illegal: IllegalMove) -> MoveError {
        use IllegalMove::*;
        let refusal = match illegal {
            EmptySquare { .. } | NoSuchPiece { .. } | AnotherPiece { .. } => &NO_PIECE,
            NotYourPiece { .. } => &NOT_YOUR_PIECE,
            OwnPieceOnTarget { .. } => &OWN_PIECE_ON_TARGET,
            CannotMoveThatWay { .. } | NothingToCapture { .. } => &PIECE_CANNOT_MOVE_THAT_WAY,
            PathBlocked { .. } => &PATH_BLOCKED,
            PromotionRequired { .. } => &PROMOTION_REQUIRED,
            CannotPromoteTo { .. } | DoesNotPromote { .. } => &INVALID_PROMOTION,
            KingInCheck { .. } => &KING_IN_CHECK,
            CastlingNotAllowed { .. } => &CASTLING_NOT_ALLOWED,
            Ambiguous { .. } => &AMBIGUOUS_MOVE,
        };
        MoveError::Illegal(refusal, illegal.to_string())
    }
}

impl IllegalMove {
    /// How far along the chain the move came before it was refused.
    pub(super) fn checks_passed(&self) -> u8 {
        use IllegalMove::*;
        match self {
            EmptySquare { .. } | NoSuchPiece { .. } | AnotherPiece { .. } => 0,
            NotYourPiece { .. } => 1,
            OwnPieceOnTarget { .. } => 2,
            CannotMoveThatWay { .. } | NothingToCapture { .. } => 3,
            PathBlocked { .. } => 4,
            PromotionRequired { .. } | CannotPromoteTo { .. } | DoesNotPromote { .. } => 5,
            KingInCheck { .. } | CastlingNotAllowed { .. } | Ambiguous { .. } => 6,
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

pub fn name(piece: Piece) -> &'static str {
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
    Vec::from_iter(squares.iter().map(|square| square.to_string())).join(" and ")
}

fn example(from: BitBoard, to: Square) -> String {
    Vec::from_iter(from.iter().map(|from| format!("{from}{to}"))).join(" or ")
}
