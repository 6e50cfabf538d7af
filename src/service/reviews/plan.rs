//! How an engine goes through the positions of one game.

use std::time::{Duration, Instant};

use crate::domain::game::Game;
use crate::engine::review::Positions;
use crate::engine::{Analysis, Budget, Engines, StopFlag};
use crate::service::Result;
use crate::service::analysis::Analyst;
use crate::store::reviews::Finding;

/// A longer game shares the budget of this many positions.
const POSITIONS_IN_BUDGET: usize = 600;
/// Progress is stored, and more urgent searches get a thread, about this often.
pub const SLICE: Duration = Duration::from_millis(400);

pub struct ReviewPlan {
    analyst: Analyst,
    game: Positions,
    /// The most that one search may spend.
    budget: Budget,
}

impl ReviewPlan {
    pub fn new(game: &Game, analyst: Analyst) -> ReviewPlan {
        let moves = Vec::from_iter(game.moves().copied());
        let share = (POSITIONS_IN_BUDGET as f64 / (moves.len() + 1) as f64).min(1.0);
        let full = analyst.review_budget(game.kind());
        ReviewPlan {
            analyst,
            game: Positions::new(&game.header().start, &moves),
            budget: Budget::new((full.nodes as f64 * share) as u64, full.time.mul_f64(share)),
        }
    }

    /// Analyses positions from number `from` on, for about one slice of time.
    pub fn analyse(
        &self,
        engines: &mut Engines,
        from: usize,
        stop: StopFlag,
    ) -> Result<Vec<Finding>> {
        let budget = Budget {
            stop,
            ..self.budget.clone()
        };
        let (began, mut found, mut last_step) = (Instant::now(), Vec::new(), Duration::ZERO);
        while from + found.len() < self.game.all.len() && began.elapsed() + last_step < SLICE {
            let step_began = Instant::now();
            found.extend(self.step(engines, from + found.len(), &budget)?);
            last_step = step_began.elapsed();
        }
        let findings = found.iter().zip(self.game.needed_lines(from, &found));
        let finding = |(found, is_needed): (&Analysis, _)| {
            Finding::new(found.evaluation, &found.line, is_needed)
        };
        Ok(findings.map(finding).collect())
    }

    /// A UCI engine gets each position in turn, with the nodes that the operator set.
    fn step(&self, engines: &mut Engines, ply: usize, budget: &Budget) -> Result<Vec<Analysis>> {
        if self.analyst.is_built_in() {
            return Ok(self.game.analyse(engines, ply, budget));
        }
        let Positions { all, moves } = &self.game;
        let found = (self.analyst).analyse(engines, (&all[0], &moves[..ply]), &all[ply], budget)?;
        Ok(vec![found])
    }
}
