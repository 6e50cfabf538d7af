//! Scores are centipawns for the side to move, with mates at the far ends of the range.

use crate::domain::review::Evaluation;
use crate::domain::rules::Side;

/// No line is searched deeper, which bounds the stack.
pub const MAX_PLY: usize = 120;

pub const DRAW: i32 = 0;
pub const MATE: i32 = 30_000;
pub const INFINITE: i32 = MATE + 1;
/// No estimate goes further, so none can be taken for a mate.
pub const ESTIMATE_LIMIT: i32 = 20_000;
const SLOWEST_MATE: i32 = MATE - 1000;

pub fn mated_at(ply: usize) -> i32 {
    ply as i32 - MATE
}

pub fn is_mate(score: i32) -> bool {
    score.abs() >= SLOWEST_MATE
}

pub fn is_loss(score: i32) -> bool {
    score <= -SLOWEST_MATE
}

pub fn plies_to_mate(score: i32) -> Option<i32> {
    is_mate(score).then(|| MATE - score.abs())
}

/// Moves a mate `plies` further away, and leaves an estimate as it is.
pub fn delayed(score: i32, plies: i32) -> i32 {
    if is_mate(score) {
        score - score.signum() * plies
    } else {
        score
    }
}

/// Adds to an estimate, and leaves a mate as it is.
pub fn shifted(score: i32, by: i32) -> i32 {
    if is_mate(score) { score } else { score + by }
}

pub fn evaluation(score: i32, mover: Side) -> Evaluation {
    match plies_to_mate(score) {
        Some(plies) => {
            let winner = if score > 0 { mover } else { mover.opponent() };
            Evaluation::mate(winner, (plies as u16).div_ceil(2))
        }
        None if mover == Side::One => Evaluation::centipawns(score),
        None => Evaluation::centipawns(-score),
    }
}
