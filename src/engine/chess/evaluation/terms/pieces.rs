//! Where the pieces can go and what they threaten.

use cozy_chess::{
    BitBoard, Board, Color, Piece, get_bishop_moves, get_king_moves, get_knight_moves,
    get_rook_moves,
};

use super::geometry::{
    ahead, beside, forward, knight_attacks, pawn_attacks, rank, same_shade, size,
};
use super::{Tally, kings, layout};
use crate::engine::chess::exchange::piece_on;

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
    let zone = kings::zone(their_king);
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
    attacks
}

#[inline(always)]
pub fn count_threats(
    board: &Board,
    us: Color,
    ours: &Attacks,
    theirs: &Attacks,
    tally: &mut impl Tally,
) {
    let to_move = usize::from(board.side_to_move() == us);
    let targets = board.colors(!us) - board.pieces(Piece::King);
    let pieces = targets - board.pieces(Piece::Pawn);
    let loose = targets - theirs.by(Piece::Pawn);
    let controlled = ours.all - theirs.all;
    for (term, victims) in [
        (
            layout::HANGING,
            loose & (controlled | (ours.twice - theirs.twice)),
        ),
        (layout::PAWN_THREAT, ours.by(Piece::Pawn) & targets),
        (
            layout::MINOR_THREAT,
            (ours.by(Piece::Knight) | ours.by(Piece::Bishop)) & (pieces | loose),
        ),
        (
            layout::ROOK_THREAT,
            ours.by(Piece::Rook) & (board.pieces(Piece::Queen) & targets | loose),
        ),
    ] {
        for victim in victims.iter().map(|at| piece_on(board, at)) {
            tally.add(term, to_move * 5 + victim as usize, 1);
        }
    }
    if to_move == 1 {
        for at in board.pinned() & board.colors(us) {
            tally.add(layout::PINNED, piece_on(board, at) as usize, 1);
        }
    }
    let majors = targets & (board.pieces(Piece::Rook) | board.pieces(Piece::Queen));
    let leaps = knight_attacks(majors) & ((ours.by(Piece::Knight) & controlled) - board.colors(us));
    tally.add(layout::LEAP_THREAT, to_move, i32::from(!leaps.is_empty()));
    tally.add(layout::CONTROL, 0, size(controlled));

    let steps = forward(board.colored_pieces(us, Piece::Pawn), us) - board.occupied();
    let safe_steps = (steps - theirs.by(Piece::Pawn)) & (ours.all | !theirs.all);
    tally.add(
        layout::PUSH_THREAT,
        to_move,
        size(pawn_attacks(safe_steps, us) & pieces),
    );
}
