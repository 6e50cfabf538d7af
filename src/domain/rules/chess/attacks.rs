//! Finds the piece on a square, and the squares that it attacks.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_between_rays, get_bishop_rays, get_king_moves,
    get_knight_moves, get_pawn_attacks, get_pawn_quiets, get_rook_rays,
};

use super::illegal::Placed;

pub fn reach_on_empty_board(mover: Placed) -> BitBoard {
    let (square, color) = (mover.square, mover.color);
    match mover.piece {
        Piece::Pawn => {
            get_pawn_quiets(square, color, BitBoard::EMPTY) | get_pawn_attacks(square, color)
        }
        Piece::Knight => get_knight_moves(square),
        Piece::Bishop => get_bishop_rays(square),
        Piece::Rook => get_rook_rays(square),
        Piece::Queen => get_bishop_rays(square) | get_rook_rays(square),
        Piece::King => get_king_moves(square),
    }
}

/// Whether the piece on `from` could reach `to` if nothing else were on the board.
pub fn aims_at(board: &Board, from: Square, to: Square) -> bool {
    placed(board, from).is_some_and(|mover| reach_on_empty_board(mover).has(to))
}

/// The pieces of `by` that attack `square` when only the `occupied` squares block lines.
pub fn attackers(board: &Board, square: Square, by: Color, occupied: BitBoard) -> BitBoard {
    let queens = board.pieces(Piece::Queen);
    let aligned = (get_bishop_rays(square) & (board.pieces(Piece::Bishop) | queens))
        | (get_rook_rays(square) & (board.pieces(Piece::Rook) | queens));
    // Few pieces are in line, and the tables of sliding moves are too large to stay in the cache.
    let is_unblocked = |&from: &Square| get_between_rays(from, square).is_disjoint(occupied);
    let sliders: BitBoard = (aligned & board.colors(by))
        .iter()
        .filter(is_unblocked)
        .collect();
    let attacking = sliders
        | (get_knight_moves(square) & board.pieces(Piece::Knight))
        | (get_king_moves(square) & board.pieces(Piece::King))
        | (get_pawn_attacks(square, !by) & board.pieces(Piece::Pawn));
    attacking & board.colors(by)
}

pub fn placed(board: &Board, square: Square) -> Option<Placed> {
    Some(Placed {
        color: board.color_on(square)?,
        piece: board.piece_on(square)?,
        square,
    })
}

pub fn first_placed(board: &Board, squares: BitBoard) -> Option<Placed> {
    placed(board, squares.next_square()?)
}
