//! The chain of checks that a move passes. The first failure is the answer.

use cozy_chess::{BitBoard, Board, Move, Piece, Rank, Square, get_between_rays};

use super::attacks::{attackers, first_placed, placed, reach_on_empty_board};
use super::illegal::{Danger, Placed};
use super::{ChessMove, IllegalMove, castling};

/// A move that the board can safely be asked to play. Only this module makes one.
#[derive(Clone, Copy, Debug)]
pub struct LegalMove(Move);

impl LegalMove {
    /// Takes the generator's word for it, for a move that passed the chain when it was first made.
    pub fn generated(board: &Board, mv: Move) -> Option<LegalMove> {
        board.is_legal(mv).then_some(LegalMove(mv))
    }
}

impl From<LegalMove> for Move {
    fn from(legal: LegalMove) -> Move {
        legal.0
    }
}

type Check = Result<(), IllegalMove>;

pub fn judge(board: &Board, mv: ChessMove) -> Result<LegalMove, IllegalMove> {
    let mv = match mv {
        ChessMove::Step(mv) => mv,
        ChessMove::Castle(wing) => return castling::judge(board, wing).map(LegalMove),
    };
    let (mover, to) = (a_piece_is_there(board, mv.from)?, mv.to);
    it_is_yours(board, mover)?;
    the_target_is_not_yours(board, mover, to)?;
    it_moves_that_way(board, mover, to)?;
    the_path_is_clear(board, mover, to)?;
    the_promotion_is_right(mover, to, mv.promotion)?;
    the_king_is_safe(board, mover, to)?;
    Ok(LegalMove(mv))
}

fn a_piece_is_there(board: &Board, square: Square) -> Result<Placed, IllegalMove> {
    placed(board, square).ok_or(IllegalMove::EmptySquare { square })
}

fn it_is_yours(board: &Board, mover: Placed) -> Check {
    if mover.color == board.side_to_move() {
        Ok(())
    } else {
        Err(IllegalMove::NotYourPiece { mover })
    }
}

fn the_target_is_not_yours(board: &Board, mover: Placed, to: Square) -> Check {
    match first_placed(board, board.colors(mover.color) & to.bitboard()) {
        Some(target) => Err(IllegalMove::OwnPieceOnTarget { mover, target }),
        None => Ok(()),
    }
}

fn it_moves_that_way(board: &Board, mover: Placed, to: Square) -> Check {
    if !reach_on_empty_board(mover).has(to) {
        return Err(IllegalMove::CannotMoveThatWay { mover, to });
    }
    let pawn_capture = mover.piece == Piece::Pawn && mover.square.file() != to.file();
    if pawn_capture && !board.occupied().has(to) && taken_en_passant(board, mover, to).is_none() {
        return Err(IllegalMove::NothingToCapture { mover, to });
    }
    Ok(())
}

fn the_path_is_clear(board: &Board, mover: Placed, to: Square) -> Check {
    let mut path = get_between_rays(mover.square, to);
    if mover.piece == Piece::Pawn && mover.square.file() == to.file() {
        path |= to.bitboard();
    }
    let nearest = (path & board.occupied())
        .iter()
        .min_by_key(|&at| get_between_rays(mover.square, at).len());
    match nearest.and_then(|square| placed(board, square)) {
        Some(blocker) => Err(IllegalMove::PathBlocked { mover, to, blocker }),
        None => Ok(()),
    }
}

fn the_promotion_is_right(mover: Placed, to: Square, promotion: Option<Piece>) -> Check {
    let promotes = mover.piece == Piece::Pawn && to.rank() == Rank::Eighth.relative_to(mover.color);
    match (promotes, promotion) {
        (true, None) => Err(IllegalMove::PromotionRequired { mover, to }),
        (true, Some(piece @ (Piece::King | Piece::Pawn))) => {
            Err(IllegalMove::CannotPromoteTo { mover, piece })
        }
        (false, Some(_)) => Err(IllegalMove::DoesNotPromote { mover, to }),
        _ => Ok(()),
    }
}

fn the_king_is_safe(board: &Board, mover: Placed, to: Square) -> Check {
    let passed_pawn = taken_en_passant(board, mover, to).map_or(BitBoard::EMPTY, Square::bitboard);
    let occupied = (board.occupied() - mover.square.bitboard() - passed_pawn) | to.bitboard();
    let king = if mover.piece == Piece::King {
        to
    } else {
        board.king(mover.color)
    };
    let threats = attackers(board, king, !mover.color, occupied) - to.bitboard() - passed_pawn;
    let Some(attacker) = first_placed(board, threats) else {
        return Ok(());
    };
    let danger = if mover.piece == Piece::King {
        Danger::KingSteps
    } else if board.checkers().has(attacker.square) {
        Danger::CheckRemains { king }
    } else {
        Danger::KingExposed { king }
    };
    Err(IllegalMove::KingInCheck {
        mover,
        to,
        attacker,
        danger,
    })
}

/// The square of the pawn that this move would take en passant.
fn taken_en_passant(board: &Board, mover: Placed, to: Square) -> Option<Square> {
    let file = board.en_passant()?;
    let takes =
        mover.piece == Piece::Pawn && to == Square::new(file, Rank::Sixth.relative_to(mover.color));
    takes.then(|| Square::new(file, Rank::Fifth.relative_to(mover.color)))
}
