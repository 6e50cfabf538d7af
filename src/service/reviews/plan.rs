//! How an engine goes through the positions of one game.

use std::time::{Duration, Instant};

use crate::domain::game::Game;
use crate::domain::rules::{MoveText, Position};
use crate::engine::{Budget, Engines, StopFlag};
use crate::service::Result;
use crate::service::analysis::Analyst;
use crate::store::reviews::Finding;

/// A longer game shares the budget of this many positions.
const POSITIONS_IN_BUDGET: usize = 600;
/// Progress is stored, and more urgent searches get a thread, this often.
pub const SLICE: Duration = Duration::from_millis(400);

/// A game laid out for analysis.
pub struct ReviewPlan {
    analyst: Analyst,
    moves: Vec<MoveText>,
    /// The start, and the position after each move.
    positions: Vec<Position>,
    budget: Budget,
}

impl ReviewPlan {
    pub fn new(game: &Game, analyst: Analyst) -> ReviewPlan {
        let (moves, later): (Vec<_>, Vec<_>) = game
            .history()
            .map(|played| (played.ply.text, played.position))
            .unzip();
        let share = (POSITIONS_IN_BUDGET as f64 / (moves.len() + 1) as f64).min(1.0);
        let full = analyst.review_budget(game.kind());
        let budget = Budget::new((full.nodes as f64 * share) as u64, full.time.mul_f64(share));
        ReviewPlan {
            analyst,
            moves,
            positions: [game.header().start.clone()]
                .into_iter()
                .chain(later)
                .collect(),
            budget,
        }
    }

    /// Analyses positions from number `from` on, for about one slice of time.
    pub fn analyse(
        &self,
        engines: &mut Engines,
        from: usize,
        stop: StopFlag,
    ) -> Result<Vec<Finding>> {
        let (began, budget) = (
            Instant::now(),
            Budget {
                stop,
                ..self.budget.clone()
            },
        );
        let mut findings = Vec::new();
        for (ply, position) in self.positions.iter().enumerate().skip(from) {
            let found = self.analyst.analyse(
                engines,
                (&self.positions[0], &self.moves[..ply]),
                position,
                &budget,
            )?;
            findings.push(Finding::new(found.evaluation, found.line.first().copied()));
            if began.elapsed() >= SLICE {
                break;
            }
        }
        Ok(findings)
    }
}
