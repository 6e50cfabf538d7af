//! The tic-tac-toe player, for every size and win length: an alpha-beta search that follows
//! threats, and searches to the end of the game once that is within reach.

mod board;
mod root;
mod score;
mod search;
mod table;
mod tactics;

#[cfg(test)]
mod tests;

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use self::board::{Board, Cell};
use self::score::Score;
use self::search::Search;
use self::table::Table;
use self::tactics::Forced;
use super::{Analysis, Budget, Searcher};
use crate::domain::game::Level;
use crate::domain::review::{Evaluation, Proof};
use crate::domain::rules::tic_tac_toe::TicTacToe;
use crate::domain::rules::{MoveText, Rules};

/// What a review spends on a position.
pub const REVIEW_NODES: u64 = 70_000;

const MOVE_TIME: Duration = Duration::from_secs(1);
/// Enough to say how a position stands when a bot has to block.
const ONLY_MOVE_NODES: u64 = 5_000;

/// How a level plays. Every level takes a win in one and blocks a loss in one.
struct Style {
    nodes: u64,
    /// How many points of a guessed score it gives up for variety.
    whim: Score,
    /// The chance that it plays any of the `glance` most urgent cells, whatever the search says.
    haste: f64,
    glance: usize,
}

impl Style {
    const ANALYSIS: Style = Style::new(u64::MAX, 0, 0.0, 0);
    const LEVELS: [Style; 8] = [
        Style::new(100, 200, 1.0, 9),
        Style::new(200, 150, 0.6, 6),
        Style::new(500, 100, 0.35, 5),
        Style::new(1_500, 60, 0.2, 4),
        Style::new(5_000, 40, 0.1, 3),
        Style::new(20_000, 25, 0.04, 2),
        Style::new(100_000, 15, 0.0, 0),
        Style::new(u64::MAX, 8, 0.0, 0),
    ];

    const fn new(nodes: u64, whim: Score, haste: f64, glance: usize) -> Style {
        Style {
            nodes,
            whim,
            haste,
            glance,
        }
    }

    fn of(level: Level) -> &'static Style {
        &Style::LEVELS[usize::from(level.get() - 1)]
    }

    fn hasty_move(&self, board: &Board, rng: &mut SmallRng) -> Option<Cell> {
        let is_plain = |forced| !matches!(forced, Forced::Fork(_));
        if !rng.random_bool(self.haste) || tactics::forced(board).is_some_and(is_plain) {
            return None;
        }
        let mut cells = root::by_urgency(board, self.whim, rng);
        cells.truncate(self.glance);
        cells.choose(rng).copied()
    }
}

#[derive(Default)]
pub struct TicTacToeSearch {
    table: Table,
}

impl Searcher for TicTacToeSearch {
    type Position = TicTacToe;

    fn budget(level: Level) -> Budget {
        Budget::new(Style::of(level).nodes, MOVE_TIME)
    }

    fn analyse_without(
        &mut self,
        position: &TicTacToe,
        excluded: &[MoveText],
        budget: &Budget,
    ) -> Analysis {
        self.search(position, excluded, budget, &Style::ANALYSIS, 0)
    }

    fn play(&mut self, position: &TicTacToe, level: Level, budget: &Budget, seed: u64) -> Analysis {
        let mut budget = budget.clone();
        if tactics::forced(&Board::new(position)).is_some() {
            budget.nodes = budget.nodes.min(ONLY_MOVE_NODES);
        }
        self.search(position, &[], &budget, Style::of(level), seed)
    }
}

impl TicTacToeSearch {
    fn search(
        &mut self,
        position: &TicTacToe,
        excluded: &[MoveText],
        budget: &Budget,
        style: &Style,
        seed: u64,
    ) -> Analysis {
        // Solving 4×4 takes a few thousand nodes at worst, so no budget cuts it short.
        let meter = match position.size() {
            ..=4 => Budget::nodes(u64::MAX).start(),
            _ => budget.start(),
        };
        self.table.reset();
        let mut search = Search {
            board: Board::new(position),
            table: &mut self.table,
            meter,
            node_limit: u64::MAX,
        };
        let mut rng = SmallRng::seed_from_u64(seed);
        let outcome = position.status().outcome();
        let choice = outcome.is_none().then(|| {
            if excluded.is_empty() {
                return root::choose(&mut search, style.whim, &mut rng);
            }
            let is_allowed = |&cell: &Cell| {
                let square = search.board.square(cell);
                square.is_some_and(|square| !excluded.contains(&position.move_text(square)))
            };
            let cells = search.board.empty_cells().filter(is_allowed).collect();
            root::choose_among(&mut search, cells)
        });
        let Some(choice) = choice.flatten() else {
            let winner = outcome.and_then(|outcome| outcome.winner());
            return Analysis {
                line: Vec::new(),
                evaluation: Evaluation::solved(winner.map_or(Proof::Draw, Proof::Win)),
                nodes: 0,
            };
        };
        let line = match style.hasty_move(&search.board, &mut rng) {
            Some(cell) => vec![cell],
            None => root::line(&mut search, choice.cell),
        };
        let squares = line
            .into_iter()
            .filter_map(|cell| search.board.square(cell));
        Analysis {
            line: squares.map(|square| position.move_text(square)).collect(),
            evaluation: score::evaluation(position.side_to_move(), choice.score, choice.exact),
            nodes: search.meter.nodes(),
        }
    }
}
