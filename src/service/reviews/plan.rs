//! How an engine goes through the positions of one game.

use std::iter::{once, repeat};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;

use crate::domain::game::Game;
use crate::engine::review::Positions;
use crate::engine::{Analysis, Budget, Engines, StopFlag};
use crate::runtime::{Priority, SearchPool};
use crate::service::Result;
use crate::service::analysis::Analyst;
use crate::store::reviews::Finding;

/// A longer game shares the budget of this many positions.
const POSITIONS_IN_BUDGET: usize = 600;
/// Fewer positions than this are not worth another thread.
const SHORTEST_STRETCH: usize = 4;
/// Progress is stored, and more urgent searches get a thread, about this often.
const SLICE: Duration = Duration::from_millis(400);

pub struct ReviewPlan {
    analyst: Analyst,
    game: Positions,
    stretch_length: usize,
    /// The most that one search may spend.
    budget: Budget,
}

impl ReviewPlan {
    pub fn new(game: &Game, analyst: Analyst) -> ReviewPlan {
        let moves = Vec::from_iter(game.moves().copied());
        let share = (POSITIONS_IN_BUDGET as f64 / (moves.len() + 1) as f64).min(1.0);
        let full = analyst.review_budget(game.kind());
        let game = Positions::new(&game.header().start, &moves);
        ReviewPlan {
            analyst,
            stretch_length: (game.stretch_length() as f64 / share) as usize,
            game,
            budget: Budget::new((full.nodes as f64 * share) as u64, full.time.mul_f64(share)),
        }
    }

    /// Searches the positions from number `from` on, for about one slice of time. Up to `helpers` more
    /// threads take the stretches after the first. The inner error is the engine's failure.
    pub async fn next_findings(
        self: &Arc<Self>,
        searches: &SearchPool,
        priority: Priority,
        from: usize,
        helpers: usize,
    ) -> Result<Result<Vec<Finding>>> {
        let (end, mut threads) = (self.game.all.len(), 1);
        let mut length = end.saturating_sub(from);
        if self.analyst.is_built_in() {
            threads += helpers;
            length = length
                .div_ceil(threads)
                .clamp(SHORTEST_STRETCH, self.stretch_length);
        }
        let priorities = once(priority).chain(repeat(Priority::Extra)).take(threads);
        let slices = (from..end).step_by(length.max(1)).zip(priorities);
        let slices = slices.map(|(first, priority)| {
            let (plan, stretch) = (self.clone(), first..end.min(first + length));
            searches.run(priority, SLICE, move |engines, stop| {
                plan.analyse(engines, stretch, stop)
            })
        });
        let found = try_join_all(slices).await?.into_iter();
        Ok(Result::<Vec<_>>::from_iter(found).map(|stretches| stretches.concat()))
    }

    fn analyse(
        &self,
        engines: &mut Engines,
        stretch: Range<usize>,
        stop: StopFlag,
    ) -> Result<Vec<Finding>> {
        let budget = Budget {
            stop,
            ..self.budget.clone()
        };
        let found = if self.analyst.is_built_in() {
            self.game.analyse(engines, stretch.clone(), &budget)
        } else {
            self.ask_uci_engine(engines, stretch.clone(), &budget)?
        };
        let findings = found
            .iter()
            .zip(self.game.needed_lines(stretch.start, &found));
        let finding = |(found, is_needed): (&Analysis, _)| {
            Finding::new(found.evaluation, &found.line, is_needed)
        };
        Ok(findings.map(finding).collect())
    }

    /// It gets each position in turn, with the nodes that the operator set, until the slice is over.
    fn ask_uci_engine(
        &self,
        engines: &mut Engines,
        plies: Range<usize>,
        budget: &Budget,
    ) -> Result<Vec<Analysis>> {
        let (Positions { all, moves }, began) = (&self.game, Instant::now());
        let mut found = Vec::new();
        for ply in plies {
            found.push((self.analyst).analyse(
                engines,
                (&all[0], &moves[..ply]),
                &all[ply],
                budget,
            )?);
            if began.elapsed() >= SLICE {
                break;
            }
        }
        Ok(found)
    }
}
