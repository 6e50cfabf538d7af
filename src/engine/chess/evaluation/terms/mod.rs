//! Counts what a small network is slow to learn from squares alone, such as mobility and threats.

pub mod geometry;
mod kings;
mod layout;
mod pawns;
mod pieces;
mod threats;

use cozy_chess::{Board, Color};

pub use layout::{COUNT, Term};

/// Receives what one side has. The search sums the weights, and the trainer records the counts.
pub trait Tally {
    fn add(&mut self, term: Term, index: usize, count: i32);
}

/// Adds to white's tally and black's.
#[inline(always)]
pub fn count(board: &Board, [white, black]: &mut [impl Tally; 2]) {
    let white_attacks = pieces::count(board, Color::White, white);
    let black_attacks = pieces::count(board, Color::Black, black);
    for (us, tally, ours, theirs) in [
        (Color::White, white, &white_attacks, &black_attacks),
        (Color::Black, black, &black_attacks, &white_attacks),
    ] {
        pawns::count(board, us, ours, theirs, tally);
        threats::count(board, us, ours, theirs, tally);
        kings::count_attack(board, us, ours, theirs, tally);
    }
}
