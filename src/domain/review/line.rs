//! An engine's line, replayed so that each kind can read what happens in it.

use super::{Evaluation, LINE_PLIES, LineMove, Phase, Proof, Theme};
use crate::domain::rules::{MoveText, Outcome, Rules, Side};

/// A sentence spells out a line of up to this many plies. Of a longer one it gives the first move.
const SPELLED_PLIES: usize = 7;

/// What a kind of game supplies, so that its mistakes can be explained.
pub trait Explained: Rules {
    const THEMES: &'static [Theme];

    fn phase(&self) -> Phase;

    /// What `line` achieves for the side that begins it. `other` is the mistake's other line.
    fn point(line: &Line<Self>, other: &Line<Self>) -> Option<Point>;

    /// What a move threatens, to follow "which": "attacks the rook on a8".
    fn threat(_step: &Step<Self>) -> Option<String> {
        None
    }

    /// How much to show of a line that has no point.
    fn plies_shown(_line: &Line<Self>) -> usize {
        3
    }
}

/// What a line achieves.
pub struct Point {
    /// The length of the line up to where the point is made.
    pub plies: usize,
    pub themes: Vec<Theme>,
    /// The rest of a sentence that begins with the move played: "allows mate in 1: Qh4#".
    pub predicate: String,
    /// The same in brief, for the end of "Qh4# was better: it mates".
    pub summary: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The opponent's answer to the move played.
    Refutation,
    /// What the player could have done in its place.
    Best,
}

impl Role {
    /// What the move played does to such a line.
    pub fn verb(self) -> &'static str {
        match self {
            Role::Refutation => "allows",
            Role::Best => "misses",
        }
    }
}

/// A legal move, with the positions on either side of it.
#[derive(Clone)]
pub struct Step<R: Rules> {
    pub before: R,
    pub mv: R::Move,
    pub after: R,
}

impl<R: Rules> Step<R> {
    pub fn new(before: &R, stored: &str) -> Option<Step<R>> {
        let mv = before.read_move(stored).ok()?;
        Some(Step {
            after: before.play(mv).ok()?,
            before: before.clone(),
            mv,
        })
    }

    pub fn notation(&self) -> MoveText {
        self.before.notation(self.mv)
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.after.status().outcome()
    }
}

pub struct Line<R: Rules> {
    pub role: Role,
    /// The move that led to `start`. For a refutation, that is the mistake.
    pub prior: Option<Step<R>>,
    pub start: R,
    /// The engine's opinion of `start`.
    pub evaluation: Evaluation,
    /// The side that begins the line makes those with even numbers.
    pub steps: Vec<Step<R>>,
}

impl<R: Rules> Line<R> {
    /// Plays `moves` until one is illegal or the game ends.
    pub fn new(
        role: Role,
        prior: Option<Step<R>>,
        start: &R,
        evaluation: Evaluation,
        moves: &[MoveText],
    ) -> Line<R> {
        let mut steps: Vec<Step<R>> = Vec::new();
        for stored in moves.iter().take(LINE_PLIES) {
            let position = steps.last().map_or(start, |last| &last.after);
            if position.status().outcome().is_some() {
                break;
            }
            let Some(step) = Step::new(position, stored) else {
                break;
            };
            steps.push(step);
        }
        Line {
            role,
            prior,
            start: start.clone(),
            evaluation,
            steps,
        }
    }

    /// The side that begins the line.
    pub fn side(&self) -> Side {
        self.start.side_to_move()
    }

    /// The move that this line refutes, if it is a refutation.
    pub fn mistake(&self) -> Option<&Step<R>> {
        self.prior
            .as_ref()
            .filter(|_| self.role == Role::Refutation)
    }

    pub fn side_name(&self) -> &'static str {
        R::FACTS.sides[self.side() as usize]
    }

    pub fn opponent_name(&self) -> &'static str {
        R::FACTS.sides[self.side().opponent() as usize]
    }

    pub fn is_proven_win(&self) -> bool {
        self.evaluation.proven == Some(Proof::Win(self.side()))
    }

    /// How the game ends, if the line goes that far.
    pub fn outcome(&self) -> Option<Outcome> {
        self.steps.last()?.outcome()
    }

    /// Whether the line goes on to a win that the opponent cannot avoid. A win at its end is not
    /// enough, because the last moves of an engine's line may be guesses.
    pub fn ends_in_forced_win(&self) -> bool {
        self.outcome().and_then(Outcome::winner) == Some(self.side())
            && (self.steps.len() == 1 || self.is_proven_win())
    }

    pub fn moves(&self, plies: usize) -> Vec<LineMove> {
        let written = |step: &Step<R>| LineMove {
            text: step.before.move_text(step.mv),
            notation: step.notation(),
        };
        self.steps.iter().take(plies).map(written).collect()
    }

    /// The notation of the first move, or nothing if there is none.
    pub fn first_move(&self) -> MoveText {
        self.steps.first().map(Step::notation).unwrap_or_default()
    }

    /// The first `plies` moves, unless they are too many for a sentence.
    pub fn spelled(&self, plies: usize) -> Option<String> {
        let moves = self.steps.iter().take(plies);
        let moves = moves.map(|step| step.notation().to_string());
        (plies <= SPELLED_PLIES).then(|| Vec::from_iter(moves).join(" "))
    }

    /// "with Qa4+ Nc6 Qxb4", where `word` is "with", or "in a line that begins with Qa4+".
    pub fn cited(&self, word: &str, plies: usize) -> String {
        match self.spelled(plies) {
            Some(moves) => format!("{word} {moves}"),
            None => format!("in a line that begins with {}", self.first_move()),
        }
    }

    /// "after Qa4+ Nc6, " for the first `plies` moves, and nothing for none.
    pub fn lead_in(&self, plies: usize) -> String {
        match plies {
            0 => String::new(),
            _ => self.cited("after", plies) + ", ",
        }
    }
}
