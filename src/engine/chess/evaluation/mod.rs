//! How good a calm position looks: a weighted count of [`terms`], blended between a middlegame and
//! an endgame value by the material left.

pub mod endings;
mod geometry;
mod kings;
mod pawns;
mod pieces;
pub mod terms;
mod weights;

use cozy_chess::{Board, Color, Piece};

use super::score::ESTIMATE_LIMIT;
use terms::Term;
pub use weights::WEIGHTS;

/// The [`phase`] of a full set of pieces.
pub const MIDDLEGAME: i32 = 24;

/// Receives what one side has. The search sums the weights, and the tuner records the counts.
pub trait Tally {
    fn add(&mut self, term: Term, index: usize, count: i32);
}

/// The middlegame and endgame totals.
#[derive(Default)]
struct Sum([i32; 2]);

impl Tally for Sum {
    #[inline(always)]
    fn add(&mut self, Term(start): Term, index: usize, count: i32) {
        let [middlegame, endgame] = WEIGHTS[start + index];
        self.0[0] += i32::from(middlegame) * count;
        self.0[1] += i32::from(endgame) * count;
    }
}

/// Centipawns for the side to move.
pub fn evaluate(board: &Board) -> i32 {
    let for_white = endings::against_bare_king(board).unwrap_or_else(|| {
        let [Sum(white), Sum(black)] = count(board);
        let phase = phase(board);
        let blended = ((white[0] - black[0]) * phase
            + (white[1] - black[1]) * (MIDDLEGAME - phase))
            / MIDDLEGAME;
        let leader = if blended > 0 {
            Color::White
        } else {
            Color::Black
        };
        blended * endings::winning_chances(board, leader) / endings::FULL_CHANCES
    });
    let for_mover = if board.side_to_move() == Color::White {
        for_white
    } else {
        -for_white
    };
    for_mover.clamp(-ESTIMATE_LIMIT, ESTIMATE_LIMIT)
}

/// White's tally and black's.
pub fn count<T: Tally + Default>(board: &Board) -> [T; 2] {
    let [mut white, mut black] = [T::default(), T::default()];
    let white_attacks = pieces::count(board, Color::White, &mut white);
    let black_attacks = pieces::count(board, Color::Black, &mut black);
    for (us, tally, ours, theirs) in [
        (Color::White, &mut white, &white_attacks, &black_attacks),
        (Color::Black, &mut black, &black_attacks, &white_attacks),
    ] {
        tally.add(terms::TEMPO, 0, i32::from(board.side_to_move() == us));
        pawns::count(board, us, theirs, tally);
        pieces::count_threats(board, us, ours, theirs, tally);
        kings::count_shelter(board, us, tally);
        kings::count_attack(board, us, ours, theirs, tally);
    }
    [white, black]
}

/// From 0, with only pawns, to [`MIDDLEGAME`].
pub fn phase(board: &Board) -> i32 {
    let minors = board.pieces(Piece::Knight) | board.pieces(Piece::Bishop);
    let phase =
        minors.len() + 2 * board.pieces(Piece::Rook).len() + 4 * board.pieces(Piece::Queen).len();
    MIDDLEGAME.min(phase as i32)
}
