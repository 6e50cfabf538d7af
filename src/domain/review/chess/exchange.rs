//! The values of the pieces, and the net result of a series of captures on one square.

use cozy_chess::{Board, Move, Piece, Rank, Square};

use crate::domain::rules::chess::attacks::attackers;

/// In pawns. The king outranks every piece, but is never taken.
pub fn value(piece: Piece) -> i32 {
    [1, 3, 3, 5, 9, 100][piece as usize]
}

/// What the side to move nets by `mv`, once the capturing on that square is over.
pub fn net_of(board: &Board, mv: Move) -> i32 {
    let (mut after, them) = (board.clone(), !board.side_to_move());
    after.play_unchecked(mv);
    let taken = (board.colors(them) - after.colors(them)).next_square();
    let taken = taken.and_then(|square| board.piece_on(square));
    let promoted = mv.promotion.map_or(0, |piece| value(piece) - 1);
    taken.map_or(0, value) + promoted - exchange(&after, mv.to)
}

/// What the side to move can net by capturing on `square`, cheapest piece first.
pub fn exchange(board: &Board, square: Square) -> i32 {
    let us = board.side_to_move();
    if !board.colors(!us).has(square) {
        return 0;
    }
    let capture = |from| Move {
        from,
        to: square,
        promotion: (board.pieces(Piece::Pawn).has(from)
            && square.rank() == Rank::Eighth.relative_to(us))
        .then_some(Piece::Queen),
    };
    (attackers(board, square, us, board.occupied()).iter())
        .map(capture)
        .filter(|&mv| board.is_legal(mv))
        .min_by_key(|mv| board.piece_on(mv.from))
        .map_or(0, |mv| net_of(board, mv).max(0))
}
