//! Why a move is bad: the two lines that show it, their themes, and a sentence or two.
//!
//! Nothing here searches. Each kind reads the engine's lines, and says only what happens in them.

#[cfg(test)]
mod tests;

use super::line::{Explained, Line, Point, Role, Step};
use super::{Evaluation, Theme, advantage};
use crate::domain::rules::{MoveText, Position};

/// How much of an engine's line is read.
pub const LINE_PLIES: usize = 16;

/// A move that is worse than the best, and what an engine found before and after it.
#[derive(Clone, Copy)]
pub struct Mistake<'a> {
    /// Before the move.
    pub position: &'a Position,
    /// The opponent's last move, and the position before it. It tells a recapture from a gain.
    pub previous: Option<(&'a Position, MoveText)>,
    pub played: MoveText,
    /// The engine's line from `position`. Either line may be empty, or stop anywhere.
    pub best_line: &'a [MoveText],
    /// The engine's line from the position after `played`.
    pub reply_line: &'a [MoveText],
    pub before: Evaluation,
    pub after: Evaluation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineMove {
    /// In its stored spelling.
    pub text: MoveText,
    pub notation: MoveText,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// The engine's lines, each up to where its point is made.
    pub best_line: Vec<LineMove>,
    pub refutation: Vec<LineMove>,
    /// The themes of `refutation`.
    pub allowed: Vec<Theme>,
    /// The themes of `best_line`.
    pub missed: Vec<Theme>,
    pub text: String,
    /// One sentence that does not give the best move away, for someone who is looking for it.
    pub text_without_best: String,
}

/// The explanation is empty if the move played is not legal.
pub fn explain(mistake: &Mistake) -> Explanation {
    macro_rules! explain_as {
        ($kind:path, $position:expr) => {{
            let previous = match mistake.previous {
                Some(($kind(earlier), stored)) => Step::new(earlier, &stored),
                _ => None,
            };
            explain_in($position, previous, mistake).unwrap_or_default()
        }};
    }
    match mistake.position {
        Position::TicTacToe(position) => explain_as!(Position::TicTacToe, position),
        Position::Ultimate(position) => explain_as!(Position::Ultimate, position),
        Position::Chess(position) => explain_as!(Position::Chess, position),
    }
}

fn explain_in<R: Explained>(
    position: &R,
    previous: Option<Step<R>>,
    mistake: &Mistake,
) -> Option<Explanation> {
    let played = Step::new(position, &mistake.played)?;
    let best = Line::new(
        Role::Best,
        previous,
        position,
        mistake.before,
        mistake.best_line,
    );
    let refutation = Line::new(
        Role::Refutation,
        Some(played.clone()),
        &played.after,
        mistake.after,
        mistake.reply_line,
    );
    let better = best.steps.first().filter(|first| first.mv != played.mv);
    let allowed = R::point(&refutation, &best);
    let missed = better.and_then(|_| R::point(&best, &refutation));

    let sentence = |predicate: &str| format!("{} {predicate}.", played.notation());
    let fault = match &allowed {
        Some(point) => sentence(&point.predicate),
        None => sentence(&advantage::change(&played, &best, &refutation)),
    };
    let text = match (better.map(Step::notation), &missed) {
        (None, _) => fault.clone(),
        (_, Some(point)) if allowed.is_none() && played.outcome().is_none() => {
            sentence(&point.predicate)
        }
        (Some(better), _) => match missed.as_ref().and_then(|point| point.summary.as_ref()) {
            Some(summary) => format!("{fault} {better} was better: it {summary}."),
            None => format!("{fault} {better} was better."),
        },
    };
    let (best_line, missed) = shown(&best, missed);
    let (refutation, allowed) = shown(&refutation, allowed);
    Some(Explanation {
        best_line,
        refutation,
        allowed,
        missed,
        text,
        text_without_best: fault,
    })
}

fn shown<R: Explained>(line: &Line<R>, point: Option<Point>) -> (Vec<LineMove>, Vec<Theme>) {
    let Some(mut point) = point else {
        return (line.moves(R::plies_shown(line)), Vec::new());
    };
    point.themes.sort_unstable();
    point.themes.dedup();
    (line.moves(point.plies), point.themes)
}
