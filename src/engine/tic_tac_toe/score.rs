//! Scores, always for the side to move. Those near [`WIN`] are proofs, and the rest are guesses.

use super::board::Board;
use crate::domain::review::{Evaluation, Proof};
use crate::domain::rules::Side;

pub type Score = i32;

/// Less the length of the game from the search's start, so that a sooner win scores higher.
pub const WIN: Score = 30_000;
const MOST_GUESS: Score = 20_000;

/// What an open window is worth, by the marks that it lacks. The side to move can use its own first.
const MOVER_WORTH: [Score; 7] = [0, 0, 90, 24, 5, 1, 0];
const WAITER_WORTH: [Score; 7] = [0, 0, 60, 18, 4, 1, 0];
/// The lead at which the odds are e to 1.
const ODDS_SCALE: f64 = 250.0;
/// Without a proof, neither side's expected score goes below this.
const LEAST_CHANCE: f64 = 0.03;

pub fn win_at(ply: u16) -> Score {
    WIN - Score::from(ply)
}

pub fn is_decisive(score: Score) -> bool {
    score.abs() > MOST_GUESS
}

pub fn is_lost(score: Score) -> bool {
    score < -MOST_GUESS
}

pub fn guess(board: &Board) -> Score {
    let total = |side, worth: [Score; 7]| -> Score {
        let counts = board.open_windows(side).iter().zip(worth);
        counts.map(|(&count, each)| Score::from(count) * each).sum()
    };
    let lead = total(board.turn(), MOVER_WORTH) - total(board.turn().opponent(), WAITER_WORTH);
    lead.clamp(-MOST_GUESS / 2, MOST_GUESS / 2)
}

/// A score of 0 is a proven draw only when it is `exact`.
pub fn evaluation(mover: Side, score: Score, exact: bool) -> Evaluation {
    let for_x = if mover == Side::One { score } else { -score };
    if is_decisive(score) {
        Evaluation::solved(Proof::Win(if for_x > 0 { Side::One } else { Side::Two }))
    } else if exact {
        Evaluation::solved(Proof::Draw)
    } else {
        let expected = 1.0 / (1.0 + (-f64::from(for_x) / ODDS_SCALE).exp());
        Evaluation::expected(expected.clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE))
    }
}
