//! Sets of squares, moved and measured. Forward is the way that `color`'s pawns go.

use cozy_chess::{BitBoard, Color, File, Square, get_king_moves};

pub fn forward(squares: BitBoard, color: Color) -> BitBoard {
    BitBoard(match color {
        Color::White => squares.0 << 8,
        Color::Black => squares.0 >> 8,
    })
}

pub fn beside(squares: BitBoard) -> BitBoard {
    BitBoard((squares - File::H.bitboard()).0 << 1 | (squares - File::A.bitboard()).0 >> 1)
}

/// Every square further forward on the same files.
pub fn ahead(squares: BitBoard, color: Color) -> BitBoard {
    let mut filled = forward(squares, color).0;
    for shift in [8, 16, 32] {
        filled |= match color {
            Color::White => filled << shift,
            Color::Black => filled >> shift,
        };
    }
    BitBoard(filled)
}

pub fn pawn_attacks(pawns: BitBoard, color: Color) -> BitBoard {
    beside(forward(pawns, color))
}

pub fn knight_attacks(knights: BitBoard) -> BitBoard {
    let near = beside(knights).0;
    let far = (knights - File::G.bitboard() - File::H.bitboard()).0 << 2
        | (knights - File::A.bitboard() - File::B.bitboard()).0 >> 2;
    BitBoard(near << 16 | near >> 16 | far << 8 | far >> 8)
}

/// The squares on which an attack troubles a king.
pub fn king_zone(king: Square) -> BitBoard {
    get_king_moves(king) | king.bitboard()
}

/// From 0, where `color`'s pieces start, to 7.
pub fn rank(square: Square, color: Color) -> usize {
    square.rank().relative_to(color) as usize
}

/// In king moves.
pub fn distance(from: Square, to: Square) -> i32 {
    let files = (from.file() as i32 - to.file() as i32).abs();
    files.max((from.rank() as i32 - to.rank() as i32).abs())
}

pub fn same_shade(square: Square) -> BitBoard {
    if BitBoard::DARK_SQUARES.has(square) {
        BitBoard::DARK_SQUARES
    } else {
        BitBoard::LIGHT_SQUARES
    }
}

#[inline(always)]
pub fn size(squares: BitBoard) -> i32 {
    squares.len() as i32
}
