//! Whether the pieces, each kept within its reach, can be put in a position that looks like mate.

use arrayvec::ArrayVec;
use cozy_chess::{
    BitBoard, Color, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_pawn_attacks, get_rook_moves,
};

use super::reach::{Reach, Unit, steps};

/// With more ways than this to attack a king's surroundings, one of them is taken to be mate.
const MOST_PATTERNS: usize = 64;

pub fn is_conceivable(reach: &Reach, winner: Color) -> bool {
    let of = |color| reach.units.iter().filter(move |unit| unit.color == color);
    let checkers = of(winner).filter(|unit| unit.piece != Piece::King);
    let checks = checkers.fold(BitBoard::EMPTY, |all, unit| {
        all | steps(unit.piece, winner, unit.squares)
    });
    let kings = of(!winner).filter(|unit| unit.piece == Piece::King);
    kings
        .flat_map(|king| king.squares & checks)
        .any(|square| is_conceivable_on(square, reach, winner))
}

fn is_conceivable_on(king: Square, reach: &Reach, winner: Color) -> bool {
    let flights = get_king_moves(king) & !(reach.walls | reach.guarded[winner as usize]);
    let wanted = flights | king.bitboard();
    // What the winner's pieces can attack of those squares at one time.
    let mut patterns = ArrayVec::<BitBoard, MOST_PATTERNS>::from_iter([BitBoard::EMPTY]);
    for unit in reach.units.iter().filter(|unit| unit.color == winner) {
        if steps(unit.piece, winner, unit.squares).is_disjoint(wanted) {
            continue;
        }
        let too_near = match unit.piece {
            Piece::King => get_king_moves(king) | king.bitboard(),
            _ => king.bitboard(),
        };
        let without_it = patterns.clone();
        for from in unit.squares & !too_near {
            let attacked = attacks(unit, from, reach.walls & !king.bitboard()) & wanted;
            for pattern in without_it.iter().map(|&others| others | attacked) {
                if !patterns.iter().any(|known| pattern.is_subset(*known)) {
                    patterns.retain(|known| !known.is_subset(pattern));
                    if patterns.try_push(pattern).is_err() {
                        return true;
                    }
                }
            }
        }
    }
    let blockers = reach
        .units
        .iter()
        .filter(|unit| unit.color != winner && unit.piece != Piece::King);
    let blockers = ArrayVec::<_, 32>::from_iter(
        blockers
            .map(|unit| unit.anywhere() & flights)
            .filter(|squares| !squares.is_empty()),
    );
    (patterns.iter()).any(|&pattern| pattern.has(king) && can_fill(flights & !pattern, &blockers))
}

fn attacks(unit: &Unit, from: Square, walls: BitBoard) -> BitBoard {
    match unit.piece {
        Piece::Pawn => get_pawn_attacks(from, unit.color),
        Piece::Knight => get_knight_moves(from),
        Piece::Bishop => get_bishop_moves(from, walls),
        Piece::Rook => get_rook_moves(from, walls),
        Piece::Queen => get_bishop_moves(from, walls) | get_rook_moves(from, walls),
        Piece::King => get_king_moves(from),
    }
}

/// Whether each square can have a blocker of its own: by Hall's theorem, if every set of them has enough.
fn can_fill(squares: BitBoard, blockers: &[BitBoard]) -> bool {
    squares.iter_subsets().all(|set| {
        let able = blockers.iter().filter(|blocker| !blocker.is_disjoint(set));
        able.count() >= set.len() as usize
    })
}
