//! Where the pieces stand and can go.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_rook_moves,
};

use super::geometry::{ahead, beside, forward, king_zone, pawn_attacks, rank, same_shade, size};
use super::{Tally, layout};

/// The squares that one side attacks.
pub struct Attacks {
    by_piece: [BitBoard; Piece::NUM],
    pub all: BitBoard,
    pub twice: BitBoard,
    /// How many pieces attack squares around the enemy king.
    pub king_attackers: usize,
}

impl Attacks {
    pub fn by(&self, piece: Piece) -> BitBoard {
        self.by_piece[piece as usize]
    }

    /// The index of the least piece that attacks `square`, which some piece must.
    #[inline(always)]
    pub fn cheapest(&self, square: Square) -> usize {
        let bits = self.by_piece.iter().rev();
        let attackers = bits.fold(0_u32, |found, set| found << 1 | u32::from(set.has(square)));
        (attackers.trailing_zeros() as usize).min(Piece::King as usize)
    }

    fn include(&mut self, piece: Piece, squares: BitBoard) {
        self.by_piece[piece as usize] |= squares;
        self.twice |= self.all & squares;
        self.all |= squares;
    }
}

#[inline(always)]
pub fn count(board: &Board, us: Color, tally: &mut impl Tally) -> Attacks {
    let ours = |piece| board.colored_pieces(us, piece);
    let (king, pawns) = (board.king(us), ours(Piece::Pawn));
    let their_pawns = board.colored_pieces(!us, Piece::Pawn);
    let mut attacks = Attacks {
        by_piece: [BitBoard::EMPTY; Piece::NUM],
        all: BitBoard::EMPTY,
        twice: BitBoard::EMPTY,
        king_attackers: 0,
    };
    attacks.include(Piece::Pawn, pawn_attacks(pawns, us));
    attacks.include(Piece::King, get_king_moves(king));

    let stuck_pawns = pawns & forward(board.occupied(), !us);
    let open = !(pawn_attacks(their_pawns, !us) | stuck_pawns | king.bitboard());
    let their_king = board.king(!us);
    let zone = king_zone(their_king);
    // A piece sees through those of its own side that move along the same line.
    let past_queens = board.occupied() - ours(Piece::Queen);
    let past_majors = past_queens - ours(Piece::Rook);
    for (piece, mobility) in [
        (Piece::Knight, layout::KNIGHT_MOBILITY),
        (Piece::Bishop, layout::BISHOP_MOBILITY),
        (Piece::Rook, layout::ROOK_MOBILITY),
        (Piece::Queen, layout::QUEEN_MOBILITY),
    ] {
        for at in ours(piece) {
            let reach = match piece {
                Piece::Knight => get_knight_moves(at),
                Piece::Bishop => get_bishop_moves(at, past_queens),
                Piece::Rook => get_rook_moves(at, past_majors),
                _ => get_bishop_moves(at, board.occupied()) | get_rook_moves(at, board.occupied()),
            };
            attacks.include(piece, reach);
            let files = (at.file() as usize).abs_diff(their_king.file() as usize);
            let ranks = 7 + rank(their_king, us) - rank(at, us);
            tally.add(
                layout::BEARING,
                ((piece as usize - 1) * 8 + files) * 15 + ranks,
                1,
            );
            tally.add(mobility, (reach & open).len() as usize, 1);
            attacks.king_attackers += usize::from(!reach.is_disjoint(zone));
            tally.add(
                layout::KING_ZONE_ATTACK,
                piece as usize - 1,
                size(reach & zone),
            );
        }
    }
    for at in ours(Piece::Bishop) {
        tally.add(layout::BISHOP_OBSTACLE, 0, size(pawns & same_shade(at)));
    }
    for file in ours(Piece::Rook).iter().map(|at| at.file().bitboard()) {
        if file.is_disjoint(pawns) {
            tally.add(
                layout::ROOK_FILE,
                usize::from(!file.is_disjoint(their_pawns)),
                1,
            );
        }
    }

    let minors = ours(Piece::Knight) | ours(Piece::Bishop);
    let secure = attacks.by(Piece::Pawn) - beside(ahead(their_pawns, !us));
    for at in (minors & secure).iter().filter(|&at| rank(at, us) >= 3) {
        tally.add(layout::OUTPOST, usize::from(ours(Piece::Bishop).has(at)), 1);
    }
    let screened = minors & forward(board.pieces(Piece::Pawn), !us);
    tally.add(layout::MINOR_BEHIND_PAWN, 0, size(screened));
    tally.add(
        layout::BISHOP_PAIR,
        0,
        i32::from(ours(Piece::Bishop).len() >= 2),
    );
    let rights = board.castle_rights(us);
    let ways = i32::from(rights.short.is_some()) + i32::from(rights.long.is_some());
    tally.add(layout::CASTLING, 0, ways);
    attacks
}
