//! The computer player: a search for each kind of game, and bridges to other programs.

mod budget;
pub mod chess;
mod engines;
mod process;
mod process_group;
pub mod program;
pub mod review;
pub mod tic_tac_toe;
pub mod uci;
pub mod ultimate;

pub use budget::{Budget, Meter, StopFlag};
pub use engines::Engines;

use crate::domain::game::{Level, Ruling};
use crate::domain::review::Evaluation;
use crate::domain::rules::{MoveText, Position};

pub const NAME: &str = concat!("Plyboard ", env!("CARGO_PKG_VERSION"));

/// What a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// Legal moves in their stored spelling, the chosen one first. Empty only when the game is over.
    pub line: Vec<MoveText>,
    pub evaluation: Evaluation,
    pub nodes: u64,
}

impl Analysis {
    /// Of a position that ends the game, where there is nothing to search.
    pub fn of_ending(position: &Position) -> Option<Analysis> {
        let dead = || Ruling::on(position.clone()).by_search();
        let outcome = position.status().outcome().or_else(dead)?;
        Some(Analysis {
            line: Vec::new(),
            evaluation: Evaluation::finished(position.kind(), outcome),
            nodes: 0,
        })
    }
}

/// A search for one kind of game. It owns bounded memory that it reuses from call to call.
///
/// Positions given to it are not over. Whatever the budget, it answers with a legal move, and with
/// the same seed and a budget of nodes alone it gives the same answer.
pub trait Searcher: Default + Send {
    type Position;

    /// What a bot of this level may spend on a move.
    fn budget(level: Level) -> Budget;

    /// The best move that `budget` can find.
    fn analyse(&mut self, position: &Self::Position, budget: &Budget) -> Analysis {
        self.analyse_without(position, &[], budget)
    }

    /// The best of the moves that are not `excluded`, of which there must be one.
    fn analyse_without(
        &mut self,
        position: &Self::Position,
        excluded: &[MoveText],
        budget: &Budget,
    ) -> Analysis;

    /// A bot's move, with that level's weaknesses, and varied by `seed`.
    fn play(
        &mut self,
        position: &Self::Position,
        level: Level,
        budget: &Budget,
        seed: u64,
    ) -> Analysis;
}
