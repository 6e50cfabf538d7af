//! Castling, by the Chess960 rules, of which standard castling is one case.

use cozy_chess::{Board, Color, File, Move, Rank, Square, get_between_rays};

use super::IllegalMove;
use super::attacks::{attackers, first_placed};
use super::illegal::Hindrance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Wing {
    Kingside,
    Queenside,
}

impl Wing {
    pub(super) fn towards(king: File, target: File) -> Wing {
        if target > king {
            Wing::Kingside
        } else {
            Wing::Queenside
        }
    }

    /// Where the king ends up.
    pub(super) fn king_file(self) -> File {
        match self {
            Wing::Kingside => File::G,
            Wing::Queenside => File::C,
        }
    }

    /// The file of the rook with which `color` may still castle on this wing.
    pub(super) fn rook_file(self, board: &Board, color: Color) -> Option<File> {
        match self {
            Wing::Kingside => board.castle_rights(color).short,
            Wing::Queenside => board.castle_rights(color).long,
        }
    }

    fn rook_target_file(self) -> File {
        match self {
            Wing::Kingside => File::F,
            Wing::Queenside => File::D,
        }
    }
}

pub fn king_takes_rook(board: &Board, wing: Wing) -> Option<Move> {
    let us = board.side_to_move();
    let rook = Square::new(wing.rook_file(board, us)?, Rank::First.relative_to(us));
    Some(Move {
        from: board.king(us),
        to: rook,
        promotion: None,
    })
}

pub fn judge(board: &Board, wing: Wing) -> Result<Move, IllegalMove> {
    let color = board.side_to_move();
    let refuse = |hindrance| IllegalMove::CastlingNotAllowed {
        color,
        wing,
        hindrance,
    };
    let mv = king_takes_rook(board, wing).ok_or(refuse(Hindrance::RightLost))?;
    let (king, rook) = (mv.from, mv.to);
    let king_to = Square::new(wing.king_file(), king.rank());
    let rook_to = Square::new(wing.rook_target_file(), king.rank());
    let king_path = get_between_rays(king, king_to) | king_to.bitboard();
    let rook_path = get_between_rays(rook, rook_to) | rook_to.bitboard();
    let others = board.occupied() - king.bitboard() - rook.bitboard();

    if let Some(blocker) = first_placed(board, others & (king_path | rook_path)) {
        return Err(refuse(Hindrance::InTheWay(blocker)));
    }
    if let Some(attacker) = first_placed(board, board.checkers()) {
        return Err(refuse(Hindrance::InCheck(attacker)));
    }
    // The rook is lifted too: in Chess960 it may be all that shields the king's path.
    for square in king_path {
        if let Some(attacker) = first_placed(board, attackers(board, square, !color, others)) {
            return Err(refuse(Hindrance::Attacked(square, attacker)));
        }
    }
    Ok(mv)
}
