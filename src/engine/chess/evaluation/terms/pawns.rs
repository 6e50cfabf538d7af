//! Pawn structure and passed pawns.

use cozy_chess::{Board, Color, Piece, Rank, Square};

use super::geometry::{ahead, beside, distance, forward, rank, size};
use super::pieces::Attacks;
use super::{Tally, layout};

#[inline(always)]
pub fn count(board: &Board, us: Color, own: &Attacks, enemy: &Attacks, tally: &mut impl Tally) {
    let ours = board.colored_pieces(us, Piece::Pawn);
    let theirs = board.colored_pieces(!us, Piece::Pawn);
    let (in_front, behind, opposed) = (ahead(ours, us), ahead(ours, !us), ahead(theirs, !us));

    let isolated = ours - beside(ours | in_front | behind);
    let left_behind = ours - beside(ours | in_front) - isolated;
    let backward = left_behind & forward(enemy.by(Piece::Pawn), !us);
    tally.add(layout::ISOLATED_PAWN, 0, size(isolated));
    tally.add(layout::BACKWARD_PAWN, 0, size(backward));
    tally.add(
        layout::EXPOSED_PAWN,
        0,
        size((isolated | backward) - opposed),
    );
    tally.add(layout::DOUBLED_PAWN, 0, size(ours & behind));
    let bonds = [
        beside(ours),
        own.by(Piece::Pawn),
        forward(board.occupied(), !us),
    ];
    for (index, squares) in bonds.into_iter().enumerate() {
        tally.add(layout::PAWN_BOND, index, size(ours & squares));
    }
    for pawn in ours - opposed - beside(opposed) - behind {
        count_passer(board, us, pawn, own, enemy, tally);
    }
}

#[inline(always)]
fn count_passer(
    board: &Board,
    us: Color,
    pawn: Square,
    own: &Attacks,
    enemy: &Attacks,
    tally: &mut impl Tally,
) {
    let Some(next) = forward(pawn.bitboard(), us).next_square() else {
        return;
    };
    let (rank, their_king) = (rank(pawn, us), board.king(!us));
    tally.add(layout::PASSER, rank, 1);
    let (way, hindered) = (ahead(pawn.bitboard(), us), board.occupied() | enemy.all);
    for (term, holds) in [
        (layout::BLOCKED_PASSER, board.occupied().has(next)),
        (layout::FREE_PASSER, !hindered.has(next)),
        (layout::CLEAR_PASSER, way.is_disjoint(hindered)),
        (layout::ESCORTED_PASSER, own.all.has(next)),
    ] {
        tally.add(term, rank, i32::from(holds));
    }
    // Measured from a middling distance, so that these weights do not also stand for the pawn.
    tally.add(
        layout::PASSER_OWN_KING_DISTANCE,
        rank,
        distance(board.king(us), next) - 3,
    );
    tally.add(
        layout::PASSER_ENEMY_KING_DISTANCE,
        rank,
        distance(their_king, next) - 3,
    );

    if board.colors(!us) - board.pieces(Piece::Pawn) == their_king.bitboard() {
        let goal = Square::new(pawn.file(), Rank::Eighth.relative_to(us));
        let chase = distance(their_king, goal) - i32::from(board.side_to_move() != us);
        let is_clear = way.is_disjoint(board.occupied());
        tally.add(
            layout::RUNAWAY_PASSER,
            0,
            i32::from(is_clear && distance(pawn, goal).min(5) < chase),
        );
    }
}
