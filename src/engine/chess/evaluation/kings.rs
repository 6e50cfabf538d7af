//! The safety of the kings.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_rook_moves,
};

use super::geometry::{ahead, beside, rank};
use super::pieces::Attacks;
use super::{Tally, terms};

/// The squares on which an attack troubles a king.
pub fn zone(king: Square) -> BitBoard {
    get_king_moves(king) | king.bitboard()
}

#[inline(always)]
pub fn count_shelter(board: &Board, us: Color, tally: &mut impl Tally) {
    let king = board.king(us);
    for start in king.bitboard() | beside(king.bitboard()) {
        let file = start.bitboard() | ahead(start.bitboard(), us);
        let nearest = |color| {
            let pawns = file & board.colored_pieces(color, Piece::Pawn);
            let from_home = if us == Color::White {
                pawns
            } else {
                pawns.flip_ranks()
            };
            from_home
                .next_square()
                .map_or(0, |pawn| rank(pawn, Color::White))
        };
        tally.add(
            terms::SHELTER,
            usize::from(start != king) * 8 + nearest(us),
            1,
        );
        tally.add(terms::STORM, nearest(!us), 1);
    }
}

/// Counts `us`'s chances against the enemy king.
#[inline(always)]
pub fn count_attack(
    board: &Board,
    us: Color,
    ours: &Attacks,
    theirs: &Attacks,
    tally: &mut impl Tally,
) {
    let king = board.king(!us);
    let diagonals = get_bishop_moves(king, board.occupied());
    let lines = get_rook_moves(king, board.occupied());
    let has_queen = !board.colored_pieces(us, Piece::Queen).is_empty();
    if has_queen {
        let exposure = (diagonals | lines) - board.colors(!us);
        tally.add(terms::KING_EXPOSURE, exposure.len() as usize, 1);
    }

    let weak = (ours.all & theirs.by(Piece::King)) - theirs.twice;
    let row = usize::from(has_queen) * 5;
    tally.add(terms::KING_ATTACKERS, row + ours.king_attackers.min(4), 1);
    tally.add(
        terms::KING_WEAK_SQUARES,
        row + (weak.len() as usize).min(4),
        1,
    );

    let safe = (!theirs.all | weak & ours.twice) - board.colors(us);
    let row = usize::from(board.side_to_move() == us) * 4;
    for (piece, checks) in [
        (Piece::Knight, get_knight_moves(king)),
        (Piece::Bishop, diagonals),
        (Piece::Rook, lines),
        (Piece::Queen, diagonals | lines),
    ] {
        let can_check = !(checks & safe).is_disjoint(ours.by(piece));
        tally.add(
            terms::SAFE_CHECK,
            row + piece as usize - 1,
            i32::from(can_check),
        );
    }
}
