//! Explanations are checked by replaying their lines, with none of the code that wrote them.

mod chess;
mod chess_claims;
mod grid_claims;
mod grids;
mod replay;
mod seeded;

use crate::domain::review::{Evaluation, Explanation, LineMove, Mistake, explain};
use crate::domain::rules::{MoveText, Position};

/// The stored spelling of moves that are played one after another.
fn stored(from: &Position, typed: &str) -> Vec<MoveText> {
    let mut position = from.clone();
    let moves = typed.split_whitespace();
    moves.map(|mv| position.advance(mv).unwrap()).collect()
}

fn notations(line: &[LineMove]) -> String {
    Vec::from_iter(line.iter().map(|mv| mv.notation.as_str())).join(" ")
}

/// Explains the first move of `played`, whose other moves are the engine's reply, and checks all
/// that the explanation claims.
fn explained(
    position: &Position,
    previous: Option<(&Position, MoveText)>,
    (played, after): (&str, Evaluation),
    (best, before): (&str, Evaluation),
) -> Explanation {
    let played = stored(position, played);
    let mistake = Mistake {
        position,
        previous,
        played: played[0],
        best_line: &stored(position, best),
        reply_line: &played[1..],
        before,
        after,
    };
    let explanation = explain(&mistake);
    replay::check(&mistake, &explanation);
    explanation
}
