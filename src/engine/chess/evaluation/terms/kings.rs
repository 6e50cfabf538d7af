//! The safety of the kings.

use cozy_chess::{Board, Color, Piece, get_bishop_moves, get_knight_moves, get_rook_moves};

use super::geometry::{ahead, king_zone};
use super::pieces::Attacks;
use super::{Tally, layout};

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
        tally.add(layout::KING_EXPOSURE, exposure.len() as usize, 1);
    }

    let weak = (ours.all & theirs.by(Piece::King)) - theirs.twice;
    let row = usize::from(has_queen) * 5;
    tally.add(layout::KING_ATTACKERS, row + ours.king_attackers.min(4), 1);
    let around = theirs.by(Piece::King);
    for (term, squares) in [
        (layout::KING_WEAK_SQUARES, weak),
        (layout::KING_FLIGHTS, around - ours.all - board.colors(!us)),
        (layout::KING_PRESSURE, around & ours.twice),
    ] {
        tally.add(term, row + (squares.len() as usize).min(4), 1);
    }

    let pawns = board.colored_pieces(!us, Piece::Pawn);
    let closed = ahead(pawns, us) | pawns;
    let open_files = (king_zone(king) & king.rank().bitboard()) - closed;
    let index = usize::from(has_queen) * 4 + open_files.len() as usize;
    tally.add(layout::KING_OPEN_FILES, index, 1);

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
            layout::SAFE_CHECK,
            row + piece as usize - 1,
            i32::from(can_check),
        );
    }
}
